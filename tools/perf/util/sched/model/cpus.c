// SPDX-License-Identifier: GPL-2.0
/* Follow who is on each CPU, and notice where its events are missing. */
#include <errno.h>
#include <stdlib.h>
#include "bandwidth.h"
#include "blame.h"
#include "cpus.h"
#include "tasks.h"

/* A CPU that stays idle for this long has nothing in its queue. */
#define LONG_IDLE (100 * NSEC_PER_MSEC)

/* A hole that has been announced, and that the clock has not reached. */
struct pending_hole {
	struct list_head node;
	struct sched_hole hole;
	int cpu;
};

/* Store what has been on @cpu up to @end, if that is known. */
void sched_cpus__end_turn(struct sched_model *m, int cpu, u64 end)
{
	struct sched_cpu_track *track = &m->tracks[cpu];
	const struct sched_scope *scope = &m->cov->scope;
	struct sched_culprit who;
	u64 start = track->since;

	if (!track->known || end <= start)
		return;

	who = sched_cpu_track__turn(track, end);
	track->since = end;

	/* Any number of switches among those that a filter left out may be missing. */
	if (scope->ftrace && scope->some_tasks &&
	    (!track->curr || sched_task__of(track->curr)->left_out))
		return;

	track->holders.keep_all = m->rec->keep;
	if (sched_holders__add(&track->holders, start, &who))
		m->err = -ENOMEM;
}

/* @task runs on @cpu, from the start of its open interval. */
void sched_cpus__start(struct sched_model *m, struct sched_task *task, int cpu)
{
	task->open.state = SCHED_RUNNING;
	task->open.cpu = cpu;
	task->fresh = false;
	task->has_run = true;
	task->early = 0;
	m->tracks[cpu].curr = &task->t;
	m->tracks[cpu].since = task->open.start;
}

void sched_cpus__stop(struct sched_model *m, struct sched_task *task, u64 end)
{
	int cpu = task->open.cpu;

	if (task->unwoken)
		sched_task__settle(m, task, NULL);
	sched_task__cut(m, task, end);
	sched_cpus__end_turn(m, cpu, end);
	m->tracks[cpu].curr = NULL;
}

/* Whatever ran on @cpu is only known to have done so until its latest event. */
void sched_cpus__forget(struct sched_model *m, int cpu, enum sched_doubt why)
{
	struct sched_task *task = sched_model__curr(m, cpu);
	struct sched_cpu *c = &m->cpus[cpu];

	if (task) {
		sched_cpus__stop(m, task, c->last);
		sched_task__doubt(task, why);
	} else {
		sched_cpus__end_turn(m, cpu, c->last);
	}
	if (m->tracks[cpu].known && why == SCHED_DOUBT_SWITCH && !m->cov->scope.some_tasks) {
		c->broken = m->now;
		/* It may only be that this CPU's clock is a little behind. */
		c->mismatch |= c->switched && m->now - c->last > SCHED_MAX_SKEW;
	}
	m->tracks[cpu].known = false;
}

/* @task has turned up where it cannot be if it still runs where it did. */
void sched_cpus__leave(struct sched_model *m, struct sched_task *task)
{
	int cpu = task->open.cpu;

	sched_cpus__forget(m, cpu, SCHED_DOUBT_SWITCH);
	m->cpus[cpu].moved = task->t.key;
}

/*
 * Events of @cpu are missing. This should come before any event that is later
 * than the start of the hole: intervals that have been reported stay so.
 */
void sched_cpus__hole(struct sched_model *m, int cpu, const struct sched_hole *hole)
{
	struct pending_hole *new = malloc(sizeof(*new)), *pos;
	struct sched_coverage *cov = m->cov;

	if (!new) {
		m->err = -ENOMEM;
		return;
	}
	*new = (struct pending_hole){ .hole = *hole, .cpu = cpu };
	new->hole.to = max(hole->from, hole->to);

	list_for_each_entry_reverse(pos, &m->holes, node) {
		if (pos->hole.from <= hole->from)
			break;
	}
	list_add(&new->node, &pos->node);

	if (hole->kind == SCHED_HOLE_OVERWRITTEN && hole->to != UINT64_MAX)
		cov->whole_from = max(cov->whole_from, hole->to);
	if (hole->kind == SCHED_HOLE_UNTOLD)
		cov->untold_at = min(cov->untold_at ?: hole->from, hole->from);
	if (hole->kind == SCHED_HOLE_STOPPED && !cov->nr_stopped++) {
		cov->stopped_cpu = cpu;
		cov->stopped_at = hole->from;
	}
}

