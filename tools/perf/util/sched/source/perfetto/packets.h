/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_PERFETTO_PACKETS_H
#define __PERF_SCHED_PERFETTO_PACKETS_H

/*
 * A Perfetto trace is a protobuf message that is nothing but a list of packets. A packet
 * may hold more of them, compressed. Few of its many fields matter here, so they are
 * walked by number, without a schema. The numbers are from protos/perfetto/trace/.
 */

#include <stdbool.h>
#include <stdio.h>
#include <linux/types.h>

/* Of one packet, be it compressed or unpacked. */
#define PERFETTO_MAX_PACKET_MIB 64

/* What is left of a message, a string or a packed array. Any fault in it sets *@bad. */
struct proto {
	const u8 *pos;
	size_t len;
	bool *bad;
};

/* @value is zero unless it is a varint, and @bytes empty unless it has a length. */
struct proto_field {
	u32 nr;
	u64 value;
	struct proto bytes;
};

/* These return false at the end, or at a fault. */
bool proto__field(struct proto *msg, struct proto_field *field);
bool proto__varint(struct proto *array, u64 *value);

#define proto__for_each(field, msg) \
	for (struct proto field##_rest = (msg); proto__field(&field##_rest, &(field));)

/* The last field that has this number, or a blank one. */
struct proto_field proto__find(struct proto msg, u32 nr);

/**
 * struct perfetto_file - start with it zeroed, and set the first two
 * @path: for messages
 * @stream: its contents, in which it can seek
 * @offset: where the latest packet starts
 * @bad: for &struct proto
 */
struct perfetto_file {
	const char *path;
	FILE *stream;
	off_t offset;
	bool bad;

	/* private: */
	struct perfetto_buffer {
		u8 *bytes;
		size_t size;
	} stored, unpacked;
};

/*
 * Pass @fn the packet at the stream's position, or each that is compressed in it.
 * Returns their size, or 0 at the end, or an error. All but -ENOMEM and those of
 * @fn are explained, and so is a fault that @fn comes upon in a message.
 */
ssize_t perfetto_file__read(struct perfetto_file *file,
			    int (*fn)(struct proto packet, void *arg), void *arg);

/* Says that the trace is damaged, and @why. Returns -EINVAL. */
int perfetto_file__damaged(const struct perfetto_file *file, const char *why);

void perfetto_file__exit(struct perfetto_file *file);

#endif /* __PERF_SCHED_PERFETTO_PACKETS_H */
