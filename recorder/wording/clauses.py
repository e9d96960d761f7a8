"""The clauses of a prompt that the user says themselves: not quoted, pasted or reported."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from recorder.text.patterns import pattern

EDGE_SIZE = 2_000
LINES_OF_A_PASTE = 8
FENCED = r"(?s)```.*?(?:```|$)"
QUOTED = FENCED + (
    r"|`[^`\n]*`|\"[^\"]*\"|“[^”]*”|‘[^’\n]*’|「[^」]*」|『[^』]*』|《[^》]*》"
    r"|\B'[^\n]*?'\B|<[a-z][\w-]*(?:\s[^<>]*)?>.*</[a-z][\w-]*>"
)
NOT_TYPED = (">", "    ", "\t", "#", "//", "|")
EDGE_MARKS = " \t.!?。！？~*_🙂😊😉👍🙏🚀👌💪🔥😄😅"
SENTENCE = r"(?a)(?:[^.!?。！？]+|\.\w)++[.!?。！？]*"
CLAUSE_BREAK = r"(?a)[,;:()，；：、（）—–…]|\s-++\s|\b(?:and|but|so|then)\b"
# What follows these words in a sentence is someone else's, or only supposed.
REPORTED = (
    r"\b(?:sa(?:id|ys|ying)|told|tells|wrote|writes|reads|replied|asked|types|slogan|motto"
    r"|phrases?|keywords?|called|named|titled|labell?ed|such as|like|e\.g|example|translate"
    r"|(?:if|when|whenever) (?:i|we|users?|the user|they|someone) (?:say|type|write)"
    r"|suppose|imagine|pretend)\b"
    r"|[他她们板户事档里人上]说|说过|写着|写道|提示|显示|比如|例如|口号|叫做|翻译|假如|假设|如果我说|没有?说"
)
NOT_REPORTED = r"(?:i'd|would|look) like|(?:like|as) i said|^i told you$"


class Clause(NamedTuple):
    """Lower case, with no punctuation at its ends."""

    text: str
    sentence: str

    @property
    def is_question(self) -> bool:
        return self.sentence.rstrip().endswith(("?", "？"))

    @property
    def is_chinese(self) -> bool:
        return not self.text.isascii() and bool(pattern("[⺀-鿿]").search(self.text))


def clauses(prompt: str) -> Iterator[Clause]:
    """Those that cannot have been pasted."""
    if len(prompt) > 2 * EDGE_SIZE:
        # Of a long paste, only the user's opening words can be told from it.
        # The mark keeps a clause that is cut short from passing for a whole one.
        prompt = f"{prompt[:EDGE_SIZE]}▯".partition("\n")[0]
    text = _unquoted(prompt)
    lines = []
    for line in filter(str.strip, text.splitlines()):
        if not line.startswith(NOT_TYPED):
            lines.append(line)
        if line.rstrip().endswith((":", "：")):
            # It introduces pasted text, which runs to a closing paragraph at most.
            _, gap, last = text.partition(line)[2].strip().rpartition("\n\n")
            return _clauses([*lines, last.partition("\n")[0] if gap else ""])
    return _clauses(lines if len(lines) <= LINES_OF_A_PASTE else [lines[0], lines[-1]])


def every_clause(prompt: str) -> Iterator[Clause]:
    """Also those in a list or amid a long text, which may have been pasted."""
    lines = pattern(FENCED).sub("▯", prompt).splitlines()
    typed = (line for line in lines if line and not line.startswith(NOT_TYPED))
    return _clauses(_unquoted(line.lstrip("-• ")) for line in typed)


def _unquoted(text: str) -> str:
    return str(pattern(QUOTED).sub("▯", text.lower())).replace("’", "'")


def _clauses(lines: Iterable[str]) -> Iterator[Clause]:
    reported = pattern(REPORTED).search
    for sentence in (each for line in lines for each in re.findall(SENTENCE, line)):
        may_report = reported(sentence)
        for part in map(str.strip, re.split(CLAUSE_BREAK, sentence)):
            if text := " ".join(part.strip(EDGE_MARKS).split()):
                yield Clause(text, sentence)
            if may_report and reported(re.sub(NOT_REPORTED, "", part)):
                break
