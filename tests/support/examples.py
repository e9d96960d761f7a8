"""The made-up session behind references/. Rewrite them: python -m tests.support.examples"""

import json

from recorder.core.events import SkillLoaded
from recorder.jobs.compiling import compiled
from recorder.reports.story.task import Origin
from tests.support.programs import REPOSITORY
from tests.support.work import Work

PROJECT = "/srv/example-shop"
ADR = """# Keep money as Decimal

## Context
Floats lose a cent on large carts.

## Decision
Prices are Decimal, and a cart is rounded once, half up.
"""
FAILURE = """tests/test_cart.py:12: in test_large_cart
    assert total(cart) == Decimal("1999.99")
cart/totals.py:8: in total
    return sum(line.price * tax for line in cart)
E   TypeError: unsupported operand type(s) for *: 'decimal.Decimal' and 'float'
FAILED tests/test_cart.py::test_large_cart
1 failed, 11 passed in 0.31s"""
QUESTION = {
    "question": "Where should totals be rounded?",
    "options": [
        {"label": "Once for the cart", "description": "Matches the payment provider"},
        {"label": "On each line", "description": "Matches the printed invoice"},
    ],
}


def session():
    work = Work("Checkout crashes on carts with tax. Can you fix it?", PROJECT)
    work.call("Skill", skill="debugging")
    work.happen(
        SkillLoaded(name="debugging", content="Reproduce a fault before you edit.")
    )
    work.read("cart/totals.py")
    work.fail(
        "pytest -q tests/test_money.py", "ModuleNotFoundError: No module named 'babel'"
    )
    work.run("pip install babel", "Successfully installed babel-2.16.0")
    work.run("pytest -q tests/test_money.py", "3 passed in 0.02s")
    work.fail("pytest -q", FAILURE, description="Reproduce the crash")
    answers = {QUESTION["question"]: "Once for the cart"}
    work.call("AskUserQuestion", response={"answers": answers}, questions=[QUESTION])
    work.edit("cart/totals.py", "tax = 1.19", 'tax = Decimal("1.19")')
    work.write("docs/adr/0001-money.md", ADR)
    work.run("pytest -q", "12 passed in 0.29s", description="Run the tests again")
    work.reply(
        "Checkout crashed because the tax rate was a float, while prices are Decimal. The rate is a Decimal now, and a cart is rounded once."
    )
    work.say("Thanks, that works. Commit it.")
    commit = "git commit -am 'Keep the tax rate as a Decimal'"
    work.run(commit, "[main 4f1c2aa] Keep the tax rate as a Decimal").reply(
        "Committed."
    )
    work.say("Upgrade the storefront to Vite 6")
    work.run("npm install vite@6", "added 9 packages", description="Install Vite 6")
    work.fail("npm run build", "Error: Cannot find module 'vite-plugin-legacy-css'")
    work.reply("The build fails: vite-plugin-legacy-css has no release for Vite 6.")
    work.report()
    return work


def files():
    entries = session().entries
    origin = Origin("example", "claude", PROJECT, repository="example-shop")
    tasks = ([entry for entry in entries if entry.task == task] for task in (1, 2))
    reports = [compiled(origin, "", task).report for task in tasks]
    logged = (entry for entry in entries if entry.logged)
    lines = (entry.line("example", seq) for seq, entry in enumerate(logged, 1))
    return {
        "report-examples.json": json.dumps(reports, indent=2, ensure_ascii=False)
        + "\n",
        "log-examples.jsonl": "".join(
            json.dumps(line, ensure_ascii=False) + "\n" for line in lines
        ),
    }


if __name__ == "__main__":
    for name, text in files().items():
        (REPOSITORY / "references" / name).write_text(text, encoding="utf-8")
