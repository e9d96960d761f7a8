"""The stems by which a question is matched, whatever form its words take."""

import re
from functools import lru_cache

from recorder.history.index.words import without_accents
from recorder.wording.terms import COMMON, stem, terms

LONGEST_TEXT = 50_000
# A longer run of ASCII without a space is data.
LONGEST_RUN = 200
LONGEST_WORD = 40
# In other alphabets, so many first letters stand for all the forms of a word.
ROOT = 5
# What `terms` leaves out or takes apart: CI, 502, GitHub.
WHOLE_WORD = re.compile(r"^..$|\d|[a-z][A-Z]")
WORD = re.compile("[A-Za-z0-9]{2,}")
CONTRACTION = re.compile(r"['’]\w{1,2}\b")
# Scripts whose letters carry marks, at which `terms` would part a word.
INDIAN_WORD = "[\u0900-\u0963\u0966-\u0dff]+"
UNSPACED_RUN = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+"


def stems_of(text: str) -> str:
    """With a space between them."""
    return " ".join(filter(None, map(_stems_of_run, text[:LONGEST_TEXT].split())))


@lru_cache(maxsize=60_000)
def _stems_of_run(run: str) -> str:
    if len(run) > LONGEST_RUN and run.isascii():
        return ""
    run = without_accents(run)
    found = [
        stem(word.lower())
        for word in WORD.findall(CONTRACTION.sub("", run))
        if WHOLE_WORD.search(word) and word.lower() not in COMMON
    ]
    if not run.isascii():
        found += re.findall(INDIAN_WORD, run)
        for letters in re.findall(UNSPACED_RUN, run):
            found += [letters[at : at + 3] for at in range(len(letters) - 2)]
        run = re.sub(f"{INDIAN_WORD}|{UNSPACED_RUN}", " ", run)
    found += (each if each.isascii() else each[:ROOT] for each in terms(run))
    return " ".join(each.casefold() for each in found if len(each) <= LONGEST_WORD)
