/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_PERFETTO_INDEX_H
#define __PERF_SCHED_PERFETTO_INDEX_H

/*
 * A Perfetto trace is in no order of time. Each writer has a sequence of packets, and
 * the file may have all of one sequence before the start of another. So a first pass
 * cuts the file into parts, and notes the earliest event of each:
 *
 *   file    | 0-3 s | 3-6 s | 6-9 s | 0-5 s | 5-9 s |
 *   read as     1       3       5       2       4
 *
 * The second then holds only the parts that overlap. The first also takes what comes
 * too late for the events that it is about: processes, and losses.
 */

#include "util/sched/source/ftrace/window.h"
#include "bundle.h"

/* What reading a packet needs from those before it in the file. */
struct perfetto_state {
	u32 sequence;		/* that has the symbols: the first one with any */
	struct perfetto_symbols symbols;
};

struct perfetto_part {
	u64 time;
	off_t start, end;
	struct perfetto_state state;
};

struct perfetto_hole {
	u64 from, to;
	int cpu;
	u32 sequence;
};

/* Start with it zeroed. Both arrays are in order of time. */
struct perfetto_index {
	struct perfetto_part *parts;
	size_t nr_parts, max_parts;
	struct perfetto_hole *holes;
	size_t nr_holes, max_holes;
};

/* The fields of a packet that matter. Those that it lacks are blank. */
struct perfetto_packet {
	struct proto bundle, processes, stats, system, interned;
	u32 sequence;
	bool after_drop;	/* the one before it in its sequence is missing, if there was one */
};

/* Also brings @state up to date. Returns 0 or -ENOMEM. */
int perfetto_packet__parse(struct perfetto_packet *packet, struct proto msg,
			   struct perfetto_state *state, struct sched_source *src);

/* Returns 0 or -ENOMEM. */
int perfetto_symbols__copy(struct perfetto_symbols *to, const struct perfetto_symbols *from);

/* Reads all of @file. Tells @ft of the processes, and @src of the kernel's version. */
int perfetto_index__build(struct perfetto_index *index, struct perfetto_file *file,
			  struct sched_source *src, struct sched_ftrace *ft);
void perfetto_index__exit(struct perfetto_index *index);

#endif /* __PERF_SCHED_PERFETTO_INDEX_H */
