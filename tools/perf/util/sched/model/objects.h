/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_MODEL_OBJECTS_H
#define __PERF_SCHED_MODEL_OBJECTS_H

/*
 * What waits are for: files, peers, pipes and locks, in bounded memory.
 *
 * The first SCHED_MAX_OBJECTS are kept. The time of any later one goes to one of as many
 * counters, by its hash, and it is only kept once that counter stands out. The waits
 * until then are for sched_other_objects, so none gets time that was not its own.
 */

#include "util/stacks/table.h"
#include "locks.h"

#define SCHED_MAX_OBJECTS 65536

/* Start with it zeroed. */
struct sched_objects {
	bool full;		/* some waits went to sched_other_objects */

	/* private: */
	struct stack_table by_name;
	struct stack_table by_lock;
	struct stack_table lock_names;
	u64 *counters;
	u64 counted_ns, nr_counted;
};

/* For a wait of @ns. These two return NULL if out of memory. */
const struct sched_object *sched_objects__named(struct sched_objects *objects, const char *name,
						u64 ns);
const struct sched_object *sched_objects__lock(struct sched_objects *objects,
					       const struct sched_lock_use *use, u64 ns);

/* Give each lock the name that it has by now. Returns 0 or -ENOMEM. */
int sched_objects__name_locks(struct sched_objects *objects, const struct sched_lock_uses *uses);
void sched_objects__exit(struct sched_objects *objects);

#endif /* __PERF_SCHED_MODEL_OBJECTS_H */
