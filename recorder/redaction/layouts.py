"""Secrets that a text's layout gives away: columns, labels, siblings and tags.

Each finder yields the start and end of its values in order, and reads a line once.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from recorder.redaction.values import (
    LIKELY,
    NAME_LIMIT,
    SURE,
    WINDOW,
    is_chosen,
    is_key,
    is_last_word,
    is_literal,
    is_loose_key,
    is_made_up,
    is_password,
    is_secret,
    secrecy,
    words_of,
)
from recorder.redaction.words import ABOUT_WORDS, IDENTIFIER_WORDS, KEY_WORDS
from recorder.text.patterns import bytewise

Place = tuple[int, int]

SECRET_WORD = r"(?i:pass(?:word|wd|phrase|code)?|pwd?|secret|token|key|credential)"
# What the Read tool puts before a line.
LINE_NUMBER = rb"(?: *\d+(?:\t|\xe2\x86\x92))?"
LONGEST_LINE = 5 * WINDOW

# Indented and alone on its line, `pass` is Python's.
LABEL_WORD = r"(?i:pass(?:word|wd|phrase|code)|(?:(?m:^|\w) ?|[_.])pass|pwd?|secret|token|key|credential)"
AFTER_WORD = r"(?i:[_ ]hash|[_ ]value)?[\"`*]*"
COLUMN_CUE = (
    rf"(?:{SECRET_WORD}{AFTER_WORD}(?: *(?:\||│|┃)|  |\t|[,;]\"?\w|(?::|：)[* ]*\r?\n)"
    rf"|{LABEL_WORD}{AFTER_WORD}"
    r"(?: is| was| (?:for|of) [^:\n]*| \([^)\n]*\))?(?::|：| =+)?[* ]*\r?\n)"
)
# Of a label or a heading: nothing before the name on its line is code.
COLUMN_LINE = rf"(?m)^=*[^\n(){{}}=]*{COLUMN_CUE}"
# What parts cells, the most distinct first.
DIVIDERS = (rb"\||\xe2\x94[\x82\x83]", rb"\t", rb"[,;]", rb"  +")
RULE = rb"(?:[-=+|:\s]|\xe2[\x94\x95].)*+|\s*+```\w*"
HEADING = rb"[A-Za-z#][\w .()/-]{0,39}"
LABEL = (
    rb"[\s#*>=\"'`-]*((?:[\w.'-]+ ){0,6}?[\w.-]+)(?: is| was| (?:for|of) [^:]{1,60})?"
    rb"(?: \([^)]*\))?[*`\"']*(:|\xef\xbc\x9a| =+)?[*\s]*"
)
# A type, a reference or a call, where data could stand.
CODE = rb"[*&\[].*|u?int\d+|float\d+|\w+(?:\.[A-Za-z_]\w*)+[,;]?|.*[(){};,]"

MANIFEST_CUE = r"kind\\?\"?: *\\?[\"']?Secret\b"
MANIFEST_DATA = rb"""(?:"(?:data|stringData)\\?": ?\{([^{}]*+)\}|(?m:^%s( *)(?:data|stringData): *\r?$))"""
JSON_VALUE = rb'": ?\\?"((?:[^"\\]++|\\[^"])++)'

# The ends of the keys of a field that names a value, and of the field that holds it.
NAMING_FIELDS = (
    *("name", "key", "label", "field", "var", "variable", "setting", "id"),
    *("element", "selector", "title", "purpose"),
)
HOLDING_FIELDS = ("value", "text", "secretstring")
NAMING, HOLDING = (f"(?:{'|'.join(ends)})" for ends in (NAMING_FIELDS, HOLDING_FIELDS))
SIBLING_CUE = rf"""(?i){NAMING}\\?["']? ?[:=] ?\\?["']?[\w ./#\[\]=-]*{SECRET_WORD}"""
FIELD = rb"""(?i)(?<![\w-])\w{0,12}%s\\?["']? ?[:=] ?\\?["']?([^\n\\"',{}]{1,400})"""
# An object, a tag and an item of YAML, by what they begin with.
RECORDS = {
    b"{": rb"\{[^{}]{1,2000}+\}",
    b"<": rb"<\w[^<>{}]{1,500}+>",
    b"- ": rb"(?<!\S)- .*(?:\n  +[^-\s].*){1,12}",
}

INSERT_CUE = rf"(?i)insert into[^(]*\([^)]*{SECRET_WORD}"
INSERT = rb"(?i)insert into[^(]{1,100}\(([^()]{1,2000})\)\s*values\s*"
SQL_ROW = rb"\((?:[^'()]++|'[^']*+'|\([^()]*+\))*+\)\s*,?\s*"
SQL_VALUE = rb"(?:[^',()]++|'[^']*+'|\([^()]*+\))++"

COOKIE_CUE = r"""(?i)(?:cookie[\\"'\]]* ?[:= ]|-b ) *[\\"']*[\w.%-]+="""
COOKIE_HEADER = (
    r"""(?i)(?:\b(set-)?cookie[\\"'\]]* ?[:=] *|--cookie |curl [^\n]*?-b )"""
    r"""[\\"']*([\w.%-]+=(?:[^\r\n"'`\\]|"\w+")*)"""
)
COOKIE_VALUE = r"(?:^|; *)[\w.%-]+=([^;\s]+)"
PRIVATE_TAG = r"(?i)< *(/?) *private(?: [^<>\n]*)?>"
# A digit, then letters in both cases: nearly every random string has that.
RANDOM_CUE = r"\d(?:[a-z]+[A-Z]|[A-Z]+[a-z])"
ARGUMENT_CUE = r"""(?:[(,] ?|(?i:client|api|sdk) )\\?["'][A-Za-z]*(?:\d[A-Za-z0-9]{3}|[a-z][A-Z]{2})"""
# What makes a library's client, and its first or second argument.
CLIENT_ARGUMENT = (
    r"(new [\w.\\]+|[\w:]+[.:](?:[nN]ew|init|config|setup)\w*|= ?(?:\w+(?:\.|::))*[A-Z]\w+"
    r"|\w*(?i:client|api|sdk)(?: ?= ?[\w.:]+)?)"
    r"""[( ](?:\\?["'][\w-]+\\?["'], ?)?\\?["']([A-Za-z0-9]{24}[\w-]*)\\?["']"""
)
ON_PASSWORDS = (
    r"(?i:passw(?:or)?[dt]|passphrase|creds|credential|secret|psk|(?:log|sign)[ _]?in[ (.:]"
    r"|(?:add|create)[_-]?user|user[ _-]?(?:add|create)|alias set|[ _.]pwd?[ :=]|_pass[^a-z]"
    r"|(?:admin|root|db|the|my|\n) ?pass |wachtwoord)|ароль|ontraseña|ot de passe|[sS]enha|asło"
)
# One with a digit that stands by itself: no part of a path, an address or an expression.
# As in 412-password-reset.
TICKET_BRANCH = rb"(?:[A-Za-z]+-)?\d+(?:-[a-z]+){2,}"
NUMBERED_WORD = (
    rb"""(?:^|(?<=[\s"'`(])|(?<=[A-Za-z]:))(?=[^\s\d]{0,40}\d)[^\W_][\w!@#$%^&*+-]{7,63}+"""
    rb"""(?=[\s"'`,;)\\?]|\.\s|\.?\Z)"""
)
# Digits and letters by turns, as any long run of hex digits has them.
HEX_CUE = r"\d[a-f]+\d+[a-f]+\d"
# So far from a value, on its line, a word still speaks of it.
REACH = 80
LONG_RUN = r"[\w+/-]{30,}={0,2}"


class Cell(NamedTuple):
    start: int
    text: bytes

    @property
    def place(self) -> Place:
        return self.start, self.start + len(self.text)


def is_secret_cell(name: str, value: bytes) -> bool:
    """For a value that stands alone under or beside its name, with no sign between."""
    level = secrecy(name[-NAME_LIMIT:])
    is_code = level and re.fullmatch(CODE, value[:WINDOW]) and not is_key(value)
    if not level or is_code or b" " in value:
        return False
    if level < SURE or "pass" not in name.lower():
        return is_secret(min(level, LIKELY), value)
    is_word = value.isalpha() and value.islower() and len(value) >= 8
    return is_password(value) or (is_word and is_last_word(value))


def columns_and_labels(data: bytes) -> Iterator[Place]:
    """A table's column under a secret's name, a cell beside one, and the line after one."""
    position = 0
    for cue in bytewise(COLUMN_LINE).finditer(data):
        if cue.start() < position:
            continue
        lines = _lines(data, data.rfind(b"\n", 0, cue.start()) + 1)
        start, line = next(lines)
        position = start + len(line)
        if len(line) > WINDOW:
            continue
        divider = next(
            (each for each in DIVIDERS if re.search(each, line.strip())), b""
        )
        cells = _cells(start, line, divider) if divider else []
        names = [cell.text.decode("latin-1") for cell in cells]
        are_names = all(re.fullmatch(HEADING, cell.text) for cell in cells)
        yield from (found := _secret_cells([], cells))
        if found and len(cells) == 2:
            continue
        if len(cells) > 1 and are_names and any(map(secrecy, names)):
            # The fields of a struct are aligned too.
            is_table = divider == DIVIDERS[0] or not line[:1].isspace()
            for start, line in lines if is_table else ():
                row = _cells(start, line, divider) if len(line) < LONGEST_LINE else []
                if len(row) != len(names):
                    break
                position = start + len(line)
                yield from _secret_cells(names, row)
        elif (label := re.fullmatch(LABEL, line)) and (label[2] or len(label[1]) < 25):
            start, line = next(lines, (0, b""))
            value = line.strip(b" \t\r\"'`*")
            is_pair = re.match(rb"[\w.-]+(?:=[^=]|:)", value)
            if value and not is_pair and is_secret_cell(label[1].decode(), value):
                yield Cell(start + line.index(value), value).place


def _secret_cells(headings: list[str], row: list[Cell]) -> list[Place]:
    """Under a secret's name, or to the right of one."""
    under = zip(headings, row, strict=False)
    found = {cell for name, cell in under if is_secret_cell(name, cell.text)}
    for name, cell in pairwise(row):
        # A longer row may be one of headings, such as `user,password,address1`.
        is_value = len(row) == 2 or is_made_up(cell.text) or is_key(cell.text)
        is_named = is_value and re.fullmatch(HEADING, name.text)
        if is_named and is_secret_cell(name.text.decode(), cell.text):
            found.add(cell)
    return [cell.place for cell in sorted(found)]


def _lines(data: bytes, start: int) -> Iterator[tuple[int, bytes]]:
    """The first, and those after it that are no rule, fence or blank."""
    for line in re.compile(rb"(?m)^%s(.*)" % LINE_NUMBER).finditer(data, start):
        if line.start() <= start or not re.fullmatch(RULE, line[1]):
            yield line.start(1), line[1]


def _cells(start: int, line: bytes, divider: bytes) -> list[Cell]:
    """Without the frame of the table."""
    cells = []
    position = 0
    for part in re.split(divider, line):
        position = line.index(part, position)
        text = part.strip(b" \t\r\"'`*")
        cells.append(Cell(start + position + part.index(text), text))
        position += len(part)
    first, last = not cells[0].text, not cells[-1].text and divider != rb"[,;]"
    return cells[first : len(cells) - last]


def manifest_values(data: bytes) -> Iterator[Place]:
    """All the data of a Kubernetes Secret, whatever its keys are called."""
    for document in re.finditer(rb"(?s).+?(?:\n%s---|\Z)" % LINE_NUMBER, data):
        if not re.search(MANIFEST_CUE.encode(), document[0]):
            continue
        sections = re.compile(MANIFEST_DATA % LINE_NUMBER)
        for section in sections.finditer(data, *document.span()):
            if section[1] is not None:
                values = re.compile(JSON_VALUE).finditer(data, *section.span(1))
                yield from (each.span(1) for each in values if is_literal(each[1]))
                continue
            deeper = rb"\r?\n%s%s +(?:[\w.-]+: +(?![|>]))?+(.*[^\s])" % (
                LINE_NUMBER,
                section[2],
            )
            position = section.end()
            while line := re.compile(deeper).match(data, position):
                position = line.end()
                if is_literal(line[1].strip(b"\"'")) and not re.match(
                    rb"#|[\w.-]+: *[|>]?-?$", line[1]
                ):
                    yield line.span(1)


def sibling_values(data: bytes) -> Iterator[Place]:
    """In one JSON object, XML tag or YAML item, a field names what another holds."""
    position = 0
    for cue in bytewise(SIBLING_CUE).finditer(data):
        earliest = max(cue.start() - LONGEST_LINE, position)
        for opener, pattern in RECORDS.items():
            start = data.rfind(opener, earliest, cue.start())
            # A dash between words begins no item.
            while start > 1 and re.fullmatch(rb"\w - ", data[start - 2 : start + 2]):
                start = data.rfind(opener, earliest, start)
            record = re.compile(pattern).match(data, start, start + 3 * LONGEST_LINE)
            if start >= 0 and record and record.end() >= cue.end():
                position = record.end()
                yield from _held_values(data, start, position)
                break


def _held_values(data: bytes, start: int, end: int) -> Iterator[Place]:
    names = re.findall(FIELD % NAMING.encode(), data[start:end])
    level = max((field_secrecy(name.decode("latin-1")) for name in names), default=0)
    for held in re.compile(FIELD % HOLDING.encode()).finditer(data, start, end):
        is_data = data[held.start(1) - 1] in b"\"'" or not data.startswith(b"{", start)
        value = held[1].rstrip()
        if is_data and is_secret(level, value) and is_password(value):
            yield Cell(held.start(1), value).place


def field_secrecy(name: str) -> int:
    """Of a field as a form or a browser's tool calls it: "Password input", `#pwd`."""
    kinds = r"(?i)[\W_]*(?:input|text ?box|field|box|text)\b|\W+$"
    return secrecy(re.sub(kinds, "", name[-NAME_LIMIT:]))


def inserted_values(data: bytes) -> Iterator[Place]:
    """INSERT INTO users (name, password) VALUES (…), (…)"""
    for statement in re.finditer(INSERT, data):
        names = statement[1].decode("latin-1").split(",")
        position = statement.end()
        while row := re.compile(SQL_ROW).match(data, position, position + LONGEST_LINE):
            values = re.compile(SQL_VALUE).finditer(data, position + 1, row.end())
            for name, value in zip(names, values, strict=False):
                text = re.compile(rb"'([^']+)'").search(data, *value.span())
                if text and is_secret_cell(name.strip(), text[1]):
                    yield text.span(1)
            position = row.end()


def cookies(data: bytes) -> Iterator[Place]:
    for header in bytewise(COOKIE_HEADER).finditer(data):
        offset = header.start(2)
        for pair in bytewise(COOKIE_VALUE).finditer(header[2]):
            if is_literal(pair[1]):
                yield offset + pair.start(1), offset + pair.end(1)
            if header[1]:
                # The rest of a Set-Cookie header is attributes.
                break


def private_parts(data: bytes) -> Iterator[Place]:
    """Tags nest. One left open hides the rest, unless it is quoted or a type's parameter."""
    depth = start = 0
    tags = bytewise(PRIVATE_TAG).finditer
    last_closing = max((tag.start() for tag in tags(data) if tag[1]), default=-1)
    for tag in tags(data):
        before = data[max(tag.start() - 1, 0) : tag.start()]
        if tag[1]:
            if depth == 1:
                yield start, tag.end()
            depth = max(depth - 1, 0)
        elif depth:
            depth += 1
        elif tag.start() < last_closing or not (before.isalnum() or before == b"`"):
            depth, start = 1, tag.start()
    if depth:
        yield start, len(data)


def words_near_passwords(data: bytes) -> Iterator[Place]:
    """Whatever the wording or syntax: a made-up word on a line that speaks of passwords."""
    position = 0
    for hint in bytewise(ON_PASSWORDS).finditer(data):
        start, end = _within_reach(data, hint.start() + 1, hint.end())
        for word in re.compile(NUMBERED_WORD).finditer(data, max(start, position), end):
            is_the_hint = word.start() <= hint.start() + 1 < word.end()
            if is_the_hint and re.fullmatch(TICKET_BRANCH, word[0]):
                continue
            if is_chosen(word[0]) and not _is_labelled_as_id(
                data[start : word.start()]
            ):
                yield word.span()
        position = max(position, end)


def hex_keys(data: bytes) -> Iterator[Place]:
    """Hex digits are a digest or an id, unless their line or its heading speaks of keys."""
    for run in bytewise(r"\b[0-9a-f]{32,128}\b").finditer(data):
        start, end = _within_reach(data, *run.span())
        before, after = data[start : run.start()], data[run.end() : end]
        # A log of commits has them first, and then any words.
        is_commit = len(run[0]) == 40 and not re.search(rb"[A-Za-z]", before)
        if is_commit or re.search(rb"(?:[/@.-]|[?&]\w+=)\Z", before):
            continue
        if re.fullmatch(rb"\W*(?:\w+: )?", before) and not after.strip():
            before = data[max(start - REACH, 0) : run.start()]
        words = words_of((before + b" " + after).decode("latin-1"))
        is_named = not KEY_WORDS.isdisjoint(words) and not _is_labelled_as_id(before)
        if is_named and is_key(run[0]):
            yield run.span()


def _is_labelled_as_id(before: bytes) -> bool:
    """Or as something else about a secret, as by `secretName:`."""
    words = words_of(before.decode("latin-1"))
    is_about = re.search(rb"[:=]\W*\Z", before) and ABOUT_WORDS.intersection(words[-1:])
    return bool(is_about or IDENTIFIER_WORDS.intersection(words[-2:]))


def _within_reach(data: bytes, start: int, end: int) -> Place:
    """A part of the line, which ends with a whole word."""
    earliest = max(start - REACH, 0)
    rest = re.compile(rb".{0,%d}\S{0,%d}" % (REACH, REACH)).match(data, end)
    return data.rfind(
        b"\n", earliest, start
    ) + 1 or earliest, rest.end() if rest else end


def client_keys(data: bytes) -> Iterator[Place]:
    for call in bytewise(CLIENT_ARGUMENT).finditer(data):
        maker = words_of(call[1][-NAME_LIMIT:].decode())
        if is_key(call[2]) and IDENTIFIER_WORDS.isdisjoint(maker):
            yield call.span(2)


def loose_keys(data: bytes) -> Iterator[Place]:
    for run in bytewise(LONG_RUN).finditer(data):
        start, end = run.span()
        if end - start < WINDOW and is_loose_key(data, start, end):
            yield start, end


# Each with its kind and its cue.
FINDERS: list[tuple[str, str, Callable[[bytes], Iterable[Place]]]] = [
    ("table", COLUMN_CUE, columns_and_labels),
    ("Kubernetes Secret", MANIFEST_CUE, manifest_values),
    ("assignment", SIBLING_CUE, sibling_values),
    ("table", INSERT_CUE, inserted_values),
    ("token", ARGUMENT_CUE, client_keys),
    ("token", HEX_CUE, hex_keys),
    ("password", ON_PASSWORDS, words_near_passwords),
    ("cookie", COOKIE_CUE, cookies),
    ("private", "(?i)< *private", private_parts),
    ("random string", RANDOM_CUE, loose_keys),
]
