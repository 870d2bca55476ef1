#!/bin/sh
# perf sched timehist and latency reports (exclusive)
# SPDX-License-Identifier: GPL-2.0

set -e

# shellcheck source=lib/check.sh
. "${0%/*}/lib/check.sh"

perf check feature -q libtraceevent || exit 2
[ "$(id -u)" = 0 ] || exit 2

tmp=$(mktemp -d /tmp/__perf_test.sched_reports.XXXXX)
trap 'rm -rf "$tmp"' EXIT
trap 'exit 1' INT TERM
cd "$tmp"

# report NAME: the output in NAME.timehist and NAME.latency, warnings in *.err.
report() {
	perf sched timehist -S -i "$1.data" >"$1.timehist" 2>"$1.timehist.err" &&
	perf sched latency -p -i "$1.data" >"$1.latency" 2>"$1.latency.err"
}

# in_msec NAME: latency's rows as "TASK RUNTIME MAX_DELAY", whatever units it chose.
in_msec() {
	awk -F '|' 'function msec(cell, part, n) {
			n = split(cell, part, " ")
			return part[n - 1] * scale[part[n]]
		}
		BEGIN { scale["ns"] = 1e-6; scale["us"] = 1e-3; scale["ms"] = 1; scale["s"] = 1e3 }
		NF > 6 { printf "%s %.6f %.6f\n", $1, msec($2), msec($5) }' "$1.latency"
}

reads_pipe() {
	perf sched record -q -o - -- sleep 0.1 | tee pipe.data |
		perf sched timehist -S >stdin.timehist &&
	report pipe && cmp stdin.timehist pipe.timehist &&
	grep -q ' sleep\[' pipe.timehist && grep -q ' sleep:' pipe.latency &&
	[ "$(grep -c '^ *[0-9][0-9.]* \[' pipe.timehist)" -eq \
	  "$(perf script -i pipe.data -F event | grep -c sched_switch)" ]
}

# Interrupt the reader once it waits for more, and only then end its input.
# shellcheck disable=SC2016
survives_interrupt() {
	{
		cat pipe.data
		for _ in $(seq 100); do
			sleep 0.1
			! grep -qs pipe_read "/proc/$(cat reader)/wchan" || break
		done
		kill -INT "$(cat reader)"
	} | sh -c 'echo $$ >reader; exec perf sched latency -p -i -' >stdin.latency &&
	cmp stdin.latency pipe.latency
}

# The CPU follows the header, identifier, ip, pid and tid, and time.
refuses_cpu() {
	perf record -q -B --sample-identifier -e sched:sched_switch -a -o bad.data -- sleep 0.01 &&
	at=$(perf report -D -i bad.data 2>&1 | awk '/RECORD_SAMPLE/ && !n++ { print $3 }') &&
	printf '\377\377\377\377' |
		dd of=bad.data bs=1 seek=$((at + 40)) conv=notrunc status=none &&
	! perf sched timehist -i bad.data >/dev/null 2>bad.err && grep -q 'CPU -1' bad.err &&
	! perf sched latency -i bad.data >/dev/null 2>bad.err && grep -q 'CPU -1' bad.err
}

masks_newline() {
	perf sched record -q -B -o newline.data -- \
		sh -c 'printf "new\nline" >/proc/self/comm; sleep 0.01; sleep 0.01' &&
	perf sched timehist --next -i newline.data >newline.timehist 2>/dev/null &&
	grep -q '] *new?line\[' newline.timehist && grep -q 'next: new?line\[' newline.timehist
}

# Each thread in NAME.truth, a "name tid pid" line, has one row in the summary.
summary_lists_threads() {
	awk '{ print $1 "[" $2 ($2 == $3 ? "" : "/" $3) "]" }' "$1.truth" | sort >want &&
	awk '$1 ~ /^life-/ { print $1 }' "$1.timehist" | sort | cmp - want
}

map_lists_threads() {
	awk '{ print $1 ":" $2 }' "$1.truth" | sort >want &&
	perf sched map -i "$1.data" --color-pids "$(awk '{ print $2; exit }' "$1.truth")" >legend &&
	awk '$NF ~ /^life-/ { print $NF }' legend | sort | cmp - want
}

latency_lists_threads() {
	awk '{ print $1 ":" $2 }' "$1.truth" | sort >want &&
	awk '$1 ~ /^life-/ { print $1 }' "$1.latency" | sort | cmp - want
}

# Give the threads in NAME.local the ids that the kernel has in its tracepoints.
make_ids_global() {
	perf script -i "$1.data" -F trace:tid,event,trace | awk '
		NR == FNR && $1 > 0 && /sched_process_fork/ {
			pid = substr($4, 5)
			tid[n++] = substr($6, 11)
		}
		NR == FNR { next }
		{ print $1, tid[FNR - 1], pid }' - "$1.local" >"$1.truth"
}

no_nameless_row() {
	! grep -E ' :-?[0-9]+' "$@"
}

# Of the reports' own.  The session's, as of events out of order, break the line.
no_warning() {
	! grep 'Warning: ' "$@"
}

# ran_less_than NAME COMM MSEC, by the summary.
ran_less_than() {
	awk -v comm="$2[" -v most="$3" 'index($1, comm) == 1 { n++; msec += $4 }
		END { exit !n || msec >= most }' "$1.timehist"
}

# waits_below NAME COMM MSEC, in timehist's rows.
waits_below() {
	awk -v comm="$2[" -v most="$3" 'index($3, comm) == 1 { rows++; long += $4 >= most }
		END { exit !rows || long }' "$1.timehist"
}

