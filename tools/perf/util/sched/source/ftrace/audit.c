// SPDX-License-Identifier: GPL-2.0
/* Find what an ftrace buffer lacks without saying so. See audit.h. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <linux/time64.h>
#include <linux/zalloc.h>
#include "util/util.h"
#include "audit.h"

/* A shorter silence matters only if this many events would have been usual in it. */
#define LONG_SILENCE	(100 * NSEC_PER_MSEC)
#define MANY_EVENTS	100

/* Clocks disagree, and a CPU takes time to wake. */
#define SLACK		(2 * NSEC_PER_MSEC)

/* A whole trace has the odd contradiction too, but in fewer than one of so many switches. */
#define RARE		50

struct thread {
	u64 time;		/* of its latest switch or wakeup */
	int cpu;		/* where it was last current, plus one */
	char state;		/* 'S' if it must be woken to run, 'W' if it was, or 0 */
	u8 extra_wakeups;	/* that found it running */
	bool switched;
	bool moved;		/* it last left a CPU for the thread that moves others */
	bool broken;		/* one of its switches is missing */
	bool chosen;
};

struct cpu {
	u64 time;		/* of its latest event */
	u64 events;
	int current;		/* or -1 */
	bool switched;
	int breaks;		/* times that switches were missing between its events */
	u64 missed;		/* when a thread was first found to have run here since @time */
	u64 visited;		/* when one was first moved here */
	struct sched_hole pause; /* the longest silence on all CPUs since @time */
};

/* A hole of one CPU, or with -1 of all, and the time of the event that shows it. */
struct gap {
	struct sched_hole hole;
	int cpu;
	u64 proof;
};

struct sched_audit {
	u64 start, now, events;
	u64 since;		/* what came before this may be out of date */
	u64 last_switch, last_wakeup;
	struct sched_hole pause; /* the latest silence on all CPUs */

	u64 switches;
	u64 nr_unwoken;		/* those to a thread that was not woken */
	u64 last_unwoken;	/* the time of the latest */
	u64 sure_unwoken;		/* and of the latest that some other wakeup followed */
	bool returned;		/* a thread was moved, but is next seen where it was */
	struct thread *unswitched; /* one that is woken again and again while it runs */

	int (*pairs)[2];	/* the threads of each switch and wakeup since the last holes */
	size_t nr_pairs, max_pairs;
	struct gap *gaps;
	size_t nr_gaps, max_gaps;

	int nr_cpus;		/* above the highest so far */
	struct cpu cpus[SCHED_MAX_CPUS];
	struct thread threads[SCHED_MAX_TID + 1];
};

struct sched_audit *sched_audit__new(void)
{
	return zalloc(sizeof(struct sched_audit));
}

void sched_audit__delete(struct sched_audit *a)
{
	if (a) {
		free(a->pairs);
		free(a->gaps);
	}
	free(a);
}

static bool is_long(const struct sched_audit *a, u64 from, u64 events)
{
	u64 span = a->now - from;

	return span >= LONG_SILENCE ||
	       (span > SLACK && events && span / MANY_EVENTS > (a->now - a->start) / events);
}

static int add_gap(struct sched_audit *a, int cpu, u64 from, u64 to, u64 proof)
{
	if (realloc_array_as_needed(a->gaps, a->max_gaps, a->nr_gaps, NULL))
		return -ENOMEM;
	a->gaps[a->nr_gaps++] = (struct gap){
		{ from ?: a->start, to, SCHED_HOLE_UNTOLD }, cpu, proof
	};
	a->since = max(a->since, min(to, a->now));
	return 0;
}

/* One pause has many proofs. */
static int add_pause(struct sched_audit *a, const struct sched_hole *pause)
{
	struct sched_hole found = *pause;

	for (struct cpu *c = a->cpus; c < a->cpus + a->nr_cpus; c++) {
		if (c->pause.to == found.to)
			c->pause = (struct sched_hole){};
	}
	return found.to ? add_gap(a, -1, found.from, found.to, a->now) : 0;
}

static void advance(struct sched_audit *a, u64 time)
{
	u64 from = a->now ?: time;

	a->start = a->start ?: time;
	a->now = max(from, time);
	if (!is_long(a, from, a->events++))
		return;

	a->pause = (struct sched_hole){ .from = from, .to = a->now };
	for (struct cpu *c = a->cpus; c < a->cpus + a->nr_cpus; c++) {
		if (c->pause.to - c->pause.from < a->now - from)
			c->pause = a->pause;
	}
}

/* The CPU that @t is on, as far as that CPU has told. */
static struct cpu *running_on(struct sched_audit *a, const struct thread *t)
{
	return t->cpu && a->cpus[t->cpu - 1].current == t - a->threads ?
	       &a->cpus[t->cpu - 1] : NULL;
}

