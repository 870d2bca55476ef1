// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include "util/debug.h"
#include "util/sched/model/blame.h"
#include "util/sched/model/read.h"
#include "tests.h"

/*
 * An event. In a script it is "TIME CPU CURRENT OP TID", with the time in ms:
 *
 *   S, R, X  a switch to TID, leaving CURRENT in that state; p if preempted
 *   F, G     as R, and both are real-time threads, or just TID is
 *   w, i, n  a wakeup of TID: plain, from an interrupt, or of a new thread
 *   d, r     a state dump that finds TID asleep, or in state R
 *   f, e     CURRENT forks TID, or begins to exit
 *   g        CURRENT is in process TID
 *   l        CPU loses events from now until time TID
 *   m        TID migrates to the CPU after CPU
 *   q, u     the quota of cgroup TID runs out on CPU, or is refilled
 *   c        CURRENT is in cgroup TID, of which no path is known
 *   O, I     half a switch: CURRENT falls asleep, or gets the CPU
 *   D, b     a switch to TID in state D; an event which says that TID slept in I/O
 *   .        any other event
 *
 * Every sleep is a poll, and every wakeup comes from a pipe.
 */
struct event {
	u64 time;
	int cpu;
	int current;
	char op;
	int tid;
};

static int feed(struct sched_recording *rec, const struct event *e)
{
	struct sched_event ev = {
		.ctx = { .time = e->time, .cpu = e->cpu, .tid = e->current },
		.kind = SCHED_EV_RUNNING,
		.tid = e->tid,
	};
	struct sched_sleep sleep = {
		.state = strchr("prFG", e->op) ? 'R' : strchr("dO", e->op) ? 'S' : e->op,
		.preempted = e->op == 'p',
		.rank = e->op == 'F',
		.next_rank = e->op == 'F' || e->op == 'G',
		.clue.cause = SCHED_CAUSE_POLL,
	};

	if (strchr("SRXDpFG", e->op)) {
		ev.kind = SCHED_EV_SWITCH;
		ev.sleep = sleep;
	} else if (strchr("win", e->op)) {
		ev.kind = SCHED_EV_WAKEUP;
		ev.wakeup = (struct sched_wakeup){
			.target_cpu = e->cpu,
			.new_thread = e->op == 'n',
			.waker = e->op == 'i' ? SCHED_WAKER_IRQ : SCHED_WAKER_THREAD,
			.clue.cause = SCHED_CAUSE_PIPE,
		};
	} else if (strchr("dr", e->op)) {
		ev.kind = SCHED_EV_DUMP;
		ev.dump = (struct sched_dump){ .sleep = sleep, .pid = e->tid, .cpu = e->cpu };
	} else if (e->op == 'f') {
		ev.kind = SCHED_EV_FORK;
	} else if (e->op == 'e') {
		ev.kind = SCHED_EV_EXIT;
	} else if (e->op == 'l') {
		ev.kind = SCHED_EV_HOLE;
		ev.hole = (struct sched_hole){ .from = e->time, .to = e->tid * NSEC_PER_MSEC };
	} else if (e->op == 'g') {
		ev.current.pid = e->tid;
	} else if (e->op == 'c') {
		ev.current.cgroup = e->tid;
	} else if (e->op == 'm') {
		ev.kind = SCHED_EV_MIGRATE;
		ev.migrate = (struct sched_migrate){ .from_cpu = e->cpu, .to_cpu = e->cpu + 1 };
	} else if (strchr("qu", e->op)) {
		ev.kind = e->op == 'q' ? SCHED_EV_THROTTLE : SCHED_EV_UNTHROTTLE;
		ev.quota = (struct sched_quota){ .cgroup = e->tid, .cpu = e->cpu };
	} else if (strchr("OI", e->op)) {
		ev.kind = e->op == 'O' ? SCHED_EV_SWITCH_OUT : SCHED_EV_SWITCH_IN;
		ev.sleep.state = sleep.state;
	} else if (e->op == 'b') {
		ev.kind = SCHED_EV_BLOCKED;
		ev.sleep.iowait = true;
	}
	return sched_recording__add(rec, &ev);
}

/* Thread 10's intervals, as "WHAT START-END", and "<TID" for a waker. */
struct script {
	const char *name;
	const char *events;
	const char *expected;
	struct sched_scope scope;
};

