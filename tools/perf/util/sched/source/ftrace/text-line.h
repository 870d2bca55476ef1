/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_TEXT_LINE_H
#define __PERF_SCHED_TEXT_LINE_H

#include "window.h"

enum sched_line_kind {
	SCHED_LINE_NONE,	/* it does not begin as a record does */
	SCHED_LINE_FOREIGN,	/* a record that is of no interest */
	SCHED_LINE_GARBLED,	/* one that would be, if its fields made sense */
	SCHED_LINE_STACK,	/* the head of a kernel stack trace */
	SCHED_LINE_EVENT,
};

/*
 * Parse a line of an ftrace buffer, which ends in a NUL at @end. Returns its
 * kind, or -ENOMEM. An event fills in @entry; other records, only its @ctx.
 */
int sched_line__parse(struct sched_source *src, const char *line, const char *end,
		      struct sched_ftrace_entry *entry);

/* The length of the function's name in "name+0x1/0x2 [module]", or 0 for an address. */
size_t sched_line__function(const char *text);

#endif /* __PERF_SCHED_TEXT_LINE_H */
