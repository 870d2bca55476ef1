// SPDX-License-Identifier: GPL-2.0
/* Complete the events of an ftrace buffer with what follows them, and deliver them. */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include "util/debug.h"
#include "util/id-hashmap.h"
#include "audit.h"
#include "window.h"

#define WINDOW		65536
#define NAME_BLOCK	1024

/* A sched_blocked_reason comes within this many events after its wakeup. */
#define REASON_DISTANCE	256

struct cpu {
	u64 time;		/* of its latest record */
	u64 records;
	u64 added;		/* the number of the record that was added last */
	u64 slot;		/* and where that went */
	u64 reason;		/* one more than the slot of a reason for its next switch */
	bool lost;
	bool switched;		/* one of its switches has been delivered */
};

/* What a list of threads says of one. */
struct listed {
	int pid;		/* or 0, if the id is listed for two processes */
	bool kthread;
	const char *name;
};

struct sched_ftrace {
	struct sched_source *src;
	struct sched_audit *audit;
	u64 head, tail;
	u64 latest;
	int nr_cpus;		/* of the machine, or 0 */
	int wrapped_cpus;
	bool started;
	const struct sched_event *delivering;
	struct hashmap clues[2];	/* by frames, of sleeps and of wakeups */
	struct hashmap listed;	/* by id */

	/* What has been seen so far */
	bool switches, wakings, completions, flags, explained, reasons;
	bool stale_names;
	bool late_loss;		/* a loss was told after events from within it */

	bool use_wakings;	/* one has been delivered */
	struct cpu cpus[SCHED_MAX_CPUS];
	struct sched_ftrace_entry window[WINDOW];

	/* By id, each thread's latest name, in blocks that are made as needed */
	char (*names[SCHED_MAX_TID / NAME_BLOCK + 1])[SCHED_SHORT_NAME];
};

static struct sched_ftrace_entry *slot(struct sched_ftrace *ft, u64 index)
{
	return &ft->window[index % WINDOW];
}

static bool is_span(const struct sched_event *e)
{
	return e->kind == SCHED_EV_SPAN_BEGIN || e->kind == SCHED_EV_SPAN_END;
}

static int deliver_event(struct sched_event *e, void *arg)
{
	struct sched_ftrace *ft = arg;
	int err;

	ft->delivering = e;
	err = sched_source__deliver(ft->src, e);
	ft->delivering = NULL;
	return err;
}

static int deliver_reason(struct sched_ftrace *ft, const struct sched_ftrace_entry *entry)
{
	struct sched_event e = {
		.ctx		= entry->event.ctx,
		.kind		= SCHED_EV_BLOCKED,
		.tid		= entry->event.tid,
		.current	= entry->event.current,
		.name		= entry->event.name,
		.sleep		= slot(ft, entry - ft->window + entry->reason)->event.sleep,
	};

	return deliver_event(&e, ft);
}

static void set_waker(struct sched_event *e, enum sched_ftrace_context context)
{
	struct sched_wakeup *wakeup = &e->wakeup;
	const struct sched_clue *clue = &wakeup->clue;
	bool hardirq = context == SCHED_FTRACE_HARDIRQ, softirq = context == SCHED_FTRACE_SOFTIRQ;

	/* Without flags, only a stack trace shows an interrupt. */
	if (context == SCHED_FTRACE_UNTOLD) {
		hardirq = clue->waker == SCHED_WAKER_IRQ;
		softirq = clue->waker != SCHED_WAKER_THREAD;
		wakeup->unknown_waker = !wakeup->new_thread &&
					!(wakeup->frames && wakeup->frames->name[0]);
	}
	wakeup->unknown_waker |= wakeup->complete && sched_wakeup__may_be_queued(e, hardirq);
	wakeup->waker = sched_clue__waker(clue, hardirq, softirq);
}

static int keep_name(struct sched_ftrace *ft, int tid, const struct sched_name *name)
{
	char (**block)[SCHED_SHORT_NAME] = &ft->names[tid / NAME_BLOCK];

	if (!name->text[0])
		return 0;
	if (!*block)
		*block = calloc(NAME_BLOCK, sizeof(**block));
	if (!*block)
		return -ENOMEM;
	memcpy((*block)[tid % NAME_BLOCK], name->text, SCHED_SHORT_NAME - 1);
	return 0;
}

static struct listed find_listed(const struct sched_ftrace *ft, int tid)
{
	struct listed *listed;