static void set_current(struct sched_audit *a, struct cpu *c, int tid)
{
	struct thread *t = &a->threads[tid];
	struct cpu *other = running_on(a, t);

	if (tid && other && other != c)
		other->missed = other->missed ?: a->now;
	t->cpu = c - a->cpus + 1;
	c->current = tid;
}

static bool has_missed(const struct sched_audit *a, const struct cpu *c)
{
	return c->missed && c->missed + SLACK < a->now &&
	       is_long(a, c->time ?: a->start, c->events);
}

static int check_cpu(struct sched_audit *a, struct cpu *c, int tid)
{
	bool mismatch = c->time && c->current >= 0 && c->current != tid;
	int err = 0;

	c->breaks += mismatch || (c->missed && c->missed + SLACK < a->now);
	if (mismatch) {
		a->threads[c->current].broken = true;
		a->threads[tid].broken = true;
		err = add_pause(a, &c->pause);
	}
	if (mismatch ? is_long(a, c->time, c->events) : has_missed(a, c))
		err = err ?: add_gap(a, c - a->cpus, c->time, a->now,
				     mismatch ? a->now : c->missed);

	c->time = a->now;
	c->events++;
	c->missed = 0;
	c->pause = (struct sched_hole){};
	/* Events are enabled one by one. */
	if (a->switches)
		set_current(a, c, tid);
	else
		c->current = -1;
	return err;
}

static int add_pair(struct sched_audit *a, const struct sched_event *e)
{
	if (realloc_array_as_needed(a->pairs, a->max_pairs, a->nr_pairs, NULL))
		return -ENOMEM;
	a->pairs[a->nr_pairs][0] = e->ctx.tid;
	a->pairs[a->nr_pairs++][1] = e->tid;
	return 0;
}

static void add_switch(struct sched_audit *a, struct cpu *c, const struct sched_event *e)
{
	struct thread *prev = &a->threads[e->ctx.tid], *next = &a->threads[e->tid];

	if (!a->switches++)
		a->since = max(a->since, a->now);
	a->last_switch = a->now;
	c->switched = true;

	if (e->tid && next->time >= a->since) {
		if (next->state == 'S' && a->last_wakeup) {
			a->nr_unwoken++;
			a->last_unwoken = a->now;
		}
		a->returned |= next->moved && next->cpu == c - a->cpus + 1 &&
			       is_long(a, next->time, a->events);
	}

	/* A wakeup may come just before the switch. */
	prev->state = e->sleep.state == 'R' || e->sleep.state == 'X' || prev->state ? 0 : 'S';
	prev->moved = e->sleep.state == 'R' && sched_name__moves_threads(&e->name);
	next->state = 0;
	prev->time = a->now;
	next->time = a->now;
	prev->switched = true;
	next->switched = true;
	set_current(a, c, e->tid);
}

static int add_wakeup(struct sched_audit *a, const struct sched_event *e)
{
	struct cpu *target = &a->cpus[e->wakeup.target_cpu];
	struct thread *t = &a->threads[e->tid];
	bool again = t->state == 'W' && a->switches && t->time >= a->since && !e->wakeup.new_thread;
	struct cpu *on = running_on(a, t);
	u64 before = t->time;

	if (!e->wakeup.new_thread) {
		a->last_wakeup = a->now;
		a->sure_unwoken = a->last_unwoken;
	}
	t->state = 'W';
	t->time = a->now;
	if (!again || on == &a->cpus[e->ctx.cpu])
		return 0;

	if (on && !t->switched && a->now - before > SLACK && ++t->extra_wakeups > 1)
		a->unswitched = t;
	if (on == target)
		return 0;

	/* It has run since it was last woken, and the event says where. */
	t->broken = true;
	if (before <= a->pause.from && target->time >= a->pause.to)
		return add_pause(a, &a->pause);
	target->missed = target->missed ?: a->now;
	a->nr_cpus = max(a->nr_cpus, e->wakeup.target_cpu + 1);
	return 0;
}

