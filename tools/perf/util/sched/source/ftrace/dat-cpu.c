// SPDX-License-Identifier: GPL-2.0
/*
 * One CPU's records in a trace.dat. The pages are as kernel/trace/ring_buffer.c writes
 * them. libtraceevent's kbuffer reads those too, but trusts every length in them.
 */
#include <stdlib.h>
#include <sys/mman.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <traceevent/event-parse.h>
#include "dat-file.h"

#define RB_MISSED_EVENTS	(1U << 31)
#define RB_MISSED_STORED	(1U << 30)
#define TYPE_BITS		5
#define TS_SHIFT		27
#define TS_ABS_BITS		59

/* A multiple of any size of page */
#define RELEASE_SIZE		(256UL << 10)

enum { TYPE_PADDING = 29, TYPE_TIME_EXTEND, TYPE_TIME_STAMP };

void dat_cpu__init(struct dat_cpu *cpu, const struct dat_file *file,
		   const struct dat_buffer *buffer, const struct dat_extent *extent)
{
	struct dat_bytes rest = file->whole;

	*cpu = (struct dat_cpu){ .nr = extent->cpu, .file = file, .buffer = buffer };
	if (!extent->size)
		return;
	dat_bytes__take(&rest, extent->offset);
	cpu->kept = (char *)round_up((unsigned long)rest.pos, RELEASE_SIZE);
	if (buffer->compressed) {
		cpu->nr_chunks = dat_file__number(file, &rest, 4);
		cpu->stored = rest;
	} else {
		cpu->chunk = dat_bytes__take(&rest, extent->size);
	}
}

void dat_cpu__exit(struct dat_cpu *cpu)
{
	free(cpu->memory);
}

/* So that the memory in use does not follow the size of the file. */
static void release(struct dat_cpu *cpu)
{
	const char *done = cpu->buffer->compressed ? cpu->stored.pos : cpu->chunk.pos;

	for (; done - cpu->kept >= (long)RELEASE_SIZE; cpu->kept += RELEASE_SIZE)
		madvise((void *)cpu->kept, RELEASE_SIZE, MADV_DONTNEED);
}

static int next_page(struct dat_cpu *cpu)
{
	const struct dat_file *file = cpu->file;
	int long_size = tep_get_long_size(file->tep);
	struct dat_bytes page;
	u32 commit;

	release(cpu);
	page = dat_bytes__take(&cpu->chunk, min_t(size_t, cpu->chunk.len, cpu->buffer->page_size));
	cpu->stamp = dat_file__number(file, &page, 8);
	commit = dat_file__number(file, &page, long_size);
	cpu->page = dat_bytes__take(&page, commit & ~(RB_MISSED_EVENTS | RB_MISSED_STORED));
	cpu->starts_page = true;
	if (commit & RB_MISSED_EVENTS)
		cpu->lost = commit & RB_MISSED_STORED ?
			    (s64)dat_file__number(file, &page, long_size) : -1;
	return page.bad ? dat_file__damaged(file) : 0;
}

/* Sets @cpu->data, unless the entry only pads or tells the time. */
static int next_entry(struct dat_cpu *cpu)
{
	const struct dat_file *file = cpu->file;
	bool big = tep_is_file_bigendian(file->tep);
	u32 head = dat_file__number(file, &cpu->page, 4);
	u32 type = big ? head >> TS_SHIFT : head % (1 << TYPE_BITS);
	u64 delta = big ? head % (1 << TS_SHIFT) : head >> TYPE_BITS;
	struct dat_bytes data;
	u64 len = type * 4;

	if (type == TYPE_PADDING && !delta) {
		len = cpu->page.len;
	} else if (type == TYPE_PADDING || !type) {
		len = round_up(dat_file__number(file, &cpu->page, 4), 4) - 4;
	} else if (type > TYPE_PADDING) {
		delta += dat_file__number(file, &cpu->page, 4) << TS_SHIFT;
		len = 0;
	}
	if (type == TYPE_TIME_STAMP)
		cpu->stamp = cpu->stamp >> TS_ABS_BITS << TS_ABS_BITS;
	cpu->stamp += delta;

	data = dat_bytes__take(&cpu->page, len);
	if (data.bad)
		return dat_file__damaged(file);
	if (type < TYPE_PADDING) {
		cpu->data = (void *)data.pos;
		cpu->size = data.len;
	}
	return 0;
}

int dat_cpu__next(struct dat_cpu *cpu)
{
	const struct dat_file *file = cpu->file;
	int err = 0;

	cpu->data = NULL;
	cpu->starts_page = false;
	cpu->lost = 0;
	while (!err && !cpu->data) {
		if (cpu->page.len) {
			err = next_entry(cpu);
		} else if (cpu->chunk.len) {
			err = next_page(cpu);
		} else if (cpu->nr_chunks) {
			cpu->nr_chunks--;
			err = dat_file__inflate(file, &cpu->stored, &cpu->memory, &cpu->chunk);
		} else {
			return 0;
		}
	}
	cpu->time = file->tsc_mult ? mul_u64_u32_shr(cpu->stamp, file->tsc_mult, file->tsc_shift) :
				     cpu->stamp;
	cpu->time += file->time_offset;
	return err;
}
