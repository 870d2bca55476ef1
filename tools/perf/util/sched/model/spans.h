/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_MODEL_SPANS_H
#define __PERF_SCHED_MODEL_SPANS_H

#include "model.h"

void sched_spans__init(struct sched_model *m);
void sched_spans__begin(struct sched_model *m, struct sched_task *curr,
			const struct sched_event *e);
void sched_spans__end(struct sched_model *m, struct sched_task *curr, const struct sched_event *e);
void sched_spans__yield(struct sched_model *m, struct sched_task *curr,
			const struct sched_event *e);

/* Those of @task, or of everybody, will not end. */
void sched_spans__abandon(struct sched_model *m, struct sched_task *task);
void sched_spans__finish(struct sched_model *m);
void sched_spans__exit(struct sched_model *m);

#endif /* __PERF_SCHED_MODEL_SPANS_H */
