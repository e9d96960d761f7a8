"""The real viewer in real Chromium."""

import re
from html import unescape

import pytest
from playwright.sync_api import expect

from benchmarks.measuring import COMMAND, environment, run_process
from recorder.pages.links import project_tag
from tests.support.browser import running_viewer
from tests.support.web_history import SECRET, write_history


@pytest.fixture(scope="module")
def viewer(tmp_path_factory):
    home = tmp_path_factory.mktemp("viewer")
    write_history(home)
    run_process([*COMMAND, "backfill"], environment(home))
    with running_viewer(home) as running:
        yield running


def test_a_search_hit_in_tool_output_opens_at_its_word(viewer, page):
    page.goto(viewer.url)
    page.keyboard.press("/")
    page.keyboard.type("quokk")
    expect(page).to_have_url(re.compile("q=quokk&"))
    expect(page.locator("#results mark")).to_have_text("quokk")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".sought .output")).to_be_in_viewport()
    expect(page.locator(".pager").first).to_contain_text("Page 3 of 3")
    word = "[...CSS.highlights.get('found')][0].getBoundingClientRect().toJSON()"
    box, output = page.evaluate(word), page.locator(".sought .output").bounding_box()
    assert output["y"] < box["y"] < output["y"] + output["height"]
    page.go_back()
    expect(page.locator("#results mark")).to_have_text("quokk")


def test_a_filter_narrows_the_search_at_once(viewer, page):
    page.goto(viewer.address("/search?q=cart"))
    page.get_by_label("Status").select_option("rewound")
    expect(page.locator(".row")).to_have_count(2)
    expect(page.locator("#results")).to_contain_text("purple")


def test_a_rewound_branch_stands_beside_the_path_taken(viewer, page):
    page.goto(viewer.address("/sessions/story"))
    rewound, taken = page.locator(".fork > *").all()
    expect(rewound).to_contain_text("The cart is purple.")
    expect(taken).to_contain_text("The cart is green.")
    left, right = rewound.bounding_box(), taken.bounding_box()
    assert left["y"] == right["y"]
    assert left["x"] + left["width"] <= right["x"]


def test_a_session_shows_its_tasks_failures_diffs_summary_and_subagent(viewer, page):
    page.goto(viewer.address("/sessions/story"))
    expect(page.locator(".outline a").first).to_contain_text(
        re.compile("cart total", re.I)
    )
    expect(page.locator(".failed:not([open]) samp")).to_contain_text("No module named")
    expect(page.locator(".copy")).to_contain_text("claude --resume story")
    expect(page.locator(".facts")).to_contain_text(re.compile(r"Tokens: .*\$", re.S))
    page.locator("summary", has_text="Edit").click()
    expect(page.locator(".diff .removed")).to_have_text("total = 0")
    page.get_by_text("See the summary").click()
    expect(page.get_by_text("So far: the total is fixed.")).to_be_in_viewport()
    page.get_by_role("link", name="show").click()
    expect(page.locator("img.picture")).to_have_js_property("naturalWidth", 1)
    page.get_by_text("Open subagent").click()
    expect(page.locator(".reply")).to_have_text("Only checkout calls it.")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("source=codex", ["Explain the deploy script"]),
        ("since=2026-11-29&until=2026-11-29", ["Also rename field 0"]),
        ("project=gone", []),
    ],
)
def test_sessions_are_listed_by_agent_and_date(viewer, query, expected):
    assert (
        re.findall("<strong>(.*?)</strong>", viewer.get(f"/?{query}").text) == expected
    )


def test_a_project_does_not_bring_those_with_a_longer_name(viewer, page):
    page.goto(viewer.url)
    page.get_by_title("/srv/shop", exact=True).click()
    expect(page.locator(".row strong")).to_have_text(["Also rename field 0"])


def test_reports_and_fixes_lead_to_where_they_happened(viewer, page):
    page.goto(viewer.address("/reports"))
    page.locator(".row", has_text=re.compile("cart total", re.I)).click()
    page.get_by_text("Where it happened").click()
    expect(page.locator(".prompt.sought")).to_contain_text("Fix the cart total")
    page.get_by_role("link", name="Fixes").click()
    page.locator(".card", has_text="pyyaml").get_by_text("Where it happened").click()
    expect(page.locator(".failed.sought")).to_contain_text("'yaml'")


def test_charts_show_activity_cost_and_outcomes(viewer, page):
    page.goto(viewer.address("/charts?days=0"))
    expect(page.locator(".chart:has(rect) h2")).to_have_text(
        ["Sessions", "Cost", "Outcomes"]
    )
    expect(page.locator(".tiles b").first).to_have_text("4")


def test_hostile_text_stays_text(viewer, page):
    for path in (
        "/",
        "/search?q=script",
        "/reports",
        "/charts?days=0",
        "/sessions/hostile",
    ):
        page.goto(viewer.address(path))
        assert (
            page.locator("body :is(script, style, img, meta, [href^=java])").count()
            == 0
        )
    page.keyboard.press("e")
    expect(page.locator(".diff .added").first).to_contain_text("<script>alert(1)")
    expect(page.locator(".reply")).to_contain_text("[press](javascript:alert(3))")
    assert page.locator("body :is(script, style, img, meta, [href^=java])").count() == 0
    assert all(url.startswith(viewer.origin) for url in page.requested)


def test_no_page_has_a_dead_link_or_a_secret(viewer):
    waiting = [
        viewer.url,
        viewer.address("/search?q=cart"),
        viewer.address("/search?q=velvet"),
    ]
    seen = set()
    while waiting:
        url = waiting.pop()
        if url in seen:
            continue
        seen.add(url)
        response = viewer.get(url)
        assert response.status_code == 200, url
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        assert SECRET[:14] not in response.text, url
        assert "velvet-harbor" not in response.text, url
        paths = re.findall('(?:href|data-fill)="(/[^"#]*)', response.text)
        waiting += [viewer.origin + unescape(path) for path in paths]
    assert any("/calls/" in url for url in seen)


def test_pages_fit_a_phone_and_switch_to_dark(viewer, page):
    page.set_viewport_size({"width": 360, "height": 740})
    for path in (
        "/",
        "/sessions/story",
        "/search?q=cart",
        "/reports",
        "/fixes",
        "/projects",
        f"/projects/{project_tag('/srv/shop')}",
        f"/projects/{project_tag('/srv/shop')}/file?path={'long' * 30}",
        "/charts",
    ):
        page.goto(viewer.address(path))
        assert page.evaluate("document.documentElement.scrollWidth") == 360, path
    page.keyboard.press("t")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/sessions/none", 404),
        ("/sessions/story/calls/0", 404),
        (f"/sessions/story/calls/{10**30}", 404),
        ("/reports/none", 404),
        ("/elsewhere", 404),
        ("/projects/none", 404),
        (f"/projects/{project_tag('/srv/shop')}/file", 200),
        (f"/projects/{project_tag('/srv/shop')}/file?path=%00", 400),
        (f"/projects/{project_tag('/srv/shop')}/file?path={'a' * 999}:7", 200),
        ("/?since=soon", 400),
        (f"/?page={10**30}", 400),
        ("/sessions/story?page=99", 200),
        ("/sessions/story?at=9999", 200),
        ("/?since=0002-01-01&until=9999-12-31", 200),
        ('/search?q="*(%00 NEAR', 200),
    ],
)
def test_an_odd_address_gets_a_page(viewer, path, status):
    response = viewer.get(path)
    assert (response.status_code, response.text[:9]) == (status, "<!doctype")