/* Has every CPU been idle at some time between the latest gap and @time? */
static bool is_calm(const struct sched_model *m, u64 time)
{
	const struct sched_coverage *cov = m->cov;
	u64 since = cov->nr_gaps ? cov->gaps[cov->nr_gaps - 1].to : UINT64_MAX;

	/* A quota leaves a CPU idle with threads in its queue. */
	if (since >= time || cov->scope.some_tasks || m->throttled)
		return false;

	for (int cpu = 0; cpu < m->rec->store.nr_cpus; cpu++) {
		const struct sched_cpu *c = &m->cpus[cpu];
		bool idle = c->idled > since ||
			    (sched_cpus__runs(m, cpu, 0) &&
			     max(m->tracks[cpu].since, since) + LONG_IDLE < time);

		if (c->last && !idle)
			return false;
	}
	return true;
}

void sched_cpus__reach_holes(struct sched_model *m)
{
	struct pending_hole *pos, *next;

	list_for_each_entry_safe(pos, next, &m->holes, node) {
		struct sched_gap gap = { .from = pos->hole.from, .to = pos->hole.to };

		if (gap.from >= m->now)
			break;
		gap.calm = is_calm(m, gap.from);
		gap.untold = pos->hole.kind == SCHED_HOLE_UNTOLD;
		sched_cpus__forget(m, pos->cpu,
				   gap.untold ? SCHED_DOUBT_SWITCH : SCHED_DOUBT_LOST);
		sched_bandwidth__forget(m, gap.from);
		if (sched_coverage__add_gap(m->cov, gap))
			m->err = -ENOMEM;
		list_del(&pos->node);
		free(pos);
	}
}

/* @tid is on @cpu, and no switch said so. */
static void found_running(struct sched_model *m, int cpu, int tid)
{
	const struct sched_coverage *cov = m->cov;
	struct sched_cpu *c = &m->cpus[cpu];
	struct sched_task *task = sched_model__curr(m, cpu);
	bool first = !c->last && !cov->nr_gaps && !cov->scope.some_tasks;

	if (task && sched_threads__took_over(&m->rec->threads, &task->t, tid)) {
		sched_cpus__stop(m, task, m->now);
		task = sched_task__take_over(m, task);
		if (task)
			sched_cpus__start(m, task, cpu);
		return;
	}

	sched_cpus__forget(m, cpu, SCHED_DOUBT_SWITCH);
	m->tracks[cpu].since = first ? m->start : m->now;
	task = tid ? sched_task__get(m, tid) : NULL;
	if (!task)
		return;

	if (task->open.state == SCHED_RUNNING)
		sched_cpus__leave(m, task);
	if (task->open.cpu < 0)
		task->open.cpu = cpu;

	/* If this is the first event of both, it has been there all along. */
	if (!first || !task->fresh || task->t.born) {
		if (!sched_task__skip_gaps(m, task, cpu, SCHED_CAUSE_OTHER) &&
		    task->open.state != SCHED_UNKNOWN)
			sched_task__doubt(task, c->last ? SCHED_DOUBT_SWITCH : SCHED_DOUBT_EDGE);
		sched_task__cut(m, task, m->now);
	}
	sched_cpus__start(m, task, cpu);
}

/* The slow half of sched_cpus__current(): the thread in @ctx is not the one expected. */
struct sched_task *sched_cpus__check(struct sched_model *m, const struct sched_context *ctx)
{
	struct sched_cpu *c = &m->cpus[ctx->cpu];
	struct sched_task *moved = c->moved ? sched_task__find(m, c->moved) : NULL;

	sched_model__use_cpu(m, ctx->cpu);

	/* By this CPU's clock, the thread is still here and already elsewhere. */
	if (moved && c->moved == ctx->tid && moved->open.state == SCHED_RUNNING &&
	    m->now - moved->open.start <= SCHED_MAX_SKEW)
		return NULL;

	found_running(m, ctx->cpu, ctx->tid);
	m->tracks[ctx->cpu].known = true;
	c->moved = 0;
	c->last = m->now;
	return sched_model__curr(m, ctx->cpu);
}

void sched_cpus__exit(struct sched_model *m)
{
	struct pending_hole *pos, *next;

	list_for_each_entry_safe(pos, next, &m->holes, node)
		free(pos);
	for (int cpu = 0; cpu < m->rec->store.nr_cpus; cpu++) {
		sched_throttles__exit(&m->cpus[cpu].throttles);
		sched_ranks__exit(&m->cpus[cpu].ranks);
	}
}
