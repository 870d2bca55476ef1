/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_DAT_FILE_H
#define __PERF_SCHED_DAT_FILE_H

/*
 * The layout of a trace.dat, as trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5) give it.
 * Version 6 has its parts in a fixed order. In version 7, options say where each is,
 * and it may be compressed.
 *
 *   file    event formats, kallsyms, names, options, and a buffer for each instance
 *   buffer  for each CPU, pages of the kernel's ring buffer, which can come in chunks
 *   page    a time stamp, a length with flags for a loss, and records
 *
 * Each function here that fails has said why.
 */

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>
#include "util/strbuf.h"

struct tep_handle;

/* Bytes that are yet to be read. Whoever takes more than there are gets zeros, and sets @bad. */
struct dat_bytes {
	const char *pos;
	size_t len;
	bool bad;
};

struct dat_buffer {
	char *name;		/* of its instance, or "" */
	char clock[32];
	u32 page_size;
	bool compressed;
	u64 table;		/* where version 6 has the extents */
	struct dat_extent {
		u32 cpu;
		u64 offset, size;
	} *extents;
	u32 nr_extents;
};

struct dat_file {
	const char *path;
	struct dat_bytes whole;
	struct tep_handle *tep;
	struct strbuf stats;	/* per_cpu/cpuN/stats, for each CPU of each buffer */
	struct dat_buffer *buffers;
	size_t nr_buffers;
	u32 nr_cpus, page_size;
	int version;
	enum { DAT_PLAIN, DAT_ZLIB, DAT_ZSTD } compression;
	u64 time_offset;
	u32 tsc_mult, tsc_shift;
};

/* Whether it fails or not, @file is to be closed. */
int dat_file__open(struct dat_file *file, const char *path, int fd);
void dat_file__close(struct dat_file *file);
int dat_file__damaged(const struct dat_file *file);

struct dat_bytes dat_bytes__take(struct dat_bytes *in, u64 len);
u64 dat_file__number(const struct dat_file *file, struct dat_bytes *in, int size);

/* Takes a compressed block, with its sizes, from @in. Replaces *@memory, which holds @out. */
int dat_file__inflate(const struct dat_file *file, struct dat_bytes *in, void **memory,
		      struct dat_bytes *out);

/*
 * One CPU's records, from dat-cpu.c. Those up to @lost are of the latest.
 * @lost: how many events are missing before it, or -1 for an unknown number
 */
struct dat_cpu {
	void *data;
	int size;
	u32 nr;
	u64 time;
	bool starts_page;
	s64 lost;

	const struct dat_file *file;
	const struct dat_buffer *buffer;
	struct dat_bytes stored, chunk, page;
	u32 nr_chunks;
	void *memory;
	u64 stamp;
	const char *kept;	/* the start of what is still mapped */
};

void dat_cpu__init(struct dat_cpu *cpu, const struct dat_file *file,
		   const struct dat_buffer *buffer, const struct dat_extent *extent);
void dat_cpu__exit(struct dat_cpu *cpu);

/* Moves to the next record. @cpu->data is NULL if there is none. */
int dat_cpu__next(struct dat_cpu *cpu);

#endif /* __PERF_SCHED_DAT_FILE_H */
