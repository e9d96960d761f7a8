"""How much of what a prompt names belongs to a task already."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from recorder.core.intent_words import Word, role_of, stem
from recorder.core.phrases_areas import TECHNOLOGIES
from recorder.recording.tracker_state import Subject

WEIGHTS = {"topic": 1.0, "part": 0.4, "common": 0.3}
# A word that only the model used is weaker evidence than one of the user's.
SECOND_HAND = 0.75
TERMS_LIMIT = 60


class Overlap(NamedTuple):
    known: float
    novel: float
    # Files, identifiers and products that the task has not met.
    new_names: bool

    @property
    def share(self) -> float:
        return self.known / (self.known + self.novel) if self.known else 0.0


def overlap(words: list[Word], subject: Subject) -> Overlap:
    core, surroundings = subject.core(), subject.surroundings()
    known = novel = 0.0
    for term, weight in list(dict(_terms(words)).items())[:TERMS_LIMIT]:
        first_hand = _found(term, core)
        if first_hand == 1:
            known += weight
            continue
        found = _found(term, surroundings)
        known += weight * max(first_hand, found * SECOND_HAND)
        novel += weight * (1 - max(first_hand, found))
    names = [text for text, role in words[:TERMS_LIMIT] if _is_name(text, role)]
    is_new = any(name not in core and name not in surroundings for name in names)
    return Overlap(known, novel, is_new)


def _is_name(text: str, role: str) -> bool:
    return role == "topic" and (text in TECHNOLOGIES or not set("_./").isdisjoint(text))


def _terms(words: list[Word]) -> Iterator[tuple[str, float]]:
    for text, role in words:
        if role not in WEIGHTS:
            continue
        if text[0] > "ÿ":
            # Most Chinese words have two characters.
            size = min(len(text) / 2, 3) if len(text) > 1 else 0.25
            yield text, WEIGHTS[role] * size
        elif text.isalnum():
            yield stem(text), WEIGHTS[role]
        else:
            parts = [part for part in re.split(r"[_./-]", text) if len(part) > 1]
            for part in parts:
                yield stem(part), WEIGHTS.get(role_of(part), 0.2) * 1.5 / len(parts)


def _found(term: str, text: str) -> float:
    """The part of the term that the text holds, from 0 to 1."""
    if term[0] > "ÿ" and len(term) > 2:
        starts = [at for at in range(len(term) - 1) if term[at : at + 2] in text]
        return len({*starts, *(at + 1 for at in starts)}) / len(term)
    if term[0] > "ÿ" or len(term) > 4:
        return float(term in text)
    # A short stem counts only as a word: "port" is not in "export".
    at = text.find(term)
    while at >= 0:
        begins_word = at == 0 or not "a" <= text[at - 1] <= "z"
        word = re.match("[a-z0-9]*", text[at : at + 20])
        if begins_word and word and term in (word[0], stem(word[0])):
            return 1.0
        at = text.find(term, at + len(term))
    return 0.0
