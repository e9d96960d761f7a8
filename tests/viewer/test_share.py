import re

import pytest
from playwright.sync_api import expect

from tests.support.repositories import git, repository
from tests.support.transcripts import ClaudeSession
from tests.support.web_history import PIXEL, SECRET, write_history


@pytest.fixture(autouse=True)
def _history(home):
    write_history(home)


def test_a_shared_page_makes_no_request_and_says_what_it_lost(cli, home, project, page):
    said = cli("share", "story").stdout
    path = project / "session-story.html"
    text = path.read_text()
    for private in (
        SECRET[:14],
        "velvet-harbor",
        str(home),
        "private hunch",
        PIXEL,
        "purple",
    ):
        assert private not in text
    assert re.search(
        r"Removed \d+ secrets: .+\nRemoved the home path in \d+ places", said
    )
    assert "Left out 1 image" in said and "Left out 1 block of thinking" in said
    page.goto(path.as_uri())
    expect(page.locator("footer")).to_contain_text("personal was removed")
    page.keyboard.press("e")
    expect(page.get_by_text("Saved in ~/.cache")).to_be_visible()
    expect(page.locator(".diff .added").first).to_have_text("total = Money(0)")
    assert page.requested == [path.as_uri()]


def test_hostile_text_stays_text_and_the_policy_stops_what_slips_in(
    cli, project, browser
):
    path = project / "out.html"
    cli("share", "hostile", "-o", path)
    with browser.new_page() as opened:
        opened.goto(path.as_uri())
        assert (
            opened.locator("body :is(script, style, img, meta, [href^=java])").count()
            == 0
        )
        path.write_text(
            path.read_text().replace("<main>", "<script>ran = 1</script><main>")
        )
        opened.reload()
        assert opened.evaluate("typeof ran") == "undefined"


@pytest.mark.parametrize(
    ("flags", "present", "absent"),
    [
        (
            ["--thinking", "--images", "--branches"],
            ["private hunch", PIXEL, "purple"],
            [SECRET],
        ),
        (
            ["--main-only", "--no-tools"],
            ["One caller."],
            ["Fix the cart", "Only checkout"],
        ),
        (["--compacted-only"], ["Fix the cart"], ["One caller."]),
    ],
)
def test_it_takes_the_flags_of_export(cli, flags, present, absent):
    text = cli("share", "story", "-o", "-", *flags).stdout
    assert [words for words in present + absent if words in text] == present


def test_the_home_of_another_machine_goes_though_the_project_lay_outside_it(cli, home):
    session = ClaudeSession("abroad", "/srv/app")
    session.prompt("Tidy my shell profile")
    session.edit("/Users/kit/.zshrc", "a", "b")
    session.reply("See /Users/kit/.zshrc.")
    session.save(home / ".claude")
    text = cli("share", "abroad", "-o", "-").stdout
    assert "See ~/.zshrc." in text and "/Users" not in text


def test_a_home_that_is_only_quoted_goes_and_the_footer_says_what_was_done(cli, home):
    quoting, plain = (
        ClaudeSession("quoting", "/srv/app"),
        ClaudeSession("plain", "/srv"),
    )
    quoting.prompt("Why does /home/feed fail in src/home/kit/page.ts?")
    quoting.bash("ssh box ls", "/home/robin/app.log\nC:\\Users\\Sam\\a\n/Users/kit")
    plain.turn("Say hello", "Hello.")
    for session in (quoting, plain):
        session.save(home / ".claude")
    text = cli("share", "quoting", "-o", "-").stdout
    assert "~/app.log\n~\\a\n~<" in text and "/home/feed fail in src/home/kit/" in text
    assert "shown as ~" in text and "personal was removed" not in text
    assert "shown as ~" not in cli("share", "plain", "-o", "-").stdout


def test_the_users_name_goes_wherever_it_stands(cli, home):
    (home / ".gitconfig").write_text("[user]\nname = Zoë van Dam")
    session = ClaudeSession("named", "/Users/robin/shop")
    session.prompt("Push Robin's branch robin/fix-cart, as probing showed")
    session.bash("ls -l", "-rw-r--r--@ 1 robin  staff 5 a\nrobin@Robins-MacBook %")
    session.bash("ssh box ls -l /home/kit/", "drwxr-xr-x 2 kit kit 5 first-aid kit")
    session.bash("git log", "Author: Ada Quill <aq@example.org>\n(c) Zoë van Dam")
    session.tool("mcp__forge__open", {"url": "https://forge.test/?u=%2Frobin"}, "")
    session.save(home / ".claude")
    result = cli("share", "named", "-o", "-")
    assert not re.search(r"(?i)(?<!p)robin|Quill|van Dam|kit kit", result.stdout)
    assert "probing showed" in result.stdout and "first-aid kit" in result.stdout
    assert "name (" in result.stderr


def test_a_name_that_is_an_everyday_word_goes_only_as_an_account(cli, home):
    session = ClaudeSession("everyday", "/home/max/shop")
    session.prompt("Why is max(prices) the max?")
    session.bash("ls -l; id", "-rw-r--r-- 1 max max 5 a\nuid=501(max)\nmax@box:")
    session.save(home / ".claude")
    text = cli("share", "everyday", "-o", "-").stdout
    assert "Why is max(prices) the max?" in text
    assert "1 [REDACTED] 5 a\nuid=501([REDACTED])\n[REDACTED]@box:" in text


def test_no_redact_keeps_secrets_and_says_so(cli, home, project):
    session = ClaudeSession(cwd=project)
    session.turn(f"Deploy with {SECRET}", "Deployed.")
    session.save(home / ".claude")
    result = cli("share", session.id, "--no-redact", "-o", "-")
    assert SECRET in result.stdout and "personal was removed" not in result.stdout
    assert "Nothing was removed" in result.stderr


def test_a_summary_joins_the_steps_around_it(browser, cli, home, project):
    session = ClaudeSession()
    session.turn("Fix the cart", "Fixed.")
    session.compact("So far.")
    session.bash("ls")
    session.save(home / ".claude")
    cli("share", session.id, "-o", "out.html")
    with browser.new_page() as opened:
        opened.goto((project / "out.html").as_uri())
        summary, step = (each.bounding_box() for each in opened.locator(".step").all())
    assert step["y"] <= summary["y"] + summary["height"]


def test_a_long_path_in_a_table_leaves_room_for_the_other_columns(
    cli, home, project, page
):
    session = ClaudeSession()
    row = f"| {'why it changed ' * 20} | {'/folder' * 40} |"
    session.turn("List the files", f"| Why | File |\n|---|---|\n{row}")
    session.save(home / ".claude")
    cli("share", session.id, "-o", "out.html")
    page.goto((project / "out.html").as_uri())
    for width in (1380, 380):
        page.set_viewport_size({"width": width, "height": 860})
        assert page.locator("td").first.bounding_box()["width"] > width / 4


def test_the_page_stays_out_of_a_work_tree_and_goes_with_its_session(
    cli, home, project, store
):
    session = ClaudeSession("mine", repository(project))
    session.turn("Fix the cart", "Fixed.")
    session.save(home / ".claude")
    path = store / "shared/session-mine.html"
    assert (
        str(path) in cli("share", "mine").stdout and "Fix the cart" in path.read_text()
    )
    assert not git(project, "status", "--porcelain")
    cli("forget", "mine")
    assert not path.exists()
