// SPDX-License-Identifier: GPL-2.0
/* An ftrace buffer as trace-cmd saves it, read through libtracecmd. */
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
#include <trace-cmd.h>
#include "util/debug.h"
#include "util/id-hashmap.h"
#include "trace-dat.h"
#include "window.h"

/* A page's first record follows a drop, if there were any, when it is this much later. */
#define MIN_DROP	NSEC_PER_MSEC
#define MIN_PAGE	4096

struct cpu {
	struct tep_record *next;
	u64 dropped;		/* events that found its buffer full */
	u64 time, page;		/* of the record before */
};

struct dat {
	struct sched_source *src;
	struct sched_ftrace *ft;
	struct tracecmd_input *buffer;
	struct tep_handle *tep;
	struct sched_raw events[NR_TRACEPOINTS];
	struct tep_format_field *type, *tid;		/* of every event */
	struct tep_format_field *stack, *stack_size;
	struct hashmap funcs;				/* by address */
	u64 nr_odd;
};

static bool fits(const struct tep_format_field *field, const struct tep_record *record)
{
	return field && field->offset >= 0 && field->size >= 0 &&
	       field->size <= record->size - field->offset;
}

static u64 number(struct tep_format_field *field, const struct tep_record *record)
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

static int read_stack(struct dat *dat, const struct tep_record *record)
{
	const char *funcs[SCHED_FTRACE_MAX_FRAMES];
	int size = dat->stack->elementsize, offset = dat->stack->offset;
	u64 limit = ARRAY_SIZE(funcs);
	u32 nr = 0;

	if ((size != 4 && size != 8) || offset < 0 ||
	    !sched_ftrace__wants_stack(dat->ft, record->cpu, number(dat->tid, record)))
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
	return sched_ftrace__stack(dat->ft, record->cpu, funcs, nr);
}

