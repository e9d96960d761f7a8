"""Typed queries. Nothing in one is syntax, but for "phrases" and a closing *."""

import re
import unicodedata
from typing import NamedTuple

from recorder.history.index.words import spaced, stands_alone
from recorder.text.json_text import whole_text

MOST_WORDS = 100
# A shorter word is the beginning of too many others to be worth a guess.
SHORTEST_GUESS = 4
SHORTEST_IN_TOOLS = 3
QUOTES = '"“”'
QUESTION = (
    r"(?i)\w[\W_]?[?？؟]\s*$|^\s*(?:why|how|wh(?:at|en|ere|ich|o)|did|does|was|were)\s"
)
# So many words are a sentence, and a long message may have them all by chance.
SENTENCE_WORDS = 6


class Term(NamedTuple):
    """Words that must follow one another. With `prefix`, the last may go on."""

    words: tuple[str, ...]
    prefix: bool = False
    quoted: bool = False
    # A prefix only because it is still being typed.
    unfinished: bool = False


def parse(query: str, *, as_you_type: bool = False) -> list[Term]:
    """An identifier or a path is a phrase of its parts."""
    query = whole_text(query)
    terms = []
    room = MOST_WORDS
    for piece in re.finditer(
        rf"[{QUOTES}][^{QUOTES}]*[{QUOTES}]?\*?|[^\s{QUOTES}]+", query
    ):
        text = piece[0]
        typing = as_you_type and piece.end() == len(query) and text[-1].isalnum()
        if words := _words(text)[:room]:
            prefix = typing or text[-1] == "*"
            terms.append(Term(words, prefix, text[0] in QUOTES, unfinished=typing))
            room -= len(words)
        if not room:
            break
    return terms


def _words(text: str) -> tuple[str, ...]:
    letters = (letter if in_word(letter) else " " for letter in spaced(text).lower())
    return tuple("".join(letters).split())


def in_word(letter: str) -> bool:
    """As the text tables' tokenizer sees it."""
    return unicodedata.category(letter)[0] in "LNM" and letter != "\ufe0f"


def is_sentence(query: str, terms: list[Term]) -> bool:
    """Where a script has no spaces, each character counts as half a word."""
    unspaced = sum(stands_alone(word[0]) for term in terms for word in term.words)
    is_long = len(terms) + unspaced // 2 >= SENTENCE_WORDS
    return is_long or (len(terms) + unspaced > 1 and bool(re.search(QUESTION, query)))


def is_exact(query: str, terms: list[Term]) -> bool:
    """Quotes or a star outside a question, or identifiers alone, ask for those very words."""
    has_syntax = any(
        term.quoted or (term.prefix and not term.unfinished) for term in terms
    )
    if has_syntax and not re.search(QUESTION, query):
        return True
    return not any(map(_is_plain, terms))


def _is_plain(term: Term) -> bool:
    is_word = len(term.words) == 1 and not re.search(r"\d", term.words[0])
    return not term.quoted and (is_word or any(map(stands_alone, "".join(term.words))))


def readings(terms: list[Term]) -> list[list[Term]]:
    """The ways to read a query, best first: as one phrase, then in any order."""
    if len(terms) < 2 or any(term.prefix for term in terms[:-1]):
        return [terms]
    words = tuple(word for term in terms for word in term.words)
    return [[terms[-1]._replace(words=words)], terms]


def as_beginnings(terms: list[Term]) -> list[Term]:
    """For a query that finds nothing: `deadlock` may mean `DeadlockDetected`."""
    return [term._replace(prefix=True) if _may_go_on(term) else term for term in terms]


def _may_go_on(term: Term) -> bool:
    last = term.words[-1]
    return not term.quoted and len(last) >= SHORTEST_GUESS and last.isalpha()


def without_short_beginnings(terms: list[Term]) -> list[Term]:
    """One letter begins too much of the tools' output to be looked up between two keys."""
    return [
        term._replace(prefix=False)
        if term.unfinished and len(term.words[-1]) < SHORTEST_IN_TOOLS
        else term
        for term in terms
    ]


def expression(terms: list[Term]) -> str:
    """The FTS5 query. Words hold no quote, so none can leave its string."""
    phrases = (f'"{" ".join(term.words)}"{"*" * term.prefix}' for term in terms)
    return " ".join(dict.fromkeys(phrases))
