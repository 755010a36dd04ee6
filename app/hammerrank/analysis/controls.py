"""A ranking of battles that allows for the side, or for two columns of numbers, and the effect of each."""

from dataclasses import dataclass, replace

import numpy as np
from typing_extensions import TypedDict

from hammerrank.analysis.ranking import ELO_PER_SCORE
from hammerrank.analysis.source import VoteSource
from hammerrank.engine.arrays import Floats
from hammerrank.engine.confidence import LEVEL, Confidence, draw_count, intervals_of, read_from_draws, seeded
from hammerrank.engine.fingerprints import fingerprints, scramble
from hammerrank.engine.methods.bradley_terry import ordering_by
from hammerrank.engine.methods.controlled import (
    MOST_CONTROLLED_ITEMS,
    SIDE,
    Battles,
    confounded,
    fit,
    prior_precision,
)
from hammerrank.engine.ranking import Ranking, rank
from hammerrank.engine.resampling.buckets import MOST_BUCKETS
from hammerrank.engine.resampling.controlled_draws import drawn_parameters, prior_of_draws
from hammerrank.engine.resampling.held_votes import deal
from hammerrank.engine.resampling.sample import SampledVotes, SampleSize
from hammerrank.errors import InvalidInput, LimitExceeded
from hammerrank.option_names import option


class Effect(TypedDict):
    control: str
    effect: float
    """In log odds: what the first side gains, for `A:B` times `(a - b) / (a + b)`."""
    effect_interval: list[float]
    elo: float
    elo_interval: list[float]
    sentence: str


@dataclass(frozen=True, eq=False)
class Controlled:
    ranking: Ranking
    confidence: Confidence
    size: SampleSize
    effects: list[Effect]


def controlled(source: VoteSource) -> Controlled:
    """The draws always come with the fit, since an effect is never shown without its interval."""
    _require_fitting_rules(source)
    plain = rank(source.counts, source.by_name, source.rules)
    sample, controls = _battles_among_ranked(source, plain)
    size, items = SampleSize(), len(plain.ranked)
    size.add(sample)
    battles = Battles.of(sample.votes, controls, items)
    mean_weight = float(battles.weights.sum()) / size.votes
    _require_distinct_effects(source, battles, mean_weight)
    fitted = fit(battles, prior_precision(mean_weight))
    ranking = replace(plain, ordering=ordering_by(fitted[:items]))

    # A control favours the item that is listed first, so the order within a tie matters here.
    prints = scramble(fingerprints(sample.votes) + battles.first.astype(np.uint64))
    for control in controls.T:
        prints = scramble(prints + control.view(np.uint64))
    dealt = deal(sample.votes, prints, sample.keys(size.unit()), MOST_BUCKETS)
    rng = seeded(source.seed)
    drawn = drawn_parameters(battles, fitted, dealt, mean_weight, draw_count(items), rng)
    confidence = read_from_draws([ordering_by(drawn[:, :items])], ranking, rng)

    sizes = fitted[items:] / battles.scales
    ends = intervals_of(drawn[:, items:] / battles.scales, sizes)
    in_elo = "elo" in source.traits.shows
    found = zip(source.controls, sizes.tolist(), ends.tolist(), strict=True)
    return Controlled(ranking, confidence, size, [_effect(*one, in_elo) for one in found])


def _require_fitting_rules(source: VoteSource) -> None:
    rules = source.rules
    if source.is_count:
        problem = "is for a sample, and these votes are counted as an election"
    elif rules.traits.basis != "log odds":
        problem = f"needs {option('method', 'bradley-terry')}, since {rules.method} has no model of a battle"
    elif rules.unranked == "last":
        problem = f"needs {option('unranked', 'ignore')}, since a battle is between two items"
    else:
        return
    raise InvalidInput("invalid_setting", f"{option('control')} {problem}.")


def _battles_among_ranked(source: VoteSource, plain: Ranking) -> tuple[SampledVotes, Floats]:
    """The battles between two ranked items, with a row of controls for each."""
    if len(plain.ranked) > MOST_CONTROLLED_ITEMS:
        message = f"{option('control')} takes at most {MOST_CONTROLLED_ITEMS:,} items."
        raise LimitExceeded("too_many_items", message)
    parts, controls = [], []
    for batch in source.scan("votes", "voters", "tags"):
        renumbered = replace(batch, votes=batch.votes.among(plain.ranked))
        whole = renumbered.take(np.flatnonzero(renumbered.votes.lengths == 2))
        parts.append(whole.sampled())
        controls.append(whole.controls)
    sample = SampledVotes.concatenate(parts)
    if not len(sample.votes):
        raise InvalidInput("no_votes", f"{option('control')} needs a battle between two ranked items.")
    return sample, np.concatenate(controls)


def _require_distinct_effects(source: VoteSource, battles: Battles, mean_weight: float) -> None:
    is_confounded = confounded(battles, prior_of_draws(mean_weight))
    if is_confounded.any():
        name = source.controls[int(is_confounded.argmax())]
        others = " and the other controls" if len(source.controls) > 1 else ""
        message = (
            f"These battles cannot tell the effect of {option('control', name)} from the items' "
            f"strengths{others}. That takes more battles in which it varies while the items stay the same."
        )
        raise InvalidInput("confounded_control", message)


def _effect(control: str, size: float, interval: list[float], in_elo: bool) -> Effect:
    elo, *elo_interval = (round(ELO_PER_SCORE * value, 1) for value in (size, *interval))
    if in_elo:
        gain = f"{elo:.0f} Elo ({LEVEL:.0%}: {elo_interval[0]:.0f} to {elo_interval[1]:.0f})"
    else:
        gain = f"{size:.2f} in score ({LEVEL:.0%}: {interval[0]:.2f} to {interval[1]:.2f})"
    if control != SIDE:
        gain += " times (a − b) / (a + b)"
    return {
        "control": control,
        "effect": round(size, 6),
        "effect_interval": [round(end, 6) for end in interval],
        "elo": elo,
        "elo_interval": elo_interval,
        "sentence": f"Allowed for {control}: the first side gains {gain}.",
    }
