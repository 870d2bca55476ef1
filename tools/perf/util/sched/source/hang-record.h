/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_HANG_RECORD_H
#define __PERF_SCHED_HANG_RECORD_H

/*
 * The hang at a recording's end, as one record for each thread. Like the names of
 * stacks/names-layout.h, they are a kind of PERF_RECORD_EVENT_UPDATE, which other
 * readers skip. They end a pipe, and in a file they follow the names.
 */

#include <perf/event.h>
#include "hang.h"

struct perf_session;
struct strbuf;

#define PERF_EVENT_UPDATE__HANG	0x676e6168ULL		/* "hang" */
#define HANG_VERSION		1

#define HANG_STUCK		(1U << 0)
#define HANG_FOREVER		(1U << 1)
#define HANG_DENIED		(1U << 2)
#define HANG_LATE		(1U << 3)
#define HANG_DORMANT		(1U << 4)

/*
 * The first three members are those of &struct perf_record_event_update. This is record
 * @number of @total, from 1. @holder is the number of another, or 0. @strings has the
 * name, the object and the function, each ending in a NUL. See &struct sched_hang_thread.
 */
struct perf_record_hang {
	struct perf_event_header header;
	__u64 type;
	__u64 id;
	__le32 version, number, total, holder;
	__le32 pid, tid, nr_threads, nr_processes, lost_owner;
	__u8 state, cause, on, flags;
	__le64 futex;
	char strings[];
};

/* Returns 0 or -ENOMEM. */
int sched_hang__encode(const struct sched_hang *hang, struct strbuf *records);

/*
 * These explain all errors but -ENOMEM. @hang has no threads until all have come. The first
 * is for each PERF_RECORD_EVENT_UPDATE, and the second reads those that follow a file's names.
 */
int sched_hang__decode(struct sched_hang *hang, const union perf_event *event);
int sched_hang__read_file(struct sched_hang *hang, struct perf_session *session);

#endif /* __PERF_SCHED_HANG_RECORD_H */
