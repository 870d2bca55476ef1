// SPDX-License-Identifier: GPL-2.0
/* All of a trace.dat but its records. See dat-file.h. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#ifdef HAVE_ZLIB_SUPPORT
#include <zlib.h>
#endif
#ifdef HAVE_ZSTD_SUPPORT
#include <zstd.h>
#endif
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/time64.h>
#include <traceevent/event-parse.h>
#include "util/debug.h"
#include "util/sched/source/source.h"
#include "util/sched/source/tracepoints.h"
#include "dat-file.h"

#define MAGIC_LEN		10
#define MIN_PAGE		1024
#define MAX_PAGE		(16 << 20)
#define MAX_BLOCK		(256 << 20)
#define SECTION_COMPRESSED	1

/* A section has the number of the option that points to it. */
enum {
	OPTION_DONE, OPTION_DATE, OPTION_CPUSTAT, OPTION_BUFFER, OPTION_TRACECLOCK,
	OPTION_OFFSET = 7, OPTION_CPUCOUNT,
	OPTION_TSC2NSEC = 14,
	OPTION_HEADER_INFO = 16, OPTION_FTRACE_EVENTS, OPTION_EVENT_FORMATS, OPTION_KALLSYMS,
	OPTION_PRINTK, OPTION_CMDLINES, OPTION_BUFFER_TEXT,
};

/* What the options have said, beyond what the file keeps. */
struct options {
	u64 sections[OPTION_CMDLINES + 1];
	u64 next;
	bool has_clock;
};

int dat_file__damaged(const struct dat_file *file)
{
	pr_err("%s is a trace.dat, but cut short or damaged.\n", file->path);
	return -EINVAL;
}

static int is_text(const struct dat_file *file)
{
	pr_err("%s holds the text of a latency tracer, and no events.\n", file->path);
	return -EINVAL;
}

struct dat_bytes dat_bytes__take(struct dat_bytes *in, u64 len)
{
	struct dat_bytes part = { .pos = in->pos, .len = len };

	if (in->bad || len > in->len) {
		*in = (struct dat_bytes){ .pos = "", .bad = true };
		return *in;
	}
	in->pos += len;
	in->len -= len;
	return part;
}

u64 dat_file__number(const struct dat_file *file, struct dat_bytes *in, int size)
{
	struct dat_bytes part = dat_bytes__take(in, size);

	return part.bad ? 0 : tep_read_number(file->tep, part.pos, size);
}

static const char *take_string(struct dat_bytes *in)
{
	return dat_bytes__take(in, strnlen(in->pos, in->len) + 1).pos;
}

/* What follows its own length, a number of @size bytes. */
static struct dat_bytes take_sized(const struct dat_file *file, struct dat_bytes *in, int size)
{
	return dat_bytes__take(in, dat_file__number(file, in, size));
}

static struct dat_bytes from(const struct dat_file *file, u64 offset)
{
	struct dat_bytes rest = file->whole;

	dat_bytes__take(&rest, offset);
	return rest;
}

static bool inflates_to(const struct dat_file *file __maybe_unused,
			struct dat_bytes in __maybe_unused, void *out __maybe_unused,
			unsigned long size __maybe_unused)
{
#ifdef HAVE_ZLIB_SUPPORT
	uLongf got = size;

	if (file->compression == DAT_ZLIB)
		return uncompress(out, &got, (const void *)in.pos, in.len) == Z_OK && got == size;
#endif
#ifdef HAVE_ZSTD_SUPPORT
	if (file->compression == DAT_ZSTD)
		return ZSTD_decompress(out, size, in.pos, in.len) == size;
#endif
	return false;
}

int dat_file__inflate(const struct dat_file *file, struct dat_bytes *in, void **memory,
		      struct dat_bytes *out)
{
	u32 stored = dat_file__number(file, in, 4);
	u32 size = dat_file__number(file, in, 4);
	struct dat_bytes block = dat_bytes__take(in, stored);

	if (block.bad || size > MAX_BLOCK)
		return dat_file__damaged(file);
	free(*memory);
	*memory = malloc(size ?: 1);
	if (!*memory)
		return -ENOMEM;
	*out = (struct dat_bytes){ .pos = *memory, .len = size };
	return !size || inflates_to(file, block, *memory, size) ? 0 : dat_file__damaged(file);
}

