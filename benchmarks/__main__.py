"""Run the benchmarks, and print our figure, the baseline or peer, and the ratio."""

import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import click

from benchmarks.measuring import Figure, environment
from benchmarks.real import corpus

# It notes the proxy and the certificates for downloads, before we clean the environment.
from tests.support.programs import OUTER_PATH

# `real` stands for all of these.
REAL = [
    "real.reports",
    "real.fixes",
    "real.offers",
    "real.questions",
    "real.why",
    "real.commands",
]
NAMES = [
    "real",
    "hooks",
    "agents",
    "commands",
    "redaction",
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


FOLDER = click.Path(file_okay=False, resolve_path=True, path_type=Path)


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice([*NAMES, *REAL]))
@click.option("--scale", default=1, help="10 measures at ten times the usual size.")
@click.option("--corpus", "folder", type=FOLDER, help="The real sessions, laid out.")
@click.option("--mirrors", type=FOLDER, help="Their repositories' git directories.")
@click.option("--wrong", is_flag=True, help="Print each real case that is wrong.")
def main(
    names: tuple[str, ...],
    scale: int,
    folder: Path | None,
    mirrors: Path | None,
    wrong: bool,
) -> None:
    corpus.chosen = corpus.Choices(folder, mirrors, wrong)
    failed = False
    for name in names or NAMES:
        if name.startswith("real") and (reason := corpus.absence()):
            click.echo(f"\n# {name}\n{reason}")
            failed = failed or bool(names)
            continue
        for part in REAL if name == "real" else [name]:
            failed = _misses(part, scale) or failed
    sys.exit(int(failed))


def _misses(name: str, scale: int) -> bool:
    """Run one benchmark. Whether it misses a target."""
    click.echo(f"\n# {name}")
    missed = False
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # Code that runs in this process gets a scratch HOME too. PATH stays, to
        # find the peer, PostgreSQL and the browser.
        os.environ.clear()
        os.environ.update(environment(Path(scratch) / "own-home", PATH=OUTER_PATH))
        for figure in import_module(f"benchmarks.{name}").run(Path(scratch), scale):
            click.echo(describe(figure))
            missed = missed or figure.missed
    return missed


if __name__ == "__main__":
    main()