	return hashmap__find(&ft->listed, tid, &listed) ? *listed : (struct listed){};
}

int sched_ftrace__thread(struct sched_ftrace *ft, u64 tid, u64 pid, const char *name, bool kthread)
{
	struct listed *old, new = { pid, kthread, name };

	if (!tid || tid > SCHED_MAX_TID || !pid || pid > SCHED_MAX_TID)
		return 0;
	if (!hashmap__find(&ft->listed, tid, &old))
		return id_hashmap__add_copy(&ft->listed, tid, &new, sizeof(new)) ? 0 : -ENOMEM;

	if (old->pid != new.pid)
		*old = (struct listed){};
	else if (name)
		*old = new;
	return 0;
}

static int deliver(struct sched_ftrace *ft, struct sched_ftrace_entry *entry)
{
	struct sched_event *e = &entry->event;
	struct cpu *cpu = &ft->cpus[e->ctx.cpu];
	int err;

	if (e->kind == SCHED_EV_HOLE)
		return 0;

	if (e->kind == SCHED_EV_WAKEUP)
		set_waker(e, entry->context);

	/* A stale name is still better than none, for a thread that never switches. */
	if (e->kind == SCHED_EV_SWITCH)
		cpu->switched = true;
	else if (ft->stale_names && cpu->switched)
		e->current.name = (struct sched_name){};

	if (keep_name(ft, e->tid, &e->name) || keep_name(ft, e->ctx.tid, &e->current.name))
		return -ENOMEM;

	e->current.pid = e->current.pid ?: find_listed(ft, e->ctx.tid).pid;
	if (entry->reason) {
		err = deliver_reason(ft, entry);
		if (err)
			return err;
	}

	if (e->kind == SCHED_EV_WAKEUP) {
		/* sched_wakeup stands in until the first sched_waking, if that comes late. */
		if (e->wakeup.complete && ft->use_wakings)
			return 0;
		ft->use_wakings |= entry->id == TP_WAKING;
		ft->flags |= entry->context || (!e->wakeup.unknown_waker && !e->wakeup.new_thread);
	}
	return deliver_event(e, ft);
}

static int start(struct sched_ftrace *ft)
{
	struct sched_scope *scope = &ft->src->scope;
	int err = 0;

	ft->started = true;
	scope->wakeups = ft->wakings || ft->completions;
	scope->wakers = ft->wakings;
	if (ft->src->nr_cpus >= ft->wrapped_cpus)
		sched_audit__scope(ft->audit, scope, ft->nr_cpus);

	for (u64 i = ft->head; i < ft->tail && !err; i++) {
		if (slot(ft, i)->event.kind == SCHED_EV_HOLE)
			err = deliver_event(&slot(ft, i)->event, ft);
	}
	return err;
}

int sched_ftrace__hole(struct sched_ftrace *ft, int cpu, u64 from, u64 to)
{
	struct sched_ftrace_entry entry = {
		.event = {
			.kind	 = SCHED_EV_HOLE,
			.ctx.cpu = cpu,
			.hole	 = { from, to, from ? SCHED_HOLE_LOST : SCHED_HOLE_OVERWRITTEN },
		},
	};
	int err = sched_audit__add(ft->audit, &entry.event);

	/* It cannot wait for its turn, but has to wait for the scope. */
	if (!err && !ft->started && ft->tail == WINDOW)
		err = start(ft);
	if (err || ft->started)
		return err ?: deliver_event(&entry.event, ft);

	ft->src->scope.overwrite |= !from;
	*slot(ft, ft->tail++) = entry;
	return 0;
}

static int flush(struct sched_ftrace *ft, u64 until)
{
	int err = ft->started ? 0 : start(ft);

	err = err ?: sched_audit__holes(ft->audit, &ft->src->scope, until == ft->tail,
					deliver_event, ft);
	while (!err && ft->head < until)
		err = deliver(ft, slot(ft, ft->head++));
	return err;
}

static int make_room(struct sched_ftrace *ft)
{
	int cpu = 0, err = 0;

	/* A CPU whose buffer wrapped may have its first record beyond the window. */
	if (ft->src->nr_cpus < ft->wrapped_cpus) {
		while (ft->cpus[cpu].records)
			cpu++;
		err = sched_ftrace__hole(ft, cpu, 0, ft->latest);
	}
	return err ?: flush(ft, ft->head + WINDOW / 2);
}

