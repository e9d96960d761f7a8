"""The user's own words in a prompt, without what clients and apps wrap around them.

Wrappers are known here by their shape, since each app has its own tags. Those with no
shape are known by recurring; see recurring.py.
"""

import re

OPENING_TAG = r"\s*<([A-Za-z][\w:-]{0,60})(?:\s[^<>]{0,1000})?>"
CLOSING_TAG = r"</([A-Za-z][\w:-]{0,60})>$"
# Apps join their tags' names, as in `ide_selection`. A plain name may be pasted HTML.
APP_TAG = r"\w+[_:-][\w:-]+|skill|system|context|environment|attachments?|instructions?"
# A tag that holds the request itself.
REQUEST_TAG = (
    r"user[_-]?(?:query|request|prompt|input|message|task)|request|query|input"
)
# One agent writes to another, at most after a line that announces it.
AGENT_MESSAGE = (
    r"\s*(?:[^\n]{1,120} (?:sent|from) [^\n]{0,80}:\s+)?"
    r"<[\w-]{0,30}(?:(?:agent|teammate|session|peer)[_-]message|[_-]notification)[\s>]"
)
# What the client says in the user's place, when a hook has spoken.
HOOK_MESSAGE = r"\s*(?:Operation stopped by hook|\w+ hook feedback):"
# An editor's or a browser's state comes first, and then this heading.
REQUEST_HEADING = (
    r"(?im)^#{1,4} (?:my|user(?:'s)?) (?:request|message|query|question|prompt)"
    r"(?: (?:for|to) [\w .-]{1,30})?:?[ \t\r]*$"
)
SKILL_TEXT = "Base directory for this skill:"
# The line with which a client hands an approved plan to a fresh context.
PLAN_LEAD = (
    r"(?i)[^\n]{0,40}\b(?:implement|execute)\b[^\n]{0,30}\bplan\b[^\n]{0,20}:\s+(?=#)"
)
PLAN_TRAILER = "\nIf you need specific details from before exiting plan mode"
PLACEHOLDER = r"(?i)\[(?:image|pasted text|attachment)(?: #\d+[^\]\n]{0,30}|: [^\]\n]{1,300})?\] ?"
MOST_BLOCKS = 50


def own_words(prompt: str) -> str:
    """Empty if none of it is the user's. Of a plan that was handed over, the plan."""
    text = _unwrapped(prompt)
    return _plan(text) or text


def plan_in(prompt: str) -> str:
    """The plan that a prompt hands over to be carried out, from its heading on; else ""."""
    return _plan(_unwrapped(prompt)) if "#" in prompt else ""


def is_from_a_program(prompt: str) -> bool:
    """Another agent or a hook wrote it, though it came in the user's role."""
    is_from_agent = "<" in prompt[:400] and re.match(AGENT_MESSAGE, prompt)
    return bool(is_from_agent or re.match(HOOK_MESSAGE, prompt))


def _unwrapped(prompt: str) -> str:
    text = prompt.lstrip("\ufeff")
    if is_from_a_program(text):
        return ""
    if "<" in text:
        text = _without_blocks(text) or _request_inside(text)
    if "# " in text:
        text = re.split(REQUEST_HEADING, text)[-1]
    if text.lstrip().startswith(SKILL_TEXT):
        text = text.partition("\nARGUMENTS:")[2]
    return re.sub(PLACEHOLDER, "", text).strip()


def _without_blocks(text: str) -> str:
    """A block in mid-text was quoted, and stays."""
    for _ in range(MOST_BLOCKS):
        opening = re.match(OPENING_TAG, text)
        if not opening or not re.fullmatch(APP_TAG, opening[1]):
            break
        if opening[0].endswith("/>"):
            text = text[opening.end() :]
            continue
        _, closing, rest = text.partition(f"</{opening[1]}>")
        if not closing:
            break
        if re.fullmatch(REQUEST_TAG, opening[1]):
            return ""
        text = rest
    for _ in range(MOST_BLOCKS):
        text = text.rstrip()
        last = re.search(CLOSING_TAG, text[-70:])
        if not last or not re.fullmatch(APP_TAG, last[1]):
            break
        if re.fullmatch(REQUEST_TAG, last[1]):
            return ""
        start = text.rfind(f"\n<{last[1]}")
        if start < 0:
            break
        text = text[:start]
    return text.strip()


def _request_inside(text: str) -> str:
    opening = re.search(f"<({REQUEST_TAG})>", text)
    return text[opening.end() :].partition(f"</{opening[1]}>")[0] if opening else ""


def _plan(text: str) -> str:
    lead = re.match(PLAN_LEAD, text)
    return text[lead.end() :].partition(PLAN_TRAILER)[0].strip() if lead else ""
