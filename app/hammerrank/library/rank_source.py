"""`hammerrank.rank`: a file or a DataFrame in, a result out that a notebook can show."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

from hammerrank.analysis.confidence import confidence as confidence_of
from hammerrank.analysis.segments import segments
from hammerrank.analysis.source import ranked
from hammerrank.analysis.standings import standings, standings_with_intervals
from hammerrank.analysis.summary import summary
from hammerrank.analysis.trend import trend as trend_of
from hammerrank.engine.methods import Method
from hammerrank.engine.methods.chances import Smoothing
from hammerrank.engine.purposes import Purpose
from hammerrank.engine.rules import MinVotes, Unranked, require_choice
from hammerrank.engine.segments.periods import Period
from hammerrank.errors import InvalidInput
from hammerrank.formats import Batch
from hammerrank.formats.extras.narrowing import require_times
from hammerrank.formats.phrases import some_of
from hammerrank.library.file_source import Anchor, FileSource, read_source, with_needed_columns
from hammerrank.library.rank_result import RankResult
from hammerrank.library.ranker import Result, result_of
from hammerrank.library.sources import Source, VoteSet, naming_keywords, notes_on, opened
from hammerrank.subset import Moment, subset_of

Tag = str | Sequence[str] | Mapping[str, Any]
"""`"region:North"`, several of those, or a mapping from a column to a value or a list of values."""


def rank(
    source: Source | VoteSet,
    method: Method | None = None,
    confidence: bool = False,
    *,
    purpose: Purpose | None = None,
    unranked: Unranked | None = None,
    smoothing: Smoothing | None = None,
    min_votes: MinVotes | None = None,
    winners: int | None = None,
    proportional: bool | None = None,
    pass_over: str | Iterable[str] | Mapping[str, str] = (),
    anchor: Mapping[str, float] | None = None,
    seed: int = 0,
    by: str | None = None,
    trend: Period | bool = False,
    tag: Tag = (),
    since: Moment | None = None,
    until: Moment | None = None,
    report: bool = False,
    report_groups: bool = False,
    **stated: Any,
) -> RankResult:
    """Rank the votes in a file, in a pandas or Polars DataFrame, or from `read_votes`.

    A setting that is left out is the one that the source's layout brings, as for the `rank` command.
    `tag`, `since` and `until` choose the votes that count. `by` and `trend` also rank them part by part.
    `pass_over` names the items that cannot win, or maps them to the reasons.
    `anchor` maps one item to the Elo rating that it is to have.
    `report` works out all that `write_report` needs, and `report_groups` adds opinion groups to it.
    Other keywords are those of `read_votes`.
    """
    settings = {
        "purpose": purpose,
        "method": method,
        "unranked": unranked,
        "smoothing": smoothing,
        "min_votes": min_votes,
        "winners": winners,
        "proportional": proportional,
    }
    period = None if isinstance(trend, bool) else trend
    if period:
        require_choice("trend", period, get_args(Period))
    by, report = None if by is None else str(by), report or report_groups
    path = Path(source) if isinstance(source, str | os.PathLike) else None

    with naming_keywords(), ExitStack() as files:
        subset = subset_of(_tag_texts(tag), since, until)
        if isinstance(source, VoteSet):
            if stated:
                raise TypeError(f"These votes have been read already. Give {min(stated)} to read_votes.")
            reading, library = source._reading, source._library
            batches: Iterable[Batch] = source._batches
        else:
            needs_times = bool(trend or report)
            adjust = partial(
                with_needed_columns,
                subset=subset,
                by=by,
                needs_times=needs_times,
                needs_doubt=needs_times or confidence,
            )
            reading, library = files.enter_context(opened(source, stated, adjust))
            batches = reading.batches

        keep = any([confidence, subset, by is not None, trend, report])
        given = reading.settings_under(settings)
        reasons, is_frame = _reasons(pass_over), library is not None
        whole = files.enter_context(
            read_source(reading, batches, given, keep, seed, reasons, _anchor(anchor), in_memory=is_frame)
        )
        whole.require_one_reading(given)
        votes = whole.where(subset)
        if trend:
            require_times(reading)

        found = standings_with_intervals(votes) if report else votes.once(standings)
        if confidence:
            found = found.with_intervals(votes.once(confidence_of))
        if confidence or report:
            found = replace(found, summary=votes.once(summary))
        result = result_of(votes.once(ranked), votes.names)
        return RankResult(
            **vars(result),
            purpose=votes.purpose,
            notes=_notes(votes, result),
            confidence=found.confidence,
            summary=found.summary,
            verdict=found.verdict,
            segments=None if by is None else segments(votes, by),
            trend=trend_of(votes, period) if trend else None,
            rounds=found.count,
            _standings=found,
            _library=library,
            _report=votes.report(path, by, period, report_groups, None) if report else None,
        )


def _reasons(pass_over: str | Iterable[str] | Mapping[str, str]) -> dict[str, str]:
    if isinstance(pass_over, Mapping):
        return {str(name): str(reason) for name, reason in pass_over.items()}
    return {pass_over: ""} if isinstance(pass_over, str) else dict.fromkeys(map(str, pass_over), "")


def _anchor(given: Mapping[str, float] | None) -> Anchor | None:
    if given is None:
        return None
    if not isinstance(given, Mapping) or len(given) != 1:
        raise InvalidInput("invalid_setting", "anchor maps one item to its rating, as in {'Ash': 1000}.")
    ((item, elo),) = given.items()
    return str(item), elo


def _tag_texts(tag: Tag) -> list[str]:
    if not isinstance(tag, Mapping):
        return [tag] if isinstance(tag, str) else list(tag)
    listed = {name: one if isinstance(one, list | tuple | set) else [one] for name, one in tag.items()}
    if not all(listed.values()):
        raise InvalidInput("invalid_tag", "Each column in tag needs at least one value.")
    return [f"{name}:{value}" for name, values in listed.items() for value in values]


def _notes(votes: FileSource, result: Result) -> list[str]:
    notes = notes_on(votes.reading, votes.rules.unranked, votes.result_notes())
    if result.provisional:
        notes.append(f"Too few votes to rank (min_votes=0 ranks them): {some_of(result.provisional, 20)}.")
    if result.no_data:
        notes.append(f"Compared with nothing: {some_of(result.no_data, 20)}.")
    if result.optimality and not result.optimality.optimal:
        notes.append("This order is the best that was found; it is not proven optimal.")
    return notes
