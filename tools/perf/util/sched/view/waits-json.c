// SPDX-License-Identifier: GPL-2.0
/* perf sched waits --json: a line for each thread, group and long wait. */
#include <inttypes.h>
#include "culprit.h"
#include "findings.h"
#include "waits.h"

/* A holder of the CPU is listed if it has one of this many parts of the wait. */
#define MAX_HOLDERS 10

/* An object of the @nr times, or of those that are not zero. */
static void put_times(FILE *out, const char *key, const u64 *ns, int nr, const char *(*name)(int),
		      bool zeroes)
{
	const char *sep = "";

	fprintf(out, ", \"%s\": {", key);
	for (int i = 0; i < nr; i++) {
		if (ns[i] || zeroes) {
			fprintf(out, "%s\"%s\": %" PRIu64, sep, name(i), ns[i]);
			sep = ", ";
		}
	}
	fputc('}', out);
}

static const char *doubt_name(int doubt)
{
	return sched_doubt__name(doubt);
}

static const char *delay_name(int delay)
{
	return sched_delay__name(delay);
}

static void put_by(FILE *out, const struct sched_verdict *by, bool waker)
{
	fputs(", \"by\": ", out);
	sched_json__culprit(out, &by->who, by->nr_threads, waker);
}

static void put_holders(FILE *out, const struct sched_wait *wait)
{
	struct sched_verdict by = sched_tally__verdict(&wait->by, wait->ns, /*cgroups=*/true);
	struct sched_culprit top[MAX_HOLDERS];
	int nr = sched_tally__top(&wait->by, top, MAX_HOLDERS);

	if (by.clear)
		put_by(out, &by, /*waker=*/false);

	fputs(", \"holders\": [", out);
	for (int i = 0; i < nr && top[i].ns >= wait->ns / MAX_HOLDERS; i++) {
		fputs(i ? ", " : "", out);
		sched_json__culprit(out, &top[i], 0, /*waker=*/false);
	}
	fputc(']', out);
}

static void put_wait(FILE *out, const struct sched_wait *wait)
{
	struct sched_verdict waker = {};

	fprintf(out, "\"%s\": {\"ns\": %" PRIu64, sched_wait__name(wait->what), wait->ns);
	sched_json__number(out, "count", wait->count);
	sched_json__number(out, "longest_ns", wait->longest);
	sched_json__number(out, "longest_start_ns", wait->longest_start);
	if (wait->longest_cut)
		sched_json__bool(out, "longest_cut", true);
	if (wait->func)
		sched_json__string(out, "function", wait->func);

	if (wait->what == SCHED_WAIT_CPU)
		put_holders(out, wait);
	else if (sched_tally__top(&wait->by, &waker.who, 1))
		put_by(out, &waker, /*waker=*/true);
	fputc('}', out);
}

static void put_sums(FILE *out, const struct sched_sums *sums)
{
	const struct sched_wait *wait;
	u64 ns[SCHED_NR_WAITS] = {}, throttled;

	for (wait = sums->waits; wait; wait = wait->next)
		ns[wait->what] = wait->ns;

	sched_json__number(out, "running_ns", sums->ns[SCHED_RUNNING]);
	sched_json__number(out, "runnable_ns", sums->ns[SCHED_RUNNABLE]);
	sched_json__number(out, "unknown_ns", sums->ns[SCHED_UNKNOWN]);
	put_times(out, "blocked_ns", ns, SCHED_NR_CAUSES, sched_wait__name, false);
	put_times(out, "unknown_why_ns", sums->doubt_ns, SCHED_NR_DOUBTS, doubt_name, false);
	put_times(out, "runnable_why_ns", sums->delay_ns, SCHED_NR_DELAYS, delay_name, true);

	wait = sched_sums__wait(sums, SCHED_WAIT_CPU);
	sched_json__cgroup(out, "throttled_by",
			   sched_tally__main_cgroup(&wait->detail, &throttled));

	fputs(", \"waits\": {", out);
	for (wait = sums->waits; wait; wait = wait->next) {
		put_wait(out, wait);
		if (wait->next)
			fputs(", ", out);
	}
	fputc('}', out);
}

