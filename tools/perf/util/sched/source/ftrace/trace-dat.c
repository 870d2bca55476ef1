// SPDX-License-Identifier: GPL-2.0
/* An ftrace buffer as trace-cmd saves it. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <traceevent/event-parse.h>
#include "util/debug.h"
#include "util/id-hashmap.h"
#include "dat-file.h"
#include "trace-dat.h"
#include "window.h"

/* A page's first record follows a drop, if there were any, when it is this much later. */
#define MIN_DROP	NSEC_PER_MSEC

struct cpu {
	struct dat_cpu next;
	u64 dropped;		/* events that found its buffer full */
	u64 time;		/* of the record before */
};

struct dat {
	struct sched_source *src;
	struct sched_ftrace *ft;
	struct dat_file file;
	struct tep_handle *tep;
	struct sched_raw events[NR_TRACEPOINTS];
	struct tep_format_field *type, *tid;		/* of every event */
	struct tep_format_field *stack, *stack_size;
	struct hashmap funcs;				/* by address */
	u64 nr_odd;
};

static bool fits(const struct tep_format_field *field, const struct dat_cpu *record)
{
	return field && field->offset >= 0 && field->size >= 0 &&
	       field->size <= record->size - field->offset;
}

static u64 number(struct tep_format_field *field, const struct dat_cpu *record)
{
	unsigned long long value;

	return fits(field, record) && !tep_read_number_field(field, record->data, &value) ?
	       value : 0;
}

/* Set @func from the file's own kallsyms, to NULL if they do not have @address. */
static int find_function(struct dat *dat, u64 address, const char **func)
{
	const char *name;

	if (hashmap__find(&dat->funcs, (long)address, func))
		return 0;
	name = tep_find_function(dat->tep, address);
	*func = name ? sched_source__intern(dat->src, name, strlen(name)) : NULL;
	if (name && !*func)
		return -ENOMEM;
	return hashmap__add(&dat->funcs, (long)address, *func);
}

static int read_stack(struct dat *dat, const struct dat_cpu *record)
{
	const char *funcs[SCHED_FTRACE_MAX_FRAMES];
	int size = dat->stack->elementsize, offset = dat->stack->offset;
	u64 limit = ARRAY_SIZE(funcs);
	u32 nr = 0;

	if ((size != 4 && size != 8) || offset < 0 ||
	    !sched_ftrace__wants_stack(dat->ft, record->nr, number(dat->tid, record)))
		return 0;
	if (dat->stack_size)
		limit = min(limit, number(dat->stack_size, record));

	for (; nr < limit && offset <= record->size - size; offset += size) {
		u64 address = tep_read_number(dat->tep, record->data + offset, size);

		if (address == (size == 4 ? UINT32_MAX : UINT64_MAX))
			break;
		if (find_function(dat, address, &funcs[nr++]))
			return -ENOMEM;
	}
	return sched_ftrace__stack(dat->ft, record->nr, funcs, nr);
}

static int read_event(struct dat *dat, struct sched_raw *raw, struct dat_cpu *record)
{
	struct sched_ftrace_entry entry = { .event.ctx = { record->time ?: 1, record->nr } };
	struct sched_fields *f = &raw->fields;
	struct sched_event *e = &entry.event;
	int ret = sched_raw__read(raw, record->data, record->size);

	if (!ret && sched_fields__has(f, F_CALLER)) {
		const char *func;

		if (find_function(dat, f->value[F_CALLER], &func))
			return -ENOMEM;
		sched_fields__set(f, F_FUNCTION, strlen(func ?: ""), func);
	}
	ret = ret ?: sched_tracepoint__decode(raw->id, dat->src, f, e);
	dat->nr_odd += ret == -EINVAL;
	if (ret <= 0)
		return ret == -EINVAL ? 0 : ret;

	/* The file's list of names has only the last of each id. */
	if (!sched_fields__has(f, F_CURRENT_COMM) && e->ctx.tid &&
	    tep_is_pid_registered(dat->tep, e->ctx.tid)) {
		const char *name = tep_data_comm_from_pid(dat->tep, e->ctx.tid);

		sched_name__set(&e->current.name, name, strlen(name));
		entry.stale_name = true;
	}
	entry.id = raw->id;
	entry.context = sched_ftrace__context(raw->flags);
	return sched_ftrace__add(dat->ft, &entry);
}

