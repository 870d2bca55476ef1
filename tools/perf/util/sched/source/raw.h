/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_RAW_H
#define __PERF_SCHED_RAW_H

/* A tracepoint's record as the kernel writes it, which is what perf.data and trace.dat hold. */

#include "util/task-state.h"
#include "tracepoints.h"

/* In common_flags. */
#define SCHED_FLAG_HARDIRQ	(0x08 | 0x40)	/* TRACE_FLAG_HARDIRQ or TRACE_FLAG_NMI */
#define SCHED_FLAG_SOFTIRQ	0x10

/**
 * struct sched_raw - reads the records of one event
 * @id: which that is
 * @format: as the recording describes it
 * @fields: of the latest record
 * @flags: likewise, its common_flags
 */
struct sched_raw {
	enum sched_tracepoint_id id;
	struct tep_event *format;
	struct sched_fields fields;
	u8 flags;

	/* private: */
	u32 size;
	bool swap;
	int nr_places;
	struct sched_place {
		u16 offset, size;
		u8 field, type;
	} places[NR_FIELDS], flags_place;
	struct task_state_decoder states;
};

/* Returns 1, or 0 if that source does not read this event, or an error that is explained. */
int sched_raw__init(struct sched_raw *raw, struct tep_event *format, bool ftrace);

/* Fill in @raw->fields. Returns 0, or -EINVAL with their @bad. */
int sched_raw__read(struct sched_raw *raw, void *data, u32 size);

#endif /* __PERF_SCHED_RAW_H */
