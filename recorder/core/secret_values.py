"""Where a value ends, and whether it is a secret or only code, prose or a stand-in.

The patterns here are anchored and run on at most WINDOW bytes, so the standard
library's engine, which is quicker to call than RE2, stays linear.
"""

import re

from recorder.core import secret_words as vocabulary
from recorder.core.secret_names import (
    LIKELY,
    NAME_LIMIT,
    NUMBER,
    PHRASE,
    POSSIBLE,
    SURE,
    secrecy,
    words_of,
)

MARKER = b"[REDACTED]"
WINDOW = 400

OPENING = rb"""(?:[bru@L]|Secret\w*\(|<!\[CDATA(?=\[))?(\\{0,7}["']|`|\[(?<=A\[))"""
QUOTED = {
    b'"': rb'(?:[^"\\\r\n]++|\\.)*',
    b"'": rb"(?:[^'\\\r\n]++|\\.|''(?=\w))*",
    b"`": rb"[^`\r\n]*+",
    b"[": rb"(?:[^\]\r\n]|\](?!\]))*",
}
ESCAPED_QUOTED = rb"""(?:[^"'\\\r\n]++|\\++(?!["'])|'(?=\w))*"""
# Chinese punctuation ends a value, as does the next pair of a list or query.
BARE = (
    rb"""(?:[^\s"'`\\;&,<\xe3\xef]++|\\(?![nrt"'\\])|["'`](?=\w)|<(?!/|br)"""
    rb"|[;&,](?!\s|&|(?:amp;)?[A-Za-z_][\w .-]{0,30}=))*"
)
IN_QUERY = rb"""[^\s"'`\\&#<>)\xe3\xef]*+"""
PHRASE_OF_WORDS = rb"(?:[A-Za-z]++ ){2,}[A-Za-z]++(?=\r?\n|\Z)"
UUID = rb"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
PATH = rb"(?:~|\.{0,2})(?:/[\w.@ -]+)+/?|[A-Za-z]:\\.*|[\w./-]+\.(?:pem|key|json|txt)"
EXPRESSION = (
    rb"[(\[{]|[!&*@:$-]{0,2}[A-Za-z_][\w$]*+(?:(?:\??\.|->|::)[A-Za-z_$][\w$]*+)*"
    rb"(?:!?[(\[](?:[\w.,$=*:()\[\]'\" -]*+\Z|['\"])|<[A-Za-z]+[>,<\[]*+\Z)"
)
REFERENCE = (
    rb"[!&*@:]?(?:[A-Za-z_$]++\d{0,2}+)+"
    rb"(?:(?:\??\.|->|::)(?:[A-Za-z_$]++\d{0,2}+)+)*[!?]?"
)


def is_stand_in(value: bytes) -> bool:
    return (
        not value.strip()
        or value.startswith(MARKER[:-1])
        or value.lower().decode("latin-1") in vocabulary.STAND_INS
        or bool(re.fullmatch(vocabulary.STAND_IN_PATTERN, value[:WINDOW]))
    )


def is_path(value: bytes) -> bool:
    return bool(re.fullmatch(PATH, value[:WINDOW])) and not is_mixed(value)


def is_random(value: bytes) -> bool:
    """Words give long runs of one kind of character; chance gives short ones."""
    value = value[:WINDOW]
    if re.search(rb"(?<![A-Za-z])[0-9a-fA-F]{16}", value):
        return not value.isdigit()
    runs = re.findall(rb"[A-Z]?[a-z]+|[A-Z]+|\d+", value)
    letters = sum(map(len, runs))
    pieces = len(re.findall(rb"[A-Za-z0-9]+", value))
    return letters >= 10 and letters < 3.6 * len(runs) and len(runs) > 2 * pieces


def is_mixed(value: bytes) -> bool:
    """Random, and in both cases: so no hash, UUID or number."""
    value = value[:WINDOW]
    capitals = len(re.findall(rb"[A-Z]", value))
    return 0.2 < capitals / len(value) < 0.75 and (
        value != value.upper() and is_random(value)
    )


def is_literal(value: bytes) -> bool:
    return not is_stand_in(value)


def is_password(value: bytes) -> bool:
    """For a word in a sentence, where a plain word is most often part of the sentence."""
    value = value[:WINDOW]
    if len(value) < 4 or is_stand_in(value) or is_path(value):
        return False
    if re.match(EXPRESSION, value) or re.fullmatch(rb"[A-Z_]+|\d+-\w+", value):
        return False
    return is_random(value) or not re.fullmatch(rb"[A-Za-z_./'*:()-]+", value)


def is_last_word(value: bytes) -> bool:
    """For the word with which "my password is" ends."""
    word = value.lower().decode("latin-1")
    ordinary = word in vocabulary.ORDINARY_WORDS or word.endswith(("ed", "ing", "ble"))
    return not ordinary and not is_stand_in(value)


def is_token(value: bytes) -> bool:
    value = value[:WINDOW]
    if len(value) < 8 or b" " in value or is_stand_in(value) or is_path(value):
        return False
    has_digit = re.search(rb"\d", value) and re.search(rb"[A-Za-z]|\d{12}", value)
    return bool(has_digit or is_random(value) or re.search(rb"[A-Za-z]{24}", value))


def is_key(value: bytes) -> bool:
    return (
        len(value) >= 16
        and bool(re.fullmatch(rb"[\w+/=.:%~$!@#^&*-]+", value[:WINDOW]))
        and not re.search(UUID, value[:WINDOW])
        and is_random(value)
        and is_token(value)
    )


