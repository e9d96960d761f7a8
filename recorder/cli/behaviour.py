"""auto and prefs."""

import click

from recorder.behaviour import preferences
from recorder.behaviour.expertise import NAME_LIMIT, canonical
from recorder.cli.output import json_option, print_listing, print_text
from recorder.core.errors import RecorderError
from recorder.text.json_text import whole_text


@click.command("auto")
@click.argument(
    "switch", type=click.Choice(["on", "off"], case_sensitive=False), required=False
)
def auto_command(switch: str | None) -> None:
    """Switch auto-execute on or off for all sessions.

    Example: session-recorder auto on
    """
    if switch:
        with preferences.changing() as stored:
            stored.auto = switch == "on"
            stored.auto_generation += 1
    is_on = preferences.Preferences().auto
    lasting = "on in all sessions, until `session-recorder auto off`"
    click.echo(f"Auto-execute is {lasting if is_on else 'off'}.")


@click.group("prefs", invoke_without_command=True)
@json_option
@click.pass_context
def prefs_command(context: click.Context, as_json: bool) -> None:
    """Show, set or clear your level in each domain.

    Example: session-recorder prefs set kubernetes beginner
    """
    if not context.invoked_subcommand:
        context.invoke(show, as_json=as_json)


@prefs_command.command()
@json_option
def show(as_json: bool) -> None:
    """Show what is remembered.

    Example: session-recorder prefs show --json
    """
    stored = preferences.Preferences()
    known = {"auto_execute": stored.auto, "expertise": stored.expertise}
    rows = sorted(stored.expertise.items())
    empty = "No level is remembered. `session-recorder prefs set --help` shows how."
    print_listing(as_json, known, ("DOMAIN", "LEVEL"), rows, empty)


@prefs_command.command("set")
@click.argument("domain")
@click.argument("level", type=click.Choice(preferences.LEVELS, case_sensitive=False))
def set_level(domain: str, level: str) -> None:
    """Remember your level in a domain.

    Example: session-recorder prefs set rust expert
    """
    name = canonical(whole_text(domain))
    if not 0 < len(name) <= NAME_LIMIT:
        raise RecorderError(f"a domain's name has 1 to {NAME_LIMIT} characters.")
    with preferences.changing() as stored:
        stored.expertise[name] = level
    print_text(f"{name}: {level}")


@prefs_command.command()
@click.argument("domain", required=False)
def clear(domain: str | None) -> None:
    """Forget your level in one domain, or in all.

    Example: session-recorder prefs clear rust
    """
    with preferences.changing() as stored:
        if domain is None:
            stored.expertise.clear()
        elif not stored.expertise.pop(canonical(domain), None):
            raise RecorderError(
                f'no level is remembered for "{domain}". `prefs` lists them.'
            )
    click.echo("Cleared.")
