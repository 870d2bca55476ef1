/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_CAUSE_H
#define __PERF_SCHED_CAUSE_H

#include <stdbool.h>
#include "util/sched/source/clue.h"

enum sched_cause sched_cause__of_switch(char state, bool iowait, bool kthread,
					const struct sched_clue *clue);
enum sched_cause sched_cause__of_wait(enum sched_cause sleep, enum sched_cause wakeup);

static inline bool sched_cause__is_lock(enum sched_cause cause)
{
	return cause == SCHED_CAUSE_FUTEX || cause == SCHED_CAUSE_FLOCK ||
	       cause == SCHED_CAUSE_LOCK;
}

/* Whether a wakeup with this clue is one that breaks into any interruptible sleep. */
static inline bool sched_cause__is_signal(enum sched_cause wakeup)
{
	return wakeup == SCHED_CAUSE_SIGNAL || wakeup == SCHED_CAUSE_STOPPED ||
	       wakeup == SCHED_CAUSE_CHILD;
}

#endif /* __PERF_SCHED_CAUSE_H */
