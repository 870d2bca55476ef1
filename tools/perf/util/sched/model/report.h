/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_MODEL_REPORT_H
#define __PERF_SCHED_MODEL_REPORT_H

#include "model.h"

/* @task's open interval is a wait for @name, if that is not NULL. */
void sched_report__note_object(struct sched_model *m, struct sched_task *task, const char *name);

void sched_report__interval(struct sched_model *m, struct sched_interval *iv);
void sched_report__release(struct sched_model *m, struct sched_task *task);
void sched_report__sleeps_again(struct sched_model *m, struct sched_task *task);

#endif /* __PERF_SCHED_MODEL_REPORT_H */
