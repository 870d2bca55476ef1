// SPDX-License-Identifier: GPL-2.0
/*
 * Find the holes in each CPU's events, before the other CPUs' events from within
 * them are delivered. Those are normally still in the queue.
 */
#include <stdint.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include "cpus.h"

/*
 * The thread cpuhp/N removes the events of CPU N as it goes offline, and nothing
 * brings them back. So the CPU seems to stay with that thread, for longer than it
 * really ever does.
 */
#define UNPLUG_THREAD	"cpuhp/"
#define MAX_UNPLUG	NSEC_PER_SEC

static int hole(struct sched_cpu_logs *logs, int cpu, u64 from, u64 to, enum sched_hole_kind kind)
{
	struct sched_event e = {
		.ctx.cpu	= cpu,
		.kind		= SCHED_EV_HOLE,
		.hole		= { .from = from, .to = max(from, to), .kind = kind },
	};

	return sched_source__deliver(logs->src, &e);
}

void sched_cpu_logs__add(struct sched_cpu_logs *logs, const struct sched_event *e)
{
	struct sched_cpu_log *log = &logs->cpu[e->ctx.cpu];

	logs->limit = max(logs->limit, e->ctx.cpu + 1);
	log->first = min(log->first ?: e->ctx.time, e->ctx.time);
	log->last = max(log->last, e->ctx.time);
	log->redundant = false;

	if (e->kind == SCHED_EV_SWITCH) {
		log->current = e->tid;
		log->unplugging = !memcmp(e->name.text, UNPLUG_THREAD, strlen(UNPLUG_THREAD));
	} else if (sched_event__has_current(e) && log->current != e->ctx.tid) {
		log->current = e->ctx.tid;
		log->unplugging = false;
	}
}

int sched_cpu_logs__lost(struct sched_cpu_logs *logs, int cpu, u64 time, u64 nr)
{
	struct sched_cpu_log *log = &logs->cpu[cpu];

	log->redundant = false;
	log->lost += nr;
	logs->src->lost += nr;
	return hole(logs, cpu, log->last, time, SCHED_HOLE_LOST);
}

/* Where records have no CPU, it may be any, and at any time since the last round. */
int sched_cpu_logs__lost_somewhere(struct sched_cpu_logs *logs, u64 time, u64 nr)
{
	logs->src->lost += nr;
	return hole(logs, 0, logs->known, time, SCHED_HOLE_LOST);
}

int sched_cpu_logs__round(struct sched_cpu_logs *logs, u64 *until)
{
	u64 known = *until;
	int err = 0;

	/* Buffers that overwrite are read last, after rounds of those that do not. */
	if (logs->src->scope.overwrite && !logs->limit && known != UINT64_MAX) {
		*until = 0;
		return 0;
	}

	for (int cpu = 0; known && cpu < logs->limit && !err; cpu++) {
		struct sched_cpu_log *log = &logs->cpu[cpu];

		/* A buffer that overwrites has silently lost what came before its first event. */
		if (logs->src->scope.overwrite && !logs->known)
			err = hole(logs, cpu, 0, log->first, SCHED_HOLE_OVERWRITTEN);

		if (err || !log->unplugging || log->last >= known)
			continue;
		if (known - log->last < MAX_UNPLUG) {
			*until = min(*until, log->last);
		} else {
			log->unplugging = false;
			err = hole(logs, cpu, log->last, UINT64_MAX, SCHED_HOLE_STOPPED);
		}
	}
	logs->known = max(logs->known, known);
	return err;
}

/* The totals at the end also count what was lost after a CPU's last event. */
int sched_cpu_logs__finish(struct sched_cpu_logs *logs)
{
	struct sched_source *src = logs->src;
	int err = 0;

	src->lost = max(src->lost, logs->lost_in_all);
	for (int cpu = 0; cpu < SCHED_MAX_CPUS && !err; cpu++) {
		const struct sched_cpu_log *log = &logs->cpu[cpu];

		src->nr_cpus += log->last && !src->scope.no_cpus;
		if (log->lost_in_all > log->lost)
			err = hole(logs, cpu, log->last, UINT64_MAX, SCHED_HOLE_LOST);
	}
	return err;
}
