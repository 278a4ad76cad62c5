#!/bin/bash
# This script is process 1 of every sandbox, which nothing inside can signal. When it exits, the kernel ends the rest.
#
#   input:  an archive of the command's files. After it, a line means "stop the program", and the end of the input
#           means that the harness is gone.
#   output: "ready", an archive of the program's output and (if wanted) of its folder, and the program's exit status.
#   errors: the program's error output, as it comes.
#
# Its variables start with _, to leave alone any that are meant for the program.
_archive_size=$1
_folder=$2
_returns_folder=$3
_max_seconds=$4
_poll_seconds=$5
shift 5

if [ $$ != 1 ]; then
  echo "the sandbox has no process namespace of its own" >&2
  exit 1
fi
if ! _problem=$({ head -c "$_archive_size" | tar -xf - -C /; } 2>&1); then
  echo "$_problem" >&2
  exit 1
fi
echo ready

# From here on only the program's errors go out, through descriptor 3. Our own are dropped.
exec 3>&2 2>/dev/null
(
  ulimit -c 0
  echo 1000 >/proc/self/oom_score_adj # when memory runs out, the kernel is to kill the program and not us
  cd "$_folder" && exec "$@" </tmp/.input >/tmp/.output 2>&3 3>&-
) &
_program=$!

# Wait for the program. Only builtins are used until the rest are dead, since it may have used up the processes.
_status=''
SECONDS=0
while [ -z "$_status" ] && kill -0 $_program; do
  if read -r -t "$_poll_seconds"; then
    _status=stopped
  elif (($? <= 128)); then # `read` met the end of the input, and did not merely time out
    exit 1
  fi
  if ((SECONDS > _max_seconds)); then
    _status=late
  fi
done
if [ -z "$_status" ]; then
  wait $_program
  _status=$?
fi

# Kill every other process, until there is none left to signal. `read` stands in for `sleep`.
for ((_tries = 0; _tries < 500; _tries++)); do
  kill -9 -1 || break
  read -r -t 0.01
done

chmod -R u+rwX "$_folder" /tmp
tar -cf - -C / ${_returns_folder:+"${_folder#/}"} tmp/.output
printf '\nstatus %s\n' "$_status"
