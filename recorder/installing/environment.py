"""The private environment. install.sh runs this from the checkout, on the standard library."""

import hashlib
import json
import os
import pkgutil
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from recorder import __version__
from recorder.core import places
from recorder.core.errors import RecorderError
from recorder.store.files import replacing, store_folder, write_private
from recorder.store.locks import locked

PLUGIN = (".claude-plugin", "hooks", "references", "skills")
BUILDING = ("pyproject.toml", "requirements.txt", "install.sh", "README.md", "LICENSE")
# Without a .gitignore of ours, the build would obey one further up, such as the user's.
SOURCES = ("recorder", *PLUGIN, *BUILDING, ".gitignore")
COMPLETE = "complete"


def runtime() -> Path:
    """All that an uninstall removes from the store."""
    return places.store() / "runtime"


def source_of(environment: Path) -> Path:
    """Its source is kept, to build it again once the clone is gone. See hooks/locate.sh."""
    return environment.with_name(f"{environment.name}.source")


def main() -> None:
    os.umask(0o077)
    source, uv, options = Path(sys.argv[1]), sys.argv[2], sys.argv[3:]
    try:
        if "--from-hook" in options:
            _install_for_hook(source, uv)
        else:
            _install_for_user(source, uv, options)
    except (RecorderError, OSError) as error:
        sys.exit(f"install.sh: {error}")
    except KeyboardInterrupt:
        sys.exit("\ninstall.sh: interrupted. Run it again to finish.")


def _install_for_user(source: Path, uv: str, options: list[str]) -> None:
    with locked("install"):
        command = [str(build(source, uv)), "-I", "-m", "recorder"]
        _failure().unlink(missing_ok=True)
        if "--repair" in options:
            options = ["--command-only"]
        passed_on = [option for option in options if option != "--demo"]
        status = subprocess.call([*command, "setup", *passed_on])
    if not status and "--demo" in options:
        print(flush=True)
        status = subprocess.call([*command, "demo"])
    sys.exit(status)


def _failure() -> Path:
    """While it exists, install.sh spaces out the hooks' tries, and sessions tell of it."""
    return store_folder() / "install-failed"


def _install_for_hook(source: Path, uv: str) -> None:
    """The plugin is there already, and its events wait in the inbox."""
    with suppress(OSError):
        os.setsid()
    with locked("install", wait=0) as held:
        if not held:
            return
        with (store_folder() / "install.log").open("w") as output:
            os.dup2(output.fileno(), 1)
            os.dup2(output.fileno(), 2)
        if not (runtime() / "python").exists():
            write_private(places.store() / "backfill-wanted", "")
        try:
            python = str(build(source, uv))
            _run(python, "-I", "-m", "recorder", "setup", "--command-only")
        except (RecorderError, OSError):
            _failure().touch()
            raise
        _failure().unlink(missing_ok=True)
    os.execv(
        python, [python, "-I", "-c", "from recorder.handlers.main import work; work()"]
    )


def follow_plugin(plugin: Path) -> None:
    """The client has updated a marketplace plugin: install the code that came with it."""
    if not (plugin / "install.sh").exists():
        return
    manifest = json.loads((plugin / ".claude-plugin/plugin.json").read_bytes())
    if _numbers(manifest["version"]) > _numbers(__version__):
        subprocess.call(["/bin/sh", str(plugin / "install.sh"), "--from-hook"])


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdigit()]


def build(source: Path, uv: str) -> Path:
    """The Python of an environment with exactly this source. Hooks use the old one meanwhile."""
    folder = runtime() / f"env-{_fingerprint(source)}"
    python = folder / "bin" / "python"
    if (folder / COMPLETE).exists() and _works(python):
        (folder / COMPLETE).touch()
        return python
    print(f"Setting up a private environment in {runtime()} ...", flush=True)
    store_folder("runtime")
    shutil.rmtree(folder, ignore_errors=True)
    copy_files(source, SOURCES, source_of(folder))
    # Installers run in the source, so that no project of the user's configures them.
    install: list[str | Path]
    if uv:
        _run(uv, "venv", "--quiet", "--python", sys.executable, folder, cwd=source)
        install = [uv, "pip", "install", "--quiet", "--compile-bytecode"]
        install += ["--python", python]
    else:
        _run(sys.executable, "-I", "-m", "venv", folder, cwd=source)
        install = [python, "-I", "-m", "pip", "install", "--quiet", "--no-input"]
        install += ["--disable-pip-version-check", "--no-warn-script-location"]
        # A pip.conf may send packages elsewhere, over those that the user has there.
        install += ["--no-user", "--target=", "--prefix", folder]
    # Relative names, since installers read some characters of a path as syntax.
    _run(*install, "--no-deps", "-r", "requirements.txt", cwd=source)
    _run(*install, "--no-deps", "--no-cache-dir", ".", cwd=source)
    (folder / COMPLETE).touch()
    _prune(keep=folder)
    return python


def files(folder: Path, names: Iterable[str]) -> Iterator[Path]:
    """Those with these names, or below them; relative to `folder`."""
    for name in names:
        for path in sorted([folder / name, *(folder / name).rglob("*")]):
            if path.is_file() and "__pycache__" not in path.parts:
                yield path.relative_to(folder)


def copy_files(folder: Path, names: Iterable[str], target: Path) -> list[Path]:
    """Each is replaced whole, since a running session may be using it."""
    found = list(files(folder, names))
    for name in found:
        with replacing(target / name) as file:
            file.write((folder / name).read_bytes())
            os.fchmod(file.fileno(), 0o700 if name.name == "command" else 0o600)
    return [target / name for name in found]


def import_everything() -> None:
    """Commands import their libraries late, so a missing one would show only then."""
    for module in pkgutil.walk_packages([str(places.PACKAGE)], "recorder."):
        if module.name != "recorder.__main__":
            import_module(module.name)


def _works(python: Path) -> bool:
    check = f"from {__name__} import import_everything; import_everything()"
    command = [str(python), "-I", "-c", check]
    return python.exists() and not subprocess.call(command, stderr=subprocess.DEVNULL)


def _fingerprint(source: Path) -> str:
    digest = hashlib.sha256(sys.version.encode())
    for name in files(source, SOURCES):
        digest.update(os.fsencode(name) + (source / name).read_bytes())
    return digest.hexdigest()[:12]


def _prune(keep: Path) -> None:
    """The environment before this one stays too: a worker may be running in it."""
    marks = runtime().glob(f"env-*/{COMPLETE}")
    latest = sorted(marks, key=lambda mark: mark.stat().st_mtime, reverse=True)
    others = [mark.parent for mark in latest if mark.parent != keep]
    kept = {folder.name for folder in (keep, *others[:1])}
    for folder in runtime().glob("env-*"):
        if folder.stem not in kept:
            shutil.rmtree(folder, ignore_errors=True)


def _run(*command: str | Path, cwd: Path | None = None) -> None:
    result = subprocess.run(
        command, cwd=cwd, capture_output=True, text=True, errors="replace"
    )
    if result.returncode:
        print((result.stdout + result.stderr)[-3_000:], file=sys.stderr)
        raise RecorderError(
            "the environment could not be set up, for the reason above. It needs the "
            "network, and uv or Python's venv module. Mend that and run it again."
        )
