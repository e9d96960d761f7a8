"""Fit the ranker's weights, and write recorder/library/ranking/weights.py.

Run `python -m benchmarks.search_fitting` after a change to the lexicon or the features.
It reads the `fit-` request sets and the duplicate bug reports, never a `test-` set.
"""

import json
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from math import exp, log
from operator import mul
from pathlib import Path

from benchmarks.measuring import environment
from benchmarks.search_data import (
    DUPLICATES,
    REQUESTS,
    Question,
    Trial,
    among,
    duplicate_sample,
    duplicate_trial,
    library_of,
    request_trial,
)
from recorder.library import index
from recorder.library.ranking import ranker
from recorder.library.ranking import weights as ranker_weights
from recorder.library.ranking.ranker import GAP_FEATURES, NEIGHBOURS, features
from recorder.library.ranking.terms import has_unspaced

# Most no-match requests of the fitting sets are near misses, so new ones draw fewer.
CHINESE_FALSE_OFFERS = 0.07
RIDGE = 0.05
HEADER = '"""Written by benchmarks.search_fitting and benchmarks.real.offers."""\n\nWEIGHTS = '


@dataclass
class Example:
    """One query: for each of its nearest reports, the features and whether it is right."""

    question: Question
    candidates: list[tuple[list[float], bool]]


@dataclass
class Situation:
    trials: Callable[[], Iterable[Trial]]
    features: list[str]
    # How many of each query's nearest reports are learnt from.
    candidates: int
    # The shares of no-match queries that reach a similarity of 0.3, and of 0.5.
    false_offers: tuple[float, float]


def fitting_sets() -> list[str]:
    return sorted(path.stem for path in REQUESTS.glob("fit-*.txt"))


def requests() -> Iterator[Trial]:
    for name in fitting_sets():
        for seed in range(4):
            yield request_trial(name, 36, seed, bare=seed == 3)
        for seed in range(5):
            yield request_trial(name, 1 + seed, seed)


def few_bugs() -> Iterator[Trial]:
    whole = duplicate_trial("split")
    for seed, size in enumerate([3, 5, 10, 20, 40, 60] * 4):
        yield duplicate_sample(whole, size, seed)


def large_libraries() -> Iterator[Trial]:
    yield duplicate_trial("titles")
    yield (bugs := duplicate_trial("whole"))
    for name in fitting_sets():
        yield among(bugs, request_trial(name, 36))


ALWAYS = ["constant", "cosine", "evidence", "title_covered", "rival"]
SHORT = [
    *ALWAYS,
    *GAP_FEATURES,
    "specificity",
    "shared_names",
    "asks_for_more",
]
LONG = [*ALWAYS, "request_covered", "spelling"]
SITUATIONS = {
    "short_request_small_library": Situation(requests, SHORT, 1, (0.07, 0.012)),
    "long_request_small_library": Situation(few_bugs, LONG, 2, (0.04, 0.008)),
    "short_request_large_library": Situation(
        large_libraries, [*LONG, "shared_names"], 3, (0.028, 0.008)
    ),
    "long_request_large_library": Situation(
        large_libraries, [*LONG, "crowd"], 5, (0.03, 0.008)
    ),
}


def examples(name: str, trial: Trial, scratch: Path) -> Iterator[Example]:
    situation = SITUATIONS[name]
    ids = dict(enumerate(trial.reports, 1))
    with library_of(trial, scratch) as library:
        for question in trial.questions:
            # A pasted error is found by a rule of its own.
            if question.kind == "error":
                continue
            query = index.weigh(library.engine, question.text)
            if ranker.situations(query)[name] < 0.25:
                continue
            length = index.SCORED + NEIGHBOURS
            found = index.short_list(library.engine, query, length)
            near = index.neighbours(found)
            candidates = []
            for candidate in found[: situation.candidates]:
                measured = features(query, candidate.document, near, situation.features)
                values = [measured[feature] for feature in situation.features]
                candidates.append((values, ids[candidate.number] in question.answers))
            yield Example(question, candidates)


def dot(one: Iterable[float], other: Iterable[float]) -> float:
    return float(sum(map(mul, one, other)))


def regression(
    rows: list[tuple[list[float], bool]], ridge: float = RIDGE
) -> list[float]:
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
            equation[position] += ridge
            system.append([*equation, dot(column, errors) + ridge * weights[position]])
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


def reached(weights: list[float], silent: list[Example], share: float) -> float:
    """The score that this share of the no-match queries reaches."""
    best = [
        max((dot(weights, values) for values, _ in example.candidates), default=-99.0)
        for example in silent
    ]
    return sorted(best, reverse=True)[round(share * len(best))]


def calibrate(
    weights: list[float], silent: list[Example], rates: tuple[float, float]
) -> list[float]:
    """Shift and scale, so that these shares of no-match queries reach 0.3 and 0.5."""
    offered, adopted = (reached(weights, silent, rate) for rate in rates)
    scale = log(0.7 / 0.3) / (adopted - offered)
    return [(weights[0] - adopted) * scale, *(w * scale for w in weights[1:])]


def fit(name: str, scratch: Path) -> dict[str, float]:
    situation = SITUATIONS[name]
    found = [
        example
        for trial in situation.trials()
        for example in examples(name, trial, scratch)
    ]
    weights = regression([row for example in found for row in example.candidates])
    silent = [example for example in found if not example.question.answers]
    # Where there are unrelated bugs, they are the harder case and set the scale.
    silent = [one for one in silent if one.question.kind == "unrelated"] or silent
    chinese = [one for one in silent if has_unspaced(one.question.text)]
    others = [one for one in silent if not has_unspaced(one.question.text)]
    weights = calibrate(weights, others, situation.false_offers)
    fitted = dict(zip(situation.features, weights, strict=True))
    if situation.trials is requests:
        lowest_offer = reached(weights, chinese, CHINESE_FALSE_OFFERS)
        fitted["chinese"] = log(0.3 / 0.7) - lowest_offer
    return {feature: round(weight, 3) for feature, weight in fitted.items()}


def main() -> None:
    """Without the bug reports, the weights that come from them stay as they are."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.clear()
        os.environ.update(environment(Path(folder) / "home"))
        fitted = {
            name: fit(name, Path(folder))
            for name, situation in SITUATIONS.items()
            if DUPLICATES.is_dir() or situation.trials is requests
        }
    write_weights(fitted)


def write_weights(fitted: dict[str, dict[str, float]]) -> None:
    text = json.dumps(ranker_weights.WEIGHTS | fitted, indent=4)
    text = text.replace("\n    }", ",\n    }").replace("\n}", ",\n}")
    Path(ranker_weights.__file__).write_text(f"{HEADER}{text}\n")
    print(text)


if __name__ == "__main__":
    main()
