"""What an import or a trial reading says of the result, so that its user can check the reading."""

from collections.abc import Sequence
from dataclasses import replace

from hammerrank.analysis.batch_source import BatchSource
from hammerrank.analysis.source import VoteSource, ranked
from hammerrank.engine.arrays import Ints
from hammerrank.engine.pair_table import PairTable
from hammerrank.engine.ranking import Ranking
from hammerrank.engine.rules import Rules
from hammerrank.formats.phrases import joined, quoted

_MOST_SETS_SHOWN = 5
PROPORTIONAL_NOTE = (
    "The count is proportional, by Meek's single transferable vote. "
    "An official count under other STV rules can differ."
)


def result_sentences(counts: PairTable, by_name: Ints, names: Sequence[str], rules: Rules) -> list[str]:
    """Returns the verdict that these counts give without intervals, or else the note on why there is none."""
    source = BatchSource(batches=(), counted=counts, names=names, by_name=by_name, rules=rules)
    return ranking_notes(source.once(ranked), names) or [quoted_verdict(source)]


def quoted_verdict(source: VoteSource) -> str:
    """Returns a sample's verdict without intervals. Its names are quoted, like all that is said of a file."""
    from hammerrank.analysis.line import line_through
    from hammerrank.analysis.ranking import ranking
    from hammerrank.analysis.verdict import sample_verdict

    line = line_through(source, source.once(ranked))
    line = replace(line, above=list(map(quoted, line.above)), tied=list(map(quoted, line.tied)))
    return sample_verdict(ranking(source), line, None)["sentence"]


def ranking_notes(ranking: Ranking, names: Sequence[str]) -> list[str]:
    """Says why the first of the ranking is not the winner, if it is not."""
    if ranking.rules.proportional:
        return [PROPORTIONAL_NOTE]
    sets = [[names[item] for item in members.tolist()] for members in ranking.never_met]
    if not sets:
        return []
    listed = "; ".join(joined(members) for members in sets[:_MOST_SETS_SHOWN])
    more = f"; and {len(sets) - _MOST_SETS_SHOWN:,} more" if len(sets) > _MOST_SETS_SHOWN else ""
    return [
        f"The items fall into {len(sets):,} sets that never met, so the order between the sets means "
        f"nothing: {listed}{more}."
    ]
