// SPDX-License-Identifier: GPL-2.0
/* Check the fields of a scheduler tracepoint's sample, and make an event of them. */
#include <byteswap.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <traceevent/event-parse.h>
#include "util/compat.h"
#include "util/debug.h"
#include "util/perf_regs.h"
#include "decode.h"
#include "plain.h"

/* In common_flags. */
#define FLAG_HARDIRQ	0x08
#define FLAG_SOFTIRQ	0x10
#define FLAG_NMI	0x40

#define WAKEUP_FIELDS							\
	[F_CURRENT] = "common_pid", [F_FLAGS] = "common_flags",		\
	[F_TID] = "pid", [F_COMM] = "comm", [F_CPU] = "target_cpu"
#define PROBE_FIELDS							\
	[F_CPU] = "?cpu", [F_CGROUP] = "?cgroup", [F_QUEUE] = "?queue"

/* The events that are read, and their names for the fields. One with '?' may be missing. */
static const struct {
	const char *name;
	enum sched_event_kind kind;
	const char *fields[NR_FIELDS];
} tracepoints[NR_TRACEPOINTS] = {
	[TP_SWITCH] = { "sched_switch", SCHED_EV_SWITCH, {
		[F_CURRENT] = "prev_pid", [F_PREV_COMM] = "prev_comm", [F_STATE] = "prev_state",
		[F_TID] = "next_pid", [F_COMM] = "next_comm", [F_PRIO] = "prev_prio",
		[F_NEXT_PRIO] = "next_prio", [F_MEMSTALL] = "?prev_memstall" } },
	[TP_WAKING] = { "sched_waking", SCHED_EV_WAKEUP, { WAKEUP_FIELDS } },
	[TP_WAKEUP] = { "sched_wakeup", SCHED_EV_WAKEUP, { WAKEUP_FIELDS } },
	[TP_WAKEUP_NEW] = { "sched_wakeup_new", SCHED_EV_WAKEUP, { WAKEUP_FIELDS } },
	[TP_MIGRATE] = { "sched_migrate_task", SCHED_EV_MIGRATE, {
		[F_CURRENT] = "common_pid", [F_TID] = "pid", [F_COMM] = "comm",
		[F_FROM_CPU] = "orig_cpu", [F_CPU] = "dest_cpu" } },
	[TP_FORK] = { "sched_process_fork", SCHED_EV_FORK, {
		[F_CURRENT] = "common_pid", [F_TID] = "child_pid", [F_COMM] = "child_comm" } },
	[TP_DUMP] = { "task_statedump", SCHED_EV_DUMP, {
		[F_CURRENT] = "common_pid", [F_TID] = "pid", [F_COMM] = "comm", [F_CPU] = "cpu",
		[F_TGID] = "tgid", [F_STATE] = "state_char", [F_IOWAIT] = "iowait",
		[F_WCHAN] = "wchan", [F_MEMSTALL] = "?memstall", [F_CGROUP] = "?cgroup" } },
	[TP_RUNTIME] = { "sched_stat_runtime", SCHED_EV_RUNNING, {
		[F_CURRENT] = "common_pid" } },
	[TP_THROTTLE] = { "sched_cfs_throttle", SCHED_EV_THROTTLE, {
		[F_CPU] = "cpu", [F_CGROUP] = "cgroup" } },
	[TP_UNTHROTTLE] = { "sched_cfs_unthrottle", SCHED_EV_UNTHROTTLE, {
		[F_CPU] = "cpu", [F_CGROUP] = "cgroup" } },
	[TP_MAY_STOP] = { SCHED_QUOTA_MAY_STOP, SCHED_EV_THROTTLE, { PROBE_FIELDS } },
	[TP_MAY_FREE] = { SCHED_QUOTA_MAY_FREE, SCHED_EV_UNTHROTTLE, { PROBE_FIELDS } },
	[TP_STOPS] = { SCHED_QUOTA_STOPS, SCHED_EV_THROTTLE, {} },
	[TP_FREES] = { SCHED_QUOTA_FREES, SCHED_EV_UNTHROTTLE, {} },
};

static const char *field_data(const struct sched_payload *p, enum sched_field which)
{
	return p->sample->raw_data + p->layout->fields[which]->offset;
}

static u32 get_number(const struct sched_payload *p, enum sched_field which)
{
	const char *at = field_data(p, which);
	u32 value;

	if (p->layout->fields[which]->size < (int)sizeof(value))
		return (u8)*at;
	memcpy(&value, at, sizeof(value));
	return p->layout->swap ? bswap_32(value) : value;
}

