# shellcheck shell=sh
# Saves one hook payload in the inbox (see recorder/live/inbox.py). Then, by $mode:
#   save    nothing more
#   work    starts the worker, and does not wait
#   answer  runs the handler, and then the worker if the handler asks for it
#   guard   does so if the command that is about to run may pack the project
# At the $moment "prompt" or "tool", mail.sh also prints what the worker has left. To
# `answer` at a "tool" or a "failure" is to look for a failed command's fix. An agent with
# no hook for failures gives $signs: patterns of a payload that may tell of one, and perhaps
# $proof, a command that succeeds if it does, and prints any more of the error. One whose
# payload has no "session_id" gives its $session_key. $is_unheard is a command that succeeds
# if the session's own model would not get what this hook prints.
# Users wait on every tool call, so the client's own shell reads this file, and `cat` is
# the only program that `save` starts. hooks.json makes that shell exit 0, come what may.
exec 2>/dev/null
umask 077
# Any other agent's hook sets $root, and gives `agent=NAME` and its own variables as arguments.
if [ $# = 0 ]; then
  root=$CLAUDE_PLUGIN_ROOT
  unset signs proof session_key is_unheard
  set -- agent=claude "CLAUDE_PROJECT_DIR=$CLAUDE_PROJECT_DIR" \
    "CLAUDE_CODE_ENTRYPOINT=$CLAUDE_CODE_ENTRYPOINT" \
    "CLAUDE_CODE_STARTER_SAVES_NOTHING=$CLAUDE_CODE_STARTER_SAVES_NOTHING"
fi
# shellcheck source=hooks/locate.sh
. "$root/hooks/locate.sh"

# Starts the function $1 of recorder/handlers/main.py, and does not wait. If our Python
# is not there yet, or no longer runs us, the installer goes first.
detach() {
  trap '' HUP
  # shellcheck disable=SC2016
  /bin/sh -c '"$0" -I -c "from $1 import $2; $2()" || "$0" -I -c "import $1" ||
    exec /bin/sh "$3" --from-hook' "$python" recorder.handlers.main "$1" "$installer" &
} </dev/null >/dev/null 4<&-

# Saves the payload under the folder $1; the rest go into its header. The handler reads
# the file through descriptor 4, since a drain may remove it first.
save() {
  folder=$1/.v2
  shift
  name=$$-$PPID
  while [ -e "$folder/$name" ]; do name=$name-; done
  file=$folder/$name
  [ -d "$folder" ] || mkdir -p "$folder"
  # A full disk may have left the last name without its line's end.
  printf '\n%s\n' "$name" >>"$folder/.order" &&
    printf '%s\0' 2 "$PPID" "$@" "CLAUDE_CONFIG_DIR=$CLAUDE_CONFIG_DIR" \
      "TRANSCRIPT_TEMPLATE=$TRANSCRIPT_TEMPLATE" "TRANSCRIPT_OUTPUT_DIR=$TRANSCRIPT_OUTPUT_DIR" \
      "TRANSCRIPT_TOOLS_DIR=$TRANSCRIPT_TOOLS_DIR" '' >"$file" &&
    command exec 4<"$file" &&
    printf %s "$payload" >>"$file" &&
    return
  rm -f "$file"
  return 1
}

# Whether the payload holds all the words of an error that has a known fix. Python is
# quicker with a long one.
may_have_fix() {
  [ -f "$store/fixes.db" ] || return
  [ -f "$store/fix-words" ] && [ ${#payload} -lt 100000 ] || return 0
  { printf '%s\n' "$payload" && eval "${proof-}"; } | LC_ALL=C awk '
    NR == FNR { text = text tolower($0); next }
    { for (word = 1; word <= NF; word++) if (!index(text, $word)) next; found = 1; exit }
    END { exit found ? 0 : 3 }' - "$store/fix-words"
  [ $? != 3 ]
}

# A variable that came with the environment would be passed on to each program.
unset payload output has_spoken listening is_broken
# It is held here until it is saved whole, so that a disk which fills loses nothing.
payload=$(cat)

if [ "${mode-}" = guard ]; then
  # The client also sends any command that it cannot match against the hook's "if".
  # One that names the link means to have it, or to leave it out.
  case $payload in *.session-recorder*) exit ;; *hatch* | *"zip "*) mode=answer ;; *) exit ;; esac
fi

# A session outlives `uninstall`, and would set the plugin up again from the user's clone.
# Only a new install ends this: the client starts with it, or lists it.
if [ -f "$store/uninstalled" ] && [ "$1" = agent=claude ]; then
  case ${starting-}$payload in
    yes*'"source":"startup"'*) ;;
    *) grep -q '"session-recorder@' "${CLAUDE_CONFIG_DIR:-$HOME/.claude}/plugins/installed_plugins.json" || exit ;;
  esac
  rm -f "$store/uninstalled"
fi

if ! save "$store/inbox" "$@"; then
  # The store is full or read-only. The payload waits in a folder that is the user's alone,
  # on the first disk with room: one that outlasts a restart, a logout, or neither.
  for spare in "${TMPDIR:-/var/tmp}" "${TMPDIR:-/tmp}" ${XDG_RUNTIME_DIR:+"$XDG_RUNTIME_DIR"}; do
    spare=$spare/session-recorder-$(id -u)
    mkdir "$spare"
    # shellcheck disable=SC3067
    [ ! -L "$spare" ] && [ -O "$spare" ] && save "$spare/$store" "$@" && break
  done
  [ "${starting-}" = yes ] &&
    echo '{"systemMessage": "session-recorder cannot write to its store. Run: session-recorder doctor"}'
  exit
fi

handling=${mode-}
set -f
for sign in ${signs-}; do
  case $payload in *$sign*) eval "${proof-}" >/dev/null && handling=answer ;; esac
done
set +f
case $handling/${moment-} in
  answer/tool | answer/failure) may_have_fix || handling=save ;;
esac

if [ "$handling" = answer ] && [ -x "$python" ]; then
  "$python" -I -c 'import gc; gc.disable(); from recorder.handlers.main import answer; answer()' <&4
  case $? in
    0) exit ;;
    4) handling=$mode ;;
    # It could not even import us, as after an upgrade of the system's Python.
    1 | 126 | 127 | 134) is_broken=yes ;;
  esac
fi
case $handling/${moment-} in
  save/tool | work/prompt)
    # shellcheck source=hooks/mail.sh
    . "$root/hooks/mail.sh"
    ;;
esac
if [ "$handling" = save ]; then
  # A project that takes up hatchling must lose our link before its first build.
  case $payload in *hatchling* | *"hatch new"* | *"backend hatch"*) listening=yes ;; esac
  [ -n "$listening" ] && [ -x "$python" ] && detach listen
  exit
fi
[ -x "$python" ] || is_broken=yes
if [ "${starting-}" = yes ] && [ -n "$is_broken" ]; then
  # shellcheck source=hooks/trouble.sh
  . "$root/hooks/trouble.sh"
fi
detach work