static int read_record(struct dat *dat, struct dat_cpu *record)
{
	int id = number(dat->type, record);

	if (dat->stack && id == dat->stack->event->id)
		return read_stack(dat, record);

	for (struct sched_raw *raw = dat->events; raw < dat->events + NR_TRACEPOINTS; raw++) {
		if (raw->format && raw->format->id == id)
			return read_event(dat, raw, record);
	}
	return 0;
}

/*
 * A record tells of a loss before it, which is thus known before any later event is
 * added. But a buffer that does not overwrite only counts what it drops. That can be
 * after any page, and after the last.
 */
static int read_ahead(struct dat *dat, struct cpu *cpu)
{
	struct dat_cpu *record = &cpu->next;
	int err = dat_cpu__next(record);

	if (err)
		return err;
	if (cpu->dropped && cpu->time &&
	    (!record->data || (record->starts_page && record->time >= cpu->time + MIN_DROP)))
		sched_ftrace__lost(dat->ft, record->nr, 0);
	if (!record->data)
		return 0;

	if (record->lost)
		sched_ftrace__lost(dat->ft, record->nr, max_t(s64, record->lost, 0));
	cpu->time = record->time ?: 1;
	return sched_ftrace__record(dat->ft, record->nr, cpu->time);
}

/* What follows @key in the rest of one buffer's statistics, or NULL. */
static const char *find_stat(const char *stats, const char *key)
{
	const char *end = stats ? strstr(stats, "\nBuffer: ") : NULL;
	const char *found = stats ? strstr(stats, key) : NULL;

	return found && (!end || found < end) ? found + strlen(key) : NULL;
}

static int read_records(struct dat *dat, const struct dat_buffer *buffer, int nr_cpus,
			const char *stats)
{
	struct cpu *cpus = calloc(nr_cpus, sizeof(*cpus));
	int err = 0;

	if (!cpus)
		return -ENOMEM;
	for (u32 i = 0; i < buffer->nr_extents; i++) {
		const struct dat_extent *extent = &buffer->extents[i];

		dat_cpu__init(&cpus[extent->cpu].next, &dat->file, buffer, extent);
	}
	for (int cpu = 0; cpu < nr_cpus && !err; cpu++) {
		stats = find_stat(stats, "dropped events:");
		cpus[cpu].dropped = stats ? strtoull(stats, NULL, 10) : 0;
		dat->src->lost += cpus[cpu].dropped;
		err = read_ahead(dat, &cpus[cpu]);
	}

	while (!err) {
		struct cpu *first = cpus;

		for (struct cpu *cpu = cpus + 1; cpu < cpus + nr_cpus; cpu++) {
			if (cpu->next.data && (!first->next.data || cpu->time < first->time))
				first = cpu;
		}
		if (!first->next.data)
			break;
		err = read_record(dat, &first->next) ?: read_ahead(dat, first);
	}

	for (int cpu = 0; cpu < nr_cpus; cpu++)
		dat_cpu__exit(&cpus[cpu].next);
	free(cpus);
	return err;
}

static int find_formats(struct dat *dat)
{
	struct tep_event *stack = tep_find_event_by_name(dat->tep, "ftrace", "kernel_stack");

	for (int id = 0; id < NR_TRACEPOINTS; id++) {
		const struct sched_tracepoint *tp = &sched_tracepoints[id];
		struct tep_event *event = tep_find_event_by_name(dat->tep, tp->system, tp->name);

		if (!event)
			continue;
		if (sched_raw__init(&dat->events[id], event, /*ftrace=*/true) < 0)
			return -EINVAL;
		dat->type = tep_find_common_field(event, "common_type");
		dat->tid = tep_find_common_field(event, "common_pid");
	}
	if (stack) {
		dat->stack = tep_find_field(stack, "caller");
		dat->stack_size = tep_find_field(stack, "size");
	}
	return 0;
}