/* Zero if the event lacks the field. */
static u64 get_optional(const struct sched_payload *p, enum sched_field which)
{
	const struct tep_format_field *field = p->layout->fields[which];
	u64 value;

	if (!field || field->size < (int)sizeof(value))
		return field ? get_number(p, which) : 0;
	memcpy(&value, field_data(p, which), sizeof(value));
	return p->layout->swap ? bswap_64(value) : value;
}

static int get_tid(struct sched_payload *p, enum sched_field which, u32 least)
{
	u32 tid = get_number(p, which);

	if (tid >= least && tid <= SCHED_MAX_TID)
		return tid;
	p->bad = "a thread id is not in the range of 1 to " __stringify(SCHED_MAX_TID);
	return 0;
}

static int get_cpu(struct sched_payload *p, enum sched_field which)
{
	u32 cpu = get_number(p, which);

	if (cpu < SCHED_MAX_CPUS)
		return cpu;
	p->bad = SCHED_BAD_CPU;
	return 0;
}

/* Returns the length of a string field, which need not end in a NUL. */
static size_t get_string(struct sched_payload *p, enum sched_field which, const char **str)
{
	const struct tep_format_field *field = p->layout->fields[which];
	u32 offset = field->offset, size = field->size;

	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		u32 loc = get_number(p, which);

		offset = loc & 0xffff;
		size = loc >> 16;
		if (offset + size > p->sample->raw_size) {
			p->bad = "a string lies outside the event";
			offset = 0;
			size = 0;
		}
	}
	*str = p->sample->raw_data + offset;
	return strnlen(*str, size);
}

static const char *intern(struct sched_payload *p, const char *str, size_t len)
{
	const char *kept = sched_source__intern(p->dec->src, str, len);

	if (!kept)
		p->bad = "out of memory";
	return kept;
}

static void get_any_name(struct sched_payload *p, enum sched_field which,
			 struct sched_name *name)
{
	const char *str;
	size_t len = get_string(p, which, &str);

	sched_name__set(name, str, len);
	if (len >= SCHED_COMM_LEN)
		p->bad = "a thread's name has " __stringify(SCHED_COMM_LEN) " bytes or more";
	else if (len > sizeof(name->text))
		name->longer = intern(p, str, len);
}

static inline void get_name(struct sched_payload *p, enum sched_field which,
			    struct sched_name *name)
{
	const struct tep_format_field *field = p->layout->fields[which];

	if (field->size == sizeof(name->text))
		sched_name__set(name, field_data(p, which), sizeof(name->text));
	else
		get_any_name(p, which, name);
}

const int *sched_layout__futex_regs(const struct evsel *evsel, u16 e_machine)
{
	static const int x86_64[] = { 5, 4, 3 };	/* di, si, dx */
	static const int arm64[] = { 0, 1, 2 };		/* x0, x1, x2 */
	const int *regs = e_machine == EM_X86_64 ? x86_64 : e_machine == EM_AARCH64 ? arm64 : NULL;

	if (!regs || !(evsel->core.attr.sample_type & PERF_SAMPLE_REGS_USER))
		return NULL;
	for (int i = 0; i < 3; i++) {
		if (!(evsel->core.attr.sample_regs_user & 1ULL << regs[i]))
			return NULL;
	}
	return regs;
}

int sched_layout__init(struct sched_layout *layout, struct evsel *evsel, u16 e_machine)
{
	struct tep_event *format = evsel->tp_format;
	enum sched_tracepoint tp = 0;

	if (evsel->core.attr.type != PERF_TYPE_TRACEPOINT || !format)
		return 0;
	while (tp < NR_TRACEPOINTS && strcmp(format->name, tracepoints[tp].name))
		tp++;
	if (tp == NR_TRACEPOINTS)
		return 0;

	for (int i = 0; i < NR_FIELDS; i++) {
		const char *name = tracepoints[tp].fields[i];
		bool optional = name && *name == '?';
		struct tep_format_field *field;

		field = name ? tep_find_any_field(format, name + optional) : NULL;
		if (!name || (optional && !field))
			continue;
		if (!field || field->offset < 0 || field->offset > UINT16_MAX ||
		    field->size <= 0 || field->size > UINT16_MAX) {
			pr_err("The recording's %s event has no usable %s field.\n",
			       format->name, name + optional);
			return -EINVAL;
		}
		layout->fields[i] = field;
		layout->size = max_t(u32, layout->size, field->offset + field->size);
	}
	layout->tracepoint = tp;
	layout->kind = tracepoints[tp].kind;
	layout->name = tracepoints[tp].name;
	layout->swap = evsel->needs_swap;
	layout->plain = sched_plain__fits(evsel);
	layout->futex_regs = sched_layout__futex_regs(evsel, e_machine);
	return 1;
}

