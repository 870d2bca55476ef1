/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_MODEL_LEGS_H
#define __PERF_SCHED_MODEL_LEGS_H

#include "model.h"

void sched_legs__move(struct sched_model *m, struct sched_task *task, int cpu);
void sched_legs__attach(struct sched_model *m, struct sched_task *task, struct sched_interval *iv);

#endif /* __PERF_SCHED_MODEL_LEGS_H */
