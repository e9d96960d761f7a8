import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from recorder.agents import registry
from recorder.tasks.machine import TASK_STEPS
from tests.support.programs import REPOSITORY
from tests.support.repositories import repository

LANDING = REPOSITORY / "landing-page"


@pytest.mark.parametrize(("scheme", "width"), [("light", 1380), ("dark", 360)])
def test_it_loads_whole_from_its_own_folder(page, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    page.goto((LANDING / "index.html").as_uri())
    assert all(url.startswith(LANDING.as_uri()) for url in page.requested)
    assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
    assert page.evaluate("getComputedStyle(document.body).margin") == "0px"
    assert page.evaluate("document.documentElement.scrollWidth") == width
    # Each picture is drawn at about the size at which it was taken.
    scales = "[...document.images].map(image => image.width / image.naturalWidth)"
    assert min(page.evaluate(scales)) > 0.4


def test_its_commands_have_the_one_address_and_work(cli, home, page):
    clone = repository(home / "my clone's", files={"install.sh": "echo installed $1"})
    index = shutil.copytree(LANDING, clone / "landing-page") / "index.html"
    page.goto(index.as_uri())
    commands = page.locator("#from-clone").inner_text()
    assert (
        subprocess.check_output(["sh", "-ec", commands], cwd=home)
        == b"installed --demo\n"
    )
    own = re.findall(
        r"(?m)^session-recorder (\w+)",
        "\n".join(page.locator("code").all_inner_texts()),
    )
    assert len(own) > 3 and set(own) <= set(cli("--help").stdout.split())

    public = "https://example.com/team/recorder"
    index.write_text(index.read_text().replace('href=".."', f'href="{public}.git"'))
    page.reload()
    expect(page.locator("[data-address]")).to_have_text([f"{public}.git"] * 3)
    expect(page.get_by_text("Read the manual")).to_have_attribute(
        "href", f"{public}#manual"
    )
    assert "\n## Manual\n" in (REPOSITORY / "README.md").read_text()
    titles = [registry.agent(name).title for name in registry.NAMES]
    expect(page.locator(".agents li")).to_have_text(titles)


def test_its_diagram_has_every_step_of_the_state_machine():
    text = (LANDING / "index.html").read_text()
    drawn = text.partition('class="card machine"')[2].partition("</svg>")[0]
    names = ["IDLE", "ACTIVE", "DONE", *(step.reason for step in TASK_STEPS)]
    assert [name for name in names if name not in drawn] == []