static int find_compression(struct dat_file *file, const char *name)
{
#ifdef HAVE_ZLIB_SUPPORT
	if (!strcmp(name, "zlib"))
		file->compression = DAT_ZLIB;
#endif
#ifdef HAVE_ZSTD_SUPPORT
	if (!strcmp(name, "zstd"))
		file->compression = DAT_ZSTD;
#endif
	if (file->compression || !strcmp(name, "none"))
		return 0;
	pr_err("%s is a trace.dat with a compression that this perf lacks.\n"
	       "Use 'trace-cmd convert --compression none'.\n", file->path);
	return -EOPNOTSUPP;
}

/* Of the thousands that a file can describe, only the events that are read are parsed. */
static int read_formats(struct dat_file *file, struct dat_bytes *in, const char *system)
{
	for (u32 nr = dat_file__number(file, in, 4); nr && !in->bad; nr--) {
		struct dat_bytes format = take_sized(file, in, 8);
		char *text = strndup(format.pos, format.len), name[64];

		if (!text)
			return -ENOMEM;
		if (sscanf(text, "name: %63s", name) == 1 &&
		    (sched_tracepoint__find(name, strlen(name)) != NR_TRACEPOINTS ||
		     !strcmp(name, "kernel_stack")))
			tep_parse_event(file->tep, text, strlen(text), system);
		free(text);
	}
	return 0;
}

static int read_list(struct dat_file *file, struct dat_bytes list,
		     int (*parse)(struct tep_handle *tep, const char *text))
{
	char *text = strndup(list.pos, list.len);

	if (!text)
		return -ENOMEM;
	parse(file->tep, text);
	free(text);
	return 0;
}

/* The kernel's long, which need not be trace-cmd's, is the size of a page's "commit". */
static int read_page_format(struct dat_file *file, struct dat_bytes format)
{
	char *text = strndup(format.pos, format.len), *at;
	unsigned long size;

	if (!text)
		return -ENOMEM;
	at = strstr(strstr(text, " commit;") ?: "", "size:");
	size = at ? strtoul(at + strlen("size:"), NULL, 10) : 0;
	free(text);
	tep_set_long_size(file->tep, size);
	return size == 4 || size == 8 ? 0 : dat_file__damaged(file);
}

static int read_part(struct dat_file *file, struct dat_bytes *in, int id)
{
	int err = 0;

	switch (id) {
	case OPTION_HEADER_INFO:
		take_string(in);
		err = read_page_format(file, take_sized(file, in, 8));
		take_string(in);
		take_sized(file, in, 8);
		break;
	case OPTION_FTRACE_EVENTS:
		err = read_formats(file, in, "ftrace");
		break;
	case OPTION_EVENT_FORMATS:
		for (u32 nr = dat_file__number(file, in, 4); nr && !in->bad && !err; nr--)
			err = read_formats(file, in, take_string(in));
		break;
	case OPTION_KALLSYMS:
		err = read_list(file, take_sized(file, in, 4), tep_parse_kallsyms);
		break;
	case OPTION_CMDLINES:
		err = read_list(file, take_sized(file, in, 8), tep_parse_saved_cmdlines);
		break;
	default:
		take_sized(file, in, 4);
	}
	return err ?: in->bad ? dat_file__damaged(file) : 0;
}

/* Returns whether the section at @offset is compressed. */
static bool find_section(const struct dat_file *file, u64 offset, u16 id, struct dat_bytes *body)
{
	struct dat_bytes in = from(file, offset);
	u16 flags;

	in.bad |= dat_file__number(file, &in, 2) != id;
	flags = dat_file__number(file, &in, 2);
	dat_bytes__take(&in, 4);
	*body = take_sized(file, &in, 8);
	return flags & SECTION_COMPRESSED;
}

/* The caller frees *@memory. */
static int open_section(const struct dat_file *file, u64 offset, u16 id, void **memory,
			struct dat_bytes *out)
{
	struct dat_bytes stored;

	if (find_section(file, offset, id, &stored))
		return dat_file__inflate(file, &stored, memory, out);
	*out = stored;
	return 0;
}