static int read_event(struct dat *dat, struct sched_raw *raw, struct tep_record *record)
{
	struct sched_ftrace_entry entry = { .event.ctx = { record->ts ?: 1, record->cpu } };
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

static int read_record(struct dat *dat, struct tep_record *record)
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
static int read_ahead(struct dat *dat, struct cpu *cpu, int nr)
{
	struct tep_record *record = tracecmd_read_data(dat->buffer, nr);
	u64 page = record ? record->offset / MIN_PAGE : 0;

	cpu->next = record;
	if (cpu->dropped && cpu->time &&
	    (!record || (page != cpu->page && record->ts >= cpu->time + MIN_DROP)))
		sched_ftrace__lost(dat->ft, nr, 0);
	if (!record)
		return 0;

	if (record->missed_events)
		sched_ftrace__lost(dat->ft, nr, max(record->missed_events, 0LL));
	cpu->time = record->ts ?: 1;
	cpu->page = page;
	return sched_ftrace__record(dat->ft, nr, cpu->time);
}

/* What follows @key in the rest of one buffer's statistics, or NULL. */
static const char *find_stat(const char *stats, const char *key)
{
	const char *end = stats ? strstr(stats, "\nBuffer: ") : NULL;
	const char *found = stats ? strstr(stats, key) : NULL;

	return found && (!end || found < end) ? found + strlen(key) : NULL;
}

static int read_records(struct dat *dat, int nr_cpus, const char *stats)
{
	struct cpu *cpus = calloc(nr_cpus, sizeof(*cpus));
	int err = 0;

	if (!cpus)
		return -ENOMEM;
	for (int cpu = 0; cpu < nr_cpus && !err; cpu++) {
		stats = find_stat(stats, "dropped events:");
		cpus[cpu].dropped = stats ? strtoull(stats, NULL, 10) : 0;
		dat->src->lost += cpus[cpu].dropped;
		err = read_ahead(dat, &cpus[cpu], cpu);
	}

	while (!err) {
		struct cpu *first = cpus;

		for (struct cpu *cpu = cpus + 1; cpu < cpus + nr_cpus; cpu++) {
			if (cpu->next && (!first->next || cpu->next->ts < first->next->ts))
				first = cpu;
		}
		if (!first->next)
			break;
		err = read_record(dat, first->next);
		tracecmd_free_record(first->next);
		first->next = NULL;
		err = err ?: read_ahead(dat, first, first - cpus);
	}

	for (int cpu = 0; cpu < nr_cpus; cpu++)
		tracecmd_free_record(cpus[cpu].next);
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
static int check_clock(struct dat *dat, struct tracecmd_input *buffer, const char *stats)
{
	const char *clock = tracecmd_get_trace_clock(buffer) ?: "";
	const char *now = find_stat(stats, "now ts:");
	bool named = !strcmp(clock, "counter") || !strcmp(clock, "uptime") ||
		     !strcmp(clock, "x86-tsc") || !strcmp(clock, "ppc-tb");

	if (!strcmp(clock, "tsc2nsec") || (now ? now[strcspn(now, ".\n")] == '.' : !named))
		return 0;
	pr_err("%s was recorded with %s%s, which does not count nanoseconds.\n"
	       "Record with -C local, global, mono or boot.\n", dat->src->path,
	       named ? "the clock " : "a clock such as ", named ? clock : "x86-tsc");
	return -EINVAL;
}

/* @stats begins with its statistics, unless it is NULL. */
static int read_buffer(struct dat *dat, struct tracecmd_input *buffer, const char *stats)
{
	int nr_cpus = tep_get_cpus(dat->tep);

	if (check_clock(dat, buffer, stats))
		return -EINVAL;
	if (nr_cpus < 1 || nr_cpus > SCHED_MAX_CPUS) {
		pr_err("%s claims to have %d CPUs.\n", dat->src->path, nr_cpus);
		return -EINVAL;
	}
	dat->buffer = buffer;
	sched_ftrace__cpus(dat->ft, nr_cpus);
	return read_records(dat, nr_cpus, stats);
}

/* Uses up @buffer. */
static bool has_switch(struct dat *dat, struct tracecmd_input *buffer)
{
	const struct tep_event *event = dat->events[TP_SWITCH].format;
	bool found = false;

	for (int cpu = 0; event && !found && cpu < tep_get_cpus(dat->tep); cpu++) {
		struct tep_record *record;

		while (!found && (record = tracecmd_read_data(buffer, cpu))) {
			found = (int)number(dat->type, record) == event->id;
			tracecmd_free_record(record);
		}
	}
	return found;
}

/* Closing a file whose data failed to load crashes, and tracecmd_open_fd() would. */
static struct tracecmd_input *open_file(const struct sched_source *src)
{
	struct tracecmd_input *file;
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", src->fd);
	file = tracecmd_open_head(path, TRACECMD_FL_LOAD_NO_PLUGINS);
	return file && tracecmd_init_data(file) >= 0 ? file : NULL;
}

static bool top_has_switch(struct dat *dat)
{
	struct tracecmd_input *file = open_file(dat->src);
	bool found = file && has_switch(dat, file);

	tracecmd_close(file);
	return found;
}

/* The top buffer is read, unless only an instance has a switch. */
static int read_file(struct dat *dat, struct tracecmd_input *file)
{
	int nr_instances = tracecmd_buffer_instances(file);
	const char *stats = tracecmd_get_cpustats(file);

	dat->tep = tracecmd_get_tep(file);
	if (find_formats(dat))
		return -EINVAL;
	if (nr_instances && top_has_switch(dat))
		nr_instances = 0;

	for (int i = 0; i < nr_instances; i++) {
		struct tracecmd_input *buffer = tracecmd_buffer_instance_handle(file, i);
		bool found = buffer && has_switch(dat, buffer);
		char heading[NAME_MAX + 16];
		int err;

		tracecmd_close(buffer);
		if (!found)
			continue;

		scnprintf(heading, sizeof(heading), "Buffer: %s\n",
			  tracecmd_buffer_instance_name(file, i));
		buffer = tracecmd_buffer_instance_handle(file, i);
		err = buffer ? read_buffer(dat, buffer, strstr(stats ?: "", heading)) : -ENOMEM;
		tracecmd_close(buffer);
		return err;
	}
	return read_buffer(dat, file, stats);
}

int sched_trace_dat__read(struct sched_source *src)
{
	struct dat dat = { .src = src, .ft = sched_ftrace__new(src) };
	struct tracecmd_input *file;
	int err;

	if (!dat.ft)
		return -ENOMEM;

	tracecmd_set_loglevel(verbose > 0 ? TEP_LOG_WARNING : TEP_LOG_NONE);
	tep_set_loglevel(verbose > 0 ? TEP_LOG_WARNING : TEP_LOG_NONE);

	file = open_file(src);
	if (!file) {
		pr_err("libtracecmd cannot read %s: it is cut short, damaged, or of a newer version.\n",
		       src->path);
		return -EINVAL;
	}

	id_hashmap__init(&dat.funcs);
	err = read_file(&dat, file);
	hashmap__clear(&dat.funcs);
	tracecmd_close(file);

	if (!err && dat.nr_odd && !src->quiet)
		pr_warning("Warning: %" PRIu64 " events made no sense, and were left out.\n",
			   dat.nr_odd);
	return err ?: sched_ftrace__finish(dat.ft);
}
