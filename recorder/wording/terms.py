"""The words of a text that can tell one subject from another, in any script."""

import re
from functools import lru_cache
from itertools import chain

import snowballstemmer

# Runs of Han, of katakana and of Hangul. Hiragana is mostly grammar, and parts them.
UNSPACED = r"[\u3400-\u9fff]+|[\u30a1-\u30ff]+|[\uac00-\ud7a3]+"
# Each part of a snake_case or camelCase name is a word.
WORD = r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_\u3040-\ud7a3]+"
COMMON = frozenset(
    """a about after again all also am an and any are as at be because been before being
    both but by can could did do does doing don done each else even for from get go going
    got had has have he her here his how i if in into is isn it its just know let like
    look make may me might more most much must my need no not now of off ok okay on once
    one only or other our out over please really same see she should so some still such
    sure than thank thanks that the their them then there these they thing think this
    those through to too try up us use very want was way we well were what when where
    which while who why will with without would yeah yes yet you your""".split()  # noqa: SIM905
)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """Of a word in lower case. The forms of an English word meet in it."""
    # A stemmer has state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(word))


def terms(text: str) -> list[str]:
    """Stems, and pairs of characters where a script has no spaces."""
    found = list(chain.from_iterable(map(_stems_in, text.split())))
    if not text.isascii():
        for run in re.findall(UNSPACED, text):
            found += [run[at : at + 2] for at in range(len(run) - 1)]
    return found


@lru_cache(maxsize=20_000)
def _stems_in(run: str) -> tuple[str, ...]:
    words = map(str.lower, re.findall(WORD, run))
    return tuple(stem(word) for word in words if len(word) > 2 and word not in COMMON)
