// SPDX-License-Identifier: GPL-2.0
/* perf sched waits --json: a line for each thread, group and long wait. */
#include "culprit.h"
#include "findings.h"
#include "hang.h"
#include "losses.h"
#include "waits-locks.h"
#include "waits.h"

/* A holder of the CPU is listed if it has one of this many parts of the wait. */
#define MAX_HOLDERS 10

static void put_blocked(struct sched_json *json, const u64 ns[SCHED_NR_WAITS])
{
	sched_json__open(json, "blocked_ns", '{');
	for (int i = 0; i < SCHED_NR_CAUSES; i++) {
		if (ns[i])
			sched_json__number(json, sched_wait__name(i), ns[i]);
	}
	sched_json__close(json, '}');
}

static void put_holders(struct sched_json *json, const struct sched_wait *wait)
{
	struct sched_verdict by = sched_tally__verdict(&wait->by, wait->ns, /*cgroups=*/true);
	struct sched_culprit top[MAX_HOLDERS];
	int nr = sched_tally__top(&wait->by, top, MAX_HOLDERS);

	if (by.clear)
		sched_json__culprit(json, "by", &by.who, by.nr_threads, /*waker=*/false);

	sched_json__open(json, "holders", '[');
	for (int i = 0; i < nr && top[i].ns >= wait->ns / MAX_HOLDERS; i++)
		sched_json__culprit(json, NULL, &top[i], 0, /*waker=*/false);
	sched_json__close(json, ']');
}

static void put_objects(struct sched_json *json, const struct sched_object_sums *objects)
{
	sched_json__open(json, "objects", '[');
	for (int i = 0; i < objects->nr; i++) {
		sched_json__open(json, NULL, '{');
		sched_json__string(json, "name", objects->list[i].object->name);
		sched_json__number(json, "ns", objects->list[i].ns);
		sched_json__number(json, "count", objects->list[i].count);
		sched_json__close(json, '}');
	}
	sched_json__close(json, ']');
}

static void put_competitors(struct sched_json *json, const struct sched_competitors *disk)
{
	sched_json__open(json, "competitors", '[');
	for (int i = 0; disk && i < disk->nr; i++) {
		sched_json__open(json, NULL, '{');
		sched_json__string(json, "comm", disk->list[i].comm ?: "[several]");
		sched_json__cgroup(json, "cgroup", disk->list[i].cgroup);
		sched_json__number(json, "bytes", disk->list[i].bytes);
		sched_json__close(json, '}');
	}
	sched_json__close(json, ']');
}

static void put_wait(struct sched_json *json, const struct sched_wait *wait,
		     const struct sched_scope *scope)
{
	struct sched_culprit waker;

	sched_json__open(json, sched_wait__name(wait->what), '{');
	sched_json__number(json, "ns", wait->ns);
	sched_json__number(json, "count", wait->count);
	if (wait->late_ns || (scope->interrupts && wait->what == SCHED_CAUSE_TIMER))
		sched_json__number(json, "late_ns", wait->late_ns);
	sched_json__number(json, "longest_ns", wait->longest);
	sched_json__number(json, "longest_start_ns", wait->longest_start);
	if (wait->facts.cut)
		sched_json__bool(json, "longest_cut", true);
	sched_json__number(json, "p50_ns", sched_lengths__percentile(&wait->lengths, 50));
	sched_json__number(json, "p99_ns", sched_lengths__percentile(&wait->lengths, 99));
	sched_json__optional(json, "function", wait->facts.func);
	if (wait->objects.nr)
		put_objects(json, &wait->objects);
	if (wait->what == SCHED_CAUSE_DISK && scope->disks)
		put_competitors(json, wait->competitors);

	if (wait->what == SCHED_WAIT_CPU)
		put_holders(json, wait);
	else if (sched_tally__top(&wait->by, &waker, 1))
		sched_json__culprit(json, "by", &waker, 0, /*waker=*/true);
	sched_json__close(json, '}');
}

static void put_sums(struct sched_json *json, const struct sched_sums *sums,
		     const struct sched_scope *scope)
{
	const struct sched_wait *wait;
	u64 ns[SCHED_NR_WAITS] = {}, throttled;

	for (wait = sums->waits; wait; wait = wait->next)
		ns[wait->what] = wait->ns;

	sched_json__number(json, "running_ns", sums->ns[SCHED_RUNNING]);
	sched_json__number(json, "runnable_ns", sums->ns[SCHED_RUNNABLE]);
	sched_json__number(json, "unknown_ns", sums->ns[SCHED_UNKNOWN]);
	put_blocked(json, ns);

	sched_json__open(json, "unknown_why_ns", '{');
	for (int i = 0; i < SCHED_NR_DOUBTS; i++) {
		if (sums->doubt_ns[i])
			sched_json__number(json, sched_doubt__name(i), sums->doubt_ns[i]);
	}
	sched_json__close(json, '}');

	wait = sched_sums__wait(sums, SCHED_WAIT_CPU);
	sched_json__delays(json, sums->delay_ns,
			   sched_tally__main_cgroup(&wait->detail, &throttled));

	sched_json__losses(json, sums->losses, sums->ns[SCHED_RUNNING], scope->interrupts);

	sched_json__open(json, "waits", '{');
	for (wait = sums->waits; wait; wait = wait->next)
		put_wait(json, wait, scope);
	sched_json__close(json, '}');
}

