// SPDX-License-Identifier: GPL-2.0
/* See perf-file.h, and tools/perf/Documentation/perf.data-file-format.txt in the kernel. */
#include <err.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include "perf-file.h"

#define FILE_HEADER_SIZE	104

enum { RECORD_FINISHED_ROUND = 68, RECORD_ID_INDEX = 69 };
enum { HEADER_TRACING_DATA = 1, HEADER_ARCH = 6, HEADER_NRCPUS = 7, NR_FEATURES };

#define for_each_tracepoint(file, i) \
	for (int i = next_tracepoint(file, 0); i < MAX_TRACEPOINTS; i = next_tracepoint(file, i + 1))

static int next_tracepoint(const struct perf_file *file, int i)
{
	while (i < MAX_TRACEPOINTS && !file->tracepoints[i].name)
		i++;
	return i;
}

static u64 nr_tracepoints(const struct perf_file *file)
{
	u64 nr = 0;

	for_each_tracepoint(file, i)
		nr++;
	return nr;
}

static u64 sample_id(int tracepoint, int cpu)
{
	return cpu * MAX_TRACEPOINTS + tracepoint + 1;
}

void add(struct buffer *b, const void *data, size_t len)
{
	if (!len)
		return;
	if (b->len + len > b->size) {
		b->size = 2 * (b->len + len);
		b->data = realloc(b->data, b->size);
		if (!b->data)
			err(1, "realloc");
	}
	memcpy(b->data + b->len, data, len);
	b->len += len;
}

void add_zeros(struct buffer *b, size_t len)
{
	while (len--)
		add(b, "", 1);
}

void add_string(struct buffer *b, const char *str)
{
	add(b, str, strlen(str));
	add_zeros(b, 8 - strlen(str) % 8);
}

size_t begin_record(struct buffer *b, u32 type, u16 misc)
{
	ADD(b, struct perf_event_header, { type, misc, 0 });
	return b->len - sizeof(struct perf_event_header);
}

size_t begin_sample(struct buffer *b, int tracepoint, const struct origin *at, u64 ip)
{
	size_t start = begin_record(b, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL);

	ADD(b, u64, sample_id(tracepoint, at->cpu), ip);
	ADD(b, u32, at->pid, at->tid);
	ADD(b, u64, at->time);
	ADD(b, u32, at->cpu, 0);
	return start;
}

void end_record(struct buffer *b, size_t start)
{
	if (b->len - start > UINT16_MAX)
		errx(1, "a record cannot hold that much");
	((struct perf_event_header *)(b->data + start))->size = b->len - start;
}

void end_sideband(struct buffer *b, size_t start, const struct origin *at)
{
	if (at) {
		ADD(b, u32, at->pid, at->tid);
		ADD(b, u64, at->time);
		ADD(b, u32, at->cpu, 0);
		ADD(b, u64, sample_id(0, at->cpu));
	} else {
		add_zeros(b, 4 * sizeof(u64));
	}
	end_record(b, start);
}

void add_raw(struct buffer *b, int tracepoint, int flags, u32 tid, struct buffer *fields)
{
	add_zeros(fields, -(fields->len + 4) % 8);
	ADD(b, u32, 8 + fields->len);
	ADD(b, u16, tracepoint + 1);
	ADD(b, char, flags, 0);
	ADD(b, u32, tid);
	add(b, fields->data, fields->len);
	fields->len = 0;
}

void add_cgroup_limit(struct buffer *b, const struct perf_file *file)
{
	size_t start = begin_record(b, 78 /* PERF_RECORD_EVENT_UPDATE */, 0);

	add(b, "cgroup\0", 8);
	ADD(b, u64, sample_id(0, 0));
	add_string(b, file->cgroup);
	end_record(b, start);
}

void add_kernel_map(struct buffer *b)
{
	size_t start = begin_record(b, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL);

	ADD(b, u32, -1, 0);
	ADD(b, u64, KERNEL_TEXT, 0x100000, KERNEL_TEXT);
	add_string(b, "[kernel.kallsyms]_text");
	end_sideband(b, start, NULL);
}

/* A file of tracefs, after its length. */
static void add_text(struct buffer *b, const char *text)
{
	ADD(b, u64, strlen(text));
	add(b, text, strlen(text));
}

static void add_tracing_data(struct buffer *b, const struct perf_file *file)
{
	add(b, "\027\010\104tracing0.6", 14);
	ADD(b, char, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__, 8);
	ADD(b, u32, 4096);
	add(b, "header_page", 12);
	add_text(b, FIELD(" u64 timestamp", 0, 8) FIELD(" local_t commit", 8, 8)
		 FIELD(" int overwrite", 8, 1) FIELD(" char data", 16, 4080));
	add(b, "header_event", 13);
	add_text(b, "");

	/* None of ftrace's own events, and then a system for each tracepoint. */
	ADD(b, u32, 0, nr_tracepoints(file));
	for_each_tracepoint(file, i) {
		const struct tracepoint *tp = &file->tracepoints[i];
		char format[4096];

		snprintf(format, sizeof(format), "name: %s\nID: %d\nformat:\n%s\n%s\nprint fmt: %s\n",
			 tp->name, i + 1,
			 FIELD("unsigned short common_type", 0, 2)
			 FIELD("unsigned char common_flags", 2, 1)
			 FIELD("unsigned char common_preempt_count", 3, 1)
			 FIELD("int common_pid", 4, 4), tp->fields, tp->print);
		add(b, tp->system, strlen(tp->system) + 1);
		ADD(b, u32, 1);
		add_text(b, format);
	}

	ADD(b, u32, 0, 0);	/* no kallsyms, no printk formats */
	ADD(b, u64, 0);		/* no saved names */
}

