=== the JSON of locks, why and diff keeps the version, keys and types of commit 91dcb07
See the README beside the recordings. The C library is not there, so its frames have no names.
>>> again
cp -r "$data/../../91dcb07" old && unxz old/*.xz && mkdir -p root/tmp && mv old/bank root/tmp
mv old/*.data . || exit
sched() {
	perf sched "${@:2}" --json --kallsyms old/kallsyms --symfs root >"$1.json" 2>said || cat said
}
sched locks waits -i quota.data --locks
sched why why -i quota.data -t 186
sched critical why -i quota.data -t 186 --critical
sched paths why -i quota.data -c teller
sched diff diff free.data quota.data --all
$ bash again
$ for name in locks why critical paths diff; do keeps '.version, shape' old/$name.json $name.json || echo "in $name"; done

=== threads keep their times, and their quota
$ keeps '.threads[] | [.tid, .start_ns, .end_ns, .running_ns, .runnable_why_ns, .unknown_ns, ([.blocked_ns[]] | add), .throttled_by]' {old/,}locks.json

=== futexes keep their names and times
$ keeps '.locks[] | select(.kind == "futex") | [.pid, .address, .name, .ns, .count, .longest_ns, .longest_start_ns]' {old/,}locks.json
$ keeps '.idle_locks[] | [.pid, .address, .name, .ns, .count]' {old/,}locks.json

=== paths keep each segment
$ for name in why critical paths; do keeps '.paths[]? // . | .tid as $of | .path[] | [$of, .start_ns, .end_ns, .tid, .state, .runnable_why_ns]' old/$name.json $name.json || echo "in $name"; done

=== differences keep their times
$ keeps '.causes[], .changes[] | [.name, .cause, .before_ns, .after_ns, .change_ns]' {old/,}diff.json

=== and their counts, but for those of waits for a CPU, which are now by reason
$ keeps '.causes[], .changes[] | select(.cause | test("cpu|throttled") | not) | [.name, .cause, .before_count, .after_count]' {old/,}diff.json

=== the ftrace text of commit e3f1604 gives each thread the runs that its switches show
awk adds them up, in microseconds, for the workload's threads. They start after the part that
was overwritten.
>>> runs.awk
/ sched_switch: / {
	match($0, /[0-9]+\.[0-9]+:/); split(substr($0, RSTART, RLENGTH - 1), t, ".")
	now = t[1] * 1000000 + t[2]
	match($0, /prev_pid=[0-9]+/); prev = substr($0, RSTART + 9, RLENGTH - 9) + 0
	match($0, /next_pid=[0-9]+/); since[substr($0, RSTART + 9, RLENGTH - 9) + 0] = now
	ran[prev] += now - since[prev]
}
END { for (tid = 80; tid <= 100; tid++) printf "[%d,75,%d]\n", tid, ran[tid] }
$ unxz <"$data/../../e3f1604/trace.xz" >trace && perf sched waits -i trace --json 2>said | jq -c '.threads | sort_by(.tid)[] | select(.tid >= 80 and .tid <= 100) | [.tid, .pid, .running_ns / 1000]' | diff - <(awk -f runs.awk trace)