/*
 * The file names one clock for all of its buffers. But the statistics of each have the
 * time, which the kernel prints with a fraction only if its clock counts nanoseconds.
 */
static int check_clock(struct dat *dat, const struct dat_buffer *buffer, const char *stats)
{
	const char *clock = buffer->clock;
	const char *now = find_stat(stats, "now ts:");
	bool named = !strcmp(clock, "counter") || !strcmp(clock, "uptime") ||
		     !strcmp(clock, "x86-tsc") || !strcmp(clock, "ppc-tb");

	if (dat->file.tsc_mult || (now ? now[strcspn(now, ".\n")] == '.' : !named))
		return 0;
	pr_err("%s was recorded with %s%s, which does not count nanoseconds.\n"
	       "Record with -C local, global, mono or boot.\n", dat->src->path,
	       named ? "the clock " : "a clock such as ", named ? clock : "x86-tsc");
	return -EINVAL;
}

/* @stats begins with its statistics, unless it is NULL. */
static int read_buffer(struct dat *dat, const struct dat_buffer *buffer, const char *stats)
{
	u32 nr_cpus = dat->file.nr_cpus;

	if (buffer->nr_extents)
		nr_cpus = max(nr_cpus, buffer->extents[buffer->nr_extents - 1].cpu + 1);
	if (check_clock(dat, buffer, stats))
		return -EINVAL;
	if (nr_cpus < 1 || nr_cpus > SCHED_MAX_CPUS) {
		pr_err("%s claims to have %u CPUs.\n", dat->src->path, nr_cpus);
		return -EINVAL;
	}
	sched_ftrace__cpus(dat->ft, nr_cpus);
	return read_records(dat, buffer, nr_cpus, stats);
}

/* Returns 1 or 0, or an error. */
static int has_switch(struct dat *dat, const struct dat_buffer *buffer)
{
	const struct tep_event *event = dat->events[TP_SWITCH].format;
	int ret = 0;

	for (u32 i = 0; event && !ret && i < buffer->nr_extents; i++) {
		struct dat_cpu cpu;

		dat_cpu__init(&cpu, &dat->file, buffer, &buffer->extents[i]);
		do {
			ret = dat_cpu__next(&cpu) ?:
			      cpu.data && (int)number(dat->type, &cpu) == event->id;
		} while (!ret && cpu.data);
		dat_cpu__exit(&cpu);
	}
	return ret;
}

/* The top buffer, which comes first, is read unless only an instance has a switch. */
static int read_file(struct dat *dat)
{
	const struct dat_buffer none = { .name = (char *)"" };
	const struct dat_buffer *buffer = dat->file.buffers ?: &none;
	const char *stats = dat->file.stats.buf;
	char heading[NAME_MAX + 16];
	int found = 0;

	dat->tep = dat->file.tep;
	if (find_formats(dat))
		return -EINVAL;

	for (size_t i = 0; !found && i < dat->file.nr_buffers; i++) {
		found = has_switch(dat, &dat->file.buffers[i]);
		if (found)
			buffer = &dat->file.buffers[i];
	}
	if (found < 0)
		return found;

	scnprintf(heading, sizeof(heading), "Buffer: %s\n", buffer->name);
	return read_buffer(dat, buffer, *buffer->name ? strstr(stats, heading) : stats);
}

int sched_trace_dat__read(struct sched_source *src)
{
	struct dat dat = { .src = src, .ft = sched_ftrace__new(src) };
	int err;

	if (!dat.ft)
		return -ENOMEM;

	tep_set_loglevel(verbose > 0 ? TEP_LOG_WARNING : TEP_LOG_NONE);
	id_hashmap__init(&dat.funcs);
	err = dat_file__open(&dat.file, src->path, src->fd) ?: read_file(&dat);
	hashmap__clear(&dat.funcs);
	dat_file__close(&dat.file);

	if (!err && dat.nr_odd && !src->quiet)
		pr_warning("Warning: %" PRIu64 " events made no sense, and were left out.\n",
			   dat.nr_odd);
	return err ?: sched_ftrace__finish(dat.ft);
}
