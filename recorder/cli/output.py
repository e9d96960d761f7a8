"""What all commands share: their kinds of option, and how they print."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any
from unicodedata import east_asian_width

import click

# Recorded text must not drive the terminal.
CONTROLS = dict.fromkeys({*range(32), *range(127, 160)} - {9, 10})
# Quick work shows no progress bar.
QUIET_SECONDS = 0.4

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
OUTCOME = click.Choice(
    ["verified", "unverified", "failed", "abandoned"], case_sensitive=False
)


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))


def inert(text: str) -> str:
    return text.translate(CONTROLS)


def print_text(text: str) -> None:
    click.echo(inert(text))


def print_listing(
    as_json: bool,
    value: Any,
    heading: Sequence[str],
    rows: Iterable[Sequence[object]],
    empty: str,
) -> None:
    """`value` as JSON, or else a table of `rows`, or else the message `empty`."""
    if as_json:
        print_json(value)
    elif shown := list(rows):
        print_table([heading, *shown])
    else:
        print_text(empty)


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


@contextmanager
def progress_bar(
    label: str = "Indexing",
) -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    quiet_until = time.monotonic() + QUIET_SECONDS
    bar: Any = None

    def show(done: int, total: int) -> None:
        nonlocal bar
        if bar is None and time.monotonic() >= quiet_until:
            bar = stack.enter_context(
                click.progressbar(
                    length=total, label=label, show_pos=True, file=sys.stderr
                )
            )
        if bar is not None:
            bar.length = total
            bar.update(done - bar.pos)

    with ExitStack() as stack:
        yield show
