/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_RECORD_SPANS_H
#define __PERF_SCHED_RECORD_SPANS_H

/*
 * The probes of --span. They are events of the uprobe PMU, which end with their
 * descriptors, so even SIGKILL leaves nothing behind.
 *
 * They must be opened for whole CPUs. When a task inherits one, the kernel looks
 * for the binary's path in that task's memory, and its fork() fails.
 */

#include <errno.h>
#include <linux/compiler.h>
#include "util/debug.h"

#ifdef HAVE_LIBELF_SUPPORT
/* Takes "BINARY:FUNCTION" or "BINARY:START,END". Explains any failure itself. */
int sched_span_probes__add(const char *spec);

/* Returns what to give to -e. Adds to record_observer, which must have been set. */
const char *sched_span_probes__arm(void);

void sched_span_probes__exit(void);
#else
static inline int sched_span_probes__add(const char *spec __maybe_unused)
{
	pr_err("--span needs a perf that is built with libelf.\n");
	return -EOPNOTSUPP;
}

static inline const char *sched_span_probes__arm(void) { return NULL; }
static inline void sched_span_probes__exit(void) { }
#endif

#endif /* __PERF_SCHED_RECORD_SPANS_H */
