"""How commands print."""

import json
from collections.abc import Sequence
from typing import Any
from unicodedata import east_asian_width

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

# Recorded text must not drive the terminal.
CONTROLS = dict.fromkeys({*range(32), *range(127, 160)} - {9, 10})


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))


def inert(text: str) -> str:
    return text.translate(CONTROLS)


def print_text(text: str) -> None:
    click.echo(inert(text))


def print_table(rows: Sequence[Sequence[object]]) -> None:
    """Aligned columns, one line a row; the first row is the heading."""
    cells = [[" ".join(inert(str(cell)).split()) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    lines = [
        "  ".join(
            cell + " " * (width - _width(cell))
            for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in cells
    ]
    click.echo("\n".join([click.style(lines[0], bold=True), *lines[1:]]))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)
