"""The sentences that matter in a prompt, an answer or a commit message."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

from recorder.shell.failures import stated_cause
from recorder.text import prose
from recorder.text.terminal import plain

MOST_SENTENCES = 60
# Lines that were pasted and not typed.
PASTED = (
    r"[\s$>#{}\[\]<@/+\"'`-]*$|\s{4,}\S|\t|\s*(?:[$❯{}\[\]<\u2500-\u257f\"]|\d+ \||@@|//)|\s*at \S+ \(|Traceback"
    r"|\s*File \"|E {2,}|npm (?:ERR|error|WARN)|\d{4}-\d\d-\d\d|\d\d:\d\d|\S+:\d+|.*[{};]$"
    r"|[\w.]*(?:Error|Exception)\b.*:|(?:FAILED|ERROR|WARN|INFO|DEBUG)\b"
    r"|(?:error|warning|fatal)(?:\[\w+\])?:"
)
SHORT_CODE = r"(?m)^ *```\w*\n *([^`\n]{1,160})\n *```"
FILE_NAME = r"`?[\w./-]+\.\w+`?"
LINK = r"\[([^\]\n]{1,200})\]\([^)\s]{1,500}\)"
# What an answer opens with before it says anything.
CHEER = (
    r"(?i)^(?:(?:perfect|great|excellent|done|all done|all set|fixed|sure|yes|ok(?:ay)?|got it|good(?: \w+)?"
    r"|success|you're (?:absolutely )?(?:right|welcome)|好的|完成了?|已完成|完了)(?:[.!。！，]+| [—-]) *)+"
)
# Sentences about the answer or the checks, and not about the work.
PATTER = (
    r"(?i)(?:now,? )?(?:let me|would you like|do you want|want me to|shall i|is there anything"
    r"|feel free|here(?:'s| is| are)\b|i (?:now )?have (?:a|the|all|enough|everything|full)|★)"
    r"|(?:summary|changes)(?: (?:of|made)\b.{0,40})?:?$|(?:all|both|everything|lint|the build|tests|\d+)\b.{0,50}"
    r"\b(?:pass\w*|green|clean\w*|complete\w*|done|implemented|succeed\w*|good)\b.{0,30}$"
    r"|(?:\w+ ){0,2}(?:pass|compile|build)\w*\b.{0,30}\b(?:errors|clean\w*|successfully)\.?$"
    r"|(?:files? )?(?:modified|changed|created|changes|implementation|what (?:was|i) \w+)(?: files)?:$"
    r"|(?:the )?\w+ (?:is )?(?:now )?complete\W*$|(?:committed|pushed)\b|.{0,40}(?:完了|パス|通りました|通過|解消されました|把握できました).{0,6}$|.*(?:ください|整理します)。$|.*[?？]$"
)
CAUSE_LABEL = (
    r"(?i)(?:the )?(?:root[ -]causes?(?: analysis)?|cause|problem|bug|issue|diagnosis|why(?: [^:]{0,50})?"
    r"|what was wrong|根本原因|原因|問題|问题)(?: found| identified)? *[:：] *"
)
NO_LABEL = r"(?!(?:[\w-]+ ){0,2}[\w-]+[:：])"
NAMES_CAUSE = (
    r"(?i)\b(?:root cause|caused by|the (?:\w+ )?(?:cause|issue|problem|bug|culprit|reason) (?:was|is)\b"
    r"|(?:fail\w*|broke\w*|crash\w*|happen\w*|was|were|did)(?:n't)?\b.{0,150}\b(?:because|causing|caused|due to))\b"
    r"|原因[はが是在]|是因为|由于|が原因"
)
TRAILER = r"(?m)^(?:[A-Z][a-z]+(?:-[A-Za-z]+)+: |.*Generated with ).*"


@lru_cache(maxsize=32)
def typed_sentences(message: str) -> list[str]:
    """Those of a prompt, without what was pasted into it."""
    if len(message) > prose.READ_LIMIT:
        half = prose.READ_LIMIT // 2
        message = message[:half] + "\n" + message[-half:].partition("\n")[2]
    # A terminal keeps the backslash with which a new line is typed.
    lines = [line.rstrip("\\") for line in message.strip().splitlines()]
    if len(lines) > 1:
        lines = ["" if _is_pasted(line) else line for line in lines]
    said = list(_sentences("\n".join(lines)))
    del said[MOST_SENTENCES - 10 : -10]
    return said


def _is_pasted(line: str) -> bool:
    is_markup = re.match(r"\s*(?:```|[-*•] +\S|\d+[.)] )", line)
    return not is_markup and bool(re.match(PASTED, line[:400]))


def pasted_error(message: str) -> str:
    return stated_cause(plain(message)) if "\n" in message else ""


def told_message(message: str, limit: int) -> str:
    """What the user typed, and the error that they pasted."""
    error = pasted_error(message)
    if error and (command := re.match(r"[$❯➜%] +(\S.*)\n", message)):
        return f"`{prose.clip(command[1], 120)}`: {prose.clip(error, 200)}"
    text = joined(typed_sentences(message), limit)
    return text if error in text else f"{text} [{prose.clip(error, 200)}]".strip()


@lru_cache(maxsize=32)
def statements(answer: str) -> list[str]:
    """The sentences of an answer, without its cheer and its offers of more."""
    answer = re.sub(LINK, r"\1", answer[: prose.READ_LIMIT])
    if "```" in answer:
        answer = re.sub(SHORT_CODE, r"`\1`", answer)
    said = (re.sub(CHEER, "", sentence) for sentence in _sentences(answer))
    told = (each for each in said if each and not re.match(PATTER, each))
    # A file's name alone heads what was done to it.
    return [each + ":" * bool(re.fullmatch(FILE_NAME, each)) for each in told]


def commit_body(message: str) -> str:
    """With its wrapped lines joined."""
    body = re.sub(TRAILER, "", message.partition("\n")[2]).strip()
    return re.sub(r"(?<=\S)\n *(?![-*•] |\d+\. )(?=\S)", " ", body)


def cause_in(said: list[str]) -> list[str]:
    """The sentences that explain a fault: those under such a label, or one that says so."""
    for place, sentence in enumerate(said):
        if label := re.match(CAUSE_LABEL, sentence):
            first = [sentence[label.end() :]] if sentence[label.end() :] else []
            under = first + said[place + 1 : place + 4]
            return [*under[:1], *takewhile(re.compile(NO_LABEL).match, under[1:])]
    for place, sentence in enumerate(said):
        if re.search(NAMES_CAUSE, sentence[:400]):
            is_lead_in = sentence.endswith(":") or len(sentence) < 35
            return said[place : place + 1 + 2 * is_lead_in]
    return []


def joined(said: list[str], limit: int) -> str:
    """As many whole sentences as fit on one line."""
    text = complete = ""
    for sentence in said:
        if complete and len(text) + len(sentence) > limit > len(complete) > limit / 3:
            break
        if text:
            text += " " if text[-1] in prose.CLOSING_MARKS else "; "
        text += sentence
        # What a colon announces may have been code or a table.
        complete = complete if sentence.endswith((":", "：")) else text
        if len(text) > limit:
            break
    return prose.clip(complete or text.rstrip(":："), limit)


def _sentences(text: str) -> Iterator[str]:
    """A paragraph that was wrapped is whole again, and a heading is a label."""
    held = ""
    for line in prose.prose_lines(text):
        bare = prose.without_mark(line)
        starts_anew = line[0] in "-*#" or line[0].isupper() or line != bare
        if len(held) > 55 and held[-1] not in ".:!?。" and not starts_anew:
            held += f" {line}"
            continue
        yield from prose.sentences(held)
        held = line.lstrip("# ").rstrip(":：") + ":" if re.match("#+ ", line) else bare
    yield from prose.sentences(held)
