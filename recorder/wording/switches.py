"""The words that switch auto-execute. A switch is a whole clause of the user's own."""

from typing import Literal

from recorder.text.patterns import pattern
from recorder.wording.clauses import Clause, clauses, every_clause

# It is on for the task or for the session, or off.
Switch = Literal["task", "session", "off"]


def _whole(frame: str, *phrases: str) -> str:
    return frame.format("|".join(phrases))


# What may stand around a phrase. Apart by language, so that a prompt compiles only its own.
ENGLISH = (
    r"(?:(?:ok(?:ay)?|yes|yeah|yep|sure|please|pls|now|just|also|alright|fine|from now on"
    r"|this time|for this one|let's|lets|(?:can|could) (?:you|we)|you can|i want you to|go ahead) )*"
    r"(?:{})"
    r"(?: (?:please|pls|now|already|again|anymore|any more|thanks|from now on|from here(?: on)?"
    r"|for (?:now|this|this one|this task|this session|the rest(?: of \w+ \w+)?)|this time|today|on this(?: one)?))*"
)
MODE = r"(?:the )?(?:full(?:y)?[ -])?auto(?:matic|[ -]?execut(?:e|ion)|pilot)?(?:[ -]mode)?"

# Turning to the user, and what for.
CONSULT = (
    r"(?:ask(?:ing)?(?: me)?|(?:check(?:ing)?(?: in| back)?|confirm(?:ing)?) with me|check(?:ing)? in"
    r"|(?:bother|interrupt|prompt|consult)(?:ing)? me|confirm(?:ing)?|be(?:ing)? asked"
    r"|wait(?:ing)? for (?:me|my \w+)|(?:my |any )?(?:confirmations?|approval))"
    r"(?: (?:anything|(?:any |so many |more )*questions|first|to confirm|at all"
    r"|for (?:my )?(?:confirmation|permission|approval|input)|(?:about|for|on) (?:it|anything|everything)"
    r"|(?:(?:about|for|on|at|before) )?(?:every|each)(?: single| little)? \w+))*"
)
REFRAIN = (
    r"(?:(?:you |i )?(?:don'?t|do not)(?: (?:need|have|want) to| keep| bother| stop to)?"
    r"|(?:there's )?no need (?:to|for)|never|stop|quit|no more|no)"
)

ON_ENGLISH = _whole(
    ENGLISH,
    r"just (?:do it|get it done|go ahead|go for it|get on with it)(?: all| yourself)?",
    r"(?:auto|autopilot)[ -]mode(?: on)?|auto[ -]?execute(?: mode)?(?: on)?|auto on|full auto",
    rf"(?:(?:switch|go|change) (?:in)?to|put yourself in(?:to)?) {MODE}|(?:turn|switch) {MODE} on",
    r"(?:turn on|switch on|enable|activate|enter|use|go(?: on)?|(?:work|run|do (?:it|this)) [io]n|i want) "
    r"(?:full(?:y)? auto(?:matic)?(?: mode)?|auto[ -]?(?:mode|execute(?: mode)?)|autopilot)",
    rf"{REFRAIN} {CONSULT}",
    r"(?:you decide|decide (?:for |by )?yourself|decide on your own)(?: everything| the rest)?",
    r"make (?:all )?(?:the |any )?decisions (?:yourself|on your own|for me)|make your own decisions",
    r"use your (?:own |best )*judge?ment|do what(?:ever)? you think is (?:best|right)",
    rf"(?:do|finish|proceed|continue|go ahead|carry on|keep going|run|execute|work)"
    rf"(?: it| this| everything| all| the (?:rest|task|job))* without {CONSULT}",
    r"(?:do|implement|fix|finish|complete|refactor|migrate|handle|upgrade) .* without "
    r"(?:asking|checking with|bothering) me(?: any(?:thing| questions))?",
)
OFF_ENGLISH = _whole(
    ENGLISH,
    r"(?:(?:go |switch |change |return )?(?:back )?to |use |enable |enter |i want |i said )?manual(?:[ -]mode)?(?: on)?",
    r"(?:(?:go|switch|change|return|back)(?: back)? to|use|stay in|i(?:'d| would) like) manual[ -]mode(?: (?:for|before|until|while) .*)?",
    rf"(?:go|switch|change) (?:back )?from {MODE} (?:back )?to manual(?:[ -]mode)?",
    rf"(?:i said |i told you to )?(?:stop|exit|leave|end|quit|cancel|disable|deactivate|pause|get out of|turn off|switch off|no more|no) {MODE}",
    rf"(?:i )?(?:don'?t|do not|stop) (?:use|using|want) {MODE}|(?:stop|don'?t|do not) auto[ -]?execut(?:e|ing)",
    rf"(?:(?:turn|switch) )?(?:that |this )?{MODE} off",
    r"(?:always )?(?:ask|check with|confirm with) me (?:first|again|from now on|before .*|(?:each|every) time)",
    r"(?:always )?(?:ask|wait) for (?:my )?(?:confirmation|approval)(?: first| before (?:you|each|every|doing) .*)",
    r"(?:start|go back to|resume) (?:asking|confirming)(?: me(?: .*)?| questions| for confirmation)?",
    r"(?:i want to|let me|i'd like to) (?:approve|confirm) (?:each|every)(?:thing| \w+)",
    r"(?:don'?t|do not) just do it|(?:stop deciding|don'?t decide) (?:for me|on your own)",
)

