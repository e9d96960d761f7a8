"""Recorded text without the codes that would drive a terminal, or a model."""

import re

CODES = r"\x1b(?:\[[0-9;?]*[A-Za-z]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?)"
# Moves to the start of a line, and a spinner's frames.
REDRAWING = r"\r\n?|\x1b\[1G|[\u2800-\u28ff]+"

CLIENT_TAG = r"<(?=<<|/?\s*(?:system|untrusted|channel|task-|function_|command-|antml))"


def without_codes(text: str) -> str:
    return re.sub(CODES, "", text) if "\x1b" in text else text


def plain(output: str) -> str:
    """The text as a terminal shows it. Colours can split a secret, so this comes first."""
    if "\x1b" not in output and "\r" not in output:
        return output
    return without_codes(re.sub(REDRAWING, "\n", output))


def inert(line: str) -> str:
    """As data for a model: it can neither end its frame nor pose as the client."""
    line = "".join(letter for letter in line if letter.isprintable() or letter == "\t")
    return re.sub(CLIENT_TAG, "‹", line, flags=re.IGNORECASE) if "<" in line else line
