#!/usr/bin/env bash
# Usage: bash uninstall.sh [--force] [--remove-data]
set -e

root=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
# shellcheck source=hooks/locate.sh
. "$root/hooks/locate.sh"

if "$python" -I -c 'import recorder.cli.installation' 2>/dev/null; then
  exec "$python" -I -m recorder uninstall "$@"
fi

# The environment is gone or broken, and the uninstaller needs only the standard library.
for name in python3 python3.14 python3.13 python3.12 python3.11; do
  if "$name" -I -c 'import tomllib' 2>/dev/null; then
    exec "$name" -I -B -c '
import sys
sys.path.insert(0, sys.argv.pop(1))
from recorder.installing.removal import main
main()
' "$root" "$@"
  fi
done
echo "uninstall.sh: needs Python 3.11 or newer, and found none on PATH." >&2
exit 1
