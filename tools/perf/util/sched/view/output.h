/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_OUTPUT_H
#define __PERF_SCHED_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>
#include <linux/time64.h>
#include <linux/types.h>

/* The columns that text for people is made to fit. */
#define SCHED_TEXT_WIDTH 100

/* To follow the name of a thread that held a CPU, where quotas were not recorded. */
#define SCHED_NO_QUOTAS "(A CPU quota would not show in this recording.)"

/* An output file that replaces its predecessor only once it is complete. */
struct sched_output {
	FILE *file;
	const char *name;
	char *target;
	char *temp;
};

int sched_output__spare(const char *name, const char *input);
int sched_output__check(const char *name);
int sched_output__open(struct sched_output *out, const char *name);
int sched_output__close(struct sched_output *out, int err);

enum sched_syntax {
	SCHED_TEXT,
	SCHED_JSON,
	SCHED_XML,
};

int sched_fputs(FILE *file, const char *name, enum sched_syntax syntax, int max_width);

/* Each prints a member of a JSON object, after a comma. */
void sched_json__string(FILE *file, const char *key, const char *value);
void sched_json__number(FILE *file, const char *key, u64 value);
void sched_json__bool(FILE *file, const char *key, bool value);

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

#endif /* __PERF_SCHED_OUTPUT_H */
