"""The words of each event, as the text tables get them.

The text tables keep no text, so a row is deleted by giving its words again. Any change
here therefore needs a migration, which keeps earlier releases out of the new index.
"""

import json
import re
import unicodedata
from functools import cache, lru_cache

from recorder.core.events import Json, own_tool
from recorder.text.json_text import strings, whole_text
from recorder.text.terminal import without_codes

ROLES = {
    "Prompt": "user",
    "Reply": "assistant",
    "ApiError": "assistant",
    "ToolCall": "tool",
    "LocalCommand": "tool",
    "Compaction": "summary",
}
# A summary repeats the conversation, and so ranks with tools, after it.
TABLES = {
    "user": "conversation",
    "assistant": "conversation",
    "tool": "tool_text",
    "summary": "tool_text",
}
FIELDS = ("text", "command", "input", "output", "summary")
# Each of these characters is a word, so that a query of any length is a phrase.
UNSPACED = {
    "Thai and Lao": "\u0e00-\u0eff",
    "Burmese": "\u1000-\u109f",
    "Khmer": "\u1780-\u17ff",
    "kana and Chinese": "\u3005-\u3007\u3040-\u9fff\uf900-\ufaff\uff66-\uff9f",
    "Korean": "\uac00-\ud7af",
    "emoji and rare Chinese": "\U0001f000-\U0003ffff",
}
# In JSON that a tool printed, an escape would run into the word after it.
JSON_START = r'\s*[\[{][\[{\s]*"'
ESCAPES = r"(?:\\[\\nrt]|\\u[0-9a-fA-F]{4})+"
# Unlike `[...]+`, this lets the engine skip ahead to the first such character.
BEYOND_ASCII = r"[^\0-\x7f][^\0-\x7f]*"

# Accents, and the vowel points of Hebrew and Arabic. In Hindi or Thai a mark is a letter.
ACCENT = "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0670]"
# Unicode sorts these with the plain letters, but does not take them apart.
UNDIVIDED = dict(zip("øłđðħŧı", "olddhti", strict=True)) | {"æ": "ae", "œ": "oe"}
HALF_WIDTH_KANA = "[\uff66-\uff9f]+"


def is_escaped(text: str) -> bool:
    return "\\" in text and bool(re.match(JSON_START, text))


def _unescaped(text: str) -> str:
    if not is_escaped(text):
        return text
    return re.sub(ESCAPES, lambda run: whole_text(json.loads(f'"{run[0]}"')), text)


def text_of(fields: Json) -> str:
    """Our own searches only repeat the history, and are left out of it."""
    if own_tool(fields.get("name", "")) not in ("", "note"):
        return ""
    text = "\n".join(map(_unescaped, strings([fields.get(name) for name in FIELDS])))
    return without_codes(text)


def spaced(text: str) -> str:
    """Folded, but for the case of ASCII, which the text tables ignore themselves."""
    if text.isascii():
        return text
    return re.sub(BEYOND_ASCII, lambda run: _spaced_run(run[0]), text)


@lru_cache(maxsize=1_024)
def _spaced_run(run: str) -> str:
    return _unspaced().sub(lambda letters: f" {' '.join(letters[0])} ", fold(run))


def squeezed(line: str) -> str:
    """Without what a formatter adds and removes as it indents and wraps code."""
    return "".join(line.split()).replace(",", "")


def stands_alone(character: str) -> bool:
    return not character.isascii() and bool(_unspaced().match(character))


@cache
def _unspaced() -> re.Pattern[str]:
    return re.compile(f"[{''.join(UNSPACED.values())}]+")


class PlainLetters(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __init__(self, *, keeps_case: bool) -> None:
        self._keeps_case = keeps_case

    def __missing__(self, code: int) -> str:
        plain = letter = chr(code)
        if letter.isalnum() or re.match(ACCENT, letter):
            parts = unicodedata.normalize("NFKD", letter).casefold()
            bare = (UNDIVIDED.get(part, part) for part in re.sub(ACCENT, "", parts))
            plain = unicodedata.normalize("NFC", "".join(bare))
        self[code] = plain.upper() if self._keeps_case and letter.isupper() else plain
        return self[code]


FOLDED = PlainLetters(keeps_case=False)
CASED = PlainLetters(keeps_case=True)


def composed(text: str) -> str:
    """Each letter as one character where it can be, so that it is folded by itself."""
    if text.isascii():
        return text
    text = re.sub(
        HALF_WIDTH_KANA, lambda run: unicodedata.normalize("NFKC", run[0]), text
    )
    return unicodedata.normalize("NFC", text)


def fold(text: str) -> str:
    """Without case, accents and width, so that "STRASSE" meets "Straße"."""
    return text.lower() if text.isascii() else composed(text).translate(FOLDED)


def without_accents(text: str) -> str:
    """As `fold`, but capitals stay."""
    return text if text.isascii() else composed(text).translate(CASED)
