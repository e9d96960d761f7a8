"""Where the value after a name ends, and whether it is data or code.

As in `values`, each pattern runs on at most WINDOW bytes.
"""

import re

from recorder.redaction import words as vocabulary
from recorder.redaction.values import (
    EXPRESSION,
    NAME_LIMIT,
    NUMBER,
    PHRASE,
    POSSIBLE,
    SURE,
    WINDOW,
    is_key,
    is_last_word,
    is_mixed,
    is_password,
    is_random,
    is_secret,
    secrecy,
    words_of,
)

# A string may have a prefix, be made into bytes, or stand in a list or on the next line.
OPENING = (
    rb"""(?:[bru@L]|(?:\[\]byte|[\w.() ]{1,40}\.(?:[gG]etBytes|encode|from))\(|"""
    rb"""Secret\w*\(|<!\[CDATA(?=\[)|[(\[]?\s{0,80}+(?=["']))?"""
    rb"""(\\{0,7}["']|`(?!``)|\[(?<=A\[))"""
)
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
# A value that ends a line of a settings file may hold any sign.
REST_OF_LINE = (
    rb"""(?![^\n]*(?:\\n|[;&,]\w{3,}=))[!-~]*[^\s,;"'`\\\x80-\xff](?=\r?\n|\Z)"""
)
IN_QUERY = rb"""[^\s"'`\\&#<>)\xe3\xef]*+"""
PHRASE_OF_WORDS = rb"(?:[A-Za-z]++ ){2,}[A-Za-z]++(?=\r?\n|\Z)"
# After these, "pass" is a verb.
PASSING = (b"ests ", b"hecks ", b" still ", b" must ", b" should ")
REFERENCE = (
    rb"[!&*@:]?(?:[A-Za-z_$]++\d{0,2}+)+"
    rb"(?:(?:\??\.|->|::)(?:[A-Za-z_$]++\d{0,2}+)+)*[!?]?"
)


