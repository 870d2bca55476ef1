/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_FOLD_JOBS_H
#define __PERF_FOLD_JOBS_H

#include <stddef.h>

struct fold_counter;
struct fold_scan;

/* How many threads may run, from 1 to FOLD_MAX_JOBS. @wanted is 0 for the default. */
size_t fold_jobs__limit(int wanted);

/* How many of those are worth starting to count the samples of @scan. */
size_t fold_jobs__choose(const struct fold_scan *scan, int wanted);

/*
 * Counts the samples of @scan, on a thread for each of @counters. Says what went
 * wrong before it returns an error other than -ENOMEM.
 */
int fold_jobs__run(const struct fold_scan *scan, struct fold_counter **counters, size_t nr);

#endif /* __PERF_FOLD_JOBS_H */
