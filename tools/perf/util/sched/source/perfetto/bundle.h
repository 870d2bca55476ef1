/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_PERFETTO_BUNDLE_H
#define __PERF_SCHED_PERFETTO_BUNDLE_H

/*
 * An FtraceEventBundle is what Perfetto read from one CPU's buffer at a time. It has
 * up to three lists, each in order of time, which are merged here:
 *
 *   event           a message for each event, with its fields
 *   compact_sched   an array for each field of sched_switch, less the previous thread
 *                   the same for sched_waking, less the current thread
 */

#include <linux/rbtree.h>
#include "util/sched/source/tracepoints.h"
#include "packets.h"

/* In order of precedence, for equal times. */
enum perfetto_list { PERFETTO_EVENTS, PERFETTO_WAKINGS, PERFETTO_SWITCHES, PERFETTO_NR_LISTS };

#define PERFETTO_NR_COLUMNS 13

/* The kernel's functions, by the numbers that stand for their addresses. */
struct perfetto_symbols {
	size_t nr;
	const char **names;
};

/**
 * struct perfetto_bundle - one of them, and how far it has been read
 * @cpu: whose buffer it is from
 * @lost: the kernel dropped events before its first
 * @time: that of its next event, or UINT64_MAX if none is left
 * @size: how many bytes it takes
 * @node: for the caller
 * @place: likewise
 * @sequence: likewise
 * @symbols: likewise, but freed with it
 */
struct perfetto_bundle {
	int cpu;
	bool lost;
	u64 time;
	size_t size;
	struct rb_node node;
	u64 place;
	u32 sequence;
	struct perfetto_symbols symbols;

	/* private: */
	enum perfetto_list next;
	u64 times[PERFETTO_NR_LISTS];
	struct proto events, event;
	struct proto columns[PERFETTO_NR_COLUMNS];
	struct proto *names;
	size_t nr_names, max_names;
	u8 bytes[];
};

/**
 * struct perfetto_event - what a bundle says of one event
 * @id: NR_TRACEPOINTS if it is of no interest
 * @flags: its common_flags, or -1
 * @fields: F_STATE and F_CALLER are as the kernel had them. F_CURRENT may be missing.
 */
struct perfetto_event {
	enum sched_tracepoint_id id;
	int flags;
	struct sched_fields fields;
};

/* Makes a copy of @msg. Returns NULL if out of memory. */
struct perfetto_bundle *perfetto_bundle__new(struct proto msg);
void perfetto_bundle__delete(struct perfetto_bundle *bundle);

/* Take the event at @bundle->time. Its strings last as long as the bundle. */
void perfetto_bundle__take(struct perfetto_bundle *bundle, struct perfetto_event *event);

#endif /* __PERF_SCHED_PERFETTO_BUNDLE_H */
