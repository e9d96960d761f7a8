"""setup, doctor, demo, uninstall and completion."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import click

from recorder import texts
from recorder.agents import registry
from recorder.cli.output import json_option, print_json, print_text
from recorder.core import places
from recorder.core.errors import RecorderError

DEMO_WIDTH = 80


@click.command("setup")
@click.option(
    "--no-backfill", is_flag=True, help="Do not turn past sessions into reports."
)
@click.option(
    "--agent",
    "agents",
    multiple=True,
    type=click.Choice(registry.NAMES, case_sensitive=False),
    help="Only this agent, not all that are installed.",
)
@click.option("--command-only", is_flag=True, help="Register with no agent.")
def setup_command(
    no_backfill: bool, agents: tuple[str, ...], command_only: bool
) -> None:
    """Install the command, and register with your coding agents.

    Example: session-recorder setup --agent codex
    """
    from recorder.installing import environment, registration

    python = registration.point_at_this_python(environment.runtime())
    _print_command(registration.command_path(), registration.install_command(python))
    plugin = registration.plugin_folder()
    # Agents that were set up earlier run from this copy, so it follows each update.
    if not command_only or (plugin / "hooks/python").exists():
        registration.copy_plugin(plugin)
    if command_only:
        return
    outcomes = [_register(name, plugin) for name in registration.choose(agents)]
    if not outcomes:
        click.echo(
            "No coding agent that we know is on PATH, so nothing is recorded yet. "
            "Install one, then run `session-recorder setup`."
        )
    if outcomes and not any(outcomes):
        sys.exit(1)
    folders = {"store": places.store(), "settings": places.settings_folder()}
    click.echo(f"\n{texts.render('setup-recorded', **folders)}\n")
    # In a process of its own, so that not even a crash of it fails the install.
    backfill = [python, "-I", "-m", "recorder", "backfill"]
    if not no_backfill and subprocess.call(backfill):
        click.echo(
            "The install is complete, but past sessions were not read, for the reason "
            "above. `session-recorder backfill` tries again.",
            err=True,
        )
    sys.exit(0 if all(outcomes) else 1)


def _print_command(command: Path, is_ours: bool) -> None:
    if is_ours:
        click.echo(f"The command is {command}.")
    else:
        click.echo(f"{command} was not written by `setup`, and is left as it is.")
    if str(command.parent) not in os.get_exec_path():
        click.echo(
            "To run it by name, add this to your shell's start-up file: "
            f'export PATH="{command.parent}:$PATH"'
        )


def _register(name: str, plugin: Path) -> bool:
    """One agent's fault spares the others."""
    title = registry.agent(name).title
    try:
        left_to_do = registry.installer(name, plugin).install()
    except (RecorderError, OSError) as fault:
        click.echo(f"{title}: not set up: {fault}", err=True)
        return False
    then = left_to_do or "It is recorded from its next session on."
    click.echo(f"{title}: set up. {then}")
    return True


@click.command("doctor")
@json_option
def doctor_command(as_json: bool) -> None:
    """Fire the installed hooks, and report any fault.

    Example: session-recorder doctor
    """
    from recorder.installing import doctor

    findings = doctor.findings()
    if as_json:
        print_json([finding._asdict() for finding in findings])
    else:
        for check, ok, detail in findings:
            print_text(f"{'ok' if ok else 'FAULT':<6}{check:<9}{detail}")
    sys.exit(0 if all(finding.ok for finding in findings) else 1)


@click.command("demo")
def demo_command() -> None:
    """Record a bundled session, and show what comes of it.

    It works in a scratch folder, and needs no Claude Code, account or network.

    Example: session-recorder demo
    """
    from recorder.installing.rehearsal import rehearse
    from recorder.reports.reading import steps_of

    log, summary, report, request, offer = rehearse()
    head = dict(re.findall(r"(?m)^(\w+): (.*)", summary))
    calls = (line for line in log if line["type"] == "tool_call")
    text = texts.render(
        "demo",
        first=_labelled("You", log[0]["content"]),
        calls="\n".join(
            _labelled(call["tool"], f"{call['target']}: {call['result_summary']}")
            for call in calls
        ),
        summary=_labelled(head["state"], head["goal"].strip('"')),
        outcome=report["context"]["outcome"],
        steps="\n".join(
            _labelled(phase, steps_of(report, phase)[0], lines=2)
            for phase in ("Result", "Change", "Proof")
        ),
        later=_labelled("You", request),
        offer=_labelled("Told", offer, lines=None),
    )
    print_text(text)


def _labelled(label: str, text: str, lines: int | None = 1) -> str:
    first = f"   {label:<8}"
    return textwrap.fill(
        text,
        DEMO_WIDTH,
        initial_indent=first,
        subsequent_indent=" " * len(first),
        max_lines=lines,
        placeholder=" …",
    )


@click.command("uninstall")
@click.option("--force", is_flag=True, help="Do not ask.")
@click.option("--remove-data", is_flag=True, help="Delete all records too.")
def uninstall_command(force: bool, remove_data: bool) -> None:
    """Remove our hooks from every agent, the command and the private environment.

    Your records stay, unless you give --remove-data.

    Example: session-recorder uninstall --force
    """
    from recorder.installing.removal import uninstall

    uninstall(force=force, remove_data=remove_data)


@click.command("completion")
@click.argument(
    "shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False)
)
@click.pass_context
def completion_command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands in your shell.

    In zsh, run compinit first. In fish, pipe it into `source`.

    Example: eval "$(session-recorder completion bash)"
    """
    from click.shell_completion import shell_complete

    root, variable = context.find_root().command, "_SESSION_RECORDER_COMPLETE"
    shell_complete(root, {}, "session-recorder", variable, f"{shell}_source")
