"""Personal data, which is masked in what leaves the machine.

Every repeat in a pattern is bounded, so that a search takes linear time.
"""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from recorder.redaction.redactor import REDACTED, encoded
from recorder.text.patterns import bytewise_set

# Not a part of a longer name, number, version or path.
START = r"(?<![\w.+/-])"
END = r"(?![\w]|[.-]\w)"
LABEL_END = r"(?: ?(?:number|no\.?|#|号码|号))?(?: is|是)?(?:[\"':= ]|：){1,4}"
STREETS = (
    "Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Ln|Drive|Dr|Court|Ct|Place|Way"
    "|Terrace|Square|Close|Crescent|Parkway"
)
IDENTITY_LABEL = (
    r"(?i:\b(?:ssn|social security|passport|national id|tax id|aadhaar|nhs|dni|"
    rf"driver'?s licen[cs]e)|身份证|护照){LABEL_END}"
)
PHONE_LABEL = (
    rf"(?i:\b(?:phone|tel|mobile|cell|fax|call me (?:at|on))|电话|手机){LABEL_END}"
)
# `git@host`, `logo@2x.png`, `getty@tty1.service`
NO_MAILBOX = r"^git@|\.(?:png|jpe?g|webp|svg|gif|js|json|patch|service|txt)$"


class Kind(NamedTuple):
    name: str
    # In RE2's syntax, what every match holds. It spares most texts the slower pattern.
    cue: str
    # The group `it`, if there is one, is the part to mask.
    pattern: str
    check: Callable[[str], bool] = bool


def _number(name: str, digits: str, check: Callable[[str], bool] = bool) -> Kind:
    return Kind(name, digits, f"{START}(?:{digits}){END}", check)


def _digits(text: str) -> list[int]:
    return [int(letter) for letter in text if letter.isdigit()]


def _is_card(text: str) -> bool:
    digits = _digits(text)[::-1]
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    # People also quote made-up and mistyped ones, which only their grouping tells.
    is_grouped = bool(re.fullmatch(r"\d{4}([ -])\d{4}\1\d{4}\1\d{4}", text))
    return is_grouped or (sum(digits[::2]) + sum(doubled)) % 10 == 0


def _is_iban(text: str) -> bool:
    letters = text.replace(" ", "")
    number = "".join(str(int(letter, 36)) for letter in letters[4:] + letters[:4])
    return int(number) % 97 == 1


def _is_phone(text: str) -> bool:
    return 8 <= len(_digits(text)) <= 15


KINDS = (
    Kind(
        "e-mail address",
        r"\S(?:@|%40)[A-Za-z0-9-]+\.",
        r"(?<![A-Za-z0-9])[A-Za-z0-9À-ž][A-Za-z0-9À-ž._%+'-]{0,63}(?:@|%40)"
        r"(?:[A-Za-z0-9-]{1,63}\.){1,6}[A-Za-z]{2,24}(?![A-Za-z0-9(]|\.\w)",
        lambda address: not re.search(NO_MAILBOX, address),
    ),
    _number("identity number", r"\d{6}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx]"),
    _number("card number", r"[2-6]\d{3}(?:(?:\.\d{4}){3}|(?:[ -]?\d){9,15})", _is_card),
    _number("bank account", r"[A-Z]{2}\d\d(?: ?[A-Z\d]){11,30}", _is_iban),
    _number("identity number", r"\d{3}-\d\d-\d{4}|\d{3}\.\d{3}\.\d{3}-\d\d"),
    _number("identity number", r"[A-Z]{2}(?: ?\d\d){3} ?[A-D]"),
    Kind(
        "identity number",
        IDENTITY_LABEL,
        rf"{IDENTITY_LABEL}(?P<it>[A-Z]{{0,3}}\d(?:[ -]?[A-Z\d]){{5,17}}){END}",
    ),
    Kind(
        "phone number",
        r"\+[1-9](?:[ .()-]{0,3}\d){7}",
        # At the start of a line, a lone number is what a diff adds.
        rf"{START}(?:(?<=.)|(?=\+\d{{1,3}} ))\+[1-9](?:(?:\.\d{{3,4}}){{3}}|(?:[ -]?\(?\d\)?){{7,16}}){END}",
        _is_phone,
    ),
    _number("phone number", r"(?:1-)?(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}"),
    _number(
        "phone number",
        r"1[3-9]\d[ -]?\d{4}[ -]?\d{4}|0[1-9](?:[ .]\d\d){4}"
        r"|(?:00\d\d \d\d|0[1-9]\d{1,3}) \d{3,4} ?\d{3,4}",
    ),
    Kind(
        "phone number",
        r"\d{3} \d{3} \d{4}",
        rf"{START}(?<!\d )[2-9]\d\d [2-9]\d\d \d{{4}}(?! \d){END}",
    ),
    Kind(
        "phone number",
        rf"{PHONE_LABEL}\(?\d",
        rf"{PHONE_LABEL}(?P<it>\(?\d(?:[ .-]?\(?\d\)?){{7,15}}){END}",
        _is_phone,
    ),
    Kind(
        "postal address",
        rf" (?:{STREETS})\b|(?i: street| avenue| rue | boulevard| box \d)|\d号|(?:ß|ss)e \d",
        rf"{START}\d{{1,5}}[A-Z]? (?:[NSEW]\.? )?"
        rf"(?:[A-Z][a-z]{{1,20}} |\d{{1,3}}(?:st|nd|rd|th) ){{1,3}}(?:{STREETS})\b"
        r"|(?i:\b\d{1,5}[a-z]? (?:[a-z]{3,20} ){1,2}(?:street|avenue)\b|\bP\.?O\.? Box \d{1,6}"
        r"|\b\d{1,4},? (?:rue|avenue|boulevard)(?: de| du| la| des){0,2} [a-zà-ÿ'-]{2,30})"
        r"|[\u4e00-\u9fff]{2,20}[路街道]\d{1,5}号"
        r"|\b[A-Z][a-zäöüß-]{2,30}(?:straße|strasse) \d{1,4}[a-z]?\b",
    ),
)


@cache
def _cued() -> Callable[[bytes], list[int] | None]:
    return bytewise_set(kind.cue for kind in KINDS)


def masked(text: str, counts: Counter[str]) -> str:
    for index in sorted(_cued()(encoded(text)) or ()):
        kind = KINDS[index]
        text = re.sub(kind.pattern, partial(_mask, kind, counts), text, flags=re.ASCII)
    return text


def _mask(kind: Kind, counts: Counter[str], found: re.Match[str]) -> str:
    value = found.groupdict().get("it") or found[0]
    if not kind.check(value):
        return found[0]
    counts[kind.name] += 1
    return found[0].removesuffix(value) + REDACTED
