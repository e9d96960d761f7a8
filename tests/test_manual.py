"""What the manual points to exists."""

import re

import click
import pytest

from recorder.cli.main import Commands
from recorder.core.settings import KEYS
from recorder.installing import removal
from tests.support.programs import REPOSITORY

DOCS = REPOSITORY / "docs"
PAGES = [
    REPOSITORY / "README.md",
    *sorted(DOCS.glob("*.md")),
    *sorted(REPOSITORY.glob("references/*.md")),
]
FENCED = r"(?ms)^```(\w*)\n(.*?)^```$"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return re.sub(FENCED, "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def command_lines(page):
    """What follows `session-recorder` in inline code, in scripts and after a `$`."""
    lines = re.findall(r"`session-recorder ([^`]+)`", prose(page))
    for language, code in re.findall(FENCED, page.read_text("utf-8")):
        prompt = "" if language == "sh" else r"\$ "
        lines += re.findall(rf"(?m)^{prompt}session-recorder ([^#\n]+)", code)
    return lines


@each_page
def test_links_lead_to_a_file_and_its_heading(page):
    broken = []
    for name, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", prose(page)):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{name}#{anchor}")
    assert not broken


@each_page
def test_paths_of_the_source_exist(page):
    pattern = r"`((?:recorder|benchmarks|landing-page)/[\w./-]+)`"
    paths = re.findall(pattern, prose(page))
    assert not [path for path in paths if not (REPOSITORY / path).exists()]


def test_the_files_that_the_architecture_names_exist():
    named = re.findall(r"`([\w/]+\.(?:py|sh))`", prose(DOCS / "architecture.md"))
    tops = (REPOSITORY / name for name in ("recorder", "hooks", "tests"))
    files = [str(path) for top in tops for path in top.rglob("*")]
    gone = [name for name in named if not any(f.endswith(f"/{name}") for f in files)]
    assert named and not gone


@each_page
def test_commands_and_their_options_exist(page):
    for line in command_lines(page):
        command, words = Commands(), line.split()
        context = click.Context(command)
        while isinstance(command, click.Group) and words and words[0][0] != "-":
            command = command.get_command(context, words.pop(0))
            assert command, line
        known = {name for each in command.params for name in each.opts}
        given = {word for word in words if re.fullmatch(r"--?[a-z-]+", word)}
        assert given <= known | {"--help", "--version"}, line


def test_each_setting_is_described():
    page = prose(DOCS / "settings.md")
    assert not [key for key in KEYS if f"`{key}`" not in page]


def test_the_privacy_page_names_all_that_the_store_holds():
    names = [
        *(f"{name}/" for name in removal.FOLDERS),
        *(f"{name}.db" for name in removal.DATABASES),
        *(name for name in removal.FILES if not name.endswith(".tmp")),
    ]
    page = prose(DOCS / "privacy.md")
    assert not [name for name in names if f"`{name}`" not in page]
