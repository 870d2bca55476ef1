/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STACKS_LINES_H
#define __PERF_STACKS_LINES_H

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include "util/strbuf.h"
#include "util/util.h"
#include "table.h"

/*
 * Folded lines. Each name is escaped and kept once, and a line is an array of
 * their ids, with a sum. Push the names of a line, and end it with a value:
 *
 *   names   | 1: "cc1" | 4: "main" | 7: "parse" |
 *   sums    | 1 4 7: 809 | 1 4: 12 |                 "cc1;main;parse 809"
 *
 * Functions that return an int return 0 or a negative error.
 */
struct stack_lines {
	const char *sep;
	struct stack_table names, sums;
	struct strbuf escaped;
	/* The line being built. */
	u32 *line;
	size_t len, max;
	/* The id in @sums of the one before. */
	u32 last;
};

/* Zeroed, this is "names value" in the order of the names, as flame graph tools read. */
struct stack_format {
	/* "value names", with the largest on top. */
	bool value_first;
	/* Shows a value that comes first as a share of the total. */
	bool percent;
	/* What counts towards the total, but is on no line. */
	u64 hidden;
	double min_percent;
	/* Only this many lines, the largest. */
	size_t limit;
	/* Values are rounded to this many, and a line left out if that gives 0. */
	u64 unit;
};

void stack_lines__init(struct stack_lines *lines, const char *sep);
void stack_lines__exit(struct stack_lines *lines);

/* The id of @text once escaped as by stack_name__escape(), or 0 if out of memory. */
u32 stack_lines__name(struct stack_lines *lines, const char *text, bool frame);

/* Fails for 0, so that it can take the result of stack_lines__name(). */
static inline int stack_lines__push_id(struct stack_lines *lines, u32 name)
{
	if (!name || realloc_array_as_needed(lines->line, lines->max, lines->len, NULL))
		return -ENOMEM;

	lines->line[lines->len++] = name;
	return 0;
}

static inline int stack_lines__push(struct stack_lines *lines, const char *text, bool frame)
{
	return stack_lines__push_id(lines, stack_lines__name(lines, text, frame));
}

/* Reverses the names that were pushed since the line was @from long. */
void stack_lines__reverse(struct stack_lines *lines, size_t from);

/* Adds @value to the sum of the line, and starts the next. */
int stack_lines__end(struct stack_lines *lines, u64 value);

/*
 * Can be called once. Returns -ENODATA if no line is left to print, and -EIO
 * with errno set if they cannot be written. It prints no message.
 */
int stack_lines__print(struct stack_lines *lines, const struct stack_format *format, FILE *fp);

#endif /* __PERF_STACKS_LINES_H */