int sched_audit__add(struct sched_audit *a, const struct sched_event *e)
{
	struct cpu *c = &a->cpus[e->ctx.cpu];
	int err;

	a->nr_cpus = max(a->nr_cpus, e->ctx.cpu + 1);
	if (e->kind == SCHED_EV_HOLE) {
		a->since = max(a->since, e->hole.to);
		a->nr_unwoken = 0;
		a->last_unwoken = 0;
		a->sure_unwoken = 0;
		c->current = -1;
		c->missed = 0;
		return 0;
	}

	advance(a, e->ctx.time);
	err = check_cpu(a, c, e->ctx.tid);
	if (e->kind == SCHED_EV_SWITCH)
		add_switch(a, c, e);
	if (e->kind == SCHED_EV_WAKEUP)
		err = err ?: add_wakeup(a, e);
	if (e->kind == SCHED_EV_SWITCH || e->kind == SCHED_EV_WAKEUP)
		return err ?: add_pair(a, e);
	if (e->kind == SCHED_EV_MIGRATE) {
		c = &a->cpus[e->migrate.to_cpu];
		c->visited = c->visited ?: a->now;
		a->nr_cpus = max(a->nr_cpus, e->migrate.to_cpu + 1);
	}
	return err;
}

static bool is_left_out(const struct sched_audit *a, int tid)
{
	return !tid || a->threads[tid].broken;
}

/*
 * A filter lets an event through only if one of its two threads was chosen. One
 * missing switch is no sign of a filter, unless its CPU has no other.
 */
static bool has_some_tasks(struct sched_audit *a)
{
	bool broken = a->unswitched && !a->unswitched->switched;

	for (int cpu = 0; cpu < a->nr_cpus; cpu++)
		broken |= a->cpus[cpu].breaks > (a->cpus[cpu].switched ? 1 : 0);
	for (size_t i = 0; broken && i < a->nr_pairs; i++) {
		if (is_left_out(a, a->pairs[i][0]) && is_left_out(a, a->pairs[i][1]))
			return false;
	}
	return broken;
}

void sched_audit__scope(struct sched_audit *a, struct sched_scope *scope, int nr_cpus)
{
	scope->some_tasks = has_some_tasks(a);
	if (scope->some_tasks)
		return;

	for (int cpu = 0; cpu < a->nr_cpus; cpu++) {
		const struct cpu *c = &a->cpus[cpu];
		u64 used = c->visited ?: c->missed;

		if (c->time) {
			__set_bit(cpu, scope->cpus);
			nr_cpus--;
		} else if (used && used + SLACK < a->last_switch) {
			scope->some_cpus = true;
		}
	}
	if (nr_cpus > 0 &&
	    (a->returned || (a->nr_unwoken > 1 && a->nr_unwoken * RARE > a->switches)))
		scope->some_cpus = true;
}

bool sched_audit__chosen(const struct sched_audit *a, int tid)
{
	return a->threads[tid].chosen && !a->threads[tid].broken;
}

/* A CPU that is still silent has a hole so far, if that is known. */
static int find_open_holes(struct sched_audit *a, const struct sched_scope *scope, bool end)
{
	u64 most = MANY_EVENTS;
	int err = 0;

	for (int cpu = 0; cpu < a->nr_cpus; cpu++)
		most = max(most, a->cpus[cpu].events / 2);

	for (int cpu = 0; cpu < a->nr_cpus && !err; cpu++) {
		struct cpu *c = &a->cpus[cpu];

		if (scope->some_cpus && !test_bit(cpu, scope->cpus))
			continue;
		/* Some CPU's wakeups are missing, and the buffers that fill have most events. */
		if (!scope->some_cpus && !c->missed && c->events >= most &&
		    a->sure_unwoken > c->time + SLACK && is_long(a, c->time, c->events))
			err = add_gap(a, cpu, c->time, end ? UINT64_MAX : a->now, 0);
		else if (has_missed(a, c))
			err = add_gap(a, cpu, c->time, end ? UINT64_MAX : a->now, c->missed);
	}
	return err;
}

int sched_audit__holes(struct sched_audit *a, const struct sched_scope *scope, bool end,
		       int (*fn)(struct sched_event *hole, void *arg), void *arg)
{
	int err = find_open_holes(a, scope, end);

	for (size_t i = 0; scope->some_tasks && i < a->nr_pairs; i++) {
		a->threads[a->pairs[i][0]].chosen |= is_left_out(a, a->pairs[i][1]);
		a->threads[a->pairs[i][1]].chosen |= is_left_out(a, a->pairs[i][0]);
	}

	for (size_t i = 0; !scope->some_tasks && i < a->nr_gaps; i++) {
		const struct gap *f = &a->gaps[i];
		struct sched_event e = { .kind = SCHED_EV_HOLE, .hole = f->hole };

		/* Events are disabled one by one, too. */
		if (end && f->proof > a->last_switch)
			continue;
		for (e.ctx.cpu = max(f->cpu, 0); !err && e.ctx.cpu < a->nr_cpus; e.ctx.cpu++) {
			err = fn(&e, arg);
			if (f->cpu >= 0)
				break;
		}
	}
	a->nr_pairs = 0;
	a->nr_gaps = 0;
	return err;
}
