# shellcheck shell=sh disable=SC2034,SC2154
# Prints the oldest letter that waits for this $payload's session at this $moment, and sets
# $listening if the worker wants to see the session's calls. See recorder/live/mailbox.py.
# It starts no program, but for an agent's $is_unheard while a letter waits.

key=${session_key:-session_id}

# Whether the file $1 is for the session that sent the payload, and not for a subagent of it.
# Quotes inside a JSON string are escaped, so only keys match. A tool's own input may name a
# second session; the letter then waits for another call.
is_ours() {
  [ -f "$1" ] || return
  id=${1##*/}
  id=${id%%.*}
  case $payload in
    *\""$key"\":\""$id"\"* | *\""$key"\":\ \""$id"\"*) ;;
    *) return 1 ;;
  esac
  case $payload in
    *\""$key"\":*\""$key"\":* | *\"agent_id\":\"[!\"]* | *\"agent_id\":\ \"[!\"]*) return 1 ;;
  esac
}

is_paused() {
  [ -e "$store/paused" ] || [ -e "${SESSION_RECORDER_HOME:-$HOME/.local/share/session-recorder}/paused" ]
}

# With -C, only one process can create the file that takes a letter.
set -C
for letter in "$store"/mail/*."$moment"; do
  is_ours "$letter" || continue
  eval "${is_unheard:-false}" && break
  output=
  is_paused || while IFS= read -r line; do
    output=$output$line'
'
  done <"$letter"
  if [ -z "$output" ]; then
    echo dropped >"${letter%.*}.taken"
  elif [ -z "$has_spoken" ] && true >"${letter%.*}.taken"; then
    printf %s "$output"
    has_spoken=yes
  fi
done
set +C

for flag in "$store"/mail/*.listen; do
  is_ours "$flag" && listening=yes
done