no_idle_claim() {
	! grep 'idle entire' "$1.timehist" && grep -q 'idle time unknown' "$1.timehist"
}

# The run time of thread life-1 is above 0, and the same in both reports.
run_times_agree() {
	in_msec "$1" |
	awk 'NR == FNR && $1 ~ /^life-1\[/ { timehist = $4 }
	     NR != FNR && $1 ~ /^life-1:/ { latency = $2 }
	     END { exit !(timehist > 0 && (timehist - latency) ^ 2 < 0.002 ^ 2) }' "$1.timehist" -
}

# delays_below NAME COMM MSEC, in both reports.
delays_below() {
	in_msec "$1" | awk -v comm="$2" -v most="$3" '
		NR == FNR && index($3, comm "[") == 1 { rows++; long += $5 >= most }
		NR != FNR && index($1, comm ":") == 1 { tasks++; long += $3 >= most }
		END { exit !rows || !tasks || long }' "$1.timehist" -
}

expect reads_pipe
expect survives_interrupt
expect refuses_cpu
expect masks_newline

perf sched record -q -B -o lives.data -- perf test -w shortlived recycle >lives.truth
expect [ "$(wc -l <lives.truth)" -eq 22 ]
expect report lives
expect summary_lists_threads lives
expect map_lists_threads lives
expect latency_lists_threads lives
expect no_nameless_row lives.timehist lives.latency
expect no_warning lives.timehist.err lives.latency.err

unshare --pid --fork --mount-proc \
	perf sched record -q -B -o pidns.data -- perf test -w shortlived >pidns.local
make_ids_global pidns
expect [ "$(wc -l <pidns.truth)" -eq 20 ]
expect report pidns
expect summary_lists_threads pidns
expect map_lists_threads pidns
expect latency_lists_threads pidns
expect no_nameless_row pidns.timehist pidns.latency

# A task that changes its id on the CPU is no sign of a missing switch.
perf sched record -q -B -o exec.data -- perf test -w shortlived exec >/dev/null
expect report exec
expect no_warning exec.timehist.err exec.latency.err

if [ "$(getconf _NPROCESSORS_ONLN)" -gt 1 ]; then
	perf record -q -B -C 0 -e sched:sched_switch -o cpu.data -- taskset -c 0 sleep 0.01
	expect report cpu
	expect grep -q 'only some CPUs' cpu.timehist.err

	# With its switches hidden, CPU 1 looks as if one task had it to itself.
	perf record -q -B -a -e sched:sched_stat_runtime -e sched:sched_switch --filter 'CPU == 0' \
		-o busy.data -- taskset -c 1 sh -c 'taskset -c 0 sleep 0.01; :'
	expect report busy
	expect grep -q 'CPU  1 idle time unknown' busy.timehist
else
	skip_cases "recording only some CPUs needs two"
fi

# cat runs between two waits, while perf is stopped and its buffer is full.
mkfifo lost.fifo
# shellcheck disable=SC2016
perf record -q -B -a -m 16 -e sched:sched_switch,sched:sched_waking -o lost.data -- \
	taskset -c 0 sh -c '
	cat lost.fifo >/dev/null &
	exec >lost.fifo
	sleep 0.5; kill -STOP $PPID; perf bench sched pipe -l 1000 >/dev/null
	echo; sleep 1; kill -CONT $PPID; sleep 0.5; exec >&-; wait'
expect report lost
expect waits_below lost cat 1900
expect grep -q 'events were lost' lost.timehist.err
expect grep -q 'events were lost' lost.latency.err

# Without -a, nothing marks the end of the sleep, which must not count as a run.
perf record -q -B -e sched:sched_switch,sched:sched_waking -o task.data -- \
	taskset -c 0 sh -c 'sleep 2; sleep 0.01'
expect report task
expect ran_less_than task sh 1900
expect no_idle_claim task
expect grep -q 'Record with -a' task.timehist.err
expect grep -q 'Record with -a' task.latency.err

# The same with a filter, which the header does not tell of.
perf record -q -B -a -e sched:sched_switch --filter 'prev_comm == "sh"' -o filter.data -- \
	taskset -c 0 sh -c 'sleep 2; sleep 0.01'
expect report filter
expect ran_less_than filter sh 1900
expect grep -q 'do not follow' filter.timehist.err

perf record -q -B -a -e sched:sched_switch -m 1024 -o switches.data -- \
	perf test -w shortlived >switches.truth
expect report switches
expect summary_lists_threads switches
expect latency_lists_threads switches
expect run_times_agree switches
expect grep -q sched_waking switches.latency.err

# cat is woken twice, 2 s apart.  A filter on its priority hides the first run.
mkfifo fifo
# shellcheck disable=SC2016
perf record -q -B -a -o pair.data -e sched:sched_waking \
	-e sched:sched_switch --filter 'prev_prio != 137 && next_prio != 137' -- sh -c '
	cat fifo >/dev/null &
	exec >fifo
	sleep 0.5; renice 17 $! >/dev/null; echo; sleep 2; renice 0 $! >/dev/null; exec >&-; wait'
expect report pair
expect delays_below pair cat 1900

# No switch to sleep is recorded, so it has no delay, but it did run.
perf record -q -B -a -o unseen.data -e sched:sched_waking,sched:sched_stat_runtime \
	-e sched:sched_switch --filter 'next_prio != 139' -- nice -n 39 sh -c 'sleep 0.01; :'
expect report unseen
expect grep -q ' sleep:' unseen.latency

all_passed