void sched_ftrace__cpus(struct sched_ftrace *ft, int nr_cpus)
{
	ft->nr_cpus = nr_cpus;
}

void sched_ftrace__wrapped(struct sched_ftrace *ft, int nr_cpus)
{
	ft->wrapped_cpus = min(nr_cpus, SCHED_MAX_CPUS);
	ft->src->scope.overwrite = true;
}

void sched_ftrace__lost(struct sched_ftrace *ft, int cpu, u64 count)
{
	ft->cpus[cpu].lost = true;
	if (ft->cpus[cpu].records)
		ft->src->lost += count;
}

int sched_ftrace__record(struct sched_ftrace *ft, int nr, u64 time)
{
	struct cpu *cpu = &ft->cpus[nr];
	u64 from = cpu->time;

	if (!cpu->records++) {
		ft->src->nr_cpus++;
		cpu->lost |= ft->wrapped_cpus > 0;
	}
	cpu->time = time;
	ft->latest = max(ft->latest, time);
	if (!cpu->lost)
		return 0;

	cpu->lost = false;
	cpu->added = 0;
	cpu->reason = 0;
	ft->late_loss |= from < ft->src->end && (from || !ft->wrapped_cpus);
	return sched_ftrace__hole(ft, nr, from, time);
}

/*
 * Android tells the reason for a sleep in state D as it ends: before a
 * sched_wakeup, but after a sched_waking. The model needs it before either.
 */
static bool reason_to_wakeup(struct sched_ftrace *ft, const struct sched_ftrace_entry *reason)
{
	for (u64 i = ft->tail; i > ft->head && ft->tail - i < REASON_DISTANCE; i--) {
		struct sched_ftrace_entry *entry = slot(ft, i - 1);
		const struct sched_event *e = &entry->event;

		if (e->kind == SCHED_EV_SWITCH && e->ctx.tid == reason->event.tid)
			break;
		if (e->kind == SCHED_EV_WAKEUP && e->tid == reason->event.tid &&
		    e->wakeup.complete != ft->wakings) {
			entry->reason = ft->tail - (i - 1);
			return true;
		}
	}
	return false;
}

static void add_reason(struct sched_ftrace *ft, struct cpu *cpu, struct sched_ftrace_entry *entry)
{
	struct sched_event *e = &entry->event;

	if (reason_to_wakeup(ft, entry)) {
		e->kind = SCHED_EV_RUNNING;
	} else if (e->tid == e->ctx.tid) {
		/* Newer kernels have the sleeper write it, just before its switch. */
		e->kind = SCHED_EV_RUNNING;
		cpu->reason = ft->tail + 1;
	}
}

static void add_switch(struct sched_ftrace *ft, struct cpu *cpu, struct sched_event *e)
{
	const struct sched_ftrace_entry *reason = slot(ft, cpu->reason - 1);

	if (cpu->reason > ft->head && reason->event.tid == e->ctx.tid) {
		e->sleep.iowait |= reason->event.sleep.iowait;
		e->sleep.frames = reason->event.sleep.frames;
		sched_clue__update(&e->sleep.clue, reason->event.sleep.clue);
	}
	cpu->reason = 0;
	ft->switches = true;
}

int sched_ftrace__add(struct sched_ftrace *ft, const struct sched_ftrace_entry *new)
{
	struct sched_scope *scope = &ft->src->scope;
	struct cpu *cpu = &ft->cpus[new->event.ctx.cpu];
	struct sched_ftrace_entry *entry;
	struct sched_event *e;

	if (ft->tail - ft->head == WINDOW) {
		int err = make_room(ft);

		if (err)
			return err;
	}
	entry = slot(ft, ft->tail);
	*entry = *new;
	e = &entry->event;
	ft->stale_names |= entry->stale_name;

	if (e->kind == SCHED_EV_SWITCH) {
		add_switch(ft, cpu, e);
	} else if (e->kind == SCHED_EV_WAKEUP && !e->wakeup.new_thread) {
		ft->completions |= e->wakeup.complete;
		ft->wakings |= !e->wakeup.complete;
	} else if (e->kind == SCHED_EV_BLOCKED) {
		ft->reasons |= !!e->sleep.frames;
		add_reason(ft, cpu, entry);
	} else if (e->kind == SCHED_EV_MIGRATE) {
		scope->migrations = true;
	} else if (entry->id == TP_RUNTIME) {
		scope->runtime = true;
	} else if (e->kind == SCHED_EV_THROTTLE || e->kind == SCHED_EV_UNTHROTTLE) {
		scope->quotas = true;
		scope->quota_cgroups = true;
	}

	cpu->added = cpu->records;
	cpu->slot = ft->tail++;
	/* No filter applies to trace_marker. */
	if (is_span(e) || (entry->id == TP_WAKEUP && ft->wakings))
		return 0;
	return sched_audit__add(ft->audit, e);
}

