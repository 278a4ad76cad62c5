#!/bin/bash
# Process 1 of every sandbox, which nothing inside can signal. When it exits, the kernel ends all the rest.
#
#   input:  an archive of SIZE bytes. After it, a line means "stop the program", and the end means "the harness is gone".
#   output: "ready", an archive of the program's output and (if WANTED) of FOLDER, and the program's exit status.
#   errors: the program's error output, as it comes.
#
# Its variables start with _, to leave alone any that are meant for the program.
_size=$1 _folder=$2 _wanted=$3 _seconds=$4 _tick=$5
shift 5
[ $$ = 1 ] || { echo "the sandbox has no process namespace of its own" >&2; exit 1; }
_trouble=$({ head -c "$_size" | tar -xf - -C /; } 2>&1) || { echo "$_trouble" >&2; exit 1; }
echo ready
exec 3>&2 2>/dev/null

(
  ulimit -c 0
  echo 1000 >/proc/self/oom_score_adj
  cd "$_folder" && exec "$@" </tmp/.input >/tmp/.output 2>&3 3>&-
) &
_program=$!

# Only builtins from here until the rest are dead: the program may have used up the processes.
_status='' SECONDS=0
while [ -z "$_status" ] && kill -0 $_program; do
  if read -r -t "$_tick"; then _status=stopped; elif (($? <= 128)); then exit 1; fi
  if ((SECONDS > _seconds)); then _status=late; fi
done
[ -n "$_status" ] || { wait $_program; _status=$?; }
for ((_tries = 0; _tries < 500; _tries++)); do
  kill -9 -1 || break
  read -r -t 0.01
done

chmod -R u+rwX "$_folder" /tmp
tar -cf - -C / ${_wanted:+"${_folder#/}"} tmp/.output
printf '\nstatus %s\n' "$_status"
