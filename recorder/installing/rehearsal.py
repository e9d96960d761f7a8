"""A bundled session, sent through a plugin's real hooks in a scratch folder."""

import fcntl
import json
import os
import select
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from recorder.core import places
from recorder.core.errors import RecorderError
from recorder.core.events import Json
from recorder.installing.registration import copy_plugin, point_at_this_python
from recorder.store.files import write_private

TIMEOUT_SECONDS = 60


def fire(plugin: Path, payload: Json, environment: dict[str, str], marker: int) -> str:
    """Run one event's hooks as the client does. Their workers inherit `marker`."""
    event = payload["hook_event_name"]
    groups = json.loads((plugin / "hooks/hooks.json").read_bytes())["hooks"]
    output = ""
    for hook in (hook for group in groups.get(event, []) for hook in group["hooks"]):
        result = subprocess.run(
            ["/bin/sh", "-c", hook["command"]],
            input=json.dumps(payload).encode(),
            env=environment | {"CLAUDE_PLUGIN_ROOT": str(plugin)},
            capture_output=True,
            pass_fds=[marker],
            timeout=TIMEOUT_SECONDS,
        )
        if result.returncode or result.stderr:
            said = result.stderr.decode(errors="replace").strip()
            raise RecorderError(f"the {event} hook exited {result.returncode}: {said}")
        output += result.stdout.decode()
    return output


@contextmanager
def awaiting_workers() -> Iterator[int]:
    """A descriptor for hooks to inherit. On exit, wait until its last holder has ended."""
    ended, low = os.pipe()
    # Above the descriptors that a shell script may use for itself.
    marker = fcntl.fcntl(low, fcntl.F_DUPFD_CLOEXEC, 20)
    os.close(low)
    try:
        yield marker
    finally:
        os.close(marker)
        is_over = select.select([ended], [], [], TIMEOUT_SECONDS)[0]
        os.close(ended)
    if not is_over:
        raise RecorderError("a hook's worker did not end within a minute.")


class Rehearsal(NamedTuple):
    """What came of the first session, and what the later one asked and was told."""

    log: list[Json]
    summary: str
    report: Json
    request: str
    offer: str


def rehearse(plugin: Path | None = None) -> Rehearsal:
    """Nothing of the user's is read or written. Without `plugin`, a copy of ours runs."""
    with TemporaryDirectory("-session-recorder", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        point_at_this_python(scratch / "store/runtime")
        if not plugin:
            copy_plugin(plugin := scratch / "plugin")
        write_private(scratch / "shop/cart.py", "")
        script = (places.plugin() / "references/demo-session.jsonl").read_text("utf-8")
        lines = script.replace("~", json.dumps(str(scratch))[1:-1]).splitlines()
        *first, start, prompt, call = map(json.loads, lines)

        _play(plugin, scratch, first)
        log = _read(scratch, "session-log.jsonl").splitlines()
        summary = _read(scratch, "session-summary.md")
        report = json.loads(_read(scratch, "reports/*.json"))
        # A real model takes longer over its first call than the worker over an offer.
        _play(plugin, scratch, [start, prompt])
        told = _play(plugin, scratch, [call])
    if report["context"]["report_id"] not in told:
        raise RecorderError("the hooks ran, but offered no earlier work.")
    offer = json.loads(told)["hookSpecificOutput"]["additionalContext"]
    return Rehearsal([*map(json.loads, log)], summary, report, prompt["prompt"], offer)


def _play(plugin: Path, scratch: Path, payloads: list[Json]) -> str:
    """What the hooks printed, once their workers have ended too."""
    environment = {
        "HOME": str(scratch),
        "PATH": os.environ.get("PATH", os.defpath),
        "SESSION_RECORDER_HOME": str(scratch / "store"),
        "CLAUDE_PROJECT_DIR": str(scratch / "shop"),
    }
    with awaiting_workers() as marker:
        return "".join(fire(plugin, each, environment, marker) for each in payloads)


def _read(scratch: Path, pattern: str) -> str:
    for path in (scratch / "shop" / places.PROJECT_FOLDER).glob(pattern):
        return path.read_text(encoding="utf-8")
    fault = f"the hooks ran, but wrote no {pattern}."
    if (errors := scratch / "store/errors.jsonl").exists():
        fault += f" {json.loads(errors.read_bytes().splitlines()[0])['error']}"
    raise RecorderError(fault)
