/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_OBJECT_SUMS_H
#define __PERF_SCHED_OBJECT_SUMS_H

/*
 * Waits added up by object. This is exact for up to SCHED_EXACT_OBJECTS. With more, the
 * smaller half goes to sched_other_objects, so none gets time that was not its own.
 */

#include "util/sched/model/interval.h"

#define SCHED_EXACT_OBJECTS 256

struct sched_object_sum {
	const struct sched_object *object;
	u64 ns;
	u64 count;
};

/* Start with it zeroed. */
struct sched_object_sums {
	/* An open hash table; once sorted, the first @nr, with the largest first. */
	struct sched_object_sum *list;
	u16 nr;
	u16 size;
};

/* These return 0 or -ENOMEM. */
int sched_object_sums__add(struct sched_object_sums *sums, struct sched_object_sum more);
int sched_object_sums__merge(struct sched_object_sums *sums, const struct sched_object_sums *other);

/* After the last addition. Objects of one name become one. */
void sched_object_sums__sort(struct sched_object_sums *sums);
void sched_object_sums__exit(struct sched_object_sums *sums);

/* Once sorted: the one of that @rank, if it has more than @least; or else NULL. */
const struct sched_object_sum *sched_object_sums__top(const struct sched_object_sums *sums,
						      int rank, u64 least);

#endif /* __PERF_SCHED_OBJECT_SUMS_H */
