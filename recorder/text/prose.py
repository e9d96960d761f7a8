"""Markdown and chat, reduced to plain sentences. Callers have redacted the text."""

import re
from collections.abc import Iterable, Iterator

ELLIPSIS = "…"
READ_LIMIT = 12_000
LINE_LIMIT = 1_500
LIST_MARK = r"(?:[-*+•>]|\d{1,2}[.)])\s+(?:\[[ xX]\]\s*)?|\d{1,2}、"
DECORATION = r"\*\*|[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff] ?"
SENTENCE_END = (
    r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)(?<!etc\.)(?<!\.\.\.)(?<![ `]\.)\s+"
    r"|(?<=[。！？])"
)
CLOSING_MARKS = ".!?。！？:：;；,， "


def one_line(text: str) -> str:
    return " ".join(text.split())


def cut(text: str, limit: int) -> str:
    """At most `limit` characters."""
    return text if len(text) <= limit else text[: limit - 1] + ELLIPSIS


def clip(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words where it can be."""
    text = one_line(text[: limit * 4])
    if len(text) <= limit:
        return text
    kept = text[: limit - 2]
    words = kept.rpartition(" ")[0]
    kept = (words if len(words) > limit * 0.7 else kept).rstrip(
        CLOSING_MARKS
    ) + ELLIPSIS
    return kept + "`" if kept.count("`") % 2 and text.count("`") > 1 else kept


def unique(items: Iterable[str]) -> list[str]:
    return [item for item in dict.fromkeys(items) if item]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: list[str], most: int, separator: str = ", ") -> str:
    shown = separator.join(items[:most])
    return f"{shown} and {len(items) - most} more" if len(items) > most else shown


def prose_lines(text: str) -> Iterator[str]:
    """The lines outside code fences and tables, without emphasis."""
    fenced = False
    for raw in text.splitlines():
        line = raw[:LINE_LIMIT].strip()
        if line.startswith(("```", "~~~")) and line.count("```") < 2:
            fenced = not fenced
        elif line and not fenced and not line.startswith(("|", "---", "===")):
            if "**" in line or not line.isascii():
                line = re.sub(DECORATION, "", line).strip()
            if line:
                yield line


def without_mark(line: str) -> str:
    mark = re.match(LIST_MARK, line)
    return line[mark.end() :] if mark else line


def sentences(line: str) -> list[str]:
    return [sentence for sentence in re.split(SENTENCE_END, line) if sentence.strip()]


def heading(text: str) -> str:
    """The first Markdown heading, or ""."""
    for line in prose_lines(text[:READ_LIMIT]):
        if re.match(r"#{1,6} ", line):
            return line.lstrip("# ")
    return ""
