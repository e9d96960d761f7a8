"""Run the benchmarks, and print our figure, the baseline or peer, and the ratio."""

import os
import tempfile
from importlib import import_module
from pathlib import Path

import click

from benchmarks.measuring import Figure, environment

NAMES = [
    "hooks",
    "commands",
    "redaction",
    "boundaries",
    "search",
    "server",
    "reading",
    "markdown",
    "history",
    "backfill",
    "web",
]


def describe(figure: Figure) -> str:
    line = f"{figure.name:<66} {figure.value:>9.5g} {figure.unit:<6}"
    if figure.baseline:
        line += (
            f" {figure.baseline_name} {figure.baseline:.4g}, ratio {figure.judged:.2f}"
        )
    if figure.at_most is not None:
        line += f" (at most {figure.at_most:g})"
    if figure.at_least is not None:
        line += f" (at least {figure.at_least:g})"
    return line + ("  MISSED" if figure.missed else "")


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--scale", default=1, help="10 measures at ten times the usual size.")
def main(names: tuple[str, ...], scale: int) -> None:
    outer_path = os.environ["PATH"]
    for name in names or NAMES:
        click.echo(f"\n# {name}")
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            # Code that runs in this process gets a scratch HOME too. PATH stays, to
            # find the peer, PostgreSQL and the browser.
            os.environ.clear()
            os.environ.update(environment(Path(scratch) / "own-home", PATH=outer_path))
            for figure in import_module(f"benchmarks.{name}").run(Path(scratch), scale):
                click.echo(describe(figure))


if __name__ == "__main__":
    main()
