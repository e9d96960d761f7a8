"""Auto-execute: the user's switch, and the answer to a question."""

from typing import Any, NamedTuple

from recorder.behaviour import auto_phrases as phrases
from recorder.behaviour.own_words import Clause, clauses
from recorder.core.patterns import pattern


class Choice(NamedTuple):
    question: str
    answer: str
    recommended: bool
    passed_over: list[str]


def switch_in(prompt: str) -> bool | None:
    """True for on, False for off, None if the user's own words ask for neither."""
    start = " " + prompt[:4_000].lower().replace("\n", " ")
    if not any(cue in start for cue in phrases.CUES):
        return None
    switch = None
    for clause in clauses(prompt):
        if clause.is_question and not pattern(phrases.POLITE_REQUEST).match(
            clause.text
        ):
            continue
        off, on = phrases.CHINESE if clause.is_chinese else phrases.ENGLISH
        is_off = pattern(off).fullmatch(clause.text)
        is_switch = is_off or (
            pattern(on).fullmatch(clause.text)
            and not (_is_about_a_program(clause) or _has_speaker(clause))
        )
        if is_switch and not _is_mention(clause):
            switch = not is_off
    return switch


def _is_mention(clause: Clause) -> bool:
    sentence = clause.sentence
    is_name = pattern(phrases.MODE_NAME).fullmatch(clause.text)
    rest = sentence.replace(clause.text, "")
    if is_name and pattern(phrases.OTHER_MODES).search(rest):
        return True
    if pattern(phrases.CONDITION).search(sentence):
        return not pattern(phrases.PERSONAL).search(sentence)
    return bool(pattern(phrases.NO_INSTRUCTION).search(sentence))


def _is_about_a_program(clause: Clause) -> bool:
    return bool(
        pattern(phrases.ASKING).search(clause.text)
        and not pattern(phrases.PERSONAL).search(clause.text)
        and pattern(phrases.PROGRAM).search(clause.sentence)
    )


def _has_speaker(clause: Clause) -> bool:
    before = clause.sentence.partition(clause.text)[0]
    speaker = before and pattern(phrases.SPEAKER).fullmatch(before)
    return bool(speaker and speaker.group(1) not in phrases.OWN_LABELS)


def choices(questions: Any) -> list[Choice]:
    """One for each question; none at all if any of them is the user's to answer."""
    if not isinstance(questions, list):
        return []
    found = [_choose(question) for question in questions]
    return [choice for choice in found if choice] if all(found) else []


def _choose(question: Any) -> Choice | None:
    # The prompt hook, which only needs the switch, is spared this import.
    from recorder.behaviour.questions import is_grave, recommends

    match question:
        case {"question": str(text), "options": [_, *_] as options} if all(
            isinstance(option, dict) and isinstance(option.get("label"), str)
            for option in options
        ):
            pass
        case _:
            return None
    wording = [str(value) for option in options for value in option.values()]
    if is_grave(text, [str(question.get("header", "")), *wording]):
        return None
    labels = [option["label"] for option in options]
    best = [label for label in labels if recommends(label)] or [
        option["label"]
        for option in options
        if recommends(str(option.get("description")))
    ]
    chosen = (best if question.get("multiSelect") else best[:1]) or labels[:1]
    others = [label for label in labels if label not in chosen]
    return Choice(text, ", ".join(chosen), bool(best), others)
