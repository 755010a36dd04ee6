from hammerrank.reports.groups import analyse_groups


def groups_of(votes, voters, *given, **settings):
    """The analysis of votes in memory."""
    return analyse_groups(lambda: [(votes, voters)], votes.unit, *given, **settings)
