"""The brief and the recovery hold the real work, what is open and the user's constraints."""

import json

import pytest

from recorder.wording.cues import constraints_in
from tests.support.hooks import HookedSession, context, faults
from tests.support.repositories import git, repository

FROZEN = "do NOT bump the version, release is frozen til thursday."


def worked(project, request, file):
    session = HookedSession(project)
    session.prompt(request)
    session.edit(file)
    session.stop()
    return session


def test_a_commit_does_not_push_out_the_fix_or_the_constraint(project):
    session = worked(project, "Fix the rounding of cart totals", "cart.py")
    session.prompt(f"{FROZEN} commit it")
    session.run("git commit -am 'Fix the rounding of cart totals'")
    session.stop("Committed. Shall I push?")
    chore = HookedSession(project)
    chore.prompt("push it")
    chore.run("git push")
    chore.stop()

    for told in (HookedSession(project).start(), session.start("compact")):
        assert all(part in context(told) for part in ("rounding", "cart.py", FROZEN))
        assert "asked: Shall I push?" in context(told)
    assert not faults()


def test_a_side_question_does_not_push_out_the_unfinished_feature(project):
    session = HookedSession(project)
    session.prompt("Add a CSV export of invoices. Never use pandas.")
    todos = [{"content": "Add the header row", "status": "pending"}]
    session.tool("TodoWrite", todos=todos)
    session.edit("export.py")
    session.stop()
    session.prompt("Unrelated: where does the nightly backup rotate its archives?")
    session.tool("Read", file_path=str(project / "cron.sh"))
    session.stop("In cron.sh.")

    for told in (session.start("compact"), HookedSession(project).start()):
        [goal] = (line for line in context(told).splitlines() if "Goal:" in line)
        assert "CSV export" in goal
        assert "header row" in context(told) and "Never use pandas" in context(told)


def test_a_compaction_in_mid_turn_recovers_that_turns_work(project):
    session = worked(project, "Fix the rounding of cart totals", "cart.py")
    session.prompt("Write a Dockerfile for the worker")
    session.edit("Dockerfile")
    assert "Goal: Write a Dockerfile" in context(session.start("compact"))


def test_the_same_branch_comes_before_the_latest_session(tmp_path):
    shop = repository(tmp_path / "shop")
    git(shop, "checkout", "-qb", "export")
    worked(shop, "Add a CSV export of invoices", "export.py")
    git(shop, "checkout", "-qb", "login")
    worked(shop, "Repair the login redirect", "auth.py")
    git(shop, "checkout", "-q", "export")
    assert "CSV export" in context(HookedSession(shop).start())
    git(shop, "checkout", "-qb", "fresh")
    assert "login redirect" in context(HookedSession(shop).start())


def test_expertise_can_be_switched_off(home, project):
    assert "beginner" in context(HookedSession(project).start())
    (home / ".claude").mkdir(exist_ok=True)
    settings = json.dumps({"adapt_to_expertise": False})
    (home / ".claude/session-recorder.json").write_text(settings)
    session = HookedSession(project)
    told = [
        session.start(),
        session.prompt("I'm new to Rust. Fix it."),
        session.run("ls"),
    ]
    assert "beginner" not in "".join(map(context, told))


@pytest.mark.parametrize(
    "sentence",
    [
        FROZEN,
        "It must stay compatible with Python 3.9.",
        "Use tabs, not spaces.",
        "Leave the schema alone.",
        "不要改数据库。",
        "バージョンは上げないでください。",
    ],
)
def test_a_constraint_is_kept_as_it_was_typed(sentence):
    assert constraints_in(f"Fix the cart.\n- {sentence}") == [sentence]


@pytest.mark.parametrize(
    "words",
    [
        "I don't know why it hangs.",
        "never mind",
        "don't ask me",
        "Why don't the tests run?",
        "```\nNever edit this file.\n```",
        "> Do not reply to this mail.",
        "このマップは不要です。",
    ],
)
def test_other_words_lay_down_nothing(words):
    assert constraints_in(words) == []
