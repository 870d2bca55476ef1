/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_NAMER_H
#define __PERF_SCHED_NAMER_H

/*
 * Reads a recording on the machine that made it, and gives it its own names; see
 * stacks/names-layout.h. That loads symbols and enters mount namespaces, so it is
 * for a process of its own. Both return 0 or a negative error.
 */

struct sched_kallsyms;

/* Appends them to a complete recording. @fd is open on it, or on its "data", to write. */
int sched_namer__file(struct sched_kallsyms *kallsyms, const char *path, int fd);

/*
 * Reads a pipe from @in. For each PERF_RECORD_FINISHED_ROUND, and once more at the
 * end, it writes to @out a u64 and that many bytes: the names that are still missing
 * for the rounds before that one, or at the end for all.
 */
int sched_namer__pipe(struct sched_kallsyms *kallsyms, int in, int out);

#endif /* __PERF_SCHED_NAMER_H */
