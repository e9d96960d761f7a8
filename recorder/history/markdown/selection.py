"""Which events of a session an export shows."""

from dataclasses import dataclass

from recorder.core.events import Event, Thinking, ToolCall


@dataclass(frozen=True)
class Selection:
    """By default: live and compacted messages with their tool calls, and no thinking."""

    branches: bool = False
    main_only: bool = False
    thinking: bool = False
    no_tools: bool = False
    compacted_only: bool = False

    def keeps(self, event: Event) -> bool:
        if isinstance(event, Thinking) and not self.thinking:
            return False
        if isinstance(event, ToolCall) and self.no_tools:
            return False
        if event.status == "rewound":
            return self.branches
        if event.status == "compacted":
            return not self.main_only
        return not self.compacted_only
