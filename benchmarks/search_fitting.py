"""Fit the ranker's weights, and write recorder/solutions/ranker_weights.py.

Run `python -m benchmarks.search_fitting` after a change to the lexicon or the features.
It reads the `fit-` request sets and the duplicate bug reports, never a `test-` set.
"""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import exp, log
from operator import mul
from pathlib import Path

from benchmarks.measuring import environment
from benchmarks.search_data import (
    DUPLICATES,
    REQUESTS,
    Trial,
    duplicate_sample,
    duplicate_trial,
    library_of,
    request_trial,
)
from recorder.solutions import library_search, ranker_weights
from recorder.solutions.ranker_features import NEIGHBOURS, features

SHARED = ["constant", "cosine", "evidence", "title_covered", "rival"]
FEATURES = {
    "short_request": [*SHARED, "specificity", "topics_lacking", "shared_names"],
    "long_request": [*SHARED, "request_covered", "spelling"],
    "large_library": [*SHARED, "request_covered", "spelling", "crowd"],
}
# The shares of no-match queries that reach a similarity of 0.3, and of 0.5.
FALSE_OFFERS = {
    "short_request": (0.06, 0.01),
    "long_request": (0.04, 0.008),
    "large_library": (0.04, 0.008),
}
CANDIDATES = {"short_request": 1, "long_request": 2, "large_library": 5}
RIDGE = 0.05
HEADER = '"""Written by `python -m benchmarks.search_fitting`."""\n\nWEIGHTS = '


@dataclass
class Example:
    """One query: for each of its nearest reports, the features and whether it is right."""

    silent: bool
    candidates: list[tuple[list[float], bool]]


def trials(situation: str) -> Iterator[Trial]:
    if situation == "short_request":
        for path in sorted(REQUESTS.glob("fit-*.txt")):
            for seed in range(4):
                yield request_trial(path.stem, 32, seed, bare=seed == 3)
            for seed in range(25):
                yield request_trial(path.stem, 1 + seed % 5, seed)
    elif situation == "long_request":
        whole = duplicate_trial("split")
        for seed, size in enumerate([3, 5, 10, 20, 40, 60] * 4):
            yield duplicate_sample(whole, size, seed)
    else:
        yield from map(duplicate_trial, ["whole", "titles"])


def examples(situation: str, trial: Trial, scratch: Path) -> Iterator[Example]:
    ids = dict(enumerate(trial.reports, 1))
    with library_of(trial, scratch) as library, library.engine.reading() as connection:
        for question in trial.questions:
            # A pasted error is found by a rule of its own.
            if question.kind == "error":
                continue
            query = library_search.weigh(connection, question.text)
            length = library_search.SCORED + NEIGHBOURS
            found = library_search.short_list(connection, query, length)
            near = library_search.neighbours(found)
            candidates = []
            for candidate in found[: CANDIDATES[situation]]:
                measured = features(query, candidate.document, near)
                values = [measured[name] for name in FEATURES[situation]]
                candidates.append((values, ids[candidate.number] in question.answers))
            yield Example(not question.answers, candidates)


def dot(one: Iterable[float], other: Iterable[float]) -> float:
    return sum(map(mul, one, other))


def regression(rows: list[tuple[list[float], bool]]) -> list[float]:
    """Logistic regression by Newton's method."""
    columns = list(zip(*(values for values, _ in rows), strict=True))
    weights = [0.0] * len(columns)
    for _ in range(12):
        chances = [1 / (1 + exp(-dot(weights, values))) for values, _ in rows]
        errors = [p - right for p, (_, right) in zip(chances, rows, strict=True)]
        spreads = [chance * (1 - chance) for chance in chances]
        system = []
        for position, column in enumerate(columns):
            scaled = list(map(mul, column, spreads))
            equation = [dot(scaled, other) for other in columns]
            equation[position] += RIDGE
            system.append([*equation, dot(column, errors) + RIDGE * weights[position]])
        weights = [w - step for w, step in zip(weights, solve(system), strict=True)]
    return weights


def solve(system: list[list[float]]) -> list[float]:
    """Gauss-Jordan elimination; a positive definite matrix needs no pivoting."""
    for position, pivot in enumerate(system):
        for row in system:
            if row is not pivot:
                factor = row[position] / pivot[position]
                row[:] = [a - factor * b for a, b in zip(row, pivot, strict=True)]
    return [row[-1] / row[position] for position, row in enumerate(system)]


def calibrate(
    weights: list[float], silent: list[Example], rates: tuple[float, float]
) -> list[float]:
    """Shift and scale, so that these shares of silent queries reach 0.3 and 0.5."""
    best = [
        max((dot(weights, values) for values, _ in example.candidates), default=-99.0)
        for example in silent
    ]
    best.sort(reverse=True)
    offered, adopted = (best[round(rate * len(best))] for rate in rates)
    scale = log(0.7 / 0.3) / (adopted - offered)
    return [(weights[0] - adopted) * scale, *(w * scale for w in weights[1:])]


def fit(situation: str, scratch: Path) -> dict[str, float]:
    found = [
        example
        for trial in trials(situation)
        for example in examples(situation, trial, scratch)
    ]
    weights = regression([row for example in found for row in example.candidates])
    silent = [example for example in found if example.silent]
    weights = calibrate(weights, silent, FALSE_OFFERS[situation])
    rounded = (round(weight, 3) for weight in weights)
    return dict(zip(FEATURES[situation], rounded, strict=True))


def main() -> None:
    """Without the bug reports, the weights that come from them stay as they are."""
    situations = list(FEATURES) if DUPLICATES.is_dir() else ["short_request"]
    with tempfile.TemporaryDirectory() as folder:
        os.environ.clear()
        os.environ.update(environment(Path(folder) / "home"))
        fitted = {situation: fit(situation, Path(folder)) for situation in situations}
    text = json.dumps(ranker_weights.WEIGHTS | fitted, indent=4)
    text = text.replace("\n    }", ",\n    }").replace("\n}", ",\n}")
    Path(ranker_weights.__file__).write_text(f"{HEADER}{text}\n")
    print(text)


if __name__ == "__main__":
    main()
