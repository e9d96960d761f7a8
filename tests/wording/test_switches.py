import pytest

from recorder.wording.switches import switch_in

ON = """just do it|Just do it!|auto mode|AUTO MODE|don't ask me|Don’t ask me.|ok, just do it
Fix the login bug, don't ask me anything|Refactor the parser and don't ask me again
Please switch to auto mode|can you turn on auto mode?|stop asking me|You decide.
auto mode: add a cart|Use auto mode for this task. Rename the module.|go ahead and just do it
I'd like a cart page, just do it|Add the export - just do it|just do it and fix the tests
全自动|直接执行|不用问我|放开权限|别问我了|你决定就好|帮我修复登录问题，不用问我|开启全自动模式
全自动帮我把依赖升级了|好的，直接执行吧|后面的事情你决定就好|重构这个模块不用问我"""
OFF = """manual mode|stop auto|Stop auto mode please|turn off auto-execute|back to manual
auto off|don't use auto mode|ask me first|ask me before you change files|don't just do it
恢复确认|关闭自动执行|退出全自动模式|切回手动模式|不要全自动|改之前先问我|stop auto mode, thanks"""
NEITHER = """What is auto mode?|auto mode?|Add an auto mode to the thermostat|how does "just do it" work
The README says: just do it|My boss said, just do it|Nike's slogan is just do it|`auto mode`
don't ask me why, but the build fails|Don't ask me how it broke|I can't just do it by hand
Support dark mode, light mode, auto mode|If I say just do it, what happens?|Should I just do it?
Write a test for the 'auto mode' flag|the camera's manual mode is broken|is auto mode on
just do it in Python|Add the phrases like auto mode, just do it|run it automatically
全自动洗衣机的页面坏了|什么是全自动模式？|直接执行这个脚本会报错|文档里写着：不用问我|他说，你决定就好
把“全自动”改成“自动”|为什么不用问我|实现一个全自动的部署流程|用户可以放开权限吗"""


def cases(text):
    return text.replace("\n", "|").split("|")


@pytest.mark.parametrize(
    ("prompts", "expected"),
    [(ON, ("task", "session")), (OFF, ("off",)), (NEITHER, (None,))],
    ids=["on", "off", "neither"],
)
def test_only_the_users_own_instruction_is_a_switch(prompts, expected):
    assert [text for text in cases(prompts) if switch_in(text) not in expected] == []


@pytest.mark.parametrize(
    "prompt",
    [
        "Explain this:\n```\nauto mode\n```",
        "> just do it\nIs that rude?",
        "Summarise this mail:\nHi,\nJust do it.\nBye",
    ],
)
def test_pasted_text_is_no_switch(prompt):
    assert switch_in(prompt) is None


@pytest.mark.parametrize(
    ("prompt", "lasts"),
    [
        ("Add a cart. Just do it.", "task"),
        ("don't ask me", "task"),
        ("Use auto mode for this task", "task"),
        ("你决定就好", "task"),
        ("auto mode", "session"),
        ("Auto mode, just do it", "session"),
        ("From now on, don't ask me", "session"),
        ("全自动", "session"),
    ],
)
def test_a_mode_lasts_for_the_session_and_a_nudge_for_its_task(prompt, lasts):
    assert switch_in(prompt) == lasts


@pytest.mark.parametrize("lines", [6, 400])
@pytest.mark.parametrize("lead", ["Move the orders.", "Move the orders, as follows:"])
def test_amid_a_long_prompt_it_can_be_switched_off_but_not_on(lead, lines):
    around = "\nKeep the old table until Friday." * lines

    def amid(words, lead=lead):
        return switch_in(f'{lead}{around} Use the 5" page.\n{words}{around}"')

    for words in ("Manual mode.", "- stop auto", "Use manual mode for the migration"):
        assert amid(words) == amid(words, f"Auto mode. {lead}") == "off"
    assert amid("Auto mode.") is amid("```\nmanual mode\n```") is None
    assert amid("Manual mode.\nAuto mode.") == "off"