static const struct script scripts[] = {
	{ "a whole life",
	  "1 0 5 . 0, 2 0 5 n 10, 3 0 5 S 10, 4 0 10 R 6, 6 0 6 S 10, 7 0 10 X 0, 9 0 0 . 0",
	  "runnable 2-3, running 3-4<5, runnable 4-6, running 6-7", { .wakeups = true } },
	{ "a sleep",
	  "1 0 10 S 7, 4 0 7 w 10, 5 0 7 S 10, 6 0 10 X 0",
	  "pipe 1-4<7, runnable 4-5, running 5-6<7", { .wakeups = true } },
	{ "sleeps across both edges, ended by an interrupt",
	  "1 0 5 . 0, 4 0 5 i 10, 5 0 5 S 10, 6 0 10 S 0, 9 0 0 . 0",
	  "pipe 1-4<0, runnable 4-5, running 5-6<0, poll 6-9", { .wakeups = true } },
	{ "runs across both edges",
	  "1 1 5 . 0, 4 0 10 R 6, 5 0 6 S 10, 9 1 5 . 0",
	  "running 1-4, runnable 4-5, running 5-9", { .wakeups = true } },
	{ "still waiting for a CPU at the end",
	  "1 0 5 w 10, 9 0 5 . 0",
	  "runnable 1-9", { .wakeups = true } },
	{ "first seen getting a CPU",
	  "1 0 5 . 0, 4 0 5 S 10, 5 0 10 X 0",
	  "edge 1-4, running 4-5", { .wakeups = true } },
	{ "a wakeup before the switch",
	  "1 0 10 . 0, 2 1 5 w 10, 3 0 10 S 0, 5 0 0 R 10, 6 0 10 X 0",
	  "running 1-3, runnable 3-5, running 5-6<5", { .wakeups = true } },
	{ "an early wakeup that was for an earlier sleep",
	  "1 0 10 . 0, 2 1 5 w 10, 3 0 10 S 0, 7 1 5 w 10, 8 0 0 R 10, 9 0 10 X 0",
	  "running 1-3, pipe 3-7<5, runnable 7-8, running 8-9<5", { .wakeups = true } },
	{ "preempted on the way to sleep",
	  "1 0 10 p 5, 2 0 5 w 10, 4 0 5 S 10, 5 0 10 X 0",
	  "runnable 1-4, running 4-5", { .wakeups = true } },
	{ "a missing pair of switches",
	  "1 0 10 S 0, 2 0 0 i 10, 50 0 0 i 10, 51 0 0 R 10, 52 0 10 X 0",
	  "pipe 1-2<0, missing_switch 2-50, runnable 50-51, running 51-52<0",
	  { .wakeups = true } },
	{ "a missing pair after a preemption",
	  "1 0 10 p 5, 2 0 5 S 0, 50 0 0 i 10, 51 0 0 R 10, 52 0 10 X 0",
	  "missing_switch 1-50, runnable 50-51, running 51-52<0", { .wakeups = true } },
	{ "a missing pair between two other threads",
	  "1 0 10 R 5, 50 0 6 S 10, 51 0 10 X 0",
	  "missing_switch 1-50, running 50-51", { .wakeups = true } },
	{ "a missing switch in",
	  "1 0 10 S 0, 2 0 0 i 10, 9 0 10 X 0",
	  "pipe 1-2<0, missing_switch 2-9", { .wakeups = true } },
	{ "a missing switch out",
	  "1 0 10 . 0, 3 0 10 . 0, 9 1 0 R 10, 10 1 10 X 0",
	  "running 1-3, missing_switch 3-9, running 9-10", { .wakeups = true } },
	{ "another CPU loses events",
	  "1 0 10 S 0, 3 1 0 l 6, 8 0 0 i 10, 9 0 0 R 10, 10 1 0 l 12, 13 0 10 X 0",
	  "poll 1-3, lost_events 3-6, pipe 6-8<0, runnable 8-9, running 9-13<0",
	  { .wakeups = true } },
	{ "its own CPU loses events",
	  "1 0 10 . 0, 2 0 10 . 0, 2 0 0 l 6, 6 0 10 . 0, 7 0 10 X 0",
	  "running 1-2, lost_events 2-6, running 6-7", { .wakeups = true } },
	{ "a recycled id",
	  "1 0 10 . 0, 2 0 10 X 5, 4 0 5 n 10, 5 0 5 S 10, 6 0 10 X 0",
	  "running 1-2, new, runnable 4-5, running 5-6<5", { .wakeups = true } },
	{ "a recycled id whose last switch is missing",
	  "1 0 10 . 0, 2 0 10 e 0, 4 0 5 n 10, 5 0 5 S 10, 6 0 10 X 0",
	  "running 1-2, new, runnable 4-5, running 5-6<5", { .wakeups = true } },
	{ "another thread calls exec, and swaps ids with the leader",
	  "1 0 10 g 10, 1 1 11 g 10, 2 0 10 e 0, 3 1 10 . 0, 4 0 11 X 0, 5 1 10 X 0",
	  "running 1-4, new, running 3-5", { .wakeups = true } },
	{ "a switch out that is stamped late",
	  "1 0 10 . 0, 2 0 10 . 0, 2 1 0 R 10, 1 0 10 R 0, 5 1 10 X 0",
	  "running 1-2, running 2-5", { .wakeups = true } },
	{ "a wakeup that is stamped late",
	  "1 0 10 S 0, 5 0 0 R 10, 5 1 7 w 10, 6 0 10 X 0",
	  "pipe 1-5<7, running 5-6", { .wakeups = true } },
	{ "only in the state dump",
	  "1 0 5 . 0, 2 0 5 d 10, 9 0 5 . 0",
	  "poll 1-9", { .wakeups = true } },
	{ "starved from the start",
	  "1 0 5 . 0, 2 0 5 r 10, 8 0 5 S 10, 9 0 10 X 0",
	  "runnable 1-8, running 8-9", { .wakeups = true } },
	{ "a stale state dump",
	  "1 0 5 w 10, 2 0 5 d 10, 3 0 5 S 10, 4 0 10 X 0",
	  "runnable 1-3, running 3-4<5", { .wakeups = true } },
	{ "no wakeups recorded",
	  "1 0 10 R 5, 2 0 5 S 10, 3 0 10 S 0, 8 0 0 R 10, 9 0 10 X 0",
	  "runnable 1-2, running 2-3, missing_wakeup 3-8, running 8-9", { } },
	{ "only its own events recorded",
	  "1 0 10 S 0, 4 0 7 w 10, 6 0 10 . 0, 7 0 10 e 0, 9 1 11 S 0",
	  "pipe 1-4<7, not_recorded 4-6, running 6-7", { .wakeups = true, .some_tasks = true } },
	{ "its birth, recorded for its parent and for itself",
	  "1 0 5 n 10, 2 0 5 n 10, 3 0 5 S 10, 4 0 10 X 0",
	  "runnable 1-3, running 3-4<5", { .wakeups = true, .some_tasks = true } },
	{ "only one CPU recorded",
	  "1 0 10 R 5, 8 0 5 S 10, 9 0 10 X 0",
	  "runnable 1-8, running 8-9", { .wakeups = true, .some_cpus = true, .cpus = { 1 } } },
	{ "only one CPU recorded, which went idle without it",
	  "1 0 10 R 5, 2 0 5 S 0, 8 0 0 R 10, 9 0 10 X 0",
	  "not_recorded 1-8, running 8-9", { .wakeups = true, .some_cpus = true, .cpus = { 1 } } },
	{ "only one CPU recorded, which it left",
	  "1 0 10 R 5, 2 0 5 m 10, 8 0 5 S 10, 9 0 10 X 0",
	  "not_recorded 1-8, running 8-9", { .wakeups = true, .some_cpus = true, .cpus = { 1 } } },
	{ "two losses a minute apart",
	  "1 0 10 S 5, 3 0 0 l 6, 6 0 5 . 0, 60000 0 5 . 0, 60000 0 0 l 60002, 60009 0 5 w 10",
	  "poll 1-3, lost_events 3-6, other 6-60000, lost_events 60000-60002, pipe 60002-60009<5",
	  { .wakeups = true } },
	{ "two losses so close that it may have waited for the CPU between them",
	  "1 0 10 S 5, 3 0 0 l 6, 6 0 5 . 0, 9 0 5 . 0, 9 0 0 l 12, 15 0 5 w 10",
	  "poll 1-3, lost_events 3-12, pipe 12-15<5", { .wakeups = true } },
	{ "first seen after a loss",
	  "1 0 5 . 0, 1 0 0 l 6, 6 0 5 . 0, 9 0 5 w 10",
	  "pipe 6-9<5", { .wakeups = true } },
	{ "only halves of switches",
	  "1 0 10 I 0, 3 0 10 O 0, 7 1 10 I 0, 8 1 10 e 0, 9 0 11 I 0",
	  "running 1-3, other 3-7, running 7-8", { .switches_only = true, .some_tasks = true } },
	{ "the child of a container's second process",
	  "1 0 2 I 0, 2 0 2 f 10, 2 0 2 O 0, 3 0 10 I 0, 4 0 10 O 0, 7 0 10 I 0, 8 0 10 e 0",
	  "runnable 2-3, running 3-4, other 4-7, running 7-8",
	  { .switches_only = true, .some_tasks = true } },
	{ "a cause that is told after the wakeup",
	  "1 0 10 D 5, 4 0 5 w 10, 4 0 5 b 10, 5 0 5 S 10, 6 0 10 X 0",
	  "disk 1-4<5, runnable 4-5, running 5-6<5", { .wakeups = true } },
};

