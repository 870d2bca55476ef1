/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STACKS_LOAD_H
#define __PERF_STACKS_LOAD_H

#include <stddef.h>

struct machine;
struct stack_symbols;
struct stack_table;
struct ui_progress;

/*
 * Optional, and much faster than loading files whole: loads the symbols and the
 * inlined functions of @places, which are the keys of that table, on up to
 * @nr_threads threads. No other place may be named afterwards. @progress
 * advances by one for each. Returns 0 or -ENOMEM.
 */
int stack_symbols__load_only(struct stack_symbols *symbols, struct machine *machine,
			     const struct stack_table *places, size_t nr_threads,
			     struct ui_progress *progress);

#endif /* __PERF_STACKS_LOAD_H */
