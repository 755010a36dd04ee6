"""Our reliability beside the values that were published for real comparative judgements.

Takes the `data` folder of github.com/georgekinnear/cj-meta-analysis (Kinnear, Jones and Davies, 2025). Its
`ssr` is `1 - error / spread`, as ours is. Their paper gives `spread / (spread + error)`, from `sepG`.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas

import hammerrank
from hammerrank.analysis.reliability import reliability
from hammerrank.library.file_source import read_source


def reliability_of(decisions: pandas.DataFrame):
    votes = hammerrank.read_votes(decisions, columns="1=winner,2=loser", exact_names=True)
    settings = {"purpose": "judging", "min_votes": 0}
    with read_source(votes._reading, votes._batches, settings, keep_votes=True) as source:
        return reliability(source)


def read_decisions(path: Path) -> pandas.DataFrame:
    decisions = pandas.read_csv(path, dtype=str)[["candidate_chosen", "candidate_not_chosen"]].dropna()
    return decisions[decisions.candidate_chosen != decisions.candidate_not_chosen]


def after_advice(decisions: pandas.DataFrame) -> float | None:
    """Judges a random quarter, and returns the reliability after as many more as that called for."""
    shuffled, start = decisions.sample(frac=1, random_state=0), len(decisions) // 4
    early = reliability_of(shuffled[:start])
    if not early or not early["more_ballots"] or start + early["more_ballots"] > len(shuffled):
        return None
    later = reliability_of(shuffled[: start + early["more_ballots"]])
    return later and later["value"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    gaps, paper_gaps, reached = [], [], []
    for session in pandas.read_csv(folder / "01-meta-analysis-data.csv").itertuples():
        path = folder / f"{session.judging_session}.csv"
        if not path.exists():
            print(f"{path.name} is missing.")
            continue
        decisions = read_decisions(path)
        if (found := reliability_of(decisions)) is None:
            print(f"{path.name} has no reliability: its items form no one scale.")
            continue
        gaps.append(abs(found["value"] - session.ssr))
        paper_gaps.append(abs(found["value"] - session.sepG**2 / (1 + session.sepG**2)))
        if value := after_advice(decisions):
            reached.append(value)
    for name, values in (
        ("Gap to ssr", gaps),
        ("Gap to the paper", paper_gaps),
        ("After the advice", reached),
    ):
        low, median, high, most = np.percentile(values, [10, 50, 90, 100])
        print(
            f"{name}: {len(values)} sets, median {median:.3f}, 10% {low:.3f}, 90% {high:.3f}, most {most:.3f}"
        )


if __name__ == "__main__":
    main()