def named_value(data: bytes, head: int, tail: int, start: int) -> tuple[int, int]:
    """The span of the secret at `start`, whose name is from `head` to `tail`.

    Without one, an empty span at the place from which to look on.
    """
    name = data[head:tail].decode("latin-1")
    level = secrecy(name[-NAME_LIMIT:])
    nothing = start, start
    if not level or (name == "pass" and data.endswith(PASSING, 0, head)):
        return nothing
    if opening := re.compile(OPENING).match(data, start):
        quote, start = opening[1], opening.end()
        if data.startswith(quote * 2, start):
            start += 2 * len(quote)
        pattern = QUOTED.get(quote, ESCAPED_QUOTED)
        value = _extent(pattern, data, start)
        # In input("Password: "), the quote closes a string.
        if re.match(
            rb"[,;)\]}]*(?:\s|\Z)|[,)]+[\\\w.(]*\Z|\.\w+\(|\+\w{1,20}\+", value
        ):
            return nothing
        # Without a sign between them, a quotation may just follow a word.
        is_signed = (
            bool(data[tail : opening.start()].strip()) or data[head - 1 : head] == b"-"
        )
        found = is_secret(level, value) and (
            is_signed or name.isupper() or is_password(value)
        )
    elif level == POSSIBLE and not re.compile(rb"\S{16}").match(data, start):
        # Too short for a key, as after most names in code.
        return nothing
    else:
        pattern = _bare_pattern(level, data, head, start)
        value = _extent(pattern, data, start)
        if len(value) < WINDOW and pattern != REST_OF_LINE:
            value = _without_closers(value)
        place = Place(name, data, head, start, start + len(value))
        found = _is_bare_secret(level, value, place)
    # In `accessToken: "access_token"`, the value only repeats its name.
    if not found or value.replace(b"_", b"") == data[head:tail].lower():
        # In an unbroken run of names, judging each would cost a window apiece.
        resume = start + (WINDOW // 2 if len(value) == WINDOW and not opening else 0)
        return resume, resume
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


def _bare_pattern(level: int, data: bytes, head: int, start: int) -> bytes:
    before = data[max(head - 20, 0) : head]
    if before.endswith((b"?", b"&")):
        return IN_QUERY
    if level == PHRASE and _extent(PHRASE_OF_WORDS, data, start):
        return PHRASE_OF_WORDS
    opens_line = re.search(rb"(?:^|\n|\t|\x92|export|-) *\Z", before)
    is_argument = data[head:start].islower() and data[start - 1 : start] == b"="
    if opens_line and not is_argument and _extent(REST_OF_LINE, data, start):
        return REST_OF_LINE
    return BARE


class Place:
    """What stands around an unquoted value."""

    def __init__(self, name: str, data: bytes, head: int, start: int, end: int) -> None:
        before, after = data[max(head - 1, 0) : head], data[end : end + 40]
        self.name = name
        self.separator = data[head + len(name) : start]
        self.nearby = data[max(head - 5 * WINDOW, 0) : end + 5 * WINDOW]
        self.is_flag = before == b"-" or name.startswith("-")
        self.ends_line = bool(
            re.match(rb"""[ \t]*(?:[\r\n#"'`]|\\n|\Z)| +\w+=""", after)
        )
        is_variable = name.isupper() and not after.startswith((b",", b")"))
        in_list = before in (b"?", b"&", b";")
        # No programming language would read the value as an expression here.
        self.is_data = self.separator.endswith(b">") and b"=>" not in self.separator
        self.is_data |= self.separator == b"=" and (
            in_list or is_variable or self.is_flag
        )


def _is_bare_secret(level: int, value: bytes, place: Place) -> bool:
    name = place.name
    if place.is_data and name.isupper() and name.endswith("TOKEN") and len(value) >= 8:
        level = SURE
    if not is_secret(level, value):
        return False
    if (name == "PASS" and not place.is_data) or re.search(
        rb"[=!]=|\|\||\?\?", place.separator
    ):
        return False
    if place.separator in (b":", b" :"):
        # Minified code and log channels also write name:value.
        return is_password(value) and not re.search(rb"[,;:(){}=]", value.rstrip(b"="))
    if re.match(EXPRESSION, value):
        is_unclosed = (
            re.search(rb"^[^.'\"]*[(\[{][^()\[\]{}.'\"]+\Z", value) and place.ends_line
        )
        if not (
            (place.is_data or is_unclosed)
            and is_password(value.translate(None, b"([{"))
        ):
            return False
    if not place.separator.strip(b" \t-") or place.separator.strip() in (
        b"->",
        "→".encode(),
    ):
        if re.search(rb"[,\[\]]", value):
            return False
        is_word = (
            place.is_flag and len(value) > 5 and value.isalpha() and value.islower()
        )
        return (
            is_password(value)
            or (is_word and is_last_word(value))
            or (
                name.isupper()
                and place.ends_line
                and value.isalpha()
                and is_last_word(value)
            )
        )
    last_part = value.rpartition(b".")[2].decode("latin-1")
    if (
        b"." in value
        and last_part.isalpha()
        and secrecy(last_part)
        and not place.is_data
    ):
        return False
    if place.is_data or is_mixed(value) or (len(value) >= 20 and is_key(value)):
        return True
    if re.fullmatch(REFERENCE, value):
        return _is_unquoted_word(level, value.decode(), place)
    is_small_number = value.isdigit() and len(value) < 4 and level != NUMBER
    return bool(re.search(rb"\w\W*\w", value)) and not is_small_number


def _is_unquoted_word(level: int, word: str, place: Place) -> bool:
    """YAML and INI leave strings unquoted, so that they look like variables."""
    if re.match(r"(?:self|this|cls)\.", place.name) or word[0] in "&*_$":
        return False
    numbered = re.search(
        r"\d", re.sub(r"base64|sha\d+|utf8|md5|oauth2|_v\d", "", word.lower())
    )
    if re.search(r"\.|->|::", word):
        return bool(numbered) and word[0].isupper()
    if re.fullmatch(r"[A-Z]+\d*(?:_[A-Z]+\d*)+", word):
        return False
    if numbered and (level >= SURE or not secrecy(word)):
        return not re.fullmatch(
            r"[a-z_]*(?:pass\w*|pw|pwd|token|key|secret)_?[12]", word
        )
    parts = words_of(word)
    if level < SURE or len(word) < 5 or not parts:
        return is_random(word.encode()) or (len(word) >= 24 and len(parts) == 1)
    if not place.ends_line:
        return False
    if "_" in word and word.islower() and place.separator == b": ":
        return True
    if parts[-1] in vocabulary.ORDINARY_WORDS or (len(parts) > 1 and secrecy(word)):
        return False
    # A variable of several words is also defined or used somewhere.
    return "_" not in word or place.nearby.count(word.encode()) == 1
