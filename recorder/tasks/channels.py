"""Messages from and to Telegram, Slack, Discord and the channels that settings name."""

import re
from typing import Any, NamedTuple
from zlib import crc32

from recorder.core.events import Json, ToolCall
from recorder.core.settings import Settings
from recorder.tasks.state import TaskState

CHANNELS = ("telegram", "slack", "discord")
SENDING_TOOLS = (
    *("reply", "edit_message", "react", "send_message", "slack_send_message"),
    *("slack_post_message", "slack_reply_to_thread", "discord_send"),
)
CHAT_KEYS = ("chat_id", "channel_id", "channel", "channelId", "chatId", "room_id", "to")
TEXT_KEYS = ("text", "message", "content", "body", "markdown_text", "emoji")
OPENING_TAG = r'<channel((?:\s+[\w-]+="[^"]*"){1,50})\s*>'
CLOSING_TAG = "</channel>"
QUOTED_IDENTITY = r' (?:chat_id|user|user_id)="([^"]*)"'
QUOTED_LIMIT = 20
SENT_IDS = r'\(ids?: ([^)]{1,200})\)|"(?:message_)?(?:ts|id)": ?"?([\w.]{1,40})'
PARTLY_SENT = r"after [1-9]\d* of \d+"
FIELD_LIMIT = 200
WITHHELD = "[identity]"
# Their values are our own words, which a sender who is called "ok" must not change.
OWN_KEYS = (
    *("type", "source", "ts", "before", "after", "action", "tool", "kind", "result"),
    *("intent", "verdict", "cause", "call_id", "event_id", "prompt_id", "ended"),
)
# So many messages are known again as copies, and so many identities withheld.
MEMORY = 100


class Message(NamedTuple):
    channel: str
    direction: str
    chat_id: str
    message_id: str
    sender_id: str
    sender_name: str
    content: str
    # The channel's own time for the message, where it gives one.
    sent_at: str = ""


def is_news(session: TaskState, message: Message) -> bool:
    """False for a copy. With no id and no time, a copy could be a repetition."""
    if message.message_id or message.sent_at:
        fingerprint = f"{message.message_id[-20:]}:{crc32(repr(message).encode()):x}"
        if fingerprint in session.channel_messages:
            return False
        session.channel_messages = [*session.channel_messages, fingerprint][-MEMORY:]
    quotes = message.content if "<channel " in message.content else ""
    quoted = re.findall(QUOTED_IDENTITY, quotes)[:QUOTED_LIMIT]
    _remember(session, *quoted, message.chat_id, message.sender_id, message.sender_name)
    return True


def _remember(session: TaskState, *identities: str) -> None:
    # A group's id is quoted with or without its minus.
    names = (name.lstrip("-") for name in identities)
    fresh = [name for name in names if 1 < len(name) <= FIELD_LIMIT]
    older = [name for name in session.channel_identities if name not in fresh]
    session.channel_identities = [*older[-MEMORY:], *fresh]


def inbound(text: str, settings: Settings) -> list[Message]:
    """The messages of a prompt. A tag quoted inside one of them stays its text."""
    if not text[:100].lstrip().startswith("<channel"):
        return []
    messages = []
    depth = 0
    outer = None
    for tag in re.finditer(f"{OPENING_TAG}|{CLOSING_TAG}", text):
        if tag[0] != CLOSING_TAG:
            outer = outer or tag
            depth += 1
        elif outer:
            depth = max(depth - 1, 0)
            following = text[tag.end() : tag.end() + 100].lstrip()
            if not depth and following.startswith("<channel "):
                body = text[outer.end() : tag.start()]
                messages.append(_received(outer[1], body, settings))
                outer = None
    if outer:
        end = text.rfind(CLOSING_TAG, outer.end())
        body = text[outer.end() : end if end >= 0 else None]
        messages.append(_received(outer[1], body, settings))
    return messages


def outbound(
    session: TaskState, call: ToolCall, settings: Settings
) -> tuple[ToolCall, Message | None]:
    """A channel's call without its chat, its text or what it read there; and the message
    that it sent, wholly or in part. Any other call stays as it is."""
    mapped = [
        name for name, tools in settings.channel_tools.items() if call.name in tools
    ]
    server = call.name.split("__")[1].lower() if call.name.startswith("mcp__") else ""
    if not (channels := mapped or [name for name in CHANNELS if name in server]):
        return call, None
    chat, action = _first(call.input, CHAT_KEYS), call.name.rpartition("__")[2]
    _remember(session, chat)
    said = call.output[:2_000]
    bare = call.replaced(input={}, response={}, output="")
    if call.result != "ok" or said.startswith(f"{action} failed"):
        bare.output = call.output
        bare.result = "failed" if call.result == "ok" else call.result
        if not re.search(PARTLY_SENT, said):
            return bare, None
    if not mapped and action not in SENDING_TOOLS:
        return bare, None
    sent = re.search(SENT_IDS, said)
    id = (sent[1] or sent[2]) if sent else _first(call.input, ("message_id",))
    text = _first(call.input, TEXT_KEYS)
    return bare, Message(channels[0], "out", chat, id, "", "", text)


def withhold(value: Any, identities: list[str]) -> Any:
    """A text, or an entry's fields, without each identity that stands as a whole word."""
    if isinstance(value, dict):
        return {
            key: item if key in OWN_KEYS else withhold(item, identities)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [withhold(item, identities) for item in value]
    lowered = value.lower() if identities and isinstance(value, str) else ""
    if not (present := [name for name in identities if name.lower() in lowered]):
        return value
    names = "|".join(map(re.escape, sorted(present, key=len, reverse=True)))
    return re.sub(f"(?i)(?<![a-z0-9])(?:{names})(?![a-z0-9])", WITHHELD, value)


def _received(tag: str, body: str, settings: Settings) -> Message:
    from html import unescape

    pairs = re.findall(r'([\w-]+)="([^"]*)"', tag)
    attributes = {name: unescape(value) for name, value in pairs}
    source = attributes.get("source", "")
    sources = settings.channel_sources
    mapped = (name for name in sources if source in sources[name])
    return Message(
        channel=next(mapped, source.rpartition(":")[2].lower()),
        direction="in",
        chat_id=_first(attributes, CHAT_KEYS),
        message_id=attributes.get("message_id", ""),
        sender_id=_first(attributes, ("user_id", "sender_id")),
        sender_name=_first(attributes, ("user", "sender", "sender_name")),
        content=body.strip(),
        sent_at=attributes.get("ts", ""),
    )


def _first(values: Json, keys: tuple[str, ...]) -> str:
    found = (values[key] for key in keys if isinstance(values.get(key), str | int))
    return str(next(found, ""))
