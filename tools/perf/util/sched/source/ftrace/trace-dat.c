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
#include "util/task-state.h"
#include "trace-dat.h"
#include "window.h"

/* A page's first record follows a drop, if there were any, when it is this much later. */
#define MIN_DROP	NSEC_PER_MSEC
#define MIN_PAGE	4096

enum field {
	F_TID, F_NAME, F_CURRENT_NAME, F_PID, F_CPU, F_FROM_CPU, F_SUCCESS, F_STATE, F_IOWAIT,
	F_MEMSTALL, F_CGROUP, F_CALLER, F_WCHAN, F_PRIO, F_NEXT_PRIO, NR_FIELDS
};

#define WAKEUP_FIELDS \
	{ [F_TID] = "pid", [F_NAME] = "comm", [F_CPU] = "target_cpu", [F_SUCCESS] = "success" }

/* What each event calls its fields. One that a kernel lacks reads as zero. */
static const struct event_type {
	const char *name;
	enum sched_event_kind kind;
	const char *fields[NR_FIELDS];
} types[] = {
	{ "sched_switch", SCHED_EV_SWITCH,
	  { [F_TID] = "next_pid", [F_NAME] = "next_comm", [F_CURRENT_NAME] = "prev_comm",
	    [F_PRIO] = "prev_prio", [F_NEXT_PRIO] = "next_prio", [F_MEMSTALL] = "prev_memstall" } },
	{ "sched_waking", SCHED_EV_WAKEUP, WAKEUP_FIELDS },
	{ "sched_wakeup", SCHED_EV_WAKEUP, WAKEUP_FIELDS },
	{ "sched_wakeup_new", SCHED_EV_WAKEUP, WAKEUP_FIELDS },
	{ "sched_stat_runtime", SCHED_EV_RUNNING, {} },
	{ "sched_migrate_task", SCHED_EV_MIGRATE,
	  { [F_TID] = "pid", [F_NAME] = "comm", [F_FROM_CPU] = "orig_cpu", [F_CPU] = "dest_cpu" } },
	{ "sched_blocked_reason", SCHED_EV_BLOCKED,
	  { [F_TID] = "pid", [F_IOWAIT] = "io_wait", [F_CALLER] = "caller" } },
	{ "sched_process_fork", SCHED_EV_FORK,
	  { [F_TID] = "child_pid", [F_NAME] = "child_comm", [F_CURRENT_NAME] = "parent_comm" } },
	{ "sched_process_exit", SCHED_EV_EXIT, { [F_CURRENT_NAME] = "comm" } },
	{ "task_newtask", SCHED_EV_FORK, { [F_TID] = "pid", [F_NAME] = "comm" } },
	{ "task_rename", SCHED_EV_RENAME, { [F_TID] = "pid", [F_NAME] = "newcomm" } },
	{ "sched_cfs_throttle", SCHED_EV_THROTTLE, { [F_CPU] = "cpu", [F_CGROUP] = "cgroup" } },
	{ "sched_cfs_unthrottle", SCHED_EV_UNTHROTTLE, { [F_CPU] = "cpu", [F_CGROUP] = "cgroup" } },
	{ "task_statedump", SCHED_EV_DUMP,
	  { [F_TID] = "pid", [F_NAME] = "comm", [F_PID] = "tgid", [F_CPU] = "cpu",
	    [F_STATE] = "state_char", [F_IOWAIT] = "iowait", [F_MEMSTALL] = "memstall",
	    [F_CGROUP] = "cgroup", [F_WCHAN] = "wchan" } },
};

/* One of @types, as the file has it. */
struct format {
	const struct event_type *type;
	struct tep_event *event;
	struct tep_format_field *fields[NR_FIELDS];
	bool new_thread;
	bool completion;
};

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
	struct format formats[ARRAY_SIZE(types)];
	struct tep_format_field *type, *flags, *tid;	/* of every event */
	struct tep_format_field *stack, *stack_size;
	struct task_state_decoder states;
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