static void put_thread(FILE *out, const struct sched_totals *totals)
{
	const struct sched_thread *t = totals->thread;

	fprintf(out, "{\"pid\": %d, \"tid\": %d", t->pid, t->tid);
	sched_json__string(out, "comm", t->comm);
	sched_json__string(out, "process", totals->process->name);
	if (t->ns_tid) {
		sched_json__number(out, "ns_pid", t->ns_pid);
		sched_json__number(out, "ns_tid", t->ns_tid);
	}
	sched_json__cgroup(out, "cgroup", t->cgroup);
	sched_json__bool(out, "command", totals->process->command);
	sched_json__bool(out, "idle", totals->idle);
	sched_json__number(out, "start_ns", totals->start);
	sched_json__number(out, "end_ns", totals->end);
	put_sums(out, &totals->sums);
	fputc('}', out);
}

static void put_threads(FILE *out, const struct sched_summary *sum)
{
	u64 all_ns[SCHED_NR_WAITS] = {};

	fputs(",\n \"threads\": [", out);
	for (size_t i = 0; i < sum->nr_processes; i++) {
		for (size_t j = 0; j < sum->processes[i].nr_threads; j++) {
			const struct sched_totals *totals = sum->processes[i].threads[j];

			fputs(i || j ? ",\n  " : "\n  ", out);
			put_thread(out, totals);
			for (const struct sched_wait *w = totals->sums.waits; w; w = w->next)
				all_ns[w->what] += w->ns;
		}
	}
	fputs("\n ]", out);
	put_times(out, "blocked_ns", all_ns, SCHED_NR_CAUSES, sched_wait__name, false);
}

static void put_groups(FILE *out, const struct sched_summary *sum)
{
	fputs(",\n \"groups\": [", out);
	for (size_t i = 0; i < sum->groups.nr; i++) {
		const struct sched_group *group = sum->groups.all[i];
		char buf[SCHED_LABEL_LEN];

		fprintf(out, "%s\n  {\"name\": \"", i ? "," : "");
		sched_fputs(out, group->key.name ?: sched_cgroup__label(group->key.cgroup, buf),
			    SCHED_JSON, -1);
		fputc('"', out);
		if (sum->by == SCHED_BY_PROCESS)
			fprintf(out, ", \"pid\": %d", group->key.pid);
		sched_json__cgroup(out, "cgroup", group->key.cgroup);
		sched_json__number(out, "threads", group->nr_threads);
		sched_json__bool(out, "command", group->command);
		put_sums(out, &group->sums);
		fputc('}', out);
	}
	fputs("\n ]", out);
}

static void put_longest(FILE *out, const struct sched_longest *longest)
{
	fputs(",\n \"longest\": [", out);
	for (size_t i = 0; i < longest->nr; i++) {
		const struct sched_long_wait *wait = &longest->waits[i];

		fprintf(out, "%s\n  {\"start_ns\": %" PRIu64, i ? "," : "", wait->start);
		sched_json__number(out, "ns", wait->ns);
		if (wait->cut)
			sched_json__bool(out, "cut", true);
		sched_json__number(out, "tid", wait->tid);
		sched_json__string(out, "comm", wait->comm);
		sched_json__string(out, "cause", sched_wait__name(wait->what));
		if (wait->what == SCHED_WAIT_CPU)
			sched_json__string(out, "why", sched_delay__name(wait->delay));
		if (wait->func)
			sched_json__string(out, "function", wait->func);
		sched_json__cgroup(out, "throttled_by", wait->quota);
		if (wait->by.who.ns)
			put_by(out, &wait->by, wait->what != SCHED_WAIT_CPU);
		fputc('}', out);
	}
	fputs("\n ]", out);
}

void sched_waits__begin_json(const struct sched_summary *sum, FILE *out)
{
	struct sched_findings found;

	fputs("{\"version\": 1", out);
	sched_json__number(out, "start_ns", sum->start);
	sched_json__number(out, "end_ns", sum->end);
	sched_json__number(out, "lost_events", sum->rec.src.lost);
	sched_json__number(out, "cpus", sum->rec.src.nr_cpus);

	sched_summary__findings(sum, &found);
	sched_findings__json(&found, sum, out);
	put_threads(out, sum);
	if (sum->by >= SCHED_BY_COMM)
		put_groups(out, sum);
	if (sum->max_longest)
		put_longest(out, &sum->longest);
}

void sched_waits__end_json(FILE *out)
{
	fputs("}\n", out);
}
