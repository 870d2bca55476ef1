/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_MODEL_HANG_H
#define __PERF_SCHED_MODEL_HANG_H

#include "model.h"

/* Before the last intervals are reported: fills in &sched_recording.last_waits. */
void sched_model__take_hang(struct sched_model *m);

#endif /* __PERF_SCHED_MODEL_HANG_H */
