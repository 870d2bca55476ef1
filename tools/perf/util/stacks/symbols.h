/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STACKS_SYMBOLS_H
#define __PERF_STACKS_SYMBOLS_H

#include <stdbool.h>
#include "kernel-check.h"
#include "pool.h"

struct addr_location;
struct machine;
struct map;
struct stack_inlines;
struct stack_places;

#define STACK_UNKNOWN "[unknown]"

/* What follows the name of a function that has no frame of its own. */
#define STACK_INLINED " (inlined)"

#define STACK_MAX_INLINED 256

/* Names places. Starts zeroed but for @places, and is for one thread at a time. */
struct stack_symbols {
	struct stack_places *places;
	/* dso -> struct stack_inlines */
	struct stack_table inlines;
	/* The address of an inlined function's mangled name -> its name in @names */
	struct stack_table demangled;
	struct string_pool names;
	/* The paths of the files that were not found. */
	struct stack_table missing;
	struct kernel_check kernel;
	/* Whether a frame of the kernel had no name. */
	bool kernel_unknown;
};

void stack_symbols__exit(struct stack_symbols *symbols);

/* Fills in the map, address and symbol of @al, and applies the dso and symbol filters. */
int stack_symbols__resolve(struct stack_symbols *symbols, struct machine *machine, u64 place,
			   struct addr_location *al);

/* Sets @inlines to those of @map's file, or to NULL if none are shown. Returns 0 or -ENOMEM. */
int stack_symbols__inlines(struct stack_symbols *symbols, struct map *map, u8 cpumode,
			   struct stack_inlines **inlines);

/*
 * Sets @names to the functions that are inlined at @al in user code, innermost
 * first. Equal names are equal pointers. Returns their number or -ENOMEM.
 */
int stack_symbols__inlined(struct stack_symbols *symbols, const struct addr_location *al,
			   const char *names[STACK_MAX_INLINED]);

/* Notes a frame in @map that has no symbol, for the warning. Returns 0 or -ENOMEM. */
int stack_symbols__note_unknown(struct stack_symbols *symbols, struct map *map);

/* Lists the files with frames that were not found, if any. */
void stack_symbols__warn(const struct stack_symbols *symbols);

#endif /* __PERF_STACKS_SYMBOLS_H */
