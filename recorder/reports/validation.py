"""The one gate for a report that comes from outside, or goes there."""

import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from jsonschema import Draft7Validator, ValidationError

from recorder.core import places
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.text.json_text import map_texts, whole_text

SIZE_LIMIT = 2_000_000
DEPTH_LIMIT = 32
VALUE_LIMIT = 20_000
# For a file that must be parsed whole. JSON Lines may be of any length.
DOCUMENT_LIMIT = 64_000_000
TOO_LARGE = "The report is larger than 2 MB. Shorten its artifacts and skills."
PATTERN_RULES = {
    "task_description": "must not be blank",
    "report_version": 'must be a version 1, such as "1.5.0"',
}


def validate_report(value: Any) -> Json:
    report = storable(value)
    for error in _validator().iter_errors(report):
        fault = _fault(error)
        raise RecorderError(
            f"The report is not valid: {fault}. See report-schema.json."
        )
    return report


def storable(value: Any) -> Json:
    """Within the limits, and as any database can store it: with U+FFFD for NULs
    and lone surrogates."""
    if not isinstance(value, dict):
        raise RecorderError("A report must be a JSON object. See report-schema.json.")
    _refuse_past_limits(value)
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    except ValueError:
        raise RecorderError(
            "The report holds NaN or Infinity. JSON has neither."
        ) from None
    if len(text.encode(errors="surrogatepass")) > SIZE_LIMIT:
        raise RecorderError(TOO_LARGE)
    report: Json = value
    if "\\u0000" in text or whole_text(text) != text:
        report = map_texts(value, lambda each: whole_text(each).replace("\0", "\ufffd"))
    return report


def _refuse_past_limits(report: Json) -> None:
    """Level by level, so that a refusal costs no more than a report."""
    level: list[Any] = [report]
    count = 0
    for _ in range(DEPTH_LIMIT):
        if (count := count + sum(map(len, level))) > VALUE_LIMIT:
            raise RecorderError(
                f"The report holds more than {VALUE_LIMIT:,} values. Shorten its lists."
            )
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [each for each in chain(*inner) if isinstance(each, (list, dict))]
        if not level:
            return
    raise RecorderError(
        f"The report is nested more than {DEPTH_LIMIT} levels deep. Flatten it."
    )


def report_schema() -> Any:
    return json.loads((places.plugin() / "references/report-schema.json").read_bytes())


@cache
def _validator() -> Draft7Validator:
    return Draft7Validator(report_schema())


def _fault(error: ValidationError) -> str:
    """jsonschema's own message quotes the value, which may be long or secret."""
    where = error.json_path.removeprefix("$").removeprefix(".")
    expected: Any = error.validator_value
    if error.validator == "required":
        instance: Any = error.instance
        missing = [key for key in expected if key not in instance]
        return f"{where or 'it'} lacks {', '.join(missing)}"
    if error.validator == "type":
        kinds = [expected] if isinstance(expected, str) else expected
        return f"{where} must be of type {' or '.join(kinds)}"
    if error.validator == "enum":
        return f"{where} must be one of {', '.join(expected)}"
    if error.validator == "additionalProperties":
        schema: Any = error.schema
        return f"{where} may only have the keys {', '.join(schema['properties'])}"
    return f"{where} {PATTERN_RULES[where]}"


def read_reports(path: Path) -> Iterator[Json]:
    """The validated reports of a file: one report, an array of them, or JSON Lines."""
    place = None
    for line, document in _documents(path):
        is_array = isinstance(document, list)
        for number, value in enumerate(document if is_array else [document], 1):
            place = f", report {number}" if is_array else f", line {line}" * (line > 1)
            try:
                yield validate_report(value)
            except RecorderError as error:
                raise RecorderError(f"{path}{place}: {error}") from None
    if place is None:
        raise RecorderError(f"{path} holds no report. Name a file that does.")


def _documents(path: Path) -> Iterator[tuple[int, Any]]:
    """Line by line for as long as each line is whole JSON; then the rest at once."""
    try:
        with open(path, encoding="utf-8-sig") as file:
            lines = iter(lambda: file.readline(DOCUMENT_LIMIT + 1), "")
            for number, line in enumerate(lines, 1):
                if "\0" in line:
                    raise UnicodeError
                try:
                    values = list(_in_sequence(line, number, path))
                except RecorderError:
                    rest = line + file.read(DOCUMENT_LIMIT + 1 - len(line))
                    yield from _in_sequence(rest, number, path)
                else:
                    yield from values
    except OSError as error:
        raise RecorderError(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise RecorderError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _in_sequence(text: str, first_line: int, path: Path) -> Iterator[tuple[int, Any]]:
    if len(text) > DOCUMENT_LIMIT:
        advice = "Write it as JSON Lines, one report a line"
        raise RecorderError(
            f"{path} holds a JSON document of more than 64 MB. {advice}."
        )
    line, start, end = first_line, 0, 0
    while found := re.compile(r"\S").search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = json.JSONDecoder().raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            fault = "nested too deeply, or a number is too long"
            if isinstance(error, json.JSONDecodeError):
                line = first_line + error.lineno - 1
                fault = f"not valid JSON ({error.msg}: column {error.colno})"
            raise RecorderError(f"{path}, line {line}: {fault}. Correct it.") from None
        yield line, value
