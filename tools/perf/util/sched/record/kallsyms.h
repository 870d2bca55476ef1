/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_KALLSYMS_H
#define __PERF_SCHED_KALLSYMS_H

#include <stdbool.h>
#include <linux/types.h>
#include "util/strbuf.h"

struct names_writer;

struct sched_modules {
	struct sched_module *list;
	size_t nr, max;
};

/* The functions of the running kernel, while modules come and go. Starts zeroed. */
struct sched_kallsyms {
	/* The modules at the start, and as of @symbols. */
	struct sched_modules first, now;
	struct sched_kallsym *symbols;
	size_t nr, max;
	struct strbuf text;
	/* Set it to have the modules checked before the next lookup. */
	bool stale;
};

/* Whether this process is shown the kernel's addresses. */
bool sched_kallsyms__visible(void);

/* For before the recording starts. It reads no symbols yet. */
void sched_kallsyms__init(struct sched_kallsyms *kallsyms);
void sched_kallsyms__exit(struct sched_kallsyms *kallsyms);

/*
 * Sets @name to the function at @addr, or to "", and writes that unless @writer is NULL.
 * Returns 0 or an error.
 */
int sched_kallsyms__write(struct sched_kallsyms *kallsyms, struct names_writer *writer, u64 addr,
			  const char **name);

#endif /* __PERF_SCHED_KALLSYMS_H */
