"""Lists, searches and charts keep what the reader chose, and say what they leave out."""

import re
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from benchmarks.measuring import COMMAND, environment, run_process
from tests.support.browser import running_viewer
from tests.support.repositories import repository, worktree
from tests.support.transcripts import START, ClaudeSession

PROJECTS = 14
MISSING = "ModuleNotFoundError: No module named '{}'"


def mending(id, folder, name, day):
    session = ClaudeSession(id, folder, START - timedelta(day))
    session.prompt(f"Fix the crash in `{name}.py`")
    session.bash("pytest", MISSING.format(name), exit_code=1)
    session.bash(f"pip install {name}", "Installed")
    session.bash("pytest", "3 passed")
    session.edit(f"{folder}/{name}.py", "max(a)", "sum(a)")
    session.bash("pytest", "3 passed")
    session.reply("The cause was a wrong `max`. It now adds the walrus prices.")
    return session


def history(home):
    for number in range(PROJECTS):
        folder = f"/srv/team{number}/src/app"
        session = ClaudeSession(f"app{number}", folder, START - timedelta(number))
        session.model = f"model-{number}"
        for turn in range(12):
            session.turn(f"Is otter {number} {turn} well?", f"Otter {turn} is well.")
        yield session
    shop = repository(home / "shop")
    yield mending("first", shop, "yaml", 30)
    yield mending("other", r"D:\work\blog", "toml", 20)
    again = mending("again", worktree(shop, home / "trees/feature"), "yaml", 25)
    child = again.subagent("Look around", "A heron.")
    for record in child.records:
        record["cwd"] = f"{shop}/.claude/worktrees/agent-a4ca"
    orphan = ClaudeSession("gone", shop, agent_id="warm")
    orphan.turn("Warmup", "Ready.")
    yield from (again, child, orphan)


@pytest.fixture(scope="module")
def viewer(tmp_path_factory):
    home = tmp_path_factory.mktemp("lists")
    for session in history(home):
        session.save(home / ".claude")
    run_process([*COMMAND, "backfill"], environment(home))
    with running_viewer(home) as running:
        running.home = home
        yield running


def test_a_search_keeps_the_lists_filters_and_back_undoes_each_step(viewer, page):
    page.goto(viewer.url)
    page.locator(".facet", has_text="team3/src/app").click()
    page.get_by_label("From").fill("2026-01-01")
    page.locator("#query").fill("otter")
    expect(page.locator("#results .row").first).to_be_visible()
    assert set(page.locator(".row strong").all_inner_texts()) == {"Is otter 3 0 well?"}
    expect(page.locator("[name=project] :checked")).to_have_text("team3/src/app")
    expect(page.get_by_label("From")).to_have_value("2026-01-01")
    page.locator(".row").first.click()
    expect(page.locator(".sought")).to_be_visible()
    page.go_back()
    expect(page.locator("#results .row").first).to_be_visible()
    page.go_back()
    expect(page.locator("h1")).to_have_text("team3/src/app")
    expect(page.locator(".row")).to_have_count(1)
    page.get_by_label("From").fill("2030-01-01")
    page.get_by_text("Apply").click()
    expect(page.get_by_text("No session fits")).to_be_visible()
    page.go_back()
    expect(page.locator(".row")).to_have_count(1)
    expect(page.get_by_label("From")).to_have_value("")


def test_more_hits_keep_the_place_up_to_the_last(viewer, page):
    page.goto(viewer.address("/search?q=otter"))
    for count in (80, 320):
        page.get_by_text("Show more").scroll_into_view_if_needed()
        place = page.evaluate("scrollY")
        page.get_by_text("Show more").click()
        expect(page.locator(".row")).to_have_count(count)
        assert page.evaluate("scrollY") == place > 0
    expect(page.get_by_text("first 320 hits, and there are more")).to_be_visible()


def test_a_page_past_the_last_and_a_long_year_say_what_happened(viewer, page):
    for path in ("/", "/reports", "/fixes"):
        page.goto(viewer.address(f"{path}?page=9"))
        expect(page.locator(".empty h2")).to_have_text("There is no page 9")
    page.goto(viewer.address("/search?q=otter"))
    page.get_by_label("From").fill("20261-01-01")
    expect(page.locator("#status")).to_contain_text("a year of four digits")
    page.get_by_label("From").fill("2026-01-01")
    expect(page.locator("#status")).to_be_empty()


def test_charts_have_every_project_and_model_each_under_its_own_name(viewer, page):
    page.goto(viewer.address("/charts?days=0"))
    projects, models = (
        table.locator("td:first-child").all_inner_texts()
        for table in page.locator(".figures").all()
    )
    apps = [f"team{number}/src/app" for number in range(PROJECTS)]
    assert sorted(projects) == sorted([*apps, "shop", "blog"])
    assert len(models) == PROJECTS + 1
    expect(page.locator(".tiles b").first).to_have_text(str(PROJECTS + 3))


def test_worktrees_and_subagents_belong_to_their_repository(viewer, page):
    page.goto(viewer.url)
    expect(page.get_by_text("Warmup")).to_have_count(0)
    page.locator(".facet", has_text="shop").click()
    expect(page.locator(".row")).to_have_count(2)
    page.locator("#query").fill("heron")
    expect(page.locator("#results .row").first).to_contain_text("shop")


def test_reports_are_searched_and_filtered_and_read_as_a_story(viewer, page):
    page.goto(viewer.address("/reports"))
    page.get_by_placeholder("Search reports").fill('WALRUS "sum(a)"')
    expect(page.locator(".row")).to_have_count(3)
    page.get_by_label("Outcome").select_option("failed")
    expect(page.get_by_text("No report fits")).to_be_visible()
    page.get_by_label("Outcome").select_option("verified")
    page.get_by_label("Project").select_option(label="blog")
    expect(page.locator(".row")).to_have_count(1)
    page.locator(".row").click()
    expect(page.locator("h1 code")).to_have_text("toml.py")
    expect(page.locator(".story dt")).to_contain_text(["Problem", "Change", "Proof"])
    expect(page.locator(".diff .added")).to_have_text("sum(a)")
    raw = r"`|\[Turn|tool_failure|\b(errors|outcome): |\bP0\b|@@"
    assert not re.search(raw, page.locator("main").inner_text())


def test_equal_fixes_are_one_card_and_can_be_searched(viewer, page):
    page.goto(viewer.address("/fixes"))
    expect(page.locator(".card")).to_have_count(2)
    page.locator("[name=standing]").select_option("confirmed")
    expect(page.locator(".card")).to_have_count(1)
    expect(page.locator(".card")).to_contain_text("Worked in 2 sessions")
    page.locator("[name=standing]").select_option("")
    expect(page.locator(".card")).to_have_count(2)
    page.locator("#query").fill("toml")
    expect(page.locator(".card")).to_have_count(1)
    expect(page.locator(".card b")).to_have_text("blog")
    page.get_by_label("Project").select_option(label="shop")
    expect(page.get_by_text("No fix fits")).to_be_visible()
