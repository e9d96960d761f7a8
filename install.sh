#!/usr/bin/env bash
# Plain POSIX, so that bash 3.2 and sh run it too. Its one job is to find a Python;
# recorder/installing does the rest.
set -e

usage() {
  cat <<'END'
Usage: bash install.sh [--agent=NAME] [--demo] [--no-backfill] | --check

Installs session-recorder: a private environment, the command, and hooks for each
coding agent that is installed.

  --agent=NAME   only for this agent: claude, codex, copilot, gemini or opencode
  --demo         then record a bundled session, and print what comes of it
  --no-backfill  do not turn past sessions into reports
  --check        install nothing; fire the installed hooks and report faults

SESSION_RECORDER_PYTHON chooses the Python to build the environment with.
END
}

root=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
# shellcheck source=hooks/locate.sh
. "$root/hooks/locate.sh"

check=
for option in "$@"; do
  case $option in
    --agent=* | --demo | --no-backfill | --from-hook | --repair) ;;
    --check) check=1 ;;
    -h | --help) usage && exit ;;
    *) echo "install.sh: unknown option $option. See bash install.sh --help." >&2 && exit 2 ;;
  esac
done

if [ -n "$check" ]; then
  if "$python" -I -c 'import recorder.cli.installation' 2>/dev/null; then
    exec "$python" -I -m recorder doctor
  elif [ -f "$store/runtime/python" ]; then
    fault="the environment in $store/runtime is broken, or its Python is gone"
  else
    fault="session-recorder is not installed in $store"
  fi
  echo "install.sh: $fault. Run bash install.sh." >&2
  exit 1
fi

# Hooks fire many times a minute. After a failure, they leave five minutes between tries.
failed=$store/install-failed
if [ "${1-}" = --from-hook ] && [ -f "$failed" ]; then
  age=$(($(date +%s) - $(date -r "$failed" +%s)))
  if [ "${age#-}" -lt 300 ]; then exit; fi
fi

# shellcheck source=hooks/find_python.sh
. "$root/hooks/find_python.sh"
if ! find_python && [ -n "$uv" ]; then
  echo "Fetching a Python with uv ..."
  (
    umask 077
    cd "$root"
    UV_PYTHON_INSTALL_DIR=$store/runtime/pythons UV_PYTHON_INSTALL_BIN=0 "$uv" python install 3.13
  ) || true
  find_python || true
fi
if [ -z "$found" ]; then
  if [ "${1-}" = --from-hook ]; then echo "$NO_PYTHON." | tee "$failed" >"$store/install.log"; fi
  echo "install.sh: $NO_PYTHON, and try again." >&2
  exit 1
fi

exec "$found" -I -B -c '
import sys
sys.path.insert(0, sys.argv[1])
from recorder.installing.environment import main
main()
' "$root" "$uv" "$@" </dev/null
