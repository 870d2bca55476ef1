/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_STACKS_NAMES_LAYOUT_H
#define __PERF_STACKS_NAMES_LAYOUT_H

/*
 * A recording's own names: the symbols of the addresses that occur in it.
 *
 * They travel as a kind of PERF_RECORD_EVENT_UPDATE, since perf skips a kind that
 * it does not know, but stops at an unknown type of record. In a pipe, each comes
 * before the first record that needs it. In a file they follow the last feature
 * section, at a multiple of 8, and so can be added to a file that is complete.
 *
 * The records hold entries. Files, symbols and address spaces are numbered from 0
 * as they come, and an entry refers only to earlier ones:
 *
 *   MODULE or FILE <-- SYMBOL <-- FRAME ----.
 *                                           +--> SPACE
 *                                 VARIABLE -'
 *
 * A reader that keeps the maps of processes needs only the first two columns, and
 * one that does not can go by process and address.
 */

#include <linux/types.h>
#include <perf/event.h>

#define PERF_EVENT_UPDATE__NAMES	0x73656d616eULL		/* "names" */
#define NAMES_VERSION			1

/* A byte, followed by numbers in ULEB128 and strings that end in a NUL. */
enum names_entry {
	/* string: "[ext4]", or "[kernel.kallsyms]". Its symbols have addresses. */
	NAMES_MODULE = 1,
	/* string: as from names_file__key(). Its symbols have offsets in the file. */
	NAMES_FILE,
	/* file, start, size, string */
	NAMES_SYMBOL,
	/* pid, time: the process has this one from then on, in which no address changes its name */
	NAMES_SPACE,
	/* space, address, symbol */
	NAMES_FRAME,
	/* space, address, string: "symbol" or "symbol+0x28"; or "[file]" for code with none */
	NAMES_VARIABLE,
};

/* What a record says of the whole. */
#define NAMES_KERNEL	(1U << 0)	/* the kernel's symbols could be read */
#define NAMES_USER	(1U << 1)	/* no user frame is left to be unwound */
#define NAMES_LAST	(1U << 2)	/* no record of names follows */

/*
 * The first three members are those of &struct perf_record_event_update. The
 * others are little-endian. @checksum is the 32-bit FNV-1a of all that follows it,
 * and of the same in the earlier records. @entries is padded with zeros.
 */
struct perf_record_names {
	struct perf_event_header header;
	__u64 type;
	__u64 id;
	__le32 version;
	__le32 checksum;
	__le32 flags;
	__u8 entries[];
};

#define NAMES_FIRST_CHECKSUM 2166136261U

static inline u32 names_record__checksum(const struct perf_record_names *record, u32 sum)
{
	const u8 *bytes = (const u8 *)record;

	for (size_t i = offsetof(struct perf_record_names, flags); i < record->header.size; i++)
		sum = (sum ^ bytes[i]) * 16777619;
	return sum;
}

struct dso;
struct machine;
struct perf_session;

/*
 * For a user's mmap record that @machine has just processed. Returns "ID PATH",
 * to be freed, and a reference to its dso, or NULL if it mapped nothing. ID is the
 * build id, or else the device and inode.
 */
char *names_file__key(struct machine *machine, const union perf_event *event, struct dso **dso);

/* Where the names of @session's file begin or would begin, or a negative error. */
s64 perf_session__names_offset(struct perf_session *session);

#endif /* __PERF_STACKS_NAMES_LAYOUT_H */
