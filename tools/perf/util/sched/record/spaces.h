/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_SPACES_H
#define __PERF_SCHED_SPACES_H

#include "util/hashmap.h"
#include "util/stacks/names-writer.h"
#include "util/stacks/pool.h"

struct perf_sample;

/* The user addresses of a recording that have been named, by process. */
struct sched_spaces {
	struct names_writer *writer;
	struct hashmap by_pid;
	struct stack_table keys;	/* dso -> its key in @strings */
	struct string_pool strings;
};

struct sched_address {
	u64 addr;
	u64 kind;	/* NAMES_FRAME or NAMES_VARIABLE; or NAMES_FILE, for code's file */
};

/* @spaces must be zeroed. */
void sched_spaces__init(struct sched_spaces *spaces, struct names_writer *writer);
void sched_spaces__exit(struct sched_spaces *spaces);

/* All are to be called in order of time. The two that can fail return 0 or -ENOMEM. */

/* For a user's mmap record, once @machine has it. */
int sched_spaces__mapped(struct sched_spaces *spaces, struct machine *machine,
			 const union perf_event *event);

/* For a process that begins or ends. */
void sched_spaces__forget(struct sched_spaces *spaces, u32 pid);

/* Writes what a reader lacks to name these addresses of @sample. */
int sched_spaces__write(struct sched_spaces *spaces, struct machine *machine,
			const struct perf_sample *sample, const struct sched_address *addrs,
			size_t nr);

#endif /* __PERF_SCHED_SPACES_H */
