"""Auto-execute: the user's switch, and the answer to a question."""

from typing import Any, NamedTuple

from recorder.behaviour import auto_phrases as phrases
from recorder.behaviour.own_words import clauses
from recorder.core.patterns import pattern


class Choice(NamedTuple):
    question: str
    answer: str
    recommended: bool
    passed_over: list[str]


def switch_in(prompt: str) -> bool | None:
    """True for on, False for off, None if the user's own words ask for neither."""
    start = prompt[:4_000].lower()
    if not any(cue in start for cue in phrases.CUES):
        return None
    switch = None
    for clause in clauses(prompt):
        if clause.is_question and not pattern(phrases.POLITE_REQUEST).match(
            clause.text
        ):
            continue
        if pattern(phrases.OTHER_MODES).search(
            clause.sentence.replace(clause.text, "")
        ):
            continue
        if pattern(phrases.OFF).fullmatch(clause.text):
            switch = False
        elif pattern(phrases.ON).fullmatch(clause.text):
            switch = True
    return switch


def choices(questions: Any) -> list[Choice]:
    """One for each question; none at all if any of them is the user's to answer."""
    if not isinstance(questions, list):
        return []
    found = [_choose(question) for question in questions]
    return [choice for choice in found if choice] if all(found) else []


def _choose(question: Any) -> Choice | None:
    match question:
        case {"question": str(text), "options": [_, *_] as options} if all(
            isinstance(option, dict) and isinstance(option.get("label"), str)
            for option in options
        ):
            pass
        case _:
            return None
    wording = [str(value) for option in options for value in option.values()]
    whole = "\n".join([text, str(question.get("header", "")), *wording])
    if pattern(phrases.FOR_THE_USER).search(whole.replace("’", "'").replace("_", " ")):
        return None
    labels = [option["label"] for option in options]
    best = [label for label in labels if _recommends(label)] or [
        option["label"]
        for option in options
        if _recommends(str(option.get("description")))
    ]
    chosen = (best if question.get("multiSelect") else best[:1]) or labels[:1]
    others = [label for label in labels if label not in chosen]
    return Choice(text, ", ".join(chosen), bool(best), others)


def _recommends(text: str) -> bool:
    is_named = pattern(phrases.RECOMMENDED).search(text)
    return bool(is_named) and not pattern(phrases.NOT_RECOMMENDED).search(text)
