/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_VIEW_TEXT_H
#define __PERF_SCHED_VIEW_TEXT_H

#include <stdio.h>
#include <linux/time64.h>
#include <linux/types.h>

/* The columns that text for people is made to fit. */
#define SCHED_TEXT_WIDTH 100

/* To follow the name of a thread that held a CPU, where quotas were not recorded. */
#define SCHED_NO_QUOTAS "(A CPU quota would not show in this recording.)"

enum sched_syntax {
	SCHED_TEXT,
	SCHED_JSON,
	SCHED_XML,
};

int sched_fputs(FILE *file, const char *name, enum sched_syntax syntax, int max_width);

const char *sched_duration(char buf[16], u64 ns);

/* A line of dashes. */
void sched_rule(FILE *file, int width);

/* What a table's times are in, if it covers @span. */
static inline u64 sched_unit(u64 span)
{
	return span >= 1000 * NSEC_PER_SEC ? NSEC_PER_SEC : NSEC_PER_MSEC;
}

static inline const char *sched_plural(size_t nr)
{
	return nr == 1 ? "" : "s";
}

#endif /* __PERF_SCHED_VIEW_TEXT_H */
