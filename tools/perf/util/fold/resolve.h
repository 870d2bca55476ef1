/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_FOLD_RESOLVE_H
#define __PERF_FOLD_RESOLVE_H

#include <stddef.h>

struct fold_counter;
struct fold_lines;
struct perf_session;
struct stack_symbols;

/*
 * Adds what @counters have counted to @lines, and uses up their tables. Up to
 * @nr_threads load the files. No symbol may be looked up afterwards. Returns 0
 * or -ENOMEM.
 */
int fold__resolve(struct fold_lines *lines, struct stack_symbols *symbols,
		  struct perf_session *session, struct fold_counter **counters, size_t nr,
		  size_t nr_threads);

#endif /* __PERF_FOLD_RESOLVE_H */