static struct dat_buffer *add_buffer(struct dat_file *file, const char *name)
{
	struct dat_buffer *all = reallocarray(file->buffers, file->nr_buffers + 1, sizeof(*all));

	if (!all)
		return NULL;
	file->buffers = all;
	all += file->nr_buffers++;
	*all = (struct dat_buffer){ .name = strdup(name), .page_size = file->page_size };
	return all->name ? all : NULL;
}

static int read_extents(struct dat_file *file, struct dat_bytes *in, struct dat_buffer *buffer,
			u32 nr)
{
	if (nr > SCHED_MAX_CPUS || buffer->page_size < MIN_PAGE || buffer->page_size > MAX_PAGE)
		return dat_file__damaged(file);
	buffer->extents = calloc(nr + 1, sizeof(*buffer->extents));
	if (!buffer->extents)
		return -ENOMEM;
	buffer->nr_extents = nr;

	for (u32 i = 0; i < nr && !in->bad; i++) {
		struct dat_extent *e = &buffer->extents[i];

		e->cpu = file->version == 6 ? i : dat_file__number(file, in, 4);
		e->offset = dat_file__number(file, in, 8);
		e->size = dat_file__number(file, in, 8);
		in->bad |= e->cpu >= SCHED_MAX_CPUS || (i && e->cpu <= e[-1].cpu) ||
			   e->size > from(file, e->offset).len;
	}
	return in->bad ? dat_file__damaged(file) : 0;
}

/* Version 6 has an instance's extents elsewhere, and their number can come later. */
static int read_buffer_option(struct dat_file *file, struct dat_bytes *in)
{
	u64 offset = dat_file__number(file, in, 8);
	struct dat_buffer *buffer = add_buffer(file, take_string(in));
	struct dat_bytes body;

	if (!buffer)
		return -ENOMEM;
	if (file->version == 6) {
		buffer->table = offset;
		return 0;
	}
	buffer->compressed = find_section(file, offset, OPTION_BUFFER, &body);
	snprintf(buffer->clock, sizeof(buffer->clock), "%s", take_string(in));
	buffer->page_size = dat_file__number(file, in, 4);
	in->bad |= body.bad;
	return read_extents(file, in, buffer, dat_file__number(file, in, 4));
}

static int read_option(struct dat_file *file, struct options *options, u16 id,
		       struct dat_bytes *in)
{
	switch (id) {
	case OPTION_DONE:
		options->next = dat_file__number(file, in, 8);
		break;
	case OPTION_DATE:
		file->time_offset += strtoull(take_string(in), NULL, 0) * NSEC_PER_USEC;
		break;
	case OPTION_OFFSET:
		file->time_offset += strtoull(take_string(in), NULL, 0);
		break;
	case OPTION_TSC2NSEC:
		file->tsc_mult = dat_file__number(file, in, 4);
		file->tsc_shift = dat_file__number(file, in, 4);
		in->bad |= file->tsc_shift > 32;
		break;
	case OPTION_CPUSTAT:
		return strbuf_add(&file->stats, in->pos, strnlen(in->pos, in->len));
	case OPTION_CPUCOUNT:
		file->nr_cpus = dat_file__number(file, in, 4);
		break;
	case OPTION_TRACECLOCK:
		options->has_clock = true;
		break;
	case OPTION_BUFFER:
		return read_buffer_option(file, in);
	case OPTION_BUFFER_TEXT:
		return is_text(file);
	case OPTION_HEADER_INFO ... OPTION_CMDLINES:
		options->sections[id] = dat_file__number(file, in, 8);
		break;
	default:
		break;
	}
	return 0;
}

static int read_options(struct dat_file *file, struct dat_bytes *in, struct options *options)
{
	int err;
	u16 id;

	do {
		struct dat_bytes body;

		id = dat_file__number(file, in, 2);
		if (id == OPTION_DONE && file->version == 6)
			return 0;
		body = take_sized(file, in, 4);
		err = read_option(file, options, id, &body);
		if (!err && body.bad)
			err = dat_file__damaged(file);
	} while (!err && id != OPTION_DONE);
	return err;
}

