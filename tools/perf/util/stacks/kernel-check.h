/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STACKS_KERNEL_CHECK_H
#define __PERF_STACKS_KERNEL_CHECK_H

#include <stdbool.h>

struct perf_session;

/*
 * perf takes the kernel's symbols from wherever it finds some. This leaves out
 * those that cannot be a recording's. It starts zeroed.
 */
struct kernel_check {
	/* NULL, or a phrase that says why some were left out. */
	const char *why;
	bool began, ended;
};

/* Both act only once. The first is for before the kernel's symbols are loaded. */
void kernel_check__begin(struct kernel_check *check, struct perf_session *session);

/* For before the first lookup. It loads them if that has not been done. */
void kernel_check__end(struct kernel_check *check, struct perf_session *session);

/* A phrase that says why kernel frames have no names, or NULL if no reason is known. */
const char *kernel_check__why(const struct kernel_check *check, struct perf_session *session);

#endif /* __PERF_STACKS_KERNEL_CHECK_H */
