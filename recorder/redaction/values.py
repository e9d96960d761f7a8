"""Whether a value is a secret, or only code, prose or a stand-in.

The patterns here run on at most WINDOW bytes, so the standard
library's engine, which is quicker to call than RE2, stays linear.
"""

import re
from functools import lru_cache

from recorder.redaction import words as vocabulary

# How much a name says about its value.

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


MARKER = b"[REDACTED]"
WINDOW = 400

BASE64_LINES = (64, 76)
AWS_SECRET_KEY = rb"[A-Za-z0-9+/]{40}"
UUID = rb"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
PATH = rb"(?:~|\.{0,2})(?:/[\w.@ -]+)+/?|[A-Za-z]:\\.*|[\w./-]+\.(?:pem|key|json|txt)"
# A hash, a date, an option, an id, a constant, or a name of many parts.
OTHER_WORD = r"^[\da-f-]+$|\d{4}-\d\d|^[-$@]|^[A-Za-z]+[_-]\d+$|^[A-Z\d]+_[A-Z\d_]+$|(?:[a-z]+-){3}"
EXPRESSION = (
    rb"[(\[{]|[!&*@:$\\-]{0,2}[A-Za-z_][\w$]*+(?:"
    rb"(?:(?:\??\.|->|::)[A-Za-z_$][\w$]*+)+!?[(\[{<]"
    rb"|!?[(\[{](?:[\w.,$=*:()\[\]{}'\" -]*+\Z|['\"{])|<[A-Za-z]+[>,<\[]*+\Z)"
)


def is_stand_in(value: bytes) -> bool:
    return (
        not value.strip()
        or value.startswith(MARKER[:-1])
        or value.lower().rstrip(b": ").decode("latin-1") in vocabulary.STAND_INS
        or bool(re.fullmatch(vocabulary.STAND_IN_PATTERN, value[:WINDOW]))
    )


def is_path(value: bytes) -> bool:
    return bool(re.fullmatch(PATH, value[:WINDOW])) and not is_mixed(value)


def is_address(value: bytes) -> bool:
    """A port, a mapping of ports or a folder, which `-p` and `-w` also stand for."""
    return bool(
        re.fullmatch(rb"[\d.:,-]+(?:/\w+)?|.*\$.*:.*|[\w-]*/[\w/.-]*", value[:WINDOW])
    )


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
    return 0.14 < capitals / len(value) < 0.75 and (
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


def is_made_up(value: bytes) -> bool:
    """For a word somewhere in a sentence on passwords: no name, version, path or code."""
    is_plain = re.fullmatch(rb"(?=.*[A-Za-z]{3})[\w!@#%^&*+:-]{8,}", value[:WINDOW])
    has_number = re.search(rb"\d\d", value) and not re.search(
        rb"(?i)sha-?\d|base\d|^[A-Z]+-\d", value
    )
    return bool(is_plain and (has_number or is_mixed(value))) and is_password(value)


def is_chosen(value: bytes) -> bool:
    """For a word that only its place suggests, and that nothing else explains."""
    is_name = len(value) < 14 and not re.search(rb"\d\d", value)
    text = value[:WINDOW].decode("latin-1")
    is_other = re.search(OTHER_WORD, text) or re.search(
        vocabulary.FIXTURE_PATTERN, text
    )
    return is_made_up(value) and not is_name and not is_other


def is_strong(value: bytes) -> bool:
    return len(value) >= 8 and not re.fullmatch(rb"\w+@\d\d", value[:WINDOW])


def is_long_key(value: bytes) -> bool:
    """For a word somewhere in a sentence on keys: no digest, and no id with its kind."""
    return len(value) >= 24 and is_key(value) and not re.match(rb"sha\d|[a-z]+:", value)


def is_last_word(value: bytes) -> bool:
    """For the word with which "my password is" ends."""
    word = value.lower().decode("latin-1")
    ordinary = word in vocabulary.ORDINARY_WORDS or word.endswith(("ed", "ing", "ble"))
    return not ordinary and not is_stand_in(value)


def is_token(value: bytes) -> bool:
    value = value[:WINDOW]
    if len(value) < 8 or b" " in value or is_stand_in(value) or is_path(value):
        return False
    if re.search(rb"\[.*-.*\]|\\[wdsx]|^[A-Z]+\d?(?:_[A-Z]+\d*){2}", value):
        # A regular expression, or a constant's name.
        return False
    has_digit = re.search(rb"\d", value) and re.search(rb"[A-Za-z]|\d{12}", value)
    return bool(has_digit or is_random(value) or re.search(rb"[A-Za-z]{24}", value))


def is_key(value: bytes) -> bool:
    return (
        len(value) >= 16
        and bool(re.fullmatch(rb"[\w+/=.:%~$!@#^&*-]+", value[:WINDOW]))
        and not re.search(UUID + rb"|[a-z]{2}=\w|(?:-[a-z]{3,}){3}", value[:WINDOW])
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
        about = rb"(?i)\b(?:password|passphrase|api key|token|must|required|the|is)\b"
        return b" " in value and bool(re.search(about, value))
    return not re.search(rb"[!-~]", value)


def is_loose_key(data: bytes, start: int, end: int) -> bool:
    """For a random string that nothing names: not an id, a digest or encoded data."""
    value = data[start:end]
    if (b"/" in value or b"+" in value) and not re.fullmatch(AWS_SECRET_KEY, value):
        return False
    prefix = re.match(rb"(?:[A-Za-z][a-z0-9]{0,11}[_-]){0,3}", value)
    tail = value[prefix.end() if prefix else 0 :]
    if not 30 <= len(tail) <= 128 or (tail == value and len(value) in BASE64_LINES):
        return False
    if not is_mixed(tail) or re.search(rb"^AAAA|BCDEFG|bcdefg", value):
        return False
    before, after = data[max(start - 60, 0) : start], data[end : end + 70]
    if re.search(rb"[\\.,@%]\Z", before) or re.match(rb"\.\w", after):
        return False
    label = words_of((before[-32:] + value[: -len(tail)]).decode("latin-1"))[-2:]
    if not vocabulary.IDENTIFIER_WORDS.isdisjoint(label):
        return False
    return tail != value or not re.search(rb"[A-Za-z0-9+/]{44}", before + b" " + after)
