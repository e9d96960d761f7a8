"""The agents that we know. Each part of one is imported when it is first needed."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from recorder.agents.protocol import Agent, LiveAgent
from recorder.core.errors import RecorderError
from recorder.core.events import ToolCall

if TYPE_CHECKING:
    from recorder.agents.installing import Installer
    from recorder.core.actions import Action

# Each is also the client's command.
NAMES = ("claude", "codex", "copilot", "gemini", "opencode")


@cache
def agent(name: str) -> Agent:
    found: Agent = module(name, "sessions").Sessions()
    return found


@cache
def live(name: str) -> LiveAgent:
    found: LiveAgent = module(name, "hooks").Hooks()
    return found


def installer(name: str, plugin: Path) -> Installer:
    found: Installer = module(name, "install").Installation(
        name, agent(name).home(), plugin
    )
    return found


def action_of(call: ToolCall) -> Action:
    """What the call does. It is read anew each time, from the call as it is now."""
    action: Action = module(call.agent, "tools").READERS[call.name](call)
    return action


@cache
def module(name: str, part: str) -> ModuleType:
    if name not in NAMES:
        raise RecorderError(
            f'"{name[:40]}" is no agent that this version knows. Update session-recorder.'
        )
    return import_module(f"recorder.agents.{name}.{part}")
