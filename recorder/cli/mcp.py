"""`mcp`: the server, and the process that answers each of its calls."""

import json
import sys

import click

from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.mcp import handshake

LONGEST_ARGUMENT = 10_000
NOTE_KINDS = ("decision", "summary")


@click.command("mcp")
@click.option(
    "--no-instructions",
    is_flag=True,
    help="For a client that gives its model the tools' descriptions, which say the same.",
)
@click.option("--call", "client_pid", type=int, hidden=True)
@click.pass_context
def mcp_command(
    context: click.Context, no_instructions: bool, client_pid: int | None
) -> None:
    """Serve this repository's memory to an agent.

    It speaks MCP on standard input and output. `setup` registers it.

    Example: session-recorder mcp
    """
    if client_pid is None:
        handshake.serve(instructions="" if no_instructions else handshake.INSTRUCTIONS)
    else:
        _answer(context, json.load(sys.stdin.buffer), client_pid)


def _answer(context: click.Context, call: Json, client_pid: int) -> None:
    from recorder.agents.fields import mapping, text
    from recorder.history.sessions import open_history
    from recorder.jobs.syncing import sync
    from recorder.live.journal import open_journal
    from recorder.mcp import tools

    tool = text(call, "name")
    arguments = _checked(tool, mapping(call, "arguments"))
    sync()
    with open_journal() as journal:
        session_id = tools.find_caller(journal, mapping(call, "_meta"), client_pid)
        if tool == "note":
            _note(context, session_id, **arguments)
            return
        tools.catch_up()
        with open_history() as history:
            memory = tools.Memory(history, journal, session_id)
            answer = getattr(memory, tool)(**arguments)
    sys.stdout.buffer.write(answer.encode(errors="replace"))


def _note(
    context: click.Context, session: str, text: str, kind: str = "", reason: str = ""
) -> None:
    from recorder.cli.recording import note_command

    kind = kind.lower() or NOTE_KINDS[0]
    if kind not in NOTE_KINDS:
        raise RecorderError(f"`kind` must be {' or '.join(NOTE_KINDS)}.")
    if not session:
        raise RecorderError("this session is not being recorded, so it takes no note.")
    context.invoke(
        note_command, words=(text,), kind=kind, reason=reason, session=session
    )


def _checked(tool: str, given: Json) -> Json:
    """Models send null for what they leave out, and a number as text. We take no switch,
    so one is the client's own, as Gemini CLI adds to every tool."""
    from recorder.text.json_text import whole_text

    schemas = {each["name"]: each["inputSchema"] for each in handshake.TOOLS}
    if tool not in schemas:
        raise RecorderError(f"there is no such tool. Use {', '.join(schemas)}.")
    known = schemas[tool]["properties"]
    usage = f"`{tool}` takes {', '.join(known)}."
    arguments: Json = {}
    for name, value in given.items():
        text = whole_text(str(value)).replace("\0", " ").strip()
        if value is None or isinstance(value, bool) or not text:
            continue
        if name not in known:
            raise RecorderError(f"`{name[:40]}` is unknown. {usage}")
        if known[name] == handshake.NUMBER:
            if not text.isdecimal() or len(text) > 9 or not int(text):
                raise RecorderError(f"`{name}` must be a whole number, from 1 on.")
            arguments[name] = int(text)
        elif isinstance(value, list | dict) or len(text) > LONGEST_ARGUMENT:
            raise RecorderError(f"`{name}` must be text, of 10,000 characters at most.")
        else:
            arguments[name] = text
    for name in set(schemas[tool].get("required", ())) - set(arguments):
        raise RecorderError(f"`{name}` is missing or empty. {usage}")
    return arguments
