"""Registering with OpenCode: one file among its plugins, which also adds our MCP server."""

import json
from pathlib import Path

from recorder.agents.installing import NAME, Installer
from recorder.core import places


class Installation(Installer):
    def files(self) -> dict[Path, str]:
        script = Path(__file__).with_name("plugin.js").read_text("utf-8")
        content = script.replace('"@ROOT@"', json.dumps(str(self.plugin)))
        return {_configuration() / "plugins" / f"{NAME}.js": content}

    def install(self) -> str:
        super().install()
        if (_configuration() / "node_modules").exists():
            return ""
        return (
            "With any plugin, OpenCode fetches a library from npm when it next starts. "
            "Without a network, set npm_config_offline=true to spare it the wait."
        )


def _configuration() -> Path:
    base = places.from_environment("XDG_CONFIG_HOME", Path.home() / ".config")
    return base / "opencode"