bool sched_ftrace__wants_stack(const struct sched_ftrace *ft, int nr, int tid)
{
	const struct cpu *cpu = &ft->cpus[nr];
	const struct sched_event *e = &ft->window[cpu->slot % WINDOW].event;

	if (!cpu->added || cpu->added + 1 != cpu->records || cpu->slot < ft->head ||
	    e->ctx.tid != tid)
		return false;
	if (e->kind == SCHED_EV_SWITCH)
		return tid && (e->sleep.state != 'R' || ft->src->frames);
	return e->kind == SCHED_EV_WAKEUP;
}

static const struct sched_clue *findnew_clue(struct hashmap *clues,
					     const struct sched_frames *frames, bool wakeup)
{
	struct sched_clue *clue, new;

	if (hashmap__find(clues, frames, &clue))
		return clue;
	new = wakeup ? sched_clue__of_wakeup(frames->name, frames->nr) :
		       sched_clue__of_sleep(frames->name, frames->nr);
	return id_hashmap__add_copy(clues, (long)frames, &new, sizeof(new));
}

int sched_ftrace__stack(struct sched_ftrace *ft, int cpu, const char *const *funcs, u32 nr)
{
	struct sched_event *e = &slot(ft, ft->cpus[cpu].slot)->event;
	bool wakeup = e->kind == SCHED_EV_WAKEUP;
	const struct sched_frames *frames;
	const struct sched_clue *clue;

	if (!nr)
		return 0;
	frames = sched_source__frames(ft->src, funcs, nr, nr);
	clue = frames ? findnew_clue(&ft->clues[wakeup], frames, wakeup) : NULL;
	if (!clue)
		return -ENOMEM;

	if (wakeup) {
		e->wakeup.frames = frames;
		e->wakeup.clue = *clue;
	} else {
		e->sleep.frames = frames;
		sched_clue__update(&e->sleep.clue, *clue);
		ft->explained |= !!clue->func;
	}
	return 0;
}

static void warn(const struct sched_ftrace *ft)
{
	const struct sched_source *src = ft->src;

	if (src->nr_cpus < ft->nr_cpus && !src->scope.some_cpus && !src->scope.some_tasks)
		pr_warning("Warning: only %d of %d CPUs have records. Nothing shows that the others were used, so\n"
			   "         they count as idle. If they were left out, see tracing_cpumask.\n",
			   src->nr_cpus, ft->nr_cpus);

	if (ft->completions && !ft->wakings)
		pr_warning(SCHED_ONLY_WAKEUP);
	if (src->scope.wakeups && !ft->flags && src->scope.perfetto)
		pr_warning("Warning: the wakeups have no flags, so a waker cannot be told from an interrupt.\n"
			   "         Ask for sched/sched_waking and compact_sched, or with an older Perfetto use atrace.\n");
	else if (src->scope.wakeups && !ft->flags)
		pr_warning("Warning: the trace has no column of flags, or a blank one, so a waker cannot be told from an\n"
			   "         interrupt. Set the option irq-info, or use trace-cmd report -l, or read the trace.dat.\n");

	if (ft->late_loss)
		pr_warning("Warning: a loss of events was told too late, so some time within it may pass for known.\n"
			   "         Read the trace.dat itself, or raise buffer_size_kb.\n");

	if (src->scope.perfetto)
		pr_warning("Warning: Perfetto has no stack traces of sleeps, so most causes are unknown.\n%s",
			   ft->reasons ? "" :
			   "         For those in state D, ask for sched/sched_blocked_reason and symbolize_ksyms.\n");
	else if (!ft->explained)
		pr_warning("Warning: the trace has no stack traces with symbols, so most causes are unknown.\n"
			   "         Set the option stacktrace, or use trace-cmd record -T.\n");
}

