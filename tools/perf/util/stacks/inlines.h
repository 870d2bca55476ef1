/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STACKS_INLINES_H
#define __PERF_STACKS_INLINES_H

#include <linux/compiler.h>
#include <linux/types.h>
#include "util/compat.h"

struct dso;
struct stack_inlines;

#ifdef HAVE_LIBDW_SUPPORT
/* For one file, and one thread at a time. Opens nothing yet. NULL if out of memory. */
struct stack_inlines *stack_inlines__new(struct dso *dso);
void stack_inlines__delete(struct stack_inlines *inlines);

/*
 * Sets @names to the functions that are inlined at @offset in the file, innermost
 * first, and returns their number, up to @max, or -ENOMEM. They are mangled,
 * and last as long as @inlines.
 */
int stack_inlines__find(struct stack_inlines *inlines, u64 offset, const char **names, int max);
#else
static inline void stack_inlines__delete(struct stack_inlines *inlines __maybe_unused)
{
}

static inline int stack_inlines__find(struct stack_inlines *inlines __maybe_unused,
				      u64 offset __maybe_unused, const char **names __maybe_unused,
				      int max __maybe_unused)
{
	return 0;
}
#endif

#endif /* __PERF_STACKS_INLINES_H */
