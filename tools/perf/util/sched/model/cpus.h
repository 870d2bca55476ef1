/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_MODEL_CPUS_H
#define __PERF_SCHED_MODEL_CPUS_H

#include "model.h"

void sched_cpus__end_turn(struct sched_model *m, int cpu, u64 end);
void sched_cpus__start(struct sched_model *m, struct sched_task *task, int cpu);
void sched_cpus__stop(struct sched_model *m, struct sched_task *task, u64 end);
void sched_cpus__forget(struct sched_model *m, int cpu, enum sched_doubt why);
void sched_cpus__leave(struct sched_model *m, struct sched_task *task);
void sched_cpus__hole(struct sched_model *m, int cpu, const struct sched_hole *hole);
void sched_cpus__reach_holes(struct sched_model *m);
struct sched_task *sched_cpus__check(struct sched_model *m, const struct sched_context *ctx);
void sched_cpus__exit(struct sched_model *m);

static inline bool sched_cpus__runs(const struct sched_model *m, int cpu, int tid)
{
	const struct sched_cpu_track *track = &m->tracks[cpu];

	return track->known && tid == (track->curr ? track->curr->key : 0);
}

/* Any event tells which thread is on its CPU. Returns that, or NULL for the idle task. */
static inline struct sched_task *sched_cpus__current(struct sched_model *m,
						     const struct sched_context *ctx)
{
	if (!sched_cpus__runs(m, ctx->cpu, ctx->tid))
		return sched_cpus__check(m, ctx);
	m->cpus[ctx->cpu].last = m->now;
	return sched_model__curr(m, ctx->cpu);
}

#endif /* __PERF_SCHED_MODEL_CPUS_H */
