// SPDX-License-Identifier: GPL-2.0
/* Split a wait for a CPU at its migrations and throttles. */
#include <errno.h>
#include <stdlib.h>
#include "bandwidth.h"
#include "legs.h"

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

/* The runnable @task goes over to the queue of @cpu. */
void sched_legs__move(struct sched_model *m, struct sched_task *task, int cpu)
{
	struct sched_leg *leg = add_leg(m, &task->moves);

	if (leg)
		*leg = (struct sched_leg){ .end = m->now, .cpu = task->queue };
	task->queue = cpu;
}

static void add_stay(struct sched_model *m, const struct sched_task *task, u64 start, u64 end,
		     int cpu)
{
	if (m->cov->scope.no_cpus)
		cpu = -1;

	while (start < end) {
		struct sched_leg *leg = add_leg(m, &m->legs);

		if (!leg)
			return;
		*leg = (struct sched_leg){ .start = start, .end = end, .cpu = cpu };
		if (cpu >= 0 && (m->throttled || task->rank))
			sched_bandwidth__judge(m, task, leg);
		start = leg->end;
	}
}

/* Give the runnable interval @iv of @task its legs. */
void sched_legs__attach(struct sched_model *m, struct sched_task *task, struct sched_interval *iv)
{
	const struct sched_leg *move = task->moves.leg;
	u64 start = iv->start;
	int cpu = task->queue;

	m->legs.nr = 0;
	for (size_t i = 0; i < task->moves.nr; i++) {
		if (move[i].end >= iv->end) {
			cpu = move[i].cpu;
			break;
		}
		add_stay(m, task, start, move[i].end, move[i].cpu);
		start = max(start, move[i].end);
	}
	add_stay(m, task, start, iv->end, cpu);

	iv->legs = m->legs.leg;
	iv->nr_legs = m->legs.nr;
}
