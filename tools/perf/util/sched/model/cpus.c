// SPDX-License-Identifier: GPL-2.0
/* Follow who is on each CPU, and notice where its events are missing. */
#include <errno.h>
#include <stdlib.h>
#include "model.h"

/* A CPU that stays idle for this long has nothing in its queue. */
#define LONG_IDLE (100 * NSEC_PER_MSEC)

/* A hole that has been announced, and that the clock has not reached. */
struct pending_hole {
	struct list_head node;
	struct sched_hole hole;
	int cpu;
};

/* Report what has been on @c up to @end, if that is known. */
void sched_cpus__end_slice(struct sched_model *m, struct sched_cpu *c, u64 end)
{
	struct sched_slice slice;

	if (!c->known || end <= c->since)
		return;

	slice = sched_cpu__slice(m, c, end);
	c->since = end;

	/* Any number of switches among those that a filter left out may be missing. */
	if (m->cov->scope.ftrace && m->cov->scope.some_tasks && (!c->curr || c->curr->left_out))
		return;

	if (sched_holders__add(&c->holders, &slice))
		m->err = -ENOMEM;
	if (m->rec->slice && !m->err)
		m->err = m->rec->slice(c - m->cpus, &slice, m->rec->arg);
}

/* @life runs on @cpu, from the start of its open interval. */
void sched_cpus__start(struct sched_model *m, struct sched_life *life, int cpu)
{
	struct sched_cpu *c = &m->cpus[cpu];

	life->open.state = SCHED_RUNNING;
	life->open.cpu = cpu;
	life->fresh = false;
	life->has_run = true;
	life->early = 0;
	c->curr = life;
	c->since = life->open.start;
}

void sched_cpus__stop(struct sched_model *m, struct sched_life *life, u64 end)
{
	struct sched_cpu *c = &m->cpus[life->open.cpu];

	if (life->unwoken)
		sched_lives__settle(m, life, NULL);
	sched_lives__cut(m, life, end);
	sched_cpus__end_slice(m, c, end);
	c->curr = NULL;
}

/* Whatever ran on @c is only known to have done so until its latest event. */
void sched_cpus__forget(struct sched_model *m, struct sched_cpu *c, enum sched_doubt why)
{
	struct sched_life *life = c->curr;

	if (life) {
		sched_cpus__stop(m, life, c->last);
		sched_life__doubt(life, why);
	} else {
		sched_cpus__end_slice(m, c, c->last);
	}
	if (c->known && why == SCHED_DOUBT_SWITCH && !m->cov->scope.some_tasks) {
		c->broken = m->now;
		/* It may only be that this CPU's clock is a little behind. */
		c->mismatch |= c->switched && m->now - c->last > SCHED_MAX_SKEW;
	}
	c->known = false;
}

/* @life has turned up where it cannot be if it still runs where it did. */
void sched_cpus__leave(struct sched_model *m, struct sched_life *life)
{
	struct sched_cpu *c = &m->cpus[life->open.cpu];

	sched_cpus__forget(m, c, SCHED_DOUBT_SWITCH);
	c->moved = life->t.key;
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

	for (int cpu = 0; cpu < m->nr_cpus; cpu++) {
		const struct sched_cpu *c = &m->cpus[cpu];
		bool idle = c->idled > since ||
			    (c->known && !c->curr && max(c->since, since) + LONG_IDLE < time);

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
		sched_cpus__forget(m, &m->cpus[pos->cpu],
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
	struct sched_life *life = c->curr;
	bool first = !c->last && !cov->nr_gaps && !cov->scope.some_tasks;

	if (life && sched_threads__took_over(&m->rec->threads, &life->t, tid)) {
		sched_cpus__stop(m, life, m->now);
		life = sched_lives__take_over(m, life);
		if (life)
			sched_cpus__start(m, life, cpu);
		return;
	}

	sched_cpus__forget(m, c, SCHED_DOUBT_SWITCH);
	c->since = first ? m->start : m->now;
	life = tid ? sched_lives__get(m, tid) : NULL;
	if (!life)
		return;

	if (life->open.state == SCHED_RUNNING)
		sched_cpus__leave(m, life);
	if (life->open.cpu < 0)
		life->open.cpu = cpu;

	/* If this is the first event of both, it has been there all along. */
	if (!first || !life->fresh || life->t.born) {
		if (!sched_lives__skip_gaps(m, life, cpu, SCHED_CAUSE_OTHER) &&
		    life->open.state != SCHED_UNKNOWN)
			sched_life__doubt(life, c->last ? SCHED_DOUBT_SWITCH : SCHED_DOUBT_EDGE);
		sched_lives__cut(m, life, m->now);
	}
	sched_cpus__start(m, life, cpu);
}

/* The slow half of sched_cpus__current(): the thread in @ctx is not the one expected. */
struct sched_life *sched_cpus__check(struct sched_model *m, const struct sched_context *ctx)
{
	struct sched_cpu *c = &m->cpus[ctx->cpu];
	struct sched_life *moved = c->moved ? sched_lives__find(m, c->moved) : NULL;

	m->nr_cpus = max(m->nr_cpus, ctx->cpu + 1);

	/* By this CPU's clock, the thread is still here and already elsewhere. */
	if (moved && c->moved == ctx->tid && moved->open.state == SCHED_RUNNING &&
	    m->now - moved->open.start <= SCHED_MAX_SKEW)
		return NULL;

	found_running(m, ctx->cpu, ctx->tid);
	c->known = true;
	c->moved = 0;
	c->last = m->now;
	return c->curr;
}

void sched_cpus__exit(struct sched_model *m)
{
	struct pending_hole *pos, *next;

	list_for_each_entry_safe(pos, next, &m->holes, node)
		free(pos);
	for (int cpu = 0; cpu < m->nr_cpus; cpu++) {
		sched_holders__exit(&m->cpus[cpu].holders);
		sched_throttles__exit(&m->cpus[cpu].throttles);
		sched_ranks__exit(&m->cpus[cpu].ranks);
	}
}
