# The first process of a shadow's container. It needs a POSIX shell and no other program.
#
# It reads one line of shell at a time from the server, and runs one command at a time, so every other process in the
# container is that command's. Its replies share the command's output: each is the marker $1, some words and a line end,
# in one write. When its input ends, as it does if the server dies, it exits, and the container with it.
marker=$1
newline='
'
exec 3<&0 </dev/null

reply() { printf '%s%s\n' "$marker" "$*"; }

obey() {
  while IFS= read -r order <&3; do
    [ "$order" != end ] || return 0
    eval "$order"
  done
  return 1
}

# usage replies with the command's live processes and their pages of memory that no file backs, and with the clock ticks
# and bytes written of all processes so far.
usage() {
  processes=0 pages=0 ticks=0 written=0
  read -r self rest </proc/self/stat
  for process in /proc/[0-9]*; do
    [ "$process" != "/proc/$self" ] || [ "$self" = 1 ] || continue
    read -r stat <"$process/stat" || continue
    set -- ${stat##*) }
    ticks=$((ticks + ${12:-0} + ${13:-0} + ${14:-0} + ${15:-0}))
    while read -r name count; do
      [ "$name" != write_bytes: ] || written=$((written + count))
    done <"$process/io"
    [ "$process" != /proc/1 ] && [ "$1" != Z ] && read -r size resident shared rest <"$process/statm" || continue
    processes=$((processes + 1)) pages=$((pages + resident - shared))
  done 2>/dev/null
  reply usage $processes $pages $ticks $written
}

signal() { kill -s "$1" -- -1 2>/dev/null || kill -"$1" -1 2>/dev/null; }

# run takes a folder, a count of variables, those variables and a program. The command stays in the foreground,
# because one in the background would ignore SIGINT, so a child takes the server's orders meanwhile.
run() {
  (
    trap '' TERM HUP INT QUIT
    obey || signal KILL
  ) &
  listener=$!
  { (launch "$@" 2>&4 3<&- 4>&-); } 4>&2 2>/dev/null # the shell's own word on a killed command is no output of it
  reply exit $?
  wait $listener
}

launch() {
  cd "$1" || exit 126
  count=$2
  shift 2
  while [ "$count" -gt 0 ]; do
    export "$1"
    count=$((count - 1))
    shift
  done
  if [ -x "$VIRTUAL_ENV/bin/python" ]; then PATH=$VIRTUAL_ENV/bin:$PATH; else unset VIRTUAL_ENV; fi
  export PATH="$HOME/.local/bin:$PATH"
  if [ "$1" = bash ] && ! command -v bash >/dev/null; then
    shift $(($# - 1))
    set -- /bin/sh -c "$1"
  fi
  exec "$@"
}

# finish marks the end of a command's two outputs.
finish() {
  reply finished
  reply finished >&2
}

# Commands get another home folder, and rustup keeps its toolchains in the image's.
[ ! -d "$HOME/.rustup" ] || export RUSTUP_HOME="${RUSTUP_HOME:-$HOME/.rustup}"
while read -r name kilobytes rest && [ "$name" != KernelPageSize: ]; do :; done </proc/self/smaps
reply ready "${kilobytes:-4}"
while obey; do :; done