static u64 generation(const struct sched_payload *p)
{
	return sched_tasks__generation(&p->dec->tasks, p->sample->pid);
}

/* Replace @frames by the sample's whole chain, which is for the sake of the thread @tid. */
static int get_whole_chain(struct sched_payload *p, int pid, int tid, const struct sched_name *name,
			   const struct sched_frames **frames)
{
	struct sched_decoder *dec = p->dec;
	struct sched_source *src = dec->src;

	if (src->wants_frames && sched_chains__must_unwind(p->sample)) {
		char comm[SCHED_SHORT_NAME + 1] = {};

		memcpy(comm, name->text, sizeof(name->text));
		if (!src->wants_frames(pid, tid, name->longer ?: comm, src->arg))
			return 0;
	}
	if (p->sample->deferred_callchain)
		p->cookie = p->sample->deferred_cookie;
	return sched_chains__whole(&dec->chains, p->machine, p->sample, generation(p), frames);
}

static int get_futex(struct sched_payload *p, struct sched_futex *futex)
{
	const int *which = p->layout->futex_regs;
	struct regs_dump *regs = which ? perf_sample__user_regs(p->sample) : NULL;
	u64 args[3];

	/* A 32-bit task has them elsewhere. */
	if (!regs || regs->abi != PERF_SAMPLE_REGS_ABI_64)
		return 0;
	for (int i = 0; i < 3; i++) {
		if (perf_reg_value(&args[i], regs, which[i]))
			return 0;
	}
	*futex = (struct sched_futex){ .address = args[0], .op = args[1], .val = args[2] };
	if ((p->dec->src->futex_names || p->dec->src->own_names) &&
	    sched_chains__own_variable(&p->dec->chains, p->sample, futex->address, &futex->name))
		return -ENOMEM;
	if (futex->name || !p->dec->src->futex_names)
		return 0;
	return sched_chains__variable(&p->dec->chains, p->machine, p->sample, generation(p),
				      futex->address, &futex->name);
}

static int decode_switch(struct sched_payload *p, struct sched_event *e)
{
	struct perf_sample *sample = p->sample;
	struct task_state state = task_state__decode(&p->layout->decoder, sample->evsel, sample);
	struct sched_sleep *sleep = &e->sleep;
	const struct sched_chain *chain;

	e->tid = get_tid(p, F_TID, 0);
	get_name(p, F_PREV_COMM, &e->current.name);
	sleep->state = task_state__exited(state) ? 'X' : state.letter;
	sleep->preempted = state.preempted;
	sleep->iowait = state.iowait == TASK_IOWAIT_YES;
	sleep->rank = sched_rank(get_number(p, F_PRIO));
	sleep->next_rank = sched_rank(get_number(p, F_NEXT_PRIO));
	if (state.letter == '?')
		p->bad = "its task state cannot be decoded";
	if (!e->ctx.tid || sleep->state == 'X')
		return 0;

	if (sleep->state != 'R') {
		chain = sched_chains__kernel(&p->dec->chains, p->machine, sample,
					     SCHED_CHAIN_SLEEP);
		if (!chain || (chain->in_futex && get_futex(p, &sleep->futex)))
			return -ENOMEM;
		sleep->clue = chain->clue;
		sleep->frames = chain->frames;
		if (get_optional(p, F_MEMSTALL))
			sched_clue__memstall(&sleep->clue);
	}
	if (!p->dec->src->frames) {
		if (sleep->state != 'S' || !sched_chains__has_own_frames(&p->dec->chains, sample))
			return 0;
		if (sample->deferred_callchain)
			p->cookie = sample->deferred_cookie;
		return sched_chains__own(&p->dec->chains, p->machine, sample, &sleep->frames);
	}

	/* In a pid namespace, the sample's ids are not the global ones. */
	return get_whole_chain(p, (int)sample->tid == e->ctx.tid ? sample->pid : 0, e->ctx.tid,
			       &e->current.name, &sleep->frames);
}

