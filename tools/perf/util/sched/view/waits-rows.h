/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_WAITS_ROWS_H
#define __PERF_SCHED_WAITS_ROWS_H

/* The lines of the table of 'perf sched waits'. waits-table.c chooses which to print. */

#include <stdbool.h>
#include <stdio.h>
#include "util/sched/query/sums.h"

/**
 * struct sched_rows - a table that is being printed
 * @out: where to
 * @unit: of its times, in nanoseconds
 * @width: the columns that a line may take
 * @left: those of a row's name and number together
 * @min_percent: a row's second and later waits get a line if they are this much of its waiting
 * @quotas: throttles were recorded, so an idle CPU is no sign of one
 * @objects: files and peers were recorded
 * @lines: how many have been printed
 */
struct sched_rows {
	FILE *out;
	double unit;
	int width;
	int left;
	int min_percent;
	bool quotas;
	bool objects;
	long lines;
};

void sched_rows__header(struct sched_rows *rows, const char *title, const char *number_title);

/* A process's line, above those of its threads. */
void sched_rows__heading(struct sched_rows *rows, const char *name, int pid, size_t nr_threads,
			 const struct sched_sums *sums);

/* A thread or a group, on more lines than one only while @lines is below @limit. */
void sched_rows__row(struct sched_rows *rows, int indent, const char *name, long number,
		     const struct sched_sums *sums, long limit);

/* The time by state, and by the @max_causes largest causes. */
void sched_rows__totals(struct sched_rows *rows, const char *title, const struct sched_sums *sums,
			int max_causes);

#endif /* __PERF_SCHED_WAITS_ROWS_H */