/* The file's header, each event's ids, and its attributes. */
static void add_header(struct buffer *b, const struct perf_file *file, u64 data_size, u64 features)
{
	u64 ids = FILE_HEADER_SIZE, ids_size = file->nr_recorded * sizeof(u64);
	u64 nr = nr_tracepoints(file), attrs = ids + nr * ids_size;
	u64 attr_size = PERF_ATTR_SIZE_VER5 + 2 * sizeof(u64);

	add(b, "PERFILE2", 8);
	ADD(b, u64, FILE_HEADER_SIZE, attr_size, attrs, nr * attr_size,
	    attrs + nr * attr_size, data_size, 0, 0);
	ADD(b, u64, features, 0, 0, 0);

	for_each_tracepoint(file, i) {
		for (int cpu = 0; cpu < file->nr_recorded; cpu++)
			ADD(b, u64, sample_id(i, cpu));
	}

	for_each_tracepoint(file, i) {
		struct perf_event_attr attr = file->tracepoints[i].attr;

		if (attr.type != PERF_TYPE_SOFTWARE) {
			attr.type = PERF_TYPE_TRACEPOINT;
			attr.config = i + 1;
			attr.sample_period = 1;
		}
		attr.size = PERF_ATTR_SIZE_VER5;
		attr.sample_type |= SAMPLE_BASICS;
		attr.sample_id_all = 1;
		add(b, &attr, PERF_ATTR_SIZE_VER5);
		ADD(b, u64, ids, ids_size);
		ids += ids_size;
	}
}

/* Which CPUs were recorded. That goes without saying if all were. */
static void add_id_index(struct buffer *b, const struct perf_file *file)
{
	size_t start = begin_record(b, RECORD_ID_INDEX, 0);

	ADD(b, u64, nr_tracepoints(file) * file->nr_recorded);
	for_each_tracepoint(file, i) {
		for (int cpu = 0; cpu < file->nr_recorded; cpu++)
			ADD(b, u64, sample_id(i, cpu), cpu, cpu, -1);
	}
	end_record(b, start);
}

void perf_file__kallsyms(const struct perf_file *file, const char *const *names, int nr)
{
	char path[PATH_MAX];
	FILE *out;

	snprintf(path, sizeof(path), "%s.kallsyms", file->path);
	out = fopen(path, "w");
	if (!out)
		err(1, "%s", path);
	for (int i = 0; i < nr; i++)
		fprintf(out, "%llx T %s\n", KERNEL_TEXT + i * KERNEL_SYMBOL_SIZE, names[i]);
	if (fclose(out))
		err(1, "%s", path);
}

void perf_file__write(struct perf_file *file, struct buffer *b)
{
	if (b->len && !fwrite(b->data, b->len, 1, file->out))
		err(1, "%s", file->path);
	b->len = 0;
}

static void write_and_free(struct perf_file *file, struct buffer *b)
{
	perf_file__write(file, b);
	free(b->data);
	*b = (struct buffer){};
}

void perf_file__open(struct perf_file *file)
{
	struct buffer b = {};

	file->out = fopen(file->path, "w");
	if (!file->out)
		err(1, "%s", file->path);
	add_header(&b, file, 0, 0);
	file->data_start = b.len;
	if (file->nr_recorded < file->nr_cpus)
		add_id_index(&b, file);
	write_and_free(file, &b);
}

void perf_file__end_round(struct perf_file *file)
{
	struct buffer b = {};

	end_record(&b, begin_record(&b, RECORD_FINISHED_ROUND, 0));
	write_and_free(file, &b);
}

void perf_file__close(struct perf_file *file)
{
	struct buffer b = {}, features[NR_FEATURES] = {};
	u64 end = ftell(file->out), offset = end, bits = 0;

	add_tracing_data(&features[HEADER_TRACING_DATA], file);
	ADD(&features[HEADER_NRCPUS], u32, file->nr_cpus, file->nr_cpus);
	if (file->arch) {
		ADD(&features[HEADER_ARCH], u32, strlen(file->arch) / 8 * 8 + 8);
		add_string(&features[HEADER_ARCH], file->arch);
	}

	for (int i = 0; i < NR_FEATURES; i++)
		offset += features[i].len ? 2 * sizeof(u64) : 0;
	for (int i = 0; i < NR_FEATURES; i++) {
		if (!features[i].len)
			continue;
		ADD(&b, u64, offset, features[i].len);
		offset += features[i].len;
		bits |= 1 << i;
	}
	perf_file__write(file, &b);
	for (int i = 0; i < NR_FEATURES; i++)
		write_and_free(file, &features[i]);

	rewind(file->out);
	add_header(&b, file, end - file->data_start, bits);
	write_and_free(file, &b);
	if (fclose(file->out))
		err(1, "%s", file->path);
}
