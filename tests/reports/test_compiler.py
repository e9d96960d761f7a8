"""A report is whole, valid and fit to leave the machine."""

import pytest

from recorder.agents.discovery import session_files
from recorder.agents.reading import read
from recorder.core.events import ApiError, Reply, SessionEnded, Thinking, ToolCall
from recorder.reports.compiler import compile_report
from recorder.reports.rendering import report_markdown
from recorder.reports.story.task import Origin
from recorder.reports.validation import read_reports
from tests.support import examples
from tests.support.clients.samples import sample
from tests.support.programs import REPOSITORY
from tests.support.work import Work

REFERENCES = REPOSITORY / "references"


def test_the_examples_are_what_the_code_makes_of_their_session():
    for name, text in examples.files().items():
        assert (REFERENCES / name).read_text(encoding="utf-8") == text


def test_the_examples_are_valid_with_all_eight_fields():
    fixed, failed = read_reports(REFERENCES / "report-examples.json")
    assert len(fixed) == len(failed) == 8
    assert (fixed["context"]["outcome"], fixed["is_successful"]) == ("verified", True)
    assert (failed["context"]["outcome"], failed["is_successful"]) == ("failed", False)
    assert fixed["context"]["known_fixes"][0]["remedy"] == ["pip install babel"]
    assert "## Known fixes" in report_markdown(fixed)


def test_paths_are_relative_wherever_they_were_written(home, project):
    work = Work(f"Fix the import in {project}/cart.py", project)
    work.fail(f"python {project}/a.py", f"OSError: no {home}/.cache/x").edit()
    work.run(f"python {project}/a.py").note("decision", content=f"Keep {project}/b.py")
    report = work.reply(f"I changed {project}/cart.py.").report()
    assert report["task_description"] == "Fix the import in cart.py"
    assert str(home) not in str(report)


def test_what_only_a_transcript_shows_changes_nothing():
    live = Work().fail("make", "Error: no cc").edit().run("make")
    past = Work().happen(Thinking(text="Hm.")).fail("make", "Error: no cc")
    past.happen(Reply(text="An error! Let me fix it.", final=False)).edit().run("make")
    times = {"finished_at": ""}
    first, second = live.report(), past.report()
    assert first | {"context": first["context"] | times} == second | {
        "context": second["context"] | times
    }


def test_errors_that_fire_no_hook_are_in_the_report_but_stumbles_are_not():
    work = Work().call(
        "Edit",
        "String to replace not found in file.\nString: x",
        "failed",
        file_path="/srv/shop/a.py",
    )
    work.call(
        "Bash", "Permission to use Bash has been denied.", "rejected", command="make"
    )
    assert work.happen(ApiError(text="API Error: 529")).report()[
        "error_message"
    ].splitlines() == [
        "[Turn 1] tool_failure: `make`: Permission to use Bash has been denied.",
        "[Turn 1] runtime_error: API Error: 529",
    ]


def test_a_channels_chat_and_identities_stay_out():
    tag = '<channel source="telegram" chat_id="-100777" user="annika" user_id="555123">'
    work = Work(f"{tag}\nFix the cart rounding\n</channel>").edit()
    work.call(
        "mcp__plugin_telegram_telegram__reply",
        "sent (id: 7)",
        chat_id="-100777",
        text="Lunch?",
    )
    report = work.reply("Fixed, and I told annika in -100777.").report()
    assert report["task_description"] == "Fix the cart rounding"
    assert not any(
        word in str(report) for word in ("100777", "annika", "555123", "Lunch")
    )


@pytest.mark.parametrize("case", ["work", "codex"])
def test_a_real_session_names_its_files_commands_and_failures(case):
    paths = sample(case).rglob("*.jsonl")
    [path] = (path for path in paths if not path.name.startswith(("agent-", "hooks")))
    transcript = read(session_files(path))
    work = Work("hello", transcript.project)
    plans = ""
    for event in [*transcript.events, SessionEnded()]:
        if not (isinstance(event, ToolCall) and event.result == "unanswered"):
            work.happen(event)
    for number in range(1, work.tracker.session.task_count + 1):
        entries = [entry for entry in work.entries if entry.task == number]
        plans += str(compile_report(entries, "r", Origin(project=work.project)))
    assert all(part in plans for part in ("cart.py", "-m unittest", "test_total"))


def test_the_context_says_where_and_when_and_the_markdown_shows_it():
    work = Work().edit().edit("../elsewhere/notes.py")
    work.run(
        "git commit -am 'Round totals once'", "[fix/round 1a2b3c4] Round totals once"
    )
    address = "https://example.org/shop/shop/pull/7"
    work.run("gh pr create --title 'Round once' --body x", address)
    report = work.report(repository="shop", agent="codex", session_id="s1")
    context = report["context"]
    assert context["commits"] == [{"sha": "1a2b3c4", "subject": "Round totals once"}]
    assert context["pull_request"] == {"url": address, "title": "Round once"}
    assert (context["files"], context["outside_files"]) == (
        ["cart.py"],
        ["../elsewhere/notes.py"],
    )
    assert context["started_at"] < context["finished_at"]
    shown = report_markdown(report)
    for line in (
        "Repository: shop",
        "Branch: fix/round",
        "Agent: codex",
        "Session: s1",
        "Commits: 1a2b3c4 Round totals once",
        address,
        "```diff",
    ):
        assert line in shown


ANSWER = "The checkout is slow because each line of a cart loads its price with a query of its own."


@pytest.mark.parametrize(
    ("work", "kind"),
    [
        (lambda: Work().edit(), "change"),
        (lambda: Work().run("pip install pyyaml"), "change"),
        (lambda: Work("Why is checkout slow?").read("cart.py").reply(ANSWER), "investigation"),
        (lambda: Work("Commit and push the cart").run("git commit -am x && git push").reply(ANSWER), "chore"),
        (lambda: Work("Rebase the cart branch").run("git rebase main").reply(ANSWER), "chore"),
        (lambda: Work("Run the cart tests").run("pytest", "3 passed").reply("All 3 tests pass."), "chore"),
        (lambda: Work("What is the capital of Peru?").reply("Lima."), "chore"),
    ],
)  # fmt: skip
def test_work_and_answers_are_told_from_chores(work, kind):
    assert work().report()["context"]["kind"] == kind


def test_an_error_is_named_by_the_last_cause_of_a_chain():
    output = (
        'Traceback (most recent call last):\n  File "a.py", line 2, in load\n    rows["sku"]\n'
        "KeyError: 'sku'\n\nDuring handling of the above exception, another exception occurred:\n\n"
        'Traceback (most recent call last):\n  File "a.py", line 9, in <module>\n    load()\n'
        '  File "a.py", line 4, in load\n    raise Bad(\n        "no sku",\n        row,\n        1,\n    )\n'
        "shop.errors.BadRow: no sku"
    )
    report = Work().fail("python a.py", output).report()
    assert report["error_message"].endswith("shop.errors.BadRow: no sku")
