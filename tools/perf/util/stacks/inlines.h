/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STACKS_INLINES_H
#define __PERF_STACKS_INLINES_H

#include <linux/types.h>

struct dso;

/* For one file, and one thread at a time. Opens nothing yet. NULL if out of memory. */
struct stack_inlines *stack_inlines__new(struct dso *dso);
void stack_inlines__delete(struct stack_inlines *inlines);

/*
 * Sets @names to the functions that are inlined at @offset in the file, innermost
 * first, and returns their number, up to @max, or -ENOMEM. They are mangled,
 * and last as long as @inlines.
 */
int stack_inlines__find(struct stack_inlines *inlines, u64 offset, const char **names, int max);

#endif /* __PERF_STACKS_INLINES_H */
