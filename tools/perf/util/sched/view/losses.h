/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_VIEW_LOSSES_H
#define __PERF_SCHED_VIEW_LOSSES_H

/* Spell what interrupts took, and how late a real-time thread was. */

#include "util/sched/query/losses.h"
#include "json.h"

/* " at priority 80", or nothing for a thread that is not real-time. */
void sched_rank__print(FILE *out, u8 rank);

/* "running_why_ns", "interrupts" and "most_late", of threads that ran for @running. */
void sched_json__losses(struct sched_json *json, const struct sched_losses *losses, u64 running,
			bool interrupts);

/* The members of a path's segment that tell of interrupts, a late timer and priorities. */
void sched_json__taken(struct sched_json *json, const struct sched_interval *iv,
		       const struct sched_blame *blame);

#endif /* __PERF_SCHED_VIEW_LOSSES_H */