CHINESE = (
    r"(?:好的?|行|嗯|那么?|请|麻烦|你|就|都|也|先|现在|以后|之后|接下来|后面|剩下的|这次|可以|给我|帮我|\s)*"
    r"(?:{})(?:了|吧|啊|呀|哈|啦|一下|就行|就好|就可以|即可|好了|\s)*"
)
ON_CHINESE = _whole(
    CHINESE,
    r"(?:开启?|打开|进入|启用|切换?[到成为]|改[成为]|用)?(?:全自动(?:模式|执行)?|自动(?:执行)?模式)",
    r"(?:开启|打开|启用)自动执行",
    r"全自动地?(?:帮我|给我|把|完成|搞定|做完|跑完|处理|修复)[^的]*",
    r"直接(?:执行|做|干|开干|搞定)|(?:给你)?放开权限|权限全?部?都?放开|(?:不用|无需|不需要)再?(?:确认|询问)",
    r"(?:[^要能是为如怎说]*)(?:不用|不要|不必|无需|不需要|别)(?:再|每一?[次步个]都?|什么都|总是|老是?)?(?:询?问我|[找跟和向]我确认|请示我?)"
    r"(?:了)?(?:直接(?:执行|做|干|改))?",
    r"(?:[^要能是为如怎不别]*)你(?:自己|来)?(?:决定|做主)就[好行]|(?:自己|自行|你来)(?:决定|做主)|(?:自己)?看着办",
)
OFF_CHINESE = _whole(
    CHINESE,
    r"恢复(?:手动)?确认(?:模式)?|(?:改回|切换?回|回到)手动|(?:恢复|回到|切换?回?[到成为]?|改[回成为]|用|开启)?手动(?:模式|确认)|恢复手动",
    r"(?:关闭|关掉|停止|退出|取消|结束|不要|别|别再|不用)(?:再|用)?全?自动(?:执行)?(?:模式)?",
    r"把?全?自动(?:执行)?(?:模式)?(?:关掉|关闭|关|停掉)",
    r"(?:还是|要|记得|每一?步都?|[^不别]{0,8}[前都])*先?(?:问问?我|[跟和找]我确认)",
    r"(?:不要|别)直接执行",
)
# In such a sentence the words are a program's rule or label, or a shrug.
NO_INSTRUCTION = (
    r"\b(?:buttons?|options?|labels?|choices|checkbox(?:es)?|settings)\s*:|^\W*manual\W*:"
    r"|don'?t ask me\W+i (?:have no idea|don'?t know)"
    r"|\(don'?t ask(?: me)?\)|\b(?:is|are|was) [^,]*, don'?t ask\W*$"
)
# "Add a --yes flag, no confirmation": nobody is named, so it is the program that asks.
ASKING = r"ask|confirm|确认|询问"
PROGRAM = (
    r"\b(?:should|if|flag|dialog|button|installer|cli|script|wizard|clicks?)\b"
    r"|点击|按钮|弹窗|对话框|脚本"
)
# What precedes a line of a pasted chat, and the labels that are no speaker.
SPEAKER = r"\W*(\pL+)[:：]\s*(?:\pL+[,，]\s*)?"
OWN_LABEL = r"note|ps|important|btw|also|ok|remember|注意|另外"
CONDITION = r"^\W*(?:if|when|whenever|unless|once)\b|如果|要是|若|当.*时|时候?[，,]"
# Only what is said to the model holds under a condition.
PERSONAL = r"\b(?:me|you|your|yourself|doubt|unsure)\b|[我你]"
POLITE_REQUEST = r"^(?:can|could) (?:you |we (?:go|switch) back )"
# "Dark mode, light mode, auto mode" is a list.
MODE_NAME = r"^(?:\w+[ -]mode|manual|全自动|[自手]动模式)$"
OTHER_MODES = (
    r"\bmodes\b|\b(?:dark|light|sleep|night|eco|manual|auto) mode|(?:深色|浅色|夜间|手动|半自动)"
    r"|\b(?:has|supports|offers|between)\b.*\band\W*$"
)
# What makes a switch outlast its task: it names a mode, or the time to come.
LASTING = r"auto|\bnever\b|全自动|自动(?:执行|模式)|放开"
FROM_NOW = r"from (?:now|here) on|(?:this|the) session|以后"
THIS_TASK = r"this (?:task|one|time)|这次|今回"