/* Sets @len, and returns the text of an array or of a __data_loc. */
static const char *string(struct tep_format_field *field, const struct tep_record *record,
			  size_t *len)
{
	int offset = 0, size = 0;

	if (fits(field, record)) {
		offset = field->offset;
		size = field->size;
		if (field->flags & TEP_FIELD_IS_DYNAMIC) {
			u32 place = number(field, record);

			offset = min_t(int, place & 0xffff, record->size);
			size = min_t(int, place >> 16, record->size - offset);
		}
	}
	*len = strnlen(record->data + offset, size);
	return record->data + offset;
}

static int set_name(struct dat *dat, struct sched_name *name, struct tep_format_field *field,
		    const struct tep_record *record)
{
	size_t len;
	const char *text = string(field, record, &len);

	sched_name__set(name, text, len);
	if (len <= sizeof(name->text))
		return 0;
	name->longer = sched_source__intern(dat->src, text, min_t(size_t, len, SCHED_COMM_LEN - 1));
	return name->longer ? 0 : -ENOMEM;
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

static void set_sleep(struct sched_sleep *sleep, struct task_state state, bool memstall)
{
	sleep->state = task_state__exited(state) ? 'X' : state.letter;
	sleep->preempted = state.preempted;
	sleep->iowait = state.iowait == TASK_IOWAIT_YES;
	if (memstall)
		sched_clue__memstall(&sleep->clue);
}

static int set_dump(struct dat *dat, const struct format *format, const struct tep_record *record,
		    struct sched_ftrace_entry *entry)
{
	struct tep_format_field *const *fields = format->fields;
	struct sched_dump *dump = &entry->event.dump;
	size_t len;
	const char *text = string(fields[F_STATE], record, &len);

	set_sleep(&dump->sleep, (struct task_state){ .letter = len ? *text : '?' },
		  number(fields[F_MEMSTALL], record));
	dump->sleep.iowait = number(fields[F_IOWAIT], record);
	dump->cgroup = number(fields[F_CGROUP], record);
	dump->pid = number(fields[F_PID], record);
	dump->cpu = number(fields[F_CPU], record);

	text = string(fields[F_WCHAN], record, &len);
	entry->wchan = len ? sched_source__intern(dat->src, text, len) : NULL;
	return len && !entry->wchan ? -ENOMEM : 0;
}

/* Set what is particular to the kind of event. */
static int set_details(struct dat *dat, const struct format *format, struct tep_record *record,
		       struct sched_ftrace_entry *entry)
{
	struct tep_format_field *const *fields = format->fields;
	struct sched_event *e = &entry->event;
	int cpu = number(fields[F_CPU], record);

	if (e->kind == SCHED_EV_SWITCH) {
		set_sleep(&e->sleep, task_state__decode_raw(&dat->states, format->event,
							    record->data, record->size),
			  number(fields[F_MEMSTALL], record));
		e->sleep.rank = sched_rank(number(fields[F_PRIO], record));
		e->sleep.next_rank = sched_rank(number(fields[F_NEXT_PRIO], record));
	} else if (e->kind == SCHED_EV_WAKEUP) {
		e->wakeup.target_cpu = cpu;
		e->wakeup.new_thread = format->new_thread;
		entry->completion = format->completion;
	} else if (e->kind == SCHED_EV_MIGRATE) {
		e->migrate.from_cpu = number(fields[F_FROM_CPU], record);
		e->migrate.to_cpu = cpu;
	} else if (e->kind == SCHED_EV_THROTTLE || e->kind == SCHED_EV_UNTHROTTLE) {
		e->quota.cgroup = number(fields[F_CGROUP], record);
		e->quota.cpu = cpu;
	} else if (e->kind == SCHED_EV_BLOCKED) {
		e->sleep.iowait = number(fields[F_IOWAIT], record);
		return find_function(dat, number(fields[F_CALLER], record), &entry->wchan);
	} else if (e->kind == SCHED_EV_DUMP) {
		return set_dump(dat, format, record, entry);
	}
	return 0;
}

static bool is_sane(const struct dat *dat, const struct format *format,
		    const struct tep_record *record)
{
	struct tep_format_field *const *fields = format->fields;

	for (int i = 0; i < NR_FIELDS; i++) {
		if (fields[i] && !fits(fields[i], record))
			return false;
	}
	return number(dat->tid, record) <= SCHED_MAX_TID &&
	       number(fields[F_TID], record) <= SCHED_MAX_TID &&
	       number(fields[F_PID], record) <= SCHED_MAX_TID &&
	       number(fields[F_CPU], record) < SCHED_MAX_CPUS &&
	       number(fields[F_FROM_CPU], record) < SCHED_MAX_CPUS;
}

static int read_event(struct dat *dat, const struct format *format, struct tep_record *record)
{
	struct tep_format_field *const *fields = format->fields;
	struct sched_ftrace_entry entry = {
		.event = {
			.ctx	= { record->ts ?: 1, record->cpu, number(dat->tid, record) },
			.kind	= format->type->kind,
			.tid	= number(fields[F_TID], record),
		},
		.context = sched_ftrace__context(number(dat->flags, record)),
	};
	struct sched_event *e = &entry.event;

	if (!is_sane(dat, format, record)) {
		dat->nr_odd++;
		return 0;
	}
	if ((format->type->fields[F_TID] && !e->tid && e->kind != SCHED_EV_SWITCH) ||
	    (fields[F_SUCCESS] && !number(fields[F_SUCCESS], record)))
		return 0;

	if (set_name(dat, &e->name, fields[F_NAME], record) ||
	    set_name(dat, &e->current.name, fields[F_CURRENT_NAME], record))
		return -ENOMEM;

	/* The file's list of names has only the last of each id. */
	if (!fields[F_CURRENT_NAME] && e->ctx.tid && tep_is_pid_registered(dat->tep, e->ctx.tid)) {
		const char *name = tep_data_comm_from_pid(dat->tep, e->ctx.tid);

		sched_name__set(&e->current.name, name, strlen(name));
		entry.stale_name = true;
	}
	return set_details(dat, format, record, &entry) ?: sched_ftrace__add(dat->ft, &entry);
}

static int read_record(struct dat *dat, struct tep_record *record)
{
	int id = number(dat->type, record);

	if (dat->stack && id == dat->stack->event->id)
		return read_stack(dat, record);

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (dat->formats[i].event && dat->formats[i].event->id == id)
			return read_event(dat, &dat->formats[i], record);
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

static void find_formats(struct dat *dat)
{
	struct tep_event *stack = tep_find_event_by_name(dat->tep, "ftrace", "kernel_stack");

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		struct tep_event *event = tep_find_event_by_name(dat->tep, NULL, types[i].name);
		struct format *format = &dat->formats[i];

		if (!event)
			continue;
		*format = (struct format){
			.type		= &types[i],
			.event		= event,
			.new_thread	= !strcmp(event->name, "sched_wakeup_new"),
			.completion	= !strcmp(event->name, "sched_wakeup"),
		};
		for (int f = 0; f < NR_FIELDS; f++) {
			if (types[i].fields[f])
				format->fields[f] = tep_find_field(event, types[i].fields[f]);
		}
		dat->type = tep_find_common_field(event, "common_type");
		dat->flags = tep_find_common_field(event, "common_flags");
		dat->tid = tep_find_common_field(event, "common_pid");
	}
	if (stack) {
		dat->stack = tep_find_field(stack, "caller");
		dat->stack_size = tep_find_field(stack, "size");
	}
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
	const struct tep_event *event = dat->formats[0].event;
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
	find_formats(dat);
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
	if (!S_ISREG(src->file.st_mode)) {
		pr_err("A trace.dat cannot be read from a pipe. Save it as a file.\n");
		return -ESPIPE;
	}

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