/* Only its waits for a CPU, each followed by the ms of each reason and holder. */
static const struct script blame_scripts[] = {
	{ "the first to take the CPU is not the one that keeps it",
	  "1 0 10 R 5, 2 0 5 S 6, 29 0 6 S 10",
	  "runnable 1-29 cpu=28 6=27 5=1", { .wakeups = true } },
	{ "woken, and put on another CPU at once",
	  "1 1 6 . 0, 1 0 5 w 10, 2 0 5 m 10, 9 1 6 S 10",
	  "runnable 1-9 cpu=8 6=8", { .wakeups = true, .migrations = true } },
	{ "with no event for that, it may as well have been pulled at the end",
	  "1 1 6 . 0, 1 0 5 w 10, 9 1 6 S 10",
	  "runnable 1-9 cpu=8", { .wakeups = true } },
	{ "but not by a CPU that was idle all along",
	  "1 1 0 . 0, 1 0 5 w 10, 3 1 0 R 10",
	  "runnable 1-3 idle_cpu=2", { .wakeups = true } },
	{ "preempted, and moved at some time",
	  "1 1 6 . 0, 1 0 10 R 5, 9 1 6 S 10",
	  "runnable 1-9 cpu=8", { .wakeups = true } },
	{ "throttled, beside a bystander",
	  "1 0 10 c 7, 2 0 10 q 7, 2 0 10 R 5, 8 0 5 u 7, 9 0 5 R 10",
	  "runnable 2-9 cpu=1 throttled=6 5=1", { .wakeups = true } },
	{ "a real-time thread in a throttled cgroup",
	  "1 0 10 c 7, 2 0 10 q 7, 2 0 10 F 5, 8 0 5 u 7, 9 0 5 G 10",
	  "runnable 2-9 cpu=7 5=7", { .wakeups = true } },
	{ "throttled since before the recording",
	  "1 1 10 c 7, 1 1 10 S 0, 2 0 5 w 10, 8 0 5 u 7, 9 0 5 R 10",
	  "runnable 2-9 cpu=1 throttled=6 5=1", { .wakeups = true } },
	{ "still throttled at the end, on an idle CPU",
	  "1 0 10 c 7, 2 0 10 q 7, 2 0 10 R 0, 9 0 0 . 0",
	  "runnable 2-9 throttled=7", { .wakeups = true } },
	{ "stopped by the quota of what may be an ancestor",
	  "1 0 10 c 8, 2 0 10 q 7, 2 0 10 R 5, 8 0 5 u 7, 9 0 5 R 10",
	  "runnable 2-9 cpu=1 throttled=6 5=1", { .wakeups = true } },
	{ "stopped by one quota, and later waiting while another is out",
	  "1 0 10 q 8, 1 0 10 R 5, 3 0 5 u 8, 3 0 5 R 10, 4 0 10 q 7, 6 0 10 R 5, 8 0 5 u 7, 9 0 5 R 10",
	  "runnable 1-3 throttled=2, runnable 6-9 cpu=3 5=1", { .wakeups = true } },
	{ "a throttle that began and ended while another CPU lost events",
	  "1 0 10 c 7, 2 1 0 l 5, 3 0 10 q 7, 6 1 0 . 0, 7 0 10 R 5, 9 0 5 . 0",
	  "runnable 7-9 cpu=2 5=2", { .wakeups = true } },
	{ "its cgroup is not known, so nobody is blamed during a throttle",
	  "1 0 5 q 7, 3 0 5 w 10, 8 0 5 u 7, 9 0 5 R 10",
	  "runnable 3-9 cpu=6 5=1", { .wakeups = true } },
	{ "throttled, with no event for it",
	  "1 0 10 R 0, 5 0 0 R 5, 6 0 5 S 0, 9 0 0 R 10",
	  "runnable 1-9 cpu=1 idle_cpu=7 5=1", { .wakeups = true } },
};