static int decode_wakeup(struct sched_payload *p, struct sched_event *e)
{
	struct sched_wakeup *wakeup = &e->wakeup;
	u32 flags = get_number(p, F_FLAGS);
	const struct sched_chain *chain;

	chain = sched_chains__kernel(&p->dec->chains, p->machine, p->sample, SCHED_CHAIN_WAKEUP);
	if (!chain)
		return -ENOMEM;

	e->tid = get_tid(p, F_TID, 1);
	wakeup->target_cpu = get_cpu(p, F_CPU);
	wakeup->new_thread = p->layout->tracepoint == TP_WAKEUP_NEW;
	wakeup->clue = chain->clue;
	wakeup->frames = chain->frames;
	wakeup->waker = sched_clue__waker(&chain->clue, flags & (FLAG_HARDIRQ | FLAG_NMI),
					  flags & FLAG_SOFTIRQ);

	/* The registers and user frames under an interrupt are a bystander's. */
	if (wakeup->waker != SCHED_WAKER_THREAD)
		return 0;
	if (chain->in_futex && get_futex(p, &wakeup->futex))
		return -ENOMEM;
	if (!p->dec->src->waker_frames)
		return 0;
	return get_whole_chain(p, 0, e->tid, &e->name, &wakeup->frames);
}

static int decode_dump(struct sched_payload *p, struct sched_event *e)
{
	struct sched_sleep *sleep = &e->dump.sleep;
	const char *wchan;
	size_t len = get_string(p, F_WCHAN, &wchan);

	wchan = len ? intern(p, wchan, len) : NULL;
	e->tid = get_tid(p, F_TID, 0);
	e->dump.pid = get_tid(p, F_TGID, 0);
	e->dump.cpu = get_cpu(p, F_CPU);
	e->dump.cgroup = get_optional(p, F_CGROUP);
	sleep->state = get_number(p, F_STATE);
	sleep->iowait = get_number(p, F_IOWAIT);
	sleep->clue = sched_clue__of_wchan(wchan, sleep->state);
	if (get_optional(p, F_MEMSTALL))
		sched_clue__memstall(&sleep->clue);
	if (!wchan)
		return 0;

	sleep->frames = sched_source__frames(p->dec->src, &wchan, 1, 1);
	return sleep->frames ? 0 : -ENOMEM;
}

int sched_payload__current(struct sched_payload *p)
{
	return get_tid(p, F_CURRENT, 0);
}

int sched_payload__decode(struct sched_payload *p, struct sched_event *e)
{
	if (e->kind == SCHED_EV_RUNNING)
		return 0;

	get_name(p, F_COMM, &e->name);
	if (e->kind == SCHED_EV_SWITCH)
		return decode_switch(p, e);
	if (e->kind == SCHED_EV_WAKEUP)
		return decode_wakeup(p, e);
	if (e->kind == SCHED_EV_DUMP)
		return decode_dump(p, e);

	e->tid = get_tid(p, F_TID, 1);
	if (e->kind == SCHED_EV_MIGRATE) {
		e->migrate.from_cpu = get_cpu(p, F_FROM_CPU);
		e->migrate.to_cpu = get_cpu(p, F_CPU);
	}
	return 0;
}

int sched_payload__quota(struct sched_payload *p, struct sched_record *record)
{
	struct sched_event *e = &record->e;
	struct sched_quota_call *call = sched_quotas__call(&p->dec->quotas, e);
	enum sched_tracepoint tp = p->layout->tracepoint;
	const struct sched_chain *chain;

	if (tp == TP_STOPS || tp == TP_FREES)
		return sched_quotas__confirm(&p->dec->quotas, record);

	e->quota.cpu = p->layout->fields[F_CPU] ? get_cpu(p, F_CPU) : e->ctx.cpu;
	e->quota.cgroup = p->layout->fields[F_CGROUP] ? get_optional(p, F_CGROUP) :
							p->sample->cgroup;
	if (tp == TP_THROTTLE || tp == TP_UNTHROTTLE) {
		record->known = true;
		return 1;
	}

	chain = sched_chains__kernel(&p->dec->chains, p->machine, p->sample, SCHED_CHAIN_QUOTA);
	if (!chain)
		return -ENOMEM;
	*call = (struct sched_quota_call){
		.open	= true,
		.quota	= e->quota,
		.queue	= get_optional(p, F_QUEUE),
		.known	= p->layout->fields[F_CGROUP] ||
			  (tp == TP_MAY_STOP && e->quota.cgroup &&
			   sched_quota__stops_current(chain->frames)),
	};
	return 0;
}
