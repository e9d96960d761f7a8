"""Secrets that a text's layout gives away: columns, labels, siblings and tags.

Each finder yields the start and end of its values in order, and reads a line once.
"""

import re
from collections.abc import Callable, Iterable, Iterator

from recorder.redaction.values import (
    LIKELY,
    NAME_LIMIT,
    SURE,
    WINDOW,
    is_last_word,
    is_literal,
    is_loose_key,
    is_password,
    is_secret,
    secrecy,
)
from recorder.text.patterns import bytewise

Place = tuple[int, int]

SECRET_WORD = r"(?i:pass(?:word|wd|phrase|code)?|pwd?|secret|token|key|credential)"
# What the Read tool puts before a line.
LINE_NUMBER = rb"(?: *\d+(?:\t|\xe2\x86\x92))?"
LONGEST_LINE = 5 * WINDOW

COLUMN_CUE = (
    rf"{SECRET_WORD}(?i:[_ ]hash|[_ ]value)?[\"`*]*(?: *(?:\||│|┃)|  |\t|[,;]\"?\w"
    r"|(?: is| was| (?:for|of) [^:\n]*| \([^)\n]*\))?(?::|：| =+)?[* ]*\r?\n)"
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
PYTHONS_PASS = rb"-?\s+pass\s*"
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
LONG_RUN = r"[\w+/-]{30,}={0,2}"


def is_secret_cell(name: str, value: bytes) -> bool:
    """For a value that stands alone under or beside its name, with no sign between."""
    level = secrecy(name[-NAME_LIMIT:])
    if not level or b" " in value or re.fullmatch(CODE, value[:WINDOW]):
        return False
    if level < SURE or "pass" not in name.lower():
        return is_secret(min(level, LIKELY), value)
    is_word = value.isalpha() and value.islower() and len(value) >= 8
    return is_password(value) or (is_word and is_last_word(value))


def columns_and_labels(data: bytes) -> Iterator[Place]:
    """A table's column under a secret's name, a row beside one, and the line after one."""
    position = 0
    for cue in bytewise(COLUMN_LINE).finditer(data):
        if cue.start() < position:
            continue
        lines = _lines(data, data.rfind(b"\n", 0, cue.start()) + 1)
        start, line = next(lines)
        position = start + len(line)
        if len(line) > WINDOW or re.fullmatch(PYTHONS_PASS, line):
            continue
        divider = next(
            (each for each in DIVIDERS if re.search(each, line.strip())), b""
        )
        cells = _cells(line, divider) if divider else []
        names = [cell.decode("latin-1") for _, cell in cells]
        are_names = [re.fullmatch(HEADING, cell) for _, cell in cells]
        if len(cells) == 2 and are_names[0] and is_secret_cell(names[0], cells[1][1]):
            yield _place(start, cells[1])
        elif len(cells) > 1 and all(are_names) and any(map(secrecy, names)):
            # The fields of a struct are aligned too.
            is_table = divider == DIVIDERS[0] or not line[:1].isspace()
            for start, line in lines if is_table else ():
                row = _cells(line, divider) if len(line) < LONGEST_LINE else []
                if len(row) != len(names):
                    break
                position = start + len(line)
                for name, cell in zip(names, row, strict=True):
                    if is_secret_cell(name, cell[1]):
                        yield _place(start, cell)
        elif (label := re.fullmatch(LABEL, line)) and (label[2] or len(label[1]) < 25):
            start, line = next(lines, (0, b""))
            value = line.strip(b" \t\r\"'`*")
            is_pair = re.match(rb"[\w.-]+(?:=[^=]|:)", value)
            if value and not is_pair and is_secret_cell(label[1].decode(), value):
                yield _place(start, (line.index(value), value))


def _lines(data: bytes, start: int) -> Iterator[tuple[int, bytes]]:
    """The first, and those after it that are no rule, fence or blank."""
    for line in re.compile(rb"(?m)^%s(.*)" % LINE_NUMBER).finditer(data, start):
        if line.start() <= start or not re.fullmatch(RULE, line[1]):
            yield line.start(1), line[1]


def _cells(line: bytes, divider: bytes) -> list[tuple[int, bytes]]:
    """Each with its offset, and without the frame of the table."""
    cells = []
    position = 0
    for part in re.split(divider, line):
        position = line.index(part, position)
        cell = part.strip(b" \t\r\"'`*")
        cells.append((position + part.index(cell), cell))
        position += len(part)
    first, last = not cells[0][1], not cells[-1][1] and divider != rb"[,;]"
    return cells[first : len(cells) - last]


def _place(start: int, cell: tuple[int, bytes]) -> Place:
    return start + cell[0], start + cell[0] + len(cell[1])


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
    field = (
        rb"""(?i)(?<![\w-])\w{0,12}%s\\?["']? ?[:=] ?\\?["']?([^\n\\"',{}]{1,400})"""
    )
    for record in re.finditer(
        rb"\{[^{}]{1,2000}+\}|<\w[^<>{}]{1,500}+>|(?m:^ *- .*(?:\n  +[^-\s].*){1,12})",
        data,
    ):
        names = re.findall(field % NAMING.encode(), record[0])
        level = max(
            (field_secrecy(name.decode("latin-1")) for name in names), default=0
        )
        if not level:
            continue
        for held in re.compile(field % HOLDING.encode()).finditer(data, *record.span()):
            is_quoted = data[held.start(1) - 1] in b"\"'"
            value = held[1].rstrip()
            if (
                (is_quoted or record[0][:1] != b"{")
                and is_secret(level, value)
                and is_password(value)
            ):
                yield held.start(1), held.start(1) + len(value)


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
    ("cookie", COOKIE_CUE, cookies),
    ("private", "(?i)< *private", private_parts),
    ("random string", RANDOM_CUE, loose_keys),
]