struct transcript {
	struct sched_recording rec;
	struct sched_listener listener;
	bool blame;
	const struct sched_thread *thread;
	char text[512];
	size_t len;
};

static void transcribe_blame(struct transcript *tr, const struct sched_interval *iv)
{
	struct sched_blame blame;

	sched_store__blame(&tr->rec.store, iv, &blame, NULL, NULL);
	for (int why = 0; why < SCHED_NR_DELAYS; why++) {
		if (blame.ns[why])
			tr->len += scnprintf(tr->text + tr->len, sizeof(tr->text) - tr->len,
					     " %s=%d", sched_delay__name(why),
					     (int)(blame.ns[why] / NSEC_PER_MSEC));
	}
	for (int i = 0; i < blame.shares.nr; i++)
		tr->len += scnprintf(tr->text + tr->len, sizeof(tr->text) - tr->len, " %d=%d",
				     blame.shares.list[i].tid,
				     (int)(blame.shares.list[i].ns / NSEC_PER_MSEC));
}

static int transcribe(struct sched_listener *listener, const struct sched_interval *iv)
{
	const char *what = iv->state == SCHED_BLOCKED ? sched_cause__name(iv->cause) :
			   iv->state == SCHED_UNKNOWN ? sched_doubt__name(iv->doubt) :
			   sched_state__name(iv->state);
	struct transcript *tr = container_of(listener, struct transcript, listener);

	if (iv->thread->tid != 10 || (tr->blame && iv->state != SCHED_RUNNABLE))
		return 0;

	tr->len += scnprintf(tr->text + tr->len, sizeof(tr->text) - tr->len, "%s%s %d-%d",
			     !tr->thread ? "" : tr->thread == iv->thread ? ", " : ", new, ", what,
			     (int)(iv->start / NSEC_PER_MSEC), (int)(iv->end / NSEC_PER_MSEC));
	if (iv->waker.comm)
		tr->len += scnprintf(tr->text + tr->len, sizeof(tr->text) - tr->len, "<%d",
				     iv->waker.tid);
	if (tr->blame)
		transcribe_blame(tr, iv);
	tr->thread = iv->thread;
	return 0;
}

