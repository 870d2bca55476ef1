/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_SPAN_NAMES_H
#define __PERF_SCHED_SPAN_NAMES_H

/* Which spans a user means by a name. */

#include <stdbool.h>
#include "util/sched/model/store.h"

/* For sched_name__mask(). A longer name goes unmasked. */
#define SCHED_SPAN_MASK_LEN 256

/**
 * struct sched_span_name - start with it zeroed, and set @wanted
 * @wanted: what the user gave
 */
struct sched_span_name {
	const char *wanted;

	/* private: */
	bool exact;
	const char *last;
	bool last_fits;
};

/* Returns whether any span of @store fits. Call it first. */
bool sched_span_name__find(struct sched_span_name *name, const struct sched_store *store);
bool sched_span_name__fits(struct sched_span_name *name, const struct sched_span *span);

#endif /* __PERF_SCHED_SPAN_NAMES_H */
