/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_BATCHER_H
#define __PERF_SCHED_BATCHER_H

/* Cuts streams of records into batches, one stream at a time. */

#include <stdint.h>
#include <sys/types.h>
#include "util/sched/source/batches/stream.h"

/**
 * struct sched_batcher - set all up to @arg
 * @id: of the carrier
 * @time: for the samples
 * @limit: a batch ends with the event that takes it past this size, of at most
 *	SCHED_BATCHER_LIMIT. So no note is parted from its event.
 * @write: takes each sample, and returns 0 or an error
 * @arg: passed to that
 */
struct sched_batcher {
	u64 id;
	u64 time;
	size_t limit;
	int (*write)(void *arg, void *buf, size_t size);
	void *arg;

	/* private: */
	struct sched_stream *stream;
	size_t size;
	union {
		struct sched_batch_sample sample;
		char room[UINT16_MAX & ~7];
	};
};

#define SCHED_BATCHER_LIMIT	(56 * 1024)

/*
 * Turns to @stream, which has the given @number. Unless that has @begun in this
 * file, its definitions are repeated first.
 */
int sched_batcher__begin(struct sched_batcher *b, struct sched_stream *stream, u16 number);

/*
 * Takes the records that begin in the first @size bytes. Returns how many bytes they
 * have, or an error.
 */
ssize_t sched_batcher__add(struct sched_batcher *b, const void *records, size_t size);

/* Writes what is left. */
int sched_batcher__end(struct sched_batcher *b);

#endif /* __PERF_SCHED_BATCHER_H */
