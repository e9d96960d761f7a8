# shellcheck shell=sh disable=SC2034,SC2154
# From $root (the plugin), sets $store and $python (empty until we are set up), with no fork.
store=${SESSION_RECORDER_HOME:-${XDG_DATA_HOME:-$HOME/.local/share}/session-recorder}
case $store in \~/*) store=$HOME/${store#??} ;; esac
python=
for pointer in "$root/hooks/python" "$store/runtime/python"; do
  if [ -f "$pointer" ] && IFS= read -r python <"$pointer" && [ -x "$python" ]; then
    break
  fi
done
