"""What is `<private>` once stays out wherever its session repeats it."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from recorder.core.events import Prompt
from recorder.live.journal import open_journal
from recorder.store.remembered import Remembered
from tests.support.hooks import HookedSession, bytes_under, log_of
from tests.support.secrets import fill
from tests.support.transcripts import ClaudeSession

PROMPT = "Fix the invoice of <private>Zebediah Quackenbush</private> in the cart"
LETTER = (
    "<private>I was off work because of a lymphoma, and my doctor at the Mayo clinic "
    "says that the test in room 417 will have to be run again next week</private>"
)


def knowing(prompt):
    Remembered("s").learn([Prompt(text=prompt)])
    return Remembered("s")


@pytest.mark.parametrize(
    ("prompt", "text", "expected"),
    [
        (PROMPT, "Dear Mr. QUACKENBUSH,", "Dear Mr. [REDACTED],"),
        (PROMPT, "zebediah_quackenbush.pdf", "[REDACTED].pdf"),
        (PROMPT, r'"a\nZebediah"', r'"a\n[REDACTED]"'),
        (PROMPT, "the invoice in the cart", None),
        (
            "Greet <private>Mark</private>",
            "Markdown for Mark",
            "Markdown for [REDACTED]",
        ),
        ("Ask <PRIVATE>Jo Li</PRIVATE>", "Hello, Jo Li", "Hello, [REDACTED]"),
        ("给<private>王小明</private>写信", "亲爱的王小明你好", "亲爱的[REDACTED]你好"),
        (LETTER, "Mayo, room 417: lymphoma", "[REDACTED], room [REDACTED]: [REDACTED]"),
        (LETTER, "You were off work because of it", "You were [REDACTED] it"),
        (LETTER, "Run the test again next time", None),
    ],
)
def test_what_would_give_it_away_goes(prompt, text, expected):
    assert knowing(prompt).without(text) == (expected or text)
    assert Remembered("another").without(text) == text


def test_a_value_goes_also_where_it_is_encoded():
    value = fill("{a12}")[0] + "/x y"
    Remembered("s").learn([], [value])
    text = f"sed s,{value},new, ?q={value.replace(' ', '%20')}"
    assert Remembered("s").without(text) == "sed s,[REDACTED],new, ?q=[REDACTED]"


def test_values_that_end_alike_are_told_apart():
    values = [f"{fill('{l9}', seed)[0]}#Q!" for seed in range(300)]
    Remembered("s").learn([], values[1:])
    clean = Remembered("s").without(" ".join(values))
    assert clean == values[0] + " [REDACTED]" * 299


@given(st.text(), st.text())
def test_any_text_around_it_changes_nothing(before, after):
    clean = knowing(PROMPT).without(f"{before} Quackenbush {after}")
    assert "Quackenbush" not in clean or "<" in before


def test_it_is_in_nothing_that_a_session_leaves(project, home, store, cli):
    session = HookedSession(project)
    session.prompt(PROMPT)
    session.run("grep -r Quackenbush .", "a.csv: Zebediah")
    session.edit("cart.py", new="name = 'Quackenbush'")
    session.stop("Mr. Quackenbush's invoice is right.")
    session.solve("Thanks. Now also round zebediah's tax")
    assert b"ackenbush" not in bytes_under(store)
    assert b"ebediah" not in bytes_under(store)
    assert "invoice is right" in log_of(project, "ai_response")[0]["content"]

    past = ClaudeSession("past", project)
    past.prompt(PROMPT)
    child = past.subagent("Find Quackenbush", "Quackenbush is in a.csv")
    past.reply("Mr. Quackenbush's invoice is right.")
    for each in (past, child):
        each.save(home / ".claude")
    for command in (
        ("export", "past"),
        ("backfill",),
        ("reports", "--all", "--json"),
        ("search", "invoice", "--json"),
        ("export", child.id),
        ("share", "past", "--images", "-o", "-"),
    ):
        assert "ackenbush" not in cli(*command).stdout
    cli("forget", "past", session.id)
    assert not list(store.glob("remembered/*"))


def test_it_also_leaves_what_was_recorded_before_it_was_tagged(project):
    session = HookedSession(project)
    session.prompt("Fix the rounding of the invoices")
    session.run("cat invoices.csv", "7,Quillfeather,12.50")
    session.stop("The invoice of Quillfeather is off by a cent.")
    session.prompt("Mend that of <private>Quillfeather</private> first")
    session.stop()
    log = str(log_of(project))
    assert "off by a cent" in log and "Quillfeather" not in log


def test_it_also_leaves_markdown_that_was_saved_before(project, home, cli):
    session = HookedSession(project)
    written = ClaudeSession(session.id, project)
    written.turn("Round the invoices", "That of Quillfeather is off by a cent.")
    written.save(home / ".claude")
    saved = Path(cli("save-transcript", session.id).stdout.strip())
    assert "Quillfeather" in saved.read_text()
    session.prompt("Mend that of <private>Quillfeather</private> first")
    session.stop()
    cli("sync")
    assert "That of [REDACTED] is off by a cent." in saved.read_text()


def test_it_leaves_the_markdown_of_a_session_that_no_hook_saw(project, home, cli):
    written = ClaudeSession("unhooked", project)
    written.turn("Round the invoices", "That of Quillfeather is off by a cent.")
    written.save(home / ".claude")
    saved = Path(cli("save-transcript", "unhooked").stdout.strip())
    written.turn("Mend that of <private>Quillfeather</private> first", "Done.")
    written.save(home / ".claude")
    cli("index")
    assert "That of [REDACTED] is off by a cent." in saved.read_text()


@pytest.mark.parametrize("is_hooked", [True, False])
def test_it_leaves_the_projects_files_if_the_index_learns_it_first(
    project, home, store, cli, is_hooked
):
    tagged = "Mend that of <private>Quillfeather</private> first"
    written = ClaudeSession("both", project)
    written.turn(tagged, "Done.")
    session = HookedSession(project, "both")
    session.solve("Round the invoice of Quillfeather")
    cli("sync")
    assert b"Quillfeather" in bytes_under(store / "projects")
    session.transcript = str(written.save(home / ".claude"))
    if is_hooked:
        cli("index")
        session.prompt(tagged)
    else:
        session.end()
    cli("sync")
    assert b"quillfeather" not in bytes_under(store / "projects").lower()


def test_it_also_leaves_the_record_of_what_was_told(project, store):
    first = HookedSession(project)
    first.solve("Fix the rounding error in the invoices of Quillfeather")
    assert "Quillfeather" in str(HookedSession(project).start())
    first.start("resume")
    first.prompt("Now mend those of <private>Quillfeather</private> in the ledger")
    with open_journal() as journal:
        told = [text for (text,) in journal.database.execute("SELECT text FROM told")]
    assert "invoices of [REDACTED]" in str(told) and "Quillfeather" not in str(told)
