/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_MODEL_BANDWIDTH_H
#define __PERF_SCHED_MODEL_BANDWIDTH_H

#include "model.h"

struct sched_cgroup *sched_bandwidth__cgroup(struct sched_model *m, u64 id);
void sched_bandwidth__throttle(struct sched_model *m, struct sched_task *curr,
			       const struct sched_event *e);
void sched_bandwidth__unthrottle(struct sched_model *m, struct sched_task *curr,
				 const struct sched_event *e);
u64 sched_bandwidth__oldest_wait(const struct sched_model *m);
void sched_bandwidth__forget(struct sched_model *m, u64 time);
void sched_bandwidth__preempted(struct sched_model *m, struct sched_task *task, int cpu);
void sched_bandwidth__judge(struct sched_model *m, const struct sched_task *task,
			    struct sched_leg *leg);

/* Can @task have been in the queue of @cpu since @time, though that went idle? */
static inline bool sched_task__may_be_throttled(const struct sched_model *m,
						const struct sched_task *task, int cpu, u64 time)
{
	return task->rank || sched_throttles__since(&m->cpus[cpu].throttles, time);
}

#endif /* __PERF_SCHED_MODEL_BANDWIDTH_H */
