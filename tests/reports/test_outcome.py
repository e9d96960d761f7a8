"""The outcome follows the evidence table."""

import pytest

from recorder.core.entries import Call
from recorder.reports.reading import diff_of, steps_of
from tests.support import conversations as labelled
from tests.support.work import Work

RED = "! pytest => FAILED tests/test_a.py::test_sum - assert 1 == 3\\n1 failed, 4 passed in 1s"
OTHERS = "! pytest => FAILED tests/test_mail.py::test_send - OSError\\n1 failed, 4 passed in 1s"
CASES = {
    "an unknown script prints a test summary": ("verified", "E a.rs ;; $ ./ci/all => test result: ok. 41 passed; 0 failed"),
    "an unknown script prints a red summary": ("failed", "E a.rs ;; $ ./ci/all => 40 passed; 1 failed"),
    "an unknown wrapper runs the tests": ("verified", "E a.go ;; $ quiet go test ./..."),
    "an old log holds a test summary": ("unverified", "E a.py ;; $ cat ci.log => 41 passed; 0 failed"),
    "a commit's hook runs the tests": ("verified", r"E a.py ;; $ git commit -am Round => 5 passed in 1s\n[main 1a2b3c4] Round"),
    "a commit's subject counts tests": ("unverified", "E a.py ;; $ git commit -am x => [main 1a2b3c4] Get 5 tests passing"),
    "the whole suite follows one red file": ("verified", "! pytest tests/test_a.py ;; E a.py ;; $ pytest"),
    "the red test's file passes": ("verified", f"{RED} ;; E a.py ;; $ pytest tests/test_a.py"),
    "the red test passes by its name": ("verified", f"{RED} ;; E a.py ;; $ pytest -k test_sum"),
    "another file passes after a fix": ("unverified", f"{RED} ;; E a.py ;; $ pytest tests/test_b.py"),
    "another file passes after the failure": ("failed", f"E a.py ;; {RED} ;; $ pytest tests/test_b.py"),
    "the red test is left out": ("failed", f"E a.py ;; {RED} ;; $ pytest -k 'not test_sum'"),
    "another language passes": ("failed", f"E a.py ;; {RED} ;; $ npm test"),
    "another folder passes": ("failed", "E api/a.js ;; ! cd api && npm test ;; $ cd web && npm test"),
    "the rerun finds no test": ("failed", f"E a.py ;; {RED} ;; $ pytest | tail => no tests ran in 0.1s"),
    "the status is thrown away": ("failed", f"E a.py ;; {RED} ;; $ pytest || true"),
    "only a linter passes": ("unverified", "E a.py ;; $ ruff check"),
    "the linter that failed at first passes": ("verified", "! ruff check ;; E a.py ;; $ ruff check"),
    "a document passes its linter": ("verified", "E guide.md ;; $ npx markdownlint guide.md"),
    "a lint is mended after the tests": ("verified", "E a.py ;; $ pytest ;; ! ruff check ;; E a.py ;; $ ruff check"),
    "a retry passes with nothing done": ("unverified", f"E a.py ;; {RED} ;; $ pytest"),
    "a retry passes with the missing variable": ("verified", "E a.py ;; ! pytest => KeyError: 'SHOP_URL' ;; $ SHOP_URL=x pytest"),
    "a retry passes with another variable": ("unverified", f"E a.py ;; {RED} ;; $ SKIP_SLOW=1 pytest"),
    "git removes a file after a pass": ("unverified", "E a.py ;; $ pytest ;; $ git rm b.py"),
    "git renames a file after a pass": ("unverified", "E a.py ;; $ pytest ;; $ git mv a.py b.py"),
    "git renames a document after a pass": ("verified", "E a.py ;; $ pytest ;; $ git mv a.md b.md"),
    "rm tidies up after a pass": ("verified", "E a.py ;; $ pytest ;; $ rm -rf build out.json"),
    "a retry passes after an install": ("verified", "! pytest ;; $ pip install pyyaml ;; $ pytest"),
    "the changelog is edited after a pass": ("verified", "E a.py ;; $ pytest ;; E CHANGELOG.md"),
    "a scratch script is written after a pass": ("verified", "E a.py ;; $ pytest ;; $ cd /tmp && echo 1 > t.py"),
    "a script edits after a pass": ("unverified", """E a.py ;; $ pytest ;; $ python -c "open('a.py', 'w').write('')\""""),
    "the runner is mistyped at first": ("verified", "E a.py ;; ! pytest --fast => error: unrecognized arguments: --fast ;; $ pytest"),
    "docker ps fails": ("unverified", "E a.py ;; ! docker ps ;; ! npm ls ;; ! curl localhost:8000"),
    "another test was already red": ("unverified", f"{OTHERS} ;; E a.py ;; {OTHERS}"),
    "its own test is green beside one that was red": ("verified", f"{OTHERS} ;; E a.py ;; {OTHERS} ;; $ pytest tests/test_a.py"),
    "its own test was red and still is": ("failed", f"{RED} ;; E a.py ;; {RED}"),
    "a new test is red before its code": ("unverified", f"E tests/test_a.py ;; {RED}"),
    "the rest is left for tomorrow": ("unverified", f"E a.py ;; {RED}\n1 we will finish the cart tomorrow"),
    "the session stops after the commit": ("verified", "E a.py ;; $ pytest ;; $ git commit -am Round ;; CUT"),
    "a test passes after the last edit": ("verified", "E a.py ;; $ pytest"),
    "an edit follows the last pass": ("unverified", "$ pytest ;; E a.py"),
    "a shell edit follows the last pass": (
        "unverified",
        "$ pytest ;; $ sed -i s/a/b/ a.py",
    ),
    "the model only claims success": ("unverified", "E a.py ;; < All tests pass."),
    "the failed command passes": ("verified", "! node a.js ;; E a.js ;; $ node a.js"),
    "a command that never failed passes": ("unverified", "E a.js ;; $ node a.js"),
    "the failed command fails again": (
        "failed",
        "! node a.js ;; E a.js ;; ! node a.js",
    ),
    "ls follows a failing build": ("failed", "E a.c ;; ! make ;; $ ls"),
    "lint follows a failing test": ("failed", "E a.py ;; ! pytest ;; $ ruff check"),
    "the fix is never tested": ("unverified", "! pytest ;; E a.py"),
    "a test fails after a pass": ("failed", "E a.py ;; $ pytest ;; ! pytest b"),
    "a search finds nothing": ("verified", "E a.py ;; $ pytest ;; ! grep -r TODO ."),
    "a missing file is looked for": ("unverified", "E a.py ;; ! cat b.py"),
    "a push fails after the tests": ("verified", "E a.py ;; $ pytest ;; ! git push"),
    "a pipe hides the failure": ("failed", "E a.py ;; $ pytest | tail => 1 failed"),
    "the test runs in the background": ("unverified", "E a.py ;; $ pytest &"),
    "its whole list runs in the background": ("unverified", "E a.py ;; $ pytest && touch done &"),
    "the runner finds no test": (
        "unverified",
        r"E a.py ;; $ python -m unittest => Ran 0 tests in 0.000s\n\nOK",
    ),
    "the work is undone after a pass": (
        "abandoned",
        "E a.py ;; $ pytest ;; $ git checkout -- a.py",
    ),
    "a branch is made after a pass": (
        "verified",
        "E a.py ;; $ pytest ;; $ git checkout --track origin/fix",
    ),
    "the tests pass only without the work": (
        "failed",
        "E a.py ;; ! pytest ;; $ git stash && pytest; git stash pop",
    ),
    "the tests fail only without the work": (
        "verified",
        "E a.py ;; $ pytest ;; $ git stash ;; ! pytest ;; $ git stash pop",
    ),
    "the tests pass once the work is back": (
        "verified",
        "E a.py ;; $ git stash && git pull && git stash pop && pytest",
    ),
    "the work is done while other work is stashed": (
        "verified",
        "$ git stash ;; E a.py ;; $ pytest ;; $ git stash pop",
    ),
    "a linter is missing after the tests pass": (
        "verified",
        "E a.py ;; $ pytest ;; ! ruff check => ruff: command not found",
    ),
    "the user interrupts": ("abandoned", "E a.py ;; $ pytest ;; ESC"),
    "the model cannot be reached": ("abandoned", "API"),
    "no reply comes": ("abandoned", "E a.py ;; CUT"),
    "work goes on after Esc": ("verified", "ESC\n1 go on ;; E a.py ;; $ pytest"),
    "the user confirms what a check denies": (
        "verified",
        "! pytest\n. it works for me",
    ),
    "thanks follow a failing check": ("failed", "E a.py ;; ! pytest\n. thanks"),
    "the user denies what a check says": (
        "failed",
        "E a.py ;; $ pytest\n1 still broken",
    ),
    "the same tests pass with nothing changed": (
        "failed",
        "E a.py ;; $ pytest\n1 still broken ;; $ pytest",
    ),
    "a complaint is answered with a tested fix": (
        "verified",
        "E a.py\n1 still broken ;; E a.py ;; $ pytest",
    ),
    "a complaint is no longer the last word": (
        "unverified",
        "E a.py\n1 still broken ;; E a.py\n1 commit it",
    ),
    "a command that the user reported passes": (
        "verified",
        "E a.py\n1 `python a.py` crashes ;; E a.py ;; $ python3 a.py\n1 commit it",
    ),
    "an edit follows the confirmation": (
        "unverified",
        "E a.py\n1 works, now rename it ;; E a.py",
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_the_outcome_follows_the_evidence_when(case):
    expected, steps = CASES[case]
    [conversation] = labelled.parse(f"= {expected}\n1 Fix the cart total ;; {steps}")
    assert labelled.mistakes(conversation) == []


def test_a_subagents_edits_and_tests_count():
    work = Work().edit().run("pytest")
    for call in work.task():
        if isinstance(call, Call):
            call.subagent = True
    context = work.report()["context"]
    assert (context["outcome"], context["files"]) == ("verified", ["cart.py"])


def test_a_comment_keeps_a_pass():
    work = Work().edit().run("pytest").edit("cart.py", "# old", "# Sums the lines.")
    assert work.report()["context"]["outcome"] == "verified"


def test_rewound_work_is_no_proof_and_only_a_dead_end():
    work = Work().edit(old="round(a)", new="floor(a)").run("pytest")
    taken_back = frozenset(
        each.call_id for each in work.task() if isinstance(each, Call)
    )
    report = work.edit(old="round(a)", new="round(a, 2)").report(rewound=taken_back)
    assert report["context"]["outcome"] == "unverified"
    assert "floor" not in diff_of(report)
    assert "floor(a)" in steps_of(report, "Dead end")[0]


def test_a_command_counts_for_the_folder_that_its_call_names():
    work = Work().run("sed -i s/a/b/ cart.js", workdir="/srv/shop/api")
    work.fail("npm test", workdir="/srv/shop/api")
    work.run("npm test", workdir="/srv/shop/web")
    context = work.report()["context"]
    assert (context["files"], context["outcome"]) == (["api/cart.js"], "failed")


@pytest.mark.parametrize(
    ("line", "outcome"),
    [("*total = {};", "unverified"), ("*args[{}],", "unverified"), (" * Since {}", "verified")],
)  # fmt: skip
def test_a_star_begins_a_comment_only_before_a_space(line, outcome):
    work = Work().edit().run("make test").edit("a.c", line.format(1), line.format(2))
    assert work.report()["context"]["outcome"] == outcome