int sched_ftrace__finish(struct sched_ftrace *ft)
{
	int err = 0;

	if (!ft->switches) {
		pr_err("%s has no sched_switch events.\n"
		       "Enable sched:sched_switch and sched:sched_waking, or atrace's category sched.\n",
		       ft->src->path);
		return -ENODATA;
	}

	for (int cpu = 0; cpu < SCHED_MAX_CPUS && !err; cpu++) {
		if (ft->cpus[cpu].lost)
			err = sched_ftrace__hole(ft, cpu, ft->cpus[cpu].time, UINT64_MAX);
	}
	err = err ?: flush(ft, ft->tail);
	if (!err && !ft->src->quiet)
		warn(ft);
	return err;
}

/* ftrace does not say which threads are the kernel's, but some have names that do. */
static bool is_kthread(const char *name, size_t len)
{
	static const char *const prefixes[] = {
		"kworker/", "ksoftirqd/", "ktimers/", "migration/", "cpuhp/", "watchdog/",
		"idle_inject/", "irq/", "irq_work/", "jbd2/", "xfsaild/", "rcu_", "rcuc/", "rcub/",
		"rcuog/", "rcuop/", "rcuos/", "rcuob/", "kswapd", "kcompactd", "khugepaged",
		"khungtaskd", "kthreadd", "sugov:",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (len >= strlen(prefixes[i]) && !memcmp(name, prefixes[i], strlen(prefixes[i])))
			return true;
	}
	return false;
}

/*
 * The bits have moved. Each value has had one meaning, but for two that only the
 * kernel's own threads can tell apart: they alone are parked, and they rarely exit.
 */
char sched_ftrace__state(u64 bits, const struct sched_fields *f)
{
	if (!bits)
		return 'R';
	if (bits == 128 || bits == (1024 | 2))
		return 'I';
	if (bits & 0xf)
		return bits & 1 ? 'S' : bits & 2 ? 'D' : bits & 4 ? 'T' : 't';
	if ((bits == 64 || bits == 512) &&
	    is_kthread(f->text[F_CURRENT_COMM], f->value[F_CURRENT_COMM]))
		return 'P';
	return bits <= 64 ? 'X' : 'p';
}

bool sched_ftrace__task(const struct sched_source *src, int tid, struct sched_task_info *info)
{
	const struct sched_ftrace *ft = src->priv;
	const struct sched_event *e = ft ? ft->delivering : NULL;
	const struct sched_name *name;
	struct listed listed;

	if (!e || (tid != e->ctx.tid && tid != e->tid))
		return false;

	listed = find_listed(ft, tid);
	name = tid == e->ctx.tid ? &e->current.name : &e->name;
	*info = (struct sched_task_info){
		.pid	  = listed.pid,
		.kthread  = listed.kthread || is_kthread(name->text, sizeof(name->text)),
		.left_out = src->scope.some_tasks && !sched_audit__chosen(ft->audit, tid),
	};
	memcpy(info->comm, name->text, sizeof(name->text));
	return true;
}

const char *sched_ftrace__process_name(const struct sched_source *src, int pid,
				       int ns_pid __maybe_unused)
{
	const struct sched_ftrace *ft = src->priv;
	struct listed listed = find_listed(ft, pid);
	const char *name;

	if (listed.name && *listed.name && !listed.kthread)
		return listed.name;
	if (!sched_is_id(pid) || !ft->names[pid / NAME_BLOCK])
		return NULL;
	name = ft->names[pid / NAME_BLOCK][pid % NAME_BLOCK];
	return *name ? name : NULL;
}

struct sched_ftrace *sched_ftrace__new(struct sched_source *src)
{
	struct sched_ftrace *ft = zalloc(sizeof(*ft));

	if (!ft)
		return NULL;
	src->priv = ft;
	ft->src = src;
	src->scope.ftrace = true;
	id_hashmap__init(&ft->listed);
	id_hashmap__init(&ft->clues[0]);
	id_hashmap__init(&ft->clues[1]);
	ft->audit = sched_audit__new();
	return ft->audit ? ft : NULL;
}

void sched_ftrace__exit(struct sched_source *src)
{
	struct sched_ftrace *ft = src->priv;

	if (!ft)
		return;
	id_hashmap__free_values(&ft->listed);
	id_hashmap__free_values(&ft->clues[0]);
	id_hashmap__free_values(&ft->clues[1]);
	for (size_t i = 0; i < ARRAY_SIZE(ft->names); i++)
		free(ft->names[i]);
	sched_audit__delete(ft->audit);
	zfree(&src->priv);
}
