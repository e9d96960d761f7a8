"""The plan tells the problem, the cause, the change, the proof and the dead ends."""

import re

from recorder.reports.reading import diff_of, gist, steps_of
from recorder.reports.story.digest import digest
from tests.support.work import Work

FAILURE = "E   assert 1 == 3\nFAILED tests/test_cart.py::test_total - assert 1 == 3"
LINE = r"\d+\. [^:]+: (?:(?! — ).)+(?: — (?:skills|decisions|outcome|errors): .+)?"


def test_a_fix_reads_in_the_order_that_a_reader_wants():
    work = Work().read("cart.py").run("git log -3").fail("pytest -q 2>&1", FAILURE)
    work.edit(old="total = a - b", new="total = abs(a - b)").fail("pytest -q", FAILURE)
    work.call(
        "Edit", "String to replace not found in file.", "failed", file_path="a.py"
    )
    work.edit(old="total = abs(a - b)", new="total = a + b")
    work.run("pytest -q", "== 4 passed in 0.1s ==")
    work.run("git commit -am 'Add up totals'", "[main 1a2b3c4] Add up totals")
    report = work.reply(
        "Done! The total was wrong because shipping was subtracted. "
        "It is added now — once.\n\nLet me know if..."
    ).report()
    failed = "tests/test_cart.py::test_total failed: assert 1 == 3"
    assert report["execution_plan"].splitlines() == [
        f"1. Problem: Fix the rounding of cart totals — errors: `pytest -q`: {failed}",
        "2. Cause: The total was wrong because shipping was subtracted.",
        "3. Result: It is added now - once.",
        "4. Change: edit cart.py (`total = a - b` → `total = a + b`)",
        "5. Proof: run `pytest -q` — outcome: passes (4 passed in 0.1s)",
        "6. Shipped: commit 1a2b3c4 Add up totals",
        "7. Dead end: edit cart.py (`total = a - b` → `total = abs(a - b)`), "
        f"undone after {failed}",
    ]
    assert (
        report["error_message"]
        == f"[Turn 1] tool_failure: `pytest -q`: {failed} (2 times)"
    )
    assert gist(report) == "The total was wrong because shipping was subtracted."
    assert "abs" not in diff_of(report)


def test_the_commit_message_gives_the_cause_and_the_choice():
    message = (
        "Round once\n\nCents were lost because each line\nwas rounded. "
        "We chose half up, as the bank does.\n\nSigned-off-by: A <a@example.org>"
    )
    report = (
        Work().edit().run(f"git commit -am '{message}'").reply("Committed.").report()
    )
    assert steps_of(report, "Cause") == [
        "Cents were lost because each line was rounded."
    ]
    assert "half up" in report["execution_plan"]
    assert "Signed-off" not in report["execution_plan"]


def test_a_quiet_commit_takes_its_hash_from_the_log_that_follows():
    command = "git commit -qam 'Round once' && git log --oneline -2"
    output = "1a2b3c4 (HEAD -> main) Round once\n9f8e7d6 Start"
    report = Work().edit().run(command, output).report()
    assert report["context"]["commits"] == [{"sha": "1a2b3c4", "subject": "Round once"}]


def test_an_edit_that_git_took_back_is_only_a_dead_end():
    work = Work().edit("tax.py", "rate = 19", "rate = 20").run("git checkout -- tax.py")
    report = work.edit().report()
    assert report["context"]["files"] == ["cart.py"]
    assert steps_of(report, "Dead end") == [
        "edit tax.py (`rate = 19` → `rate = 20`), undone"
    ]


def test_a_scratch_file_leaves_nothing():
    work = Work().write("probe.py", "print(1)").edit().run("pytest").run("rm probe.py")
    report = work.report()
    assert "probe" not in report["execution_plan"] + diff_of(report)
    assert report["context"]["outcome"] == "verified"


def test_the_models_task_list_says_what_is_open():
    work = Work()
    for number, subject in enumerate(["Add a Money type", "Use it in the cart"], 1):
        work.call("TaskCreate", response={"task": {"id": str(number)}}, subject=subject)
    work.write("money.py", "x = 1").call("TaskUpdate", taskId="1", status="completed")
    task = digest(work.task())
    assert task.steps[-1].endswith("Open: Use it in the cart")
    assert (task.open_items, task.files) == (["Use it in the cart"], ["money.py"])


def test_an_error_is_open_until_its_own_command_passes():
    work = Work().fail("pytest", FAILURE).fail("cat nothing").run("ls")
    assert ["test_total" in line for line in digest(work.task()).open_errors] == [True]
    task = digest(work.edit().run("ruff check . && pytest").task())
    assert (task.open_errors, len(task.errors)) == ([], 2)


def test_noted_steps_and_decisions_are_told():
    work = Work().edit().note("decision", content="Use Decimal", reason="floats drift")
    work.note("execution_step", phase="Deploy", detail="by hand", outcome="live")
    assert digest(work.task()).steps[2:4] == [
        "3. Deploy: by hand — outcome: live",
        "4. Decision: Use Decimal (floats drift)",
    ]


def test_the_reply_to_thanks_is_not_the_result():
    work = Work().edit().reply("Totals round once.").say("thanks").reply("Any time.")
    assert digest(work.task()).closing == "Totals round once."


def test_two_thousand_calls_give_twelve_steps_in_the_line_format():
    work = Work()
    for number in range(500):
        work.read(f"src/m{number}.py").fail("pytest", f"KeyError: 'k{number}'")
        work.edit(f"src/m{number}.py").run("pytest")
        work.note("execution_step", phase="Check", detail=f"module {number}")
    report = work.report()
    lines = report["execution_plan"].splitlines()
    assert len(lines) == 12
    assert all(re.fullmatch(LINE, line) for line in lines)
    assert len(report["error_message"].splitlines()) == 100
    assert len(str(report)) < 150_000


def test_a_proof_by_unittest_has_its_count():
    work = Work().edit().run("python -m unittest", "...\nRan 3 tests in 0.001s\n\nOK\n")
    assert "passes (Ran 3 tests in 0.001s OK)" in work.report()["execution_plan"]
