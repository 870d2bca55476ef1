/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_EXITS_H
#define __PERF_SCHED_EXITS_H

/* Where to probe a function. */

#include "util/sched/source/span-probes.h"
#include "code.h"

/* Each takes a descriptor on every CPU, and a grace period to remove. */
#define SCHED_MAX_SITES 64

struct sched_site {
	enum sched_probe_role role;
	u64 offset;
	u64 semaphore;		/* of a USDT probe, or 0 */
};

#define SCHED_MAX_LAST_CALLS 8

/* Start with it zeroed. */
struct sched_sites {
	struct sched_site list[SCHED_MAX_SITES];
	size_t nr;
	bool full;		/* some did not fit */

	/* The stubs of functions of the C library, whose exits are needed too. */
	const struct symbol *last_calls[SCHED_MAX_LAST_CALLS];
	size_t nr_last_calls;
};

/* Does nothing if it is there already. */
void sched_sites__add(struct sched_sites *sites, struct sched_site site);

/* These two return NULL, or the rest of a sentence about @sym that says why it cannot be done. */
const char *sched_sites__add_entry(struct sched_sites *sites, struct sched_code *code,
				   const struct symbol *sym, enum sched_probe_role role);
const char *sched_sites__add_calls(struct sched_sites *sites, struct sched_code *code,
				   const struct symbol *sym);

/* Only the exits, as far as they can be found. */
void sched_sites__add_exits(struct sched_sites *sites, struct sched_code *code,
			    const struct symbol *sym);

#endif /* __PERF_SCHED_EXITS_H */
