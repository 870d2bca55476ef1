/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_OUTPUT_H
#define __PERF_SCHED_OUTPUT_H

#include <stdio.h>

/* An output file that replaces its predecessor only once it is complete. */
struct sched_output {
	FILE *file;
	const char *name;
	char *target;
	char *temp;
	int dir;
};

int sched_output__spare(const char *name, const char *input);
int sched_output__check(const char *name);
int sched_output__open(struct sched_output *out, const char *name);
int sched_output__close(struct sched_output *out, int err);

#endif /* __PERF_SCHED_OUTPUT_H */
