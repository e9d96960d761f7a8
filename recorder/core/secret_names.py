"""How much a name says about its value."""

import re
from functools import lru_cache

from recorder.core import secret_words as vocabulary

# What a value must look like to be removed: never, random, a number, a token, anything.
PLAIN, POSSIBLE, NUMBER, LIKELY, SURE, PHRASE = range(6)
NAME_LIMIT = 80


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall("[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


@lru_cache(maxsize=4096)
def secrecy(name: str) -> int:
    words = words_of(name)
    while words and words[-1] in vocabulary.NEUTRAL_WORDS:
        if "".join(words).endswith(vocabulary.SURE_ENDINGS):
            break
        words.pop()
    if not words or words[-1] in vocabulary.ABOUT_WORDS or name in ("PWD", "OLDPWD"):
        return PLAIN
    shouted = name.isupper() and len(words) > 1
    level = _secrecy_of_ending(words)
    if level == POSSIBLE and shouted and words[-1] in ("key", "salt", "pat"):
        return LIKELY
    if level:
        return level
    # API_KEY_STAGING, password_for_admin
    earlier = (_secrecy_of_ending(words[:end]) for end in range(1, len(words))[-2:])
    level = max(earlier, default=PLAIN)
    if level >= LIKELY:
        return LIKELY if shouted or "for" in words else POSSIBLE
    return POSSIBLE if level and shouted else PLAIN


def _secrecy_of_ending(words: list[str]) -> int:
    joined, last = "".join(words), words[-1]
    if joined.endswith(vocabulary.SURE_ENDINGS):
        return PHRASE if joined.endswith(vocabulary.PHRASE_ENDINGS) else SURE
    if len(words) > 1 and words[-2] in vocabulary.HARMLESS_QUALIFIERS:
        return PLAIN
    if last in vocabulary.SURE_WORDS:
        return SURE
    if last in vocabulary.LIKELY_WORDS or joined.endswith(vocabulary.LIKELY_ENDINGS):
        return LIKELY
    if last in vocabulary.NUMBER_WORDS:
        return NUMBER
    return POSSIBLE if last in vocabulary.POSSIBLE_WORDS else PLAIN
