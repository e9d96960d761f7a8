"""How often search offers the right report, and how often one when none is right."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from benchmarks.measuring import Figure
from benchmarks.search_data import (
    DUPLICATES,
    Question,
    Trial,
    among,
    duplicate_trial,
    library_of,
    request_trial,
)

OFFERED, ADOPTED = 0.3, 0.5
OTHER_LANGUAGE = {
    "test-english": "test-chinese",
    "test-chinese": "test-english",
    "test-varied-english": "test-chinese",
    "test-routine-english": "test-routine-chinese",
    "test-routine-chinese": "test-routine-english",
}
TEST_SETS = list(OTHER_LANGUAGE)


@dataclass
class Result:
    question: Question
    # Similarities among the first three; -1 where there is none.
    right: float
    best: float


def ask(trials: Iterable[Trial], scratch: Path) -> list[Result]:
    results = []
    for trial in trials:
        with library_of(trial, scratch) as library:
            for question in trial.questions:
                matches = library.search(question.text, min_similarity=0)
                found = {match.solution.id: match.similarity for match in matches}
                right = max(found.get(id, -1) for id in question.answers or [""])
                results.append(Result(question, right, max(found.values(), default=-1)))
    return results


def offered(results: list[Result], least: float = OFFERED, kind: str = "same") -> float:
    return fmean(r.right >= least for r in results if r.question.kind == kind)


def false_offers(results: list[Result], least: float = OFFERED) -> float:
    return fmean(r.best >= least for r in results if not r.question.answers)


def request_figures(scratch: Path) -> Iterator[Figure]:
    by_language: dict[str, list[Result]] = {"english": [], "chinese": []}
    for name in TEST_SETS:
        results = ask([request_trial(name, 40)], scratch)
        by_language[name.rpartition("-")[2]] += results
        yield from _offers(f"{name}, all its reports", results, 0.85, 0.07)
        if any(result.question.kind == "error" for result in results):
            errors = offered(results, kind="error")
            yield Figure(f"{name}: pasted errors offered", errors, "share")
        adopted = false_offers(results, ADOPTED)
        yield Figure(f"{name}: false offers at 0.5", adopted, "share")
        bare = request_trial(name, 40, bare=True)
        yield from _offers(f"{name}, titles alone", ask([bare], scratch))
        mixed = among(request_trial(OTHER_LANGUAGE[name], 40), request_trial(name, 40))
        yield from _offers(f"{name}, both languages", ask([mixed], scratch))
        tiny = (request_trial(name, 1 + seed % 5, seed) for seed in range(40))
        yield from _offers(f"{name}, 1 to 5 reports", ask(tiny, scratch))
    for language, results in by_language.items():
        yield from _offers(f"all {language.title()} sets", results, 0.85, 0.07)


def duplicate_figures(scratch: Path) -> Iterator[Figure]:
    if not DUPLICATES.is_dir():
        return
    for shape in ("whole", "split", "titles"):
        results = ask([duplicate_trial(shape)], scratch)
        name, full = f"duplicate bugs, {shape}", shape != "titles"
        recall = offered(results, 0)
        yield Figure(f"{name}: Recall@3", recall, "share", at_least=full * 0.6 or None)
        yield from _offers(name, results, 0.2 if full else None, 0.06)
    yield from _offers("duplicate bugs, 5 near-copies", ask([_copied()], scratch))
    bugs = duplicate_trial("whole")
    crowded = (among(bugs, request_trial(name, 40)) for name in TEST_SETS)
    yield from _offers("requests, among 5,000 bug reports", ask(crowded, scratch))


def _offers(
    name: str,
    results: list[Result],
    at_least: float | None = None,
    at_most: float | None = None,
) -> Iterator[Figure]:
    yield Figure(f"{name}: offered", offered(results), "share", at_least=at_least)
    false = false_offers(results)
    yield Figure(f"{name}: false offers", false, "share", at_most=at_most)


def _copied() -> Trial:
    """Each right answer five more times, with one word in eight left out."""
    trial = duplicate_trial("whole")
    for question in trial.questions:
        for id in list(question.answers):
            words = trial.reports[id]["task_description"].split(" ")
            for number in range(5):
                kept = (
                    w for at, w in enumerate(words) if at % 8 != number or "\n" in w
                )
                text = {"task_description": " ".join(kept)}
                trial.reports[f"{id}-{number}"] = trial.reports[id] | text
                question.answers.append(f"{id}-{number}")
    return trial