static void put_thread(struct sched_json *json, const struct sched_totals *totals,
		       const struct sched_scope *scope)
{
	const struct sched_thread *t = totals->thread;

	sched_json__open_row(json);
	sched_json__thread(json, t, t->comm);
	sched_json__string(json, "process", totals->process->name);
	if (t->ns_tid) {
		sched_json__number(json, "ns_pid", t->ns_pid);
		sched_json__number(json, "ns_tid", t->ns_tid);
	}
	sched_json__cgroup(json, "cgroup", t->cgroup);
	sched_json__bool(json, "command", totals->process->command);
	sched_json__bool(json, "idle", totals->idle);
	sched_json__number(json, "start_ns", totals->start);
	sched_json__number(json, "end_ns", totals->end);
	put_sums(json, &totals->sums, scope);
	sched_json__close(json, '}');
}

static void put_threads(struct sched_json *json, const struct sched_summary *sum)
{
	u64 all_ns[SCHED_NR_WAITS] = {};

	sched_json__open_rows(json, "threads");
	for (size_t i = 0; i < sum->nr_processes; i++) {
		for (size_t j = 0; j < sum->processes[i].nr_threads; j++) {
			const struct sched_totals *totals = sum->processes[i].threads[j];

			put_thread(json, totals, &sum->rec->coverage.scope);
			for (const struct sched_wait *w = totals->sums.waits; w; w = w->next)
				all_ns[w->what] += w->ns;
		}
	}
	sched_json__close_rows(json);
	put_blocked(json, all_ns);
}

static void put_groups(struct sched_json *json, const struct sched_summary *sum)
{
	sched_json__open_rows(json, "groups");
	for (size_t i = 0; i < sum->groups.nr; i++) {
		const struct sched_group *group = sum->groups.all[i];
		char buf[SCHED_LABEL_LEN];

		sched_json__open_row(json);
		sched_json__string(json, "name",
				   group->key.name ?: sched_cgroup__label(group->key.cgroup, buf));
		if (sum->by == SCHED_BY_PROCESS)
			sched_json__int(json, "pid", group->key.pid);
		sched_json__cgroup(json, "cgroup", group->key.cgroup);
		sched_json__number(json, "threads", group->nr_threads);
		sched_json__bool(json, "command", group->command);
		put_sums(json, &group->sums, &sum->rec->coverage.scope);
		sched_json__close(json, '}');
	}
	sched_json__close_rows(json);
}

static void put_longest(struct sched_json *json, const struct sched_longest *longest)
{
	sched_json__open_rows(json, "longest");
	for (size_t i = 0; i < longest->nr; i++) {
		const struct sched_long_wait *wait = &longest->waits[i];
		const struct sched_interval *iv = &wait->iv;

		sched_json__open_row(json);
		sched_json__number(json, "start_ns", iv->start);
		sched_json__number(json, "ns", sched_interval__ns(iv));
		if (iv->cut)
			sched_json__bool(json, "cut", true);
		sched_json__number(json, "tid", wait->tid);
		sched_json__string(json, "comm", iv->comm);
		sched_json__string(json, "cause", sched_wait__name(sched_wait__of(iv)));
		if (iv->state == SCHED_RUNNABLE)
			sched_json__string(json, "why", sched_delay__name(wait->by.delay));
		sched_json__optional(json, "function", iv->func);
		sched_json__object(json, iv);
		sched_json__cgroup(json, "throttled_by", wait->by.quota);
		if (wait->by.who.ns)
			sched_json__culprit(json, "by", &wait->by.who, wait->by.nr_threads,
					    iv->state == SCHED_BLOCKED);
		sched_json__close(json, '}');
	}
	sched_json__close_rows(json);
}

void sched_waits__json(const struct sched_summary *sum, FILE *out)
{
	struct sched_json json = { .out = out };
	struct sched_findings found;

	sched_json__begin(&json, 1);
	sched_json__number(&json, "start_ns", sum->start);
	sched_json__number(&json, "end_ns", sum->end);
	sched_json__number(&json, "lost_events", sum->rec->src.lost);
	sched_json__number(&json, "cpus", sum->rec->src.nr_cpus);

	sched_summary__findings(sum, &found);
	sched_findings__json(&found, sum, &json);
	put_threads(&json, sum);
	if (sum->by >= SCHED_BY_COMM)
		put_groups(&json, sum);
	if (sum->max_longest)
		put_longest(&json, &sum->longest);
	if (sum->opts.locks)
		sched_locks__json(&sum->locks, &json);
	if (sum->rec->src.hang.nr) {
		sched_json__break(&json, "\n ");
		sched_json__open(&json, "hang", '{');
		sched_hang__json_lists(&sum->rec->src.hang, &json);
		sched_json__close(&json, '}');
	}
	sched_json__end(&json);
}