def switch_in(words: str) -> Switch | None:
    """The last switch that the user's own words hold.

    Text that may have been pasted can switch it off, which is safe, but never on.
    """
    sure = {each.text: to for each in clauses(words) if (to := switch_of(each))}
    found = (
        "off" if _switches_off(clause) else sure.get(clause.text)
        for clause in every_clause(words)
    )
    switches = list(filter(None, found))
    # "Auto mode, just do it."
    if switches[-2:] == ["session", "task"]:
        return "session"
    return switches[-1] if switches else None


def switch_of(clause: Clause) -> Switch | None:
    if _switches_off(clause):
        return "off"
    on = _says(clause, ON_CHINESE if clause.is_chinese else ON_ENGLISH)
    if not on or _is_about_a_program(clause) or _has_speaker(clause):
        return None
    lasts = _has(LASTING, clause.text) or _has(FROM_NOW, clause.sentence)
    return "session" if lasts and not _has(THIS_TASK, clause.text) else "task"


def _switches_off(clause: Clause) -> bool:
    return _says(clause, OFF_CHINESE if clause.is_chinese else OFF_ENGLISH)


def _says(clause: Clause, words: str) -> bool:
    """As an instruction, and not in a question, a list or a mention."""
    text, sentence = clause
    if not pattern(words).fullmatch(text):
        return False
    if clause.is_question and not _has(POLITE_REQUEST, text):
        return False
    if _has(MODE_NAME, text) and _has(OTHER_MODES, sentence.replace(text, "")):
        return False
    if _has(CONDITION, sentence):
        return _has(PERSONAL, sentence)
    return not _has(NO_INSTRUCTION, sentence)


def _is_about_a_program(clause: Clause) -> bool:
    is_impersonal = _has(ASKING, clause.text) and not _has(PERSONAL, clause.text)
    return is_impersonal and _has(PROGRAM, clause.sentence)


def _has_speaker(clause: Clause) -> bool:
    speaker = pattern(SPEAKER).fullmatch(clause.sentence.partition(clause.text)[0])
    return bool(speaker and not pattern(OWN_LABEL).fullmatch(speaker[1]))


def _has(words: str, text: str) -> bool:
    return bool(pattern(words).search(text))