def is_secret(level: int, value: bytes) -> bool:
    """For a value that is known to be data, not code."""
    if level == POSSIBLE:
        return is_key(value)
    if level == NUMBER:
        return (value.isdigit() and 3 <= len(value) <= 10) or is_key(value)
    if level == LIKELY:
        return is_token(value)
    if level < SURE or len(value) < 3 or is_stand_in(value) or is_path(value):
        return False
    return not _is_label(value[:WINDOW])


def _is_label(value: bytes) -> bool:
    """A form's text, or the name of the variable that holds the secret."""
    if re.fullmatch(rb"[A-Z]+(?:_[A-Z]+)+", value):
        return secrecy(value.decode()) > 0
    if value.isascii():
        about = rb"(?i)\b(?:password|passphrase|api key|token|must|required|the)\b"
        return b" " in value and bool(re.search(about, value))
    return not re.search(rb"[!-~]", value)


def named_value(data: bytes, name: str, head: int, start: int) -> tuple[int, int]:
    """The span of the secret at `start`, whose name begins at `head`; else empty."""
    level = secrecy(name[-NAME_LIMIT:])
    nothing = start, start
    if not level:
        return nothing
    if opening := re.compile(OPENING).match(data, start):
        quote, start = opening[1], opening.end()
        if data.startswith(quote * 2, start):
            start += 2 * len(quote)
        pattern = QUOTED.get(quote, ESCAPED_QUOTED)
        value = _extent(pattern, data, start)
        # In input("Password: "), the quote closes a string.
        if re.match(rb"[,;)\]}]*(?:\s|\Z)|[,)]+[\\\w.(]*\Z|\.\w+\(|\+\w+\+", value):
            return nothing
        found = is_secret(level, value)
    else:
        before = data[max(head - 1, 0) : head]
        pattern = IN_QUERY if before in (b"?", b"&") else BARE
        if level == PHRASE and _extent(PHRASE_OF_WORDS, data, start):
            pattern = PHRASE_OF_WORDS
        value = _extent(pattern, data, start)
        if len(value) < WINDOW:
            value = _without_closers(value)
        found = _is_bare_secret(level, name, value, data, head, start)
    if not found:
        return nothing
    end = start + len(value)
    while len(value) > WINDOW - 4:
        value = _extent(pattern, data, end)
        end += len(value)
    return start, end


def _extent(pattern: bytes, data: bytes, start: int) -> bytes:
    found = re.compile(pattern).match(data, start, start + WINDOW)
    return found[0] if found else b""


def _without_closers(value: bytes) -> bytes:
    """Drop the punctuation of the code or sentence around a value."""
    value = value.rstrip(b",;.:")
    for opener, closer in (b"()", b"[]", b"{}", b"()"):
        if value.count(closer) > value.count(opener):
            value = value.rstrip(bytes([closer]))
    return value


def _is_bare_secret(
    level: int, name: str, value: bytes, data: bytes, head: int, start: int
) -> bool:
    end = start + len(value)
    before, after = data[max(head - 1, 0) : head], data[end : end + 40]
    tight = data[start - 1 : start] == b"="
    is_data = before in (b"?", b"&", b";", b"-") or data[start - 1 : start] == b">"
    is_data |= tight and name.isupper() and not after.startswith((b",", b")"))
    if is_data and level == LIKELY and name.isupper() and len(value) >= 8:
        level = LIKELY if name.endswith("KEY") else SURE
    if not is_secret(level, value):
        return False
    if re.match(EXPRESSION, value) and not (is_data and is_password(value[1:])):
        return False
    if is_data or is_mixed(value):
        return True
    if not re.fullmatch(REFERENCE, value):
        return bool(re.search(rb"\w\w|\w\W+\w", value)) and not (
            value.isdigit() and len(value) < 4
        )
    return _is_unquoted_word(level, name, value, after)


def _is_unquoted_word(level: int, name: str, value: bytes, after: bytes) -> bool:
    """YAML and INI leave strings unquoted, so that they look like variables."""
    word = value.decode()
    if re.match(r"(?:self|this|cls)\.", name) or word[0] in "&*_$":
        return False
    numbered = re.search(r"(?<!base)(?<!sha)(?<!utf)(?<![a-z]_v)\d", word.lower())
    if re.search(r"\.|->|::", word):
        return bool(numbered) and word[0].isupper()
    if numbered:
        return not re.fullmatch(r"[a-z_]*(?:pass\w*|pw|pwd|token|key|secret)_?\d", word)
    parts = words_of(word)
    if level < SURE or len(word) < 5 or "_" in word or not parts:
        return is_random(value) or (
            len(word) >= 24 and "_" not in word and len(parts) < 2
        )
    if parts[-1] in vocabulary.ORDINARY_WORDS or (len(parts) > 1 and secrecy(word)):
        return False
    return bool(re.match(rb"""[ \t]*(?:[\r\n#"'`]|\\n|\Z)| +\w+=""", after))


def is_loose_key(data: bytes, start: int, end: int) -> bool:
    """For a random string that nothing names: not an id, a digest or encoded data."""
    value = data[start:end]
    before = data[max(start - 32, 0) : start]
    prefix = re.match(rb"(?:[A-Za-z][a-z0-9]{0,11}[_-]){0,3}", value)
    tail = value[prefix.end() if prefix else 0 :]
    if not 30 <= len(tail) <= 128 or not is_mixed(tail):
        return False
    if re.search(rb"[/+\\.,@%]\Z", before) or re.match(
        rb"[/+]|\.\w", data[end : end + 2]
    ):
        return False
    label = words_of((before + value[: -len(tail)]).decode("latin-1"))[-2:]
    if not vocabulary.IDENTIFIER_WORDS.isdisjoint(label):
        return False
    around = data[max(start - 60, 0) : start] + b" " + data[end : end + 70]
    return tail != value or not (
        len(value) in (64, 76) or re.search(rb"[A-Za-z0-9+/]{44}", around)
    )
