"""The judges as a whole, in words that name nobody and so may be shown with the results."""

from hammerrank.analysis.judges import judges
from hammerrank.analysis.reliability import reliability
from hammerrank.analysis.source import VoteSource


def panel_sentence(source: VoteSource) -> str:
    """Says how far the judges agree, and how reliable their scale is."""
    found = source.once(reliability)
    return f"{agreement_sentence(source)} {found['sentence']}" if found else agreement_sentence(source)


def agreement_sentence(source: VoteSource) -> str:
    report = judges(source, limit=0)
    if not report["voters"]:
        return "No vote says which judge cast it."
    if report["voters"] == 1:
        return "There is one judge."
    if report["agreement"] is None:
        return f"There are {report['voters']:,} judges, with too few items in common to compare them."
    return (
        f"There are {report['voters']:,} judges. In {report['agreement']:.0%} of their comparisons, a judge "
        "agrees with the ranking of the others. Judging at random gives about 50%."
    )