/* @list is that of the file trace_clock, such as "local [global] counter". */
static void pick_clock(struct dat_buffer *buffer, struct dat_bytes list)
{
	const char *open = memchr(list.pos, '[', list.len);
	const char *close = open ? memchr(open, ']', list.pos + list.len - open) : NULL;

	if (close && close - open <= (int)sizeof(buffer->clock))
		memcpy(buffer->clock, open + 1, close - open - 1);
}

static int read_version_6(struct dat_file *file, struct dat_bytes *in)
{
	struct options options = {};
	const char *word;
	int err = add_buffer(file, "") ? 0 : -ENOMEM;

	for (int id = OPTION_HEADER_INFO; id <= OPTION_CMDLINES && !err; id++)
		err = read_part(file, in, id);
	file->nr_cpus = dat_file__number(file, in, 4);
	for (word = take_string(in); !err && !strcmp(word, "options  "); word = take_string(in))
		err = read_options(file, in, &options);
	if (err)
		return err;
	if (!strcmp(word, "latency  "))
		return is_text(file);

	for (size_t i = 0; i < file->nr_buffers && !err; i++) {
		struct dat_buffer *buffer = &file->buffers[i];

		if (i) {
			*in = from(file, buffer->table);
			word = take_string(in);
			memcpy(buffer->clock, file->buffers[0].clock, sizeof(buffer->clock));
		}
		in->bad |= !!strcmp(word, "flyrecord");
		err = read_extents(file, in, buffer, file->nr_cpus);
		if (!i && options.has_clock)
			pick_clock(buffer, take_sized(file, in, 8));
	}
	return err;
}

static int read_version_7(struct dat_file *file, struct dat_bytes *in)
{
	const char *compression = take_string(in);
	struct options options = {};
	struct dat_bytes section;
	void *memory = NULL;
	int err;

	take_string(in);
	options.next = dat_file__number(file, in, 8);
	err = in->bad ? dat_file__damaged(file) : find_compression(file, compression);

	while (!err && options.next) {
		u64 offset = options.next;

		err = open_section(file, offset, OPTION_DONE, &memory, &section) ?:
		      read_options(file, &section, &options);
		if (!err && options.next && options.next <= offset)
			err = dat_file__damaged(file);
	}

	for (int id = OPTION_HEADER_INFO; id <= OPTION_CMDLINES && !err; id++) {
		if (options.sections[id] || id == OPTION_HEADER_INFO)
			err = open_section(file, options.sections[id], id, &memory, &section) ?:
			      read_part(file, &section, id);
	}
	free(memory);
	return err;
}

int dat_file__open(struct dat_file *file, const char *path, int fd)
{
	const char *version;
	struct dat_bytes in;
	struct stat st;
	void *map;
	int err;

	*file = (struct dat_file){ .path = path, .tep = tep_alloc() };
	if (!file->tep || strbuf_init(&file->stats, 1))
		return -ENOMEM;
	map = fstat(fd, &st) ? MAP_FAILED : mmap(NULL, st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (map == MAP_FAILED) {
		err = -errno;
		pr_err("Cannot map %s: %m\n", path);
		return err;
	}
	file->whole = (struct dat_bytes){ .pos = map, .len = st.st_size };

	in = from(file, MAGIC_LEN);
	version = take_string(&in);
	tep_set_local_bigendian(file->tep, tep_is_bigendian());
	tep_set_file_bigendian(file->tep, !!dat_file__number(file, &in, 1));
	dat_bytes__take(&in, 1);
	file->page_size = dat_file__number(file, &in, 4);
	if (in.bad)
		return dat_file__damaged(file);
	if (strcmp(version, "6") && strcmp(version, "7")) {
		pr_err("%s is a trace.dat of another version than 6 or 7.\n"
		       "Pipe the output of 'trace-cmd report -l -t' into perf instead.\n", path);
		return -EOPNOTSUPP;
	}
	file->version = *version - '0';
	return file->version == 6 ? read_version_6(file, &in) : read_version_7(file, &in);
}

void dat_file__close(struct dat_file *file)
{
	for (size_t i = 0; i < file->nr_buffers; i++) {
		free(file->buffers[i].name);
		free(file->buffers[i].extents);
	}
	free(file->buffers);
	if (file->whole.pos)
		munmap((void *)file->whole.pos, file->whole.len);
	strbuf_release(&file->stats);
	if (file->tep)
		tep_free(file->tep);
}
