"""What Codex puts into messages besides the words of the user and the model."""

import re

from recorder.agents.prompts import inside, prompt_origin
from recorder.core.events import Event, LocalCommand, SkillLoaded

INJECTED = r"""(?x)\s*(?: <[a-z]+[_ ][a-z_]+[ >] | <skill> | </?image[ >]
    | \#\ AGENTS\.md\ instructions
    | Warning:\ (?:apply_patch\ was|The\ maximum\ number|Your\ account\ was)
    | Another\ language\ model\ started )"""
IDE_REQUEST = "\n## My request for Codex:"
SUMMARY_PREAMBLE = "Another language model started"


def is_injected(text: str) -> bool:
    return bool(re.match(INJECTED, text)) and prompt_origin(text) == "human"


def request(text: str) -> str:
    """The prompt, without the editor's state that the IDE extension puts first."""
    if text.lstrip().startswith("# ") and IDE_REQUEST in text:
        return text.partition(IDE_REQUEST)[2].strip()
    return text


def reply_text(text: str) -> str:
    """The answer, without what is meant for the client: a plan's tags, and citations."""
    if text.rstrip().endswith("</oai-mem-citation>"):
        text = text.rsplit("<oai-mem-citation>", 1)[0]
    if "<proposed_plan>" in text:
        text = re.sub(r"(?m)^</?proposed_plan>$", "", text)
    return text.strip()


def summary_text(message: str) -> str:
    if message.startswith(SUMMARY_PREAMBLE):
        return message.partition("\n")[2].strip()
    return message


def injected_event(text: str) -> Event | None:
    """The two injections that tell of something the user did."""
    if text.startswith("<user_shell_command>"):
        output = inside("result", text).partition("Output:\n")[2].strip()
        return LocalCommand(
            command="!" + inside("command", text).strip(), output=output
        )
    if text.startswith("<skill>"):
        content = text.partition("</path>")[2].removesuffix("</skill>").strip()
        directory = inside("path", text).rpartition("/")[0]
        return SkillLoaded(
            name=inside("name", text), directory=directory, content=content
        )
    return None


def agent_message(text: str) -> str:
    """A task reads as a prompt, and any other message between agents as a notification."""
    header, marker, payload = text.partition("Payload:\n")
    if marker and header.startswith("Message Type: NEW_TASK"):
        return payload.strip() or header.strip()
    return f"<subagent_notification>\n{text}\n</subagent_notification>"
