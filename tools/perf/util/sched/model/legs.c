// SPDX-License-Identifier: GPL-2.0
/* Split a wait for a CPU at its migrations and throttles, and share out the blame. */
#include <errno.h>
#include <stdlib.h>
#include "model.h"

static struct sched_leg *add_leg(struct sched_model *m, struct sched_legs *legs)
{
	if (legs->nr == legs->size) {
		size_t size = 2 * legs->size ?: 2;
		struct sched_leg *leg = reallocarray(legs->leg, size, sizeof(*leg));

		if (!leg) {
			m->err = -ENOMEM;
			return NULL;
		}
		legs->leg = leg;
		legs->size = size;
	}
	return &legs->leg[legs->nr++];
}

/* The runnable @life goes over to the queue of @cpu. */
void sched_legs__move(struct sched_model *m, struct sched_life *life, int cpu)
{
	struct sched_leg *leg = add_leg(m, &life->moves);

	if (leg)
		*leg = (struct sched_leg){ .end = m->now, .cpu = life->queue };
	life->queue = cpu;
}

static void add_stay(struct sched_model *m, const struct sched_life *life, u64 start, u64 end,
		     int cpu)
{
	if (m->cov->scope.no_cpus)
		cpu = -1;

	while (start < end) {
		struct sched_leg *leg = add_leg(m, &m->legs);

		if (!leg)
			return;
		*leg = (struct sched_leg){ .start = start, .end = end, .cpu = cpu };
		if (cpu >= 0 && (m->throttled || life->rank))
			sched_bandwidth__judge(m, life, leg);
		start = leg->end;
	}
}

/* Give the runnable interval @iv of @life its legs. */
void sched_legs__attach(struct sched_model *m, struct sched_life *life, struct sched_interval *iv)
{
	const struct sched_leg *move = life->moves.leg;
	u64 start = iv->start;
	int cpu = life->queue;

	m->legs.nr = 0;
	for (size_t i = 0; i < life->moves.nr; i++) {
		if (move[i].end >= iv->end) {
			cpu = move[i].cpu;
			break;
		}
		add_stay(m, life, start, move[i].end, move[i].cpu);
		start = max(start, move[i].end);
	}
	add_stay(m, life, start, iv->end, cpu);

	iv->legs = m->legs.leg;
	iv->nr_legs = m->legs.nr;
}

static void count_holders(const struct sched_model *m, int cpu, u64 from, u64 to,
			  struct sched_usage *usage)
{
	const struct sched_cpu *c = &m->cpus[cpu];

	sched_holders__count(&c->holders, from, to, usage);

	if (c->known && c->since < to && !m->cov->scope.some_tasks) {
		struct sched_slice open = sched_cpu__slice(m, c, to);

		sched_usage__add_slice(usage, &open, from, to);
	}
}

void sched_recording__blame(struct sched_recording *rec, const struct sched_interval *iv,
			    struct sched_blame *blame)
{
	u64 throttled = 0, lead = 0;
	struct sched_usage usage, innocent;

	sched_usage__init(&usage);
	blame->quota = NULL;

	for (const struct sched_leg *leg = iv->legs; leg < iv->legs + iv->nr_legs; leg++) {
		u64 from = max(leg->start, iv->start), to = min(leg->end, iv->end);

		if (from >= to || leg->cpu < 0)
			continue;

		if (leg->throttled) {
			throttled += to - from;
			/* A vote by time, which finds the quota that has most of it. */
			if (leg->quota == blame->quota) {
				lead += to - from;
			} else if (lead >= to - from) {
				lead -= to - from;
			} else {
				lead = to - from - lead;
				blame->quota = leg->quota;
			}
		} else if (leg->doubtful) {
			sched_usage__init(&innocent);
			count_holders(rec->model, leg->cpu, from, to, &innocent);
			usage.idle += innocent.idle;
		} else {
			count_holders(rec->model, leg->cpu, from, to, &usage);
		}
	}

	blame->ns[SCHED_DELAY_THROTTLED] = throttled;
	blame->ns[SCHED_DELAY_IDLE_CPU] = usage.idle;
	blame->ns[SCHED_DELAY_CPU] = iv->end - iv->start - throttled - usage.idle;

	/* What is left of single threads in a crowd is chance, and costly to keep. */
	if (usage.crowded && usage.nr > 1)
		sched_usage__merge_small(&usage);

	blame->nr_shares = 0;
	for (int i = 0; i < usage.nr; i++) {
		if (usage.shares[i].who.comm || usage.shares[i].who.cgroup)
			blame->shares[blame->nr_shares++] = usage.shares[i];
	}
}
