"""Analyses as the server gives them, where that adds something that only a stored question has."""

import logging
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from pydantic import Field
from typing_extensions import TypedDict

from hammerrank.analysis.confidence import confidence, still_fit
from hammerrank.analysis.explanation import Explanation, explanation
from hammerrank.analysis.groups import group_totals
from hammerrank.analysis.kendall import kendall_scores
from hammerrank.analysis.ranking import ranking as ranking_of
from hammerrank.analysis.segments import public_values
from hammerrank.analysis.source import counts_only
from hammerrank.analysis.standings import Standings, ranked_standings, standings
from hammerrank.analysis.stv import proportional_count
from hammerrank.analysis.summary import summary
from hammerrank.analysis.tag_list import comparable_tags, tag_list
from hammerrank.engine.fingerprints import voter_keys
from hammerrank.engine.groups.settings import GroupMethod
from hammerrank.engine.methods import METHODS, Method
from hammerrank.engine.segments.voters import FEWEST_PUBLIC_VOTERS
from hammerrank.errors import Conflict, HammerrankError
from hammerrank.service.catalogue import item_editing
from hammerrank.service.catalogue.item_editing import ItemReport
from hammerrank.service.catalogue.items import shown_id
from hammerrank.service.results.cache import Answer
from hammerrank.service.results.stored_source import StoredSource
from hammerrank.service.results.views import View
from hammerrank.service.runtime.fields import Request
from hammerrank.store import items, questions

log = logging.getLogger("hammerrank")


class JudgeQuery(Request):
    min_votes: int = Field(1, ge=1, le=10**9)
    """Leaves out the voters who cast fewer."""
    limit: int = Field(100, ge=1, le=10_000)


class KendallReport(TypedDict):
    method: Method
    average_kendall_distance: float | None
    votes_scored: int | float
    methods: dict[Method, float | None]
    """The same score for every method's ranking."""


class OwnGroup(TypedDict):
    group: int | None
    """Null for one who has not voted, or whose group is too small to show."""
    revision: int
    stale: bool


class GroupMembers(TypedDict):
    members: dict[str, int]
    """Each voter's group."""


@counts_only
def ranking(source: StoredSource) -> dict[str, Any]:
    return {**ranking_of(source), "held": source.question.held_votes, "turnout": source.turnout}


@counts_only
def explanation_by_names(source: StoredSource, a: str, b: str) -> Explanation:
    settings = source.snapshot.context.settings
    return explanation(source, shown_id(source.items, a, settings), shown_id(source.items, b, settings))


def kendall(source: StoredSource) -> KendallReport:
    scores, chosen = kendall_scores(source, *METHODS), source.rules.method
    return {
        "method": chosen,
        "average_kendall_distance": scores[chosen].average,
        "votes_scored": scores[chosen].votes_scored,
        "methods": {name: score.average for name, score in scores.items()},
    }


def members(source: StoredSource, method: GroupMethod, k: int | None) -> GroupMembers:
    groups = source.once(group_totals, method, k).members
    found: dict[str, int] = {}
    for batch in source.scan("voters", "voter_ids"):
        for voter, group in zip(batch.voter_ids, groups.groups_of(batch.voters).tolist(), strict=True):
            if voter and group >= 0:
                found[voter] = group + 1
    return {"members": found}


async def own_group(view: View, method: GroupMethod, k: int | None) -> OwnGroup:
    found = await view.get(group_totals, method, k)
    (group,) = found.value.members.groups_of(voter_keys([view.caller.voter])).tolist()
    is_shown = group >= 0 and found.value.voters[group] >= FEWEST_PUBLIC_VOTERS
    return {
        "group": group + 1 if is_shown else None,
        "revision": found.question.revision,
        "stale": found.is_stale,
    }


def rounds(source: StoredSource) -> dict[str, Any]:
    if not source.rules.proportional:
        raise Conflict(
            "not_proportional", "This question is not counted proportionally, so it has no rounds."
        )
    found = source.once(standings)
    return {
        **source.once(proportional_count),
        "sentence": found.verdict["sentence"],
        "is_final": found.count is not None and source.is_closed and not source.subset,
    }


async def plain_standings(view: View, *, is_shared: bool = False) -> Answer[Standings]:
    """The standings without their intervals. Only a proportional count has to read the votes."""
    return await view.get(standings if view.question.proportional else ranked_standings, is_shared=is_shared)


async def latest_standings(
    view: View, timeout: float | None, *, is_shared: bool = False
) -> Answer[Standings]:
    """Waits up to `timeout` for the intervals. Their computation goes on, for a later request to find.

    The answer is stale if its intervals lack the latest votes, or are still to come.
    """
    found = await plain_standings(view, is_shared=is_shared)
    if found.value.is_count:
        return found
    try:
        intervals = await view.get(confidence, timeout=timeout, is_shared=is_shared)
    except HammerrankError as error:
        # Shares never get intervals, so there is nothing to wait for.
        return found if error.code == "no_counts" else replace(found, is_stale=True)
    except TimeoutError:
        return replace(found, is_stale=True)
    except Exception:  # a fault in the intervals is no reason to withhold the ranking
        log.exception("The intervals of a ranking could not be computed.")
        return replace(found, is_stale=True)
    if not still_fit(intervals.value, found.value.ranking):
        return replace(found, is_stale=True)
    is_stale = found.is_stale or intervals.is_stale
    return replace(found, value=found.value.with_intervals(intervals.value), is_stale=is_stale)


async def standings_with_summary(view: View, timeout: float) -> Answer[Standings]:
    """The latest standings, with a sample's summary if that is ready within `timeout` too."""
    found = await latest_standings(view, timeout)
    if found.value.is_count:
        return found
    try:
        figures = await view.get(summary, view.fewest_voters, fresh=True, timeout=timeout)
    except TimeoutError:
        return found
    if figures.question.items_stamp != found.question.items_stamp:
        return found
    return replace(found, value=replace(found.value, summary=figures.value))


async def tags_to_narrow_by(view: View) -> dict[str, list[str]]:
    """The tags by which this caller may choose some of the votes, with their values."""
    if view.is_organiser:
        listed = (await view.get(tag_list)).value["tags"]
        return {
            tag["name"]: sorted(one["value"] for one in tag["values"]) for tag in listed if not tag["is_cut"]
        }
    if (published := view.question.published_tag) is None:
        return {}
    values = (await view.get(public_values, published)).value
    return {published: sorted(values)} if values else {}


async def tags_to_compare_by(view: View, *, fresh: bool = False) -> list[str]:
    """The tags by which this caller may set these votes side by side, the published one first."""
    published = view.question.published_tag
    if view.is_organiser:
        return comparable_tags((await view.get(tag_list, fresh=fresh)).value, first=published)
    return [published] if published and not view.subset else []


def item_details(view: View, names: Collection[str]) -> dict[str, ItemReport]:
    """The descriptions, links and pictures of these items, by name. It blocks, so use it in `drawn`."""
    with view.context.database.read() as connection:
        known = items.load(connection, questions.by_id(connection, view.question.id))
        listed = [item for item in known.shown if item.name in names] if known.has_details else []
        return {one["name"]: one for one in item_editing.reports(connection, view.question, known, listed)}
