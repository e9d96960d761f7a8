"""Registering with a client. It needs only the standard library, so that a broken install
can be removed. Faults are raised as RecorderError."""

import json
import os
import shlex
import stat
import subprocess
import tomllib
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.store.files import private_folder, replacing, write_private

NAME = "session-recorder"
HOOK = "hooks/record.sh"
# The way there for a client that runs its hooks with bash.
BASH_HOOK = "hooks/client.bash"
# hooks/record.sh explains these. Each is set, so that none comes from the environment.
HOOK_VARIABLES = ("moment", "starting", "signs", "proof", "session_key", "is_unheard")
SILENT_HOOK = "cat >/dev/null\n"
MEND = "Run `bash install.sh` or `session-recorder setup`."
HOOK_SECONDS = 10
CLIENT_SECONDS = 120


class Installer:
    """`plugin` is our own copy of hooks/ and skills/, and `home` the client's folder.

    Most clients load whatever files they find in certain folders. Then no file of the
    user's is touched, and removing ours leaves all as it was.
    """

    # The client's hooks, each with its values of HOOK_VARIABLES and its `mode`.
    hooks: Mapping[str, Mapping[str, str]] = {}
    entry = HOOK

    def __init__(self, agent: str, home: Path, plugin: Path) -> None:
        self.agent, self.home, self.plugin = agent, home, plugin
        # The client's own files only name this, and the hook as its argument.
        self.script = plugin.with_name(agent) / "hook.sh"
        self.server = {"command": str(plugin / "hooks/command"), "args": ["mcp"]}

    def files(self) -> dict[Path, str]:
        """Each of our files, with its content."""
        cases = (
            f"  {name}) {hook_command(self.plugin, self.agent, entry=self.entry, **how)} ;;\n"
            for name, how in self.hooks.items()
        )
        return {self.script: f"case $1 in\n{''.join(cases)}esac\n"}

    def bash_command(self, hook: str) -> str:
        """It expands no variable, since Gemini CLI would paste the value into the command."""
        script = shlex.quote(str(self.script))
        return f"exec 2>/dev/null; trap 'exit 0' 0; . {script} {hook} || cat >/dev/null"

    def install(self) -> str:
        """Safe to repeat. Returns what the user has still to do, if anything."""
        for path, content in self.files().items():
            write_private(path, content)
        return ""

    def uninstall(self) -> str:
        """Called even if the client is gone. Returns what the user has still to do."""
        for path in filter(Path.exists, self.files()):
            path.unlink()
            remove_empty(path.parent)
        return ""

    def check(self) -> str:
        """For `doctor`: what was found."""
        files = self.files()
        for path, content in files.items():
            if not path.exists():
                raise RecorderError(f"{path} is missing. {MEND}")
            if path.read_bytes() != content.encode():
                raise RecorderError(f"{path} is changed or out of date. {MEND}")
        if reason := self.warning():
            raise RecorderError(reason)
        return f"hooks in {next(iter(files))}"

    def warning(self) -> str:
        """For `status`: why hooks that we installed do not run. It must be quick."""
        return ""

    def own_copy(self) -> Path | None:
        """The plugin's folder, if the client fetched one for itself."""
        return None


def hook_command(
    plugin: Path, agent: str, mode: str, entry: str = HOOK, **variables: str
) -> str:
    """A line of sh that prints no error and exits 0, also once we are uninstalled."""
    values = dict.fromkeys(HOOK_VARIABLES, "") | variables
    values |= {"root": str(plugin), "agent": agent, "mode": mode}
    assigned = " ".join(f"{name}={shlex.quote(text)}" for name, text in values.items())
    return (
        f"exec 2>/dev/null; trap 'exit 0' 0; {assigned}; set -- agent={agent}; "
        f'if [ -r "$root/{entry}" ]; then . "$root/{entry}"; else cat >/dev/null; fi'
    )


def remove_empty(folder: Path) -> None:
    """The first folder above that holds something else ends this."""
    with suppress(OSError):
        while folder != Path.home():
            folder.rmdir()
            folder = folder.parent


def run_client(*command: str) -> str:
    """The output of one of a client's own commands."""
    doing = f"`{' '.join(command)}`"
    try:
        result = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            cwd=Path.home(),
            timeout=CLIENT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise RecorderError(f"{doing} did not answer. Run it by hand.") from None
    if result.returncode:
        said = " ".join((result.stderr or result.stdout).split())[:300]
        raise RecorderError(f"{doing} failed: {said}")
    return result.stdout


class SettingsFile:
    """A file of the user's, in JSON or TOML. We keep a copy from before our first change,
    so that `uninstall` can put back the user's own bytes."""

    def __init__(self, path: Path, plugin: Path) -> None:
        self.path = path
        folder = plugin.parent / "originals" / str(zlib.crc32(bytes(path)))
        self._original = folder / path.name

    def read(self) -> Json:
        """Empty if there is no such file."""
        return _parsed(self.path)

    def write(self, content: bytes) -> None:
        """A link stays a link, and the permissions stay."""
        target = self.path.resolve()
        mode = target.stat().st_mode if target.exists() else 0o600
        with replacing(target) as file:
            file.write(content)
            os.fchmod(file.fileno(), stat.S_IMODE(mode))

    def keep(self) -> None:
        """Before any change. It refuses a broken file, which a client might replace."""
        self.read()
        if not self._original.parent.exists():
            private_folder(self._original.parent)
            if self.path.exists():
                with replacing(self._original) as file:
                    file.write(self.path.read_bytes())

    def restore(self) -> None:
        """Once our own entries are gone, and unless the user has changed a value since."""
        if not self._original.parent.exists() or not self.path.exists():
            return
        if _filled(self.read()) != _filled(_parsed(self._original)):
            return
        if self._original.exists():
            self.write(self._original.read_bytes())
        else:
            self.path.unlink()


def _parsed(path: Path) -> Json:
    parse = tomllib.loads if path.suffix == ".toml" else json.loads
    try:
        content = path.read_text("utf-8-sig") if path.exists() else ""
        values = parse(content) if content.strip() else {}
    except ValueError as error:
        raise RecorderError(
            f"{path} is not valid {path.suffix[1:].upper()}: {error}. "
            "Correct it, then run this again."
        ) from None
    if not isinstance(values, dict):
        raise RecorderError(f"{path} must hold one JSON object. Correct it.")
    return values


def _filled(values: Json) -> Json:
    """Without the empty objects that are left when the last entry goes."""
    nested = {
        key: _filled(value) if isinstance(value, dict) else value
        for key, value in values.items()
    }
    return {key: value for key, value in nested.items() if value != {}}
