"""What a question is for. Each purpose is declared here, and all other code goes by its traits."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from hammerrank.engine.rules import Rules, require_choice
from hammerrank.errors import InvalidInput

Purpose = Literal["poll", "election", "judging", "leaderboard"]
Part = Literal["places", "groups", "trend", "judges", "elo"]
"""What the pages and reports of some purposes show, and those of others leave out."""


_ON_EVERY_FORM = frozenset({"results", "write_ins", "per_network"})
_FOR_SAMPLES = _ON_EVERY_FORM | {"method", "repeat", "ballot_size", "min_votes"}


@dataclass(frozen=True, kw_only=True)
class PurposeTraits:
    name: str
    description: str
    """What choosing it means, for the form."""
    defaults: Mapping[str, Any]
    """The settings in which it differs from a poll. One that is given wins."""
    is_count: bool = False
    """Whether the votes, once voting has closed, are all that there are. Otherwise they are a sample."""
    has_candidates: bool = False
    """Whether it matters who stands, so that a write-in on another question of its topic does not."""
    asks_about_left_out: bool = False
    """Whether it leaves open if a voter likes a left-out item less, or does not know it."""
    deals_by_cut_off: bool = False
    """Whether, with several winners, ballots work on the cut-off, even while the results are hidden."""
    winners_label: str = "Number of winners"
    shows: frozenset[Part]
    form_settings: frozenset[str]
    """The settings that bear on it, which its forms offer. `rule` is the choice of a named rule."""
    form_values: Mapping[str, Any] = field(default_factory=dict)
    """What a new question's form suggests, over the defaults."""


PURPOSES: dict[Purpose, PurposeTraits] = {
    "poll": PurposeTraits(
        name="A poll",
        description="Find out what people think. Everyone sees the results live, with how sure they are.",
        defaults={},
        asks_about_left_out=True,
        shows=frozenset({"places", "groups", "trend"}),
        form_settings=_FOR_SAMPLES | {"unranked", "secret"},
    ),
    "election": PurposeTraits(
        name="An election",
        description="Fill one seat or several. The results wait for the close.",
        # With a number for smoothing, every pair stands on its own majority.
        defaults={"unranked": "last", "results": "after-close", "secret": True, "smoothing": 5},
        is_count=True,
        has_candidates=True,
        winners_label="Seats",
        shows=frozenset(),
        form_settings=_ON_EVERY_FORM | {"winners", "rule", "secret", "publish_ballots"},
        form_values={"voting": "invite", "publish_ballots": True},
    ),
    "judging": PurposeTraits(
        name="Judging a long list",
        description="Each judge ranks a few at a time, again and again. The scores wait for the close.",
        defaults={"method": "bradley-terry", "repeat": "add", "unranked": "ignore", "results": "after-close"},
        deals_by_cut_off=True,
        winners_label="How many will be chosen",
        shows=frozenset({"judges"}),
        form_settings=_FOR_SAMPLES | {"winners", "ballots_per_judge"},
        form_values={"voting": "invite", "ballot_size": 10},
    ),
    "leaderboard": PurposeTraits(
        name="A leaderboard",
        description="People pick the better of pair after pair. Everyone sees the Elo ratings live.",
        defaults={"method": "bradley-terry", "repeat": "add"},
        shows=frozenset({"elo", "trend"}),
        form_settings=_FOR_SAMPLES | {"anchor"},
        form_values={"ballot_size": 2},
    ),
}


def with_purpose(given: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the settings that a new question or a file is given, with its purpose and that one's defaults.

    This is the only place where a purpose is worked out from other settings.
    """
    if "purpose" in given:
        require_choice("purpose", given["purpose"], PURPOSES)
        return {**PURPOSES[given["purpose"]].defaults, **given}
    # A purpose that nobody chose hides no results and changes no ballot: only invitations do that.
    election, judging = PURPOSES["election"].defaults, PURPOSES["judging"].defaults
    is_invited = given.get("voting") == "invite"
    if is_invited and (given.get("repeat") == "add" or given.get("ballot_size")):
        return {"purpose": "judging", **election, "method": judging["method"], **given}
    if is_invited:
        return {"purpose": "election", **election, **given}
    if given.get("proportional"):
        return {"purpose": "election", "unranked": "last", "smoothing": election["smoothing"], **given}
    if given.get("unranked") == "last":
        return {"purpose": "election", "smoothing": election["smoothing"], **given}
    return {"purpose": "poll", **given}


def purpose_and_rules(given: Mapping[str, Any]) -> tuple[Purpose, Rules]:
    """Returns what counts a file's votes, from the settings that the user or the file gave."""
    settings: dict[str, Any] = {"smoothing": "auto", "min_votes": "auto"} | with_purpose(given)
    rules = {rule.name: settings[rule.name] for rule in fields(Rules) if rule.name in settings}
    rules.pop("pin", None)  # an anchor waits until its item has been read
    counting = Rules(**rules)
    require_suited(settings["purpose"], counting.proportional)
    return settings["purpose"], counting


def require_suited(purpose: Purpose, is_proportional: bool) -> None:
    """A proportional count has no intervals, so it cannot speak for a sample."""
    if is_proportional and not PURPOSES[purpose].is_count:
        message = "Only an election can be counted proportionally."
        advice = "Make it one (purpose: election), or count head to head (proportional: false)."
        raise InvalidInput("invalid_setting", f"{message} {advice}")
