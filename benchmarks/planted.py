"""Generated battles in which the side and the answers' lengths have known effects."""

import numpy as np
import pandas as pd

CONTROLS = ["side", "length_a:length_b"]
EFFECTS = [0.4, 1.2]


def planted_battles(battles, models, seed, *, spread=0.7, judges=0):
    """Returns a DataFrame, and the true scores by name. Stronger models tend to write more.

    Each of the `judges` has tastes of their own, among the models and between the sides.
    """
    random = np.random.default_rng(seed)
    names, scores = np.array([f"model-{n}" for n in range(models)]), random.normal(0, spread, models)
    scores -= scores.mean()
    wordiness = random.normal(6, 0.4, models) + 0.3 * scores
    first = random.integers(models, size=battles)
    second = (first + random.integers(1, models, size=battles)) % models
    a, b = np.exp(wordiness[[first, second]] + random.normal(0, 0.4, (2, battles))).astype(int)
    odds = scores[first] - scores[second] + EFFECTS[0] + EFFECTS[1] * (a - b) / (a + b)
    columns = {"model_a": names[first], "model_b": names[second], "length_a": a, "length_b": b}
    if judges:
        judge = random.integers(judges, size=battles)
        tastes, leanings = random.normal(0, 0.3, (judges, models)), random.normal(0, 0.3, judges)
        odds += tastes[judge, first] - tastes[judge, second] + leanings[judge]
        columns["judge"] = [f"judge-{number}" for number in judge.tolist()]
    columns["winner"] = np.where(random.logistic(size=battles) < odds, "model_a", "model_b")
    return pd.DataFrame(columns), dict(zip(names.tolist(), scores.tolist(), strict=True))
