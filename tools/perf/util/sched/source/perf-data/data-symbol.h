/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_DATA_SYMBOL_H
#define __PERF_SCHED_DATA_SYMBOL_H

#include <linux/types.h>

struct thread;

/*
 * The variable at @addr in the process of @thread, as "symbol" or "symbol+0x28".
 * The caller frees it. NULL if there is none, as on the heap.
 */
char *sched_data_symbol(struct thread *thread, u64 addr);

/* Likewise "[libc.so.6]", if @addr is in the code of that file and in none of its symbols. */
char *sched_stripped_file(struct thread *thread, u64 addr);

#endif /* __PERF_SCHED_DATA_SYMBOL_H */
