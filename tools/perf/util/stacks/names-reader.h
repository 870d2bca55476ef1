/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STACKS_NAMES_READER_H
#define __PERF_STACKS_NAMES_READER_H

#include <stdbool.h>
#include "names-layout.h"
#include "pool.h"

struct map;
struct symbol;

/*
 * A recording's own names. Those of the kernel become the machine's kernel maps,
 * and those of a file go before the file's in map__find_symbol(). So a tool only
 * has to pass on two kinds of record. It starts zeroed.
 */
struct names_reader {
	struct perf_session *session;
	/* Whether the recording has any so far, and its NAMES_* flags. */
	bool found;
	u32 flags;

	/* private: */
	u32 checksum;
	struct stack_table by_key;	/* -> struct names_file */
	struct stack_table by_pid;	/* -> struct process */
	struct stack_table by_address;	/* struct address -> its name */
	struct string_pool variables;
	struct names_file **files;
	size_t nr_files, max_files;
	struct symbol **symbols;
	size_t nr_symbols, max_symbols;
	u32 nr_spaces;
};

/* Reads those of a file; call it after symbol__init(). Explains all errors but -ENOMEM. */
int names_reader__init(struct names_reader *names, struct perf_session *session);

/* No symbol of the session may be looked up afterwards. */
void names_reader__exit(struct names_reader *names);

/* For each PERF_RECORD_EVENT_UPDATE. Explains all errors but -ENOMEM. */
int names_reader__process(struct names_reader *names, const union perf_event *event);

/* Whether to keep this mmap record from the machine, as the names stand in for it. */
bool names_reader__replaces(const struct names_reader *names, const union perf_event *event);

/* For each mmap record, once the machine has it. Returns 0 or -ENOMEM. */
int names_reader__mapped(struct names_reader *names, const union perf_event *event);

/* A number for the address space that the process had at @time, or 0. */
u32 names_reader__space(const struct names_reader *names, u32 pid, u64 time);

/* The name of the NAMES_FRAME or NAMES_VARIABLE at @addr, or NULL. */
const char *names_reader__find(const struct names_reader *names, enum names_entry kind, u32 space,
			       u64 addr);

/* Returns whether @sym, be it NULL, is the answer of map__find_symbol(). */
bool map__find_own_symbol(struct map *map, u64 addr, struct symbol **sym);

#endif /* __PERF_STACKS_NAMES_READER_H */
