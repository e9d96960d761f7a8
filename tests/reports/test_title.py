"""The title is the best name that the work was given, and makes sense alone."""

import pytest

from tests.support.work import Work

LOG = "\n".join(
    f"2026-03-02 10:00:{n % 60:02} INFO worker {n} is idle" for n in range(900)
)
TRACE = (
    "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'currency'"
)


def described(work):
    return work.report()["task_description"]


@pytest.mark.parametrize(
    ("request_", "description"),
    [
        ("Hi! Could you please add paging to the orders API? Thanks!", "Add paging to the orders API"),
        ("Why is the checkout page slow?", "Why is the checkout page slow?"),
        ("Login breaks on long names. Fix it.", "Login breaks on long names"),
        ("npm run build fails on CI", "npm run build fails on CI"),
        (f"{LOG}\n\nPlease stop the workers from idling", "Stop the workers from idling"),
        (f"Find out why workers idle:\n```\n{LOG}\n```", "Find out why workers idle"),
        (f"fix this\n{TRACE}", "Fix KeyError: 'currency'"),
        ("你好，请帮我修复登录页面的验证码问题，谢谢", "修复登录页面的验证码问题"),
        ("/shop:release ship version two of the cart", "Ship version two of the cart"),
        (
            "We run a shop. It has grown for years. Many people touch it. " * 20
            + "I need you to move sessions from files to Redis. Don't change the API.",
            "Move sessions from files to Redis",
        ),
        ("Thanks to the new API, sync is broken", "Thanks to the new API, sync is broken"),
        ("[Image #1] Make the header look like the mockup", "Make the header look like the mockup"),
        ("https://example.com/shop/issues/12", "Change cart.py for https://example.com/shop/issues/12"),
    ],
    ids=range(13),
)  # fmt: skip
def test_the_request_is_found_among_padding_and_pasted_text(request_, description):
    assert described(Work(request_).edit()) == description


def test_do_it_takes_the_proposal_that_it_accepts():
    work = Work("hello").reply(
        "Hello. Shall I replace the CSV parser with the csv module?"
    )
    assert (
        described(work.say("do it").edit())
        == "Replace the CSV parser with the csv module"
    )


def test_do_it_takes_the_title_of_the_approved_plan():
    work = Work("Implement the plan").call(
        "ExitPlanMode", plan="# Plan: Cache prices\n1. x"
    )
    assert described(work.edit()) == "Cache prices"


def test_do_it_takes_the_todo_list_or_else_the_closing_answer():
    todos = [{"content": "Index orders by date", "status": "completed"}]
    assert (
        described(Work("fix it").call("TodoWrite", todos=todos))
        == "Index orders by date"
    )
    work = (
        Work("fix it").edit().reply("Done! Totals now round half up in cart.py. Enjoy.")
    )
    assert described(work) == "Totals now round half up in cart.py"


def test_a_ticket_number_is_explained_by_the_commit():
    work = Work("Fix issue 12").edit().run('git commit -m "fix: round totals once"')
    assert described(work) == "fix: round totals once"


def test_a_noted_summary_overrides_the_compiled_one():
    work = Work().edit().note("goal_updated", content="Round totals with Decimal")
    assert described(work) == "Round totals with Decimal"


def test_one_endless_sentence_is_cut():
    assert len(described(Work("Rename " + "the thing and " * 9_000))) <= 240


def test_names_are_taken_in_order_of_merit():
    def title(*steps, title=""):
        work = Work("<app_rules>Be brief.</app_rules>\nLook at this").edit()
        work.task()[0].prompt_id = "first"
        for step in steps:
            step(work)
        return work.report(titles={"first": title})["task_description"]

    steps = {
        "Cache prices": lambda work: work.call(
            "ExitPlanMode", plan="# Cache prices\n1."
        ),
        "Keep prices for an hour": lambda work: work.run(
            "git commit -m 'Keep prices for an hour'"
        ),
        "Faster checkout": lambda work: work.run("gh pr create -t 'Faster checkout'"),
    }
    for place, expected in enumerate(steps):
        assert title(*list(steps.values())[place:], title="Slow shop") == expected
    assert title(title="Slow shop") == "Slow shop"
    assert title() == "Change cart.py"


def test_a_plan_that_is_handed_over_gives_its_heading():
    work = Work(
        "Implement the following plan:\n\n# Plan: 価格をキャッシュする\n\n## Context\nx"
    )
    assert described(work.edit()) == "価格をキャッシュする"


def test_the_main_commit_names_the_task_and_not_its_follow_ups():
    work = Work("#412").edit().run("git commit -am wip")
    work.write("prices.py", "cache = {}\n" * 9).run("git commit -am 'Cache prices'")
    work.edit().run("git commit -am 'Sort the imports'")
    assert described(work) == "Cache prices"


def test_a_question_that_led_to_a_change_is_titled_by_the_change():
    work = Work("Is the cart rounded twice?").edit()
    work.reply("Yes. I've removed the second rounding from `total`, so cents stay.")
    assert described(work) == "Removed the second rounding from `total`, so cents stay"


def test_the_setting_of_a_scene_is_not_the_goal():
    request = (
        "We are in review mode. Do not ask anything. "
        "Quickly produce a list of the unused routes. Output only the list."
    )
    assert described(Work(request).edit()) == "Produce a list of the unused routes"


def test_a_task_that_was_wholly_rewound_is_titled_by_its_request():
    work = Work("Hi. I have a thought.\nCache the prices of the cart").edit()
    work.task()[0].prompt_id = "first"
    report = work.report(rewound=frozenset({"first"}))
    assert report["task_description"] == "Cache the prices of the cart"
    assert report["context"]["outcome"] == "abandoned"
    assert "Problem: " in report["execution_plan"]


def test_a_long_task_is_titled_by_the_turn_that_names_its_work():
    work = Work("hm, look at the price feed for a moment").reply("What do you see?")
    work.say("can you add a timeout to the price feed?").edit("feed.py")
    work.reply("The price feed gives up after five seconds. Now it:\n\n- logs that")
    work.say("do the same there too").edit("feed.py", "retries = 0", "retries = 1")
    assert described(work.reply("Done.")) == "Add a timeout to the price feed (feed.py)"
