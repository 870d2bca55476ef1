/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_MODEL_TASKS_H
#define __PERF_SCHED_MODEL_TASKS_H

#include "model.h"

struct sched_task *sched_task__add(struct sched_model *m, int tid, u64 start);
struct sched_task *sched_task__take_over(struct sched_model *m, struct sched_task *old);
struct sched_task *sched_task__findnew(struct sched_model *m, struct sched_task *task, int tid);
void sched_task__rename(struct sched_model *m, struct sched_task *task,
			const struct sched_name *name);
void sched_task__end(struct sched_model *m, struct sched_task *task);
void sched_task__cut(struct sched_model *m, struct sched_task *task, u64 end);
void sched_task__woken(const struct sched_task *task, struct sched_interval *iv,
		       const struct sched_wakeup *wakeup);
void sched_task__settle(struct sched_model *m, struct sched_task *task,
			const struct sched_wakeup *late);
bool sched_task__skip_gaps(struct sched_model *m, struct sched_task *task, int cpu,
			   enum sched_cause cause);
void sched_task__died(struct sched_model *m, struct sched_task *task);
void sched_task__find_process(struct sched_model *m, struct sched_task *task);
void sched_task__reap(struct sched_model *m, size_t keep);
void sched_task__free_all(struct sched_model *m);

/* The living holder of @tid, which is made if need be. NULL after an error. */
static inline struct sched_task *sched_task__get(struct sched_model *m, int tid)
{
	struct sched_task *task = sched_task__find(m, tid);

	return task && !task->t.dead ? task : sched_task__findnew(m, task, tid);
}

/* Take the name that an event has for @task, which may be empty. */
static inline void sched_task__name(struct sched_model *m, struct sched_task *task,
				    const struct sched_name *name)
{
	if (name->longer || !sched_thread__is_called(&task->t, name->text))
		sched_task__rename(m, task, name);
}

/* The same for an event that need not have one. */
static inline void sched_task__maybe_name(struct sched_model *m, struct sched_task *task,
					  const struct sched_name *name)
{
	if (name->text[0] || name->longer)
		sched_task__name(m, task, name);
}

#endif /* __PERF_SCHED_MODEL_TASKS_H */
