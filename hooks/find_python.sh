# shellcheck shell=sh disable=SC2034,SC2154
# `find_python` sets $found to a Python that we can be installed with, and $uv to uv if it
# is there. A client that was started from a desktop has few folders on its PATH.

NO_PYTHON="session-recorder needs Python 3.11 to 3.15 (to 3.14 on macOS 13 and 14), with its venv module and SQLite 3.35 or newer, and found none. Install one, or uv"

is_suitable() {
  # Apple's is too old, and offers to install the developer tools when it is run.
  [ "$1" = /usr/bin/python3 ] && [ -d /System/Library ] && return 1
  [ -x "$1" ] && "$1" -I -c '
import platform, sqlite3, sys, sysconfig
if not sys.argv[1]:
    import ensurepip
sqlite3.connect(":memory:").execute("CREATE VIRTUAL TABLE words USING fts5(text)")
assert sys.version_info >= (3, 11) and sqlite3.sqlite_version_info >= (3, 35)
# Our pins have wheels for no other, so only a user who has compilers would choose one.
if not sys.argv[2]:
    assert sys.version_info < ((3, 15) if "" < platform.mac_ver()[0] < "15" else (3, 16))
    assert sys.implementation.name == "cpython" and not sysconfig.get_config_var("Py_GIL_DISABLED")
' "$uv" "${SESSION_RECORDER_PYTHON-}" </dev/null >/dev/null 2>&1 && found=$1
}

find_python() {
  found=
  for uv in "$(command -v uv)" "$HOME/.local/bin/uv" "$HOME/.cargo/bin/uv" \
    /opt/homebrew/bin/uv /usr/local/bin/uv ""; do
    [ -x "$uv" ] && break
  done
  if [ -n "${SESSION_RECORDER_PYTHON-}" ]; then
    is_suitable "$(command -v "$SESSION_RECORDER_PYTHON")" && return
    # The user's choice stands, so uv is not asked for another.
    uv=
    NO_PYTHON="${NO_PYTHON%%, and found*}, and SESSION_RECORDER_PYTHON names none. Correct or unset it"
    return 1
  fi
  for candidate in python3 python3.15 python3.14 python3.13 python3.12 python3.11; do
    is_suitable "$(command -v "$candidate")" && return
  done
  for place in "$HOME/.local" "${PYENV_ROOT:-$HOME/.pyenv}"/versions/* \
    "$HOME"/.local/share/mise/installs/python/* "$HOME"/.asdf/installs/python/* \
    "$HOME"/.local/share/uv/python/* "$store"/runtime/pythons/* \
    "$HOME"/miniforge3 "$HOME"/miniconda3 "$HOME"/anaconda3 "$HOME/.nix-profile" \
    /opt/homebrew /home/linuxbrew/.linuxbrew /usr/local /opt/local \
    /Library/Frameworks/Python.framework/Versions/* /usr; do
    for candidate in "$place"/bin/python3 "$place"/bin/python3.[1-9][0-9]; do
      is_suitable "$candidate" && return
    done
  done
  [ -n "$uv" ] && is_suitable "$(cd / && "$uv" python find --system '>=3.11' 2>/dev/null)"
}