static bool run_script(const struct script *script, bool blame)
{
	const char *pos = script->events;
	struct transcript tr = { .listener.interval = transcribe, .blame = blame };
	struct event e;
	int len, err;

	tr.rec.listeners = &tr.listener;
	tr.rec.src.scope = script->scope;
	tr.rec.src.scope.wakers = true;
	while (sscanf(pos, "%" SCNu64 " %d %d %c %d%n", &e.time, &e.cpu, &e.current, &e.op,
		      &e.tid, &len) == 5) {
		e.time *= NSEC_PER_MSEC;
		feed(&tr.rec, &e);
		pos += len + (pos[len] == ',');
	}
	err = sched_recording__finish(&tr.rec);
	sched_recording__exit(&tr.rec);

	if (!err && !*pos && !strcmp(tr.text, script->expected))
		return true;
	pr_debug("%s:\n  expected %s\n  got      %s\n", script->name, script->expected, tr.text);
	return false;
}

static u64 period_start;

static int check_period(struct sched_listener *listener __maybe_unused,
			const struct sched_interval *iv)
{
	return iv->start < period_start ? -ERANGE : 0;
}

static int next_period(struct sched_listener *listener __maybe_unused, u64 start __maybe_unused,
		       u64 end)
{
	period_start = end;
	return 0;
}

/* Threads that are first seen in a later period have no time before it. */
static bool run_periods(void)
{
	static const struct event events[] = {
		{ 1, 0, 5, '.', 0 }, { 2, 0, 5, 'r', 9 }, { 25, 0, 5, 'w', 10 },
		{ 26, 1, 11, 'S', 9 },
	};
	struct sched_listener listener = { .interval = check_period, .tick = next_period };
	struct sched_recording rec = { .listeners = &listener, .period = 10 };
	int err;

	period_start = 0;
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		feed(&rec, &events[i]);
	err = sched_recording__finish(&rec);
	sched_recording__exit(&rec);

	if (err || period_start != 21)
		pr_debug("periods: error %d, the last began at %" PRIu64 "\n", err, period_start);
	return !err && period_start == 21;
}

static int test__sched_states(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	int ret = run_periods() ? TEST_OK : TEST_FAIL;

	for (size_t i = 0; i < ARRAY_SIZE(scripts); i++) {
		if (!run_script(&scripts[i], false))
			ret = TEST_FAIL;
	}
	for (size_t i = 0; i < ARRAY_SIZE(blame_scripts); i++) {
		if (!run_script(&blame_scripts[i], true))
			ret = TEST_FAIL;
	}
	return ret;
}

DEFINE_SUITE("Sched thread states", sched_states);
