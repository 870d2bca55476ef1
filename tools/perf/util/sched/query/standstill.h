/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_STANDSTILL_H
#define __PERF_SCHED_STANDSTILL_H

/* The findings that rest on the holders which the recorder looked up at the end. */

#include "findings.h"

/* Adds up to @max: deadlocks, and then threads that had long been waiting behind a holder. */
void sched_standstill__find(const struct sched_summary *sum, struct sched_findings *found, int max);

/* The last wait of @thread, if the finding @f is about that; else NULL. */
const struct sched_last_wait *sched_standstill__wait(const struct sched_recording *rec,
						     const struct sched_finding *f,
						     const struct sched_thread *thread);

/* Sets each &sched_track.holder that is one thread for certain. */
void sched_standstill__link(struct sched_recording *rec);

/* Whether @f, of another kind, would only tell of the waits of @standstill again. */
bool sched_standstill__covers(const struct sched_recording *rec,
			      const struct sched_finding *standstill,
			      const struct sched_finding *f);

/* Whether the holder of the thread with @tid is known, so that there is no need to guess. */
bool sched_standstill__explains(const struct sched_recording *rec, int tid);

#endif /* __PERF_SCHED_STANDSTILL_H */
