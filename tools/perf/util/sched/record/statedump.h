/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_STATEDUMP_H
#define __PERF_SCHED_STATEDUMP_H

#include <stdbool.h>

/* Get ready to have the kernel dump all tasks. Returns false if it cannot. */
bool sched_statedump__arm(void);

/* For when the events are on. Does nothing unless armed. */
void sched_statedump__start(void);

/* Wait for the dump, if there was one. */
void sched_statedump__finish(void);

#endif /* __PERF_SCHED_STATEDUMP_H */
