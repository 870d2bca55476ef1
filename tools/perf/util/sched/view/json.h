/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_JSON_H
#define __PERF_SCHED_JSON_H

/* Every view's JSON is written with these. A @key is NULL for an element of an array. */

#include <stdbool.h>
#include <stdio.h>
#include <linux/compiler.h>
#include <linux/types.h>

struct sched_json {
	FILE *out;
	bool tight;		/* no spaces after commas and colons */

	/* private: */
	bool follows;		/* the next value is not the first in its brackets */
	const char *gap;
};

/* Put @gap, a newline and an indent, before the next key, element or closing bracket. */
static inline void sched_json__break(struct sched_json *json, const char *gap)
{
	json->gap = gap;
}

void sched_json__open(struct sched_json *json, const char *key, char bracket);
void sched_json__close(struct sched_json *json, char bracket);

/* Opens the outermost object, with its version, and closes it, with its line. */
void sched_json__begin(struct sched_json *json, int version);
void sched_json__end(struct sched_json *json);

/* An array with an object on each line. Close those with sched_json__close(). */
void sched_json__open_rows(struct sched_json *json, const char *key);
void sched_json__open_row(struct sched_json *json);
void sched_json__close_rows(struct sched_json *json);

/* @value is any bytes, or NULL for null. The second leaves the member out then. */
void sched_json__string(struct sched_json *json, const char *key, const char *value);
void sched_json__optional(struct sched_json *json, const char *key, const char *value);
void sched_json__number(struct sched_json *json, const char *key, u64 value);
void sched_json__int(struct sched_json *json, const char *key, long long value);
void sched_json__bool(struct sched_json *json, const char *key, bool value);
void sched_json__printf(struct sched_json *json, const char *key, const char *fmt, ...)
	__printf(3, 4);

#endif /* __PERF_SCHED_JSON_H */
