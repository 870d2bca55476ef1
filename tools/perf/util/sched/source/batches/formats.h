/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_BATCHES_FORMATS_H
#define __PERF_SCHED_BATCHES_FORMATS_H

/* The tracepoints that the events of batches become. They have the kernel's names and fields. */

#include "object.h"
#include "stream.h"

struct tep_event;
struct tep_handle;

/* A type that no kernel's event is likely to have. */
#define SCHED_FORMAT_ID(event)	(0xfe00 + (event))

#define SCHED_FORMAT_MAX_SIZE	(128 + SCHED_OBJECT_NAME_SIZE)

/**
 * struct sched_batch_format - one of them
 * @system: its group
 * @name: its name in that
 * @kind: of the records that it stands for
 * @stacks: its samples have call chains
 * @futexes: and the registers that tell a futex
 * @size: of its raw data, padded as in a sample
 * @object: where that has a struct raw_object, whose name follows it all; or 0
 * @fill: sets its own fields in that, which is zeroed
 * @fields: private
 * @print: private
 */
struct sched_batch_format {
	const char *system;
	const char *name;
	enum sched_rec_kind kind;
	bool stacks;
	bool futexes;
	u32 size;
	u32 object;
	void (*fill)(void *raw, const struct sched_stream_event *e);
	const struct sched_batch_field *fields;
	const char *print;
};

/* The carrier has none. */
extern const struct sched_batch_format sched_batch_formats[SCHED_BATCH_NR_EVENTS];

/* Returns NULL if out of memory. */
struct tep_event *sched_batch_format__parse(enum sched_batch_event event, struct tep_handle *tep);

/* Writes all of the raw data, and returns its size. */
u32 sched_batch_format__fill(enum sched_batch_event event, void *raw,
			     const struct sched_stream_event *e);

#endif /* __PERF_SCHED_BATCHES_FORMATS_H */
