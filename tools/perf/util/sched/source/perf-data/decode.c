// SPDX-License-Identifier: GPL-2.0
/* Make an event of a tracepoint's sample: its fields, call chain and registers. */
#include <elf.h>
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>
#include "util/compat.h"
#include "util/evsel.h"
#include "util/perf_regs.h"
#include "util/sample.h"
#include "decode.h"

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

static int get_own_frames(struct sched_payload *p, const struct sched_frames **frames)
{
	if (!sched_chains__has_own_frames(&p->dec->chains, p->sample))
		return 0;
	if (p->sample->deferred_callchain)
		p->cookie = p->sample->deferred_cookie;
	return sched_chains__own(&p->dec->chains, p->machine, p->sample, frames);
}

static int add_to_switch(struct sched_payload *p, struct sched_event *e)
{
	struct perf_sample *sample = p->sample;
	struct sched_sleep *sleep = &e->sleep;
	const struct sched_chain *chain;

	if (!e->ctx.tid || sleep->state == 'X')
		return 0;

	if (sleep->state != 'R') {
		chain = sched_chains__kernel(&p->dec->chains, p->machine, sample,
					     SCHED_CHAIN_SLEEP);
		if (!chain || (chain->in_futex && get_futex(p, &sleep->futex)))
			return -ENOMEM;
		sched_clue__update(&sleep->clue, chain->clue);
		sleep->frames = chain->frames;
	}
	if (!p->dec->src->frames && !(p->dec->unwinds_futexes && sleep->futex.address))
		return sleep->state == 'S' ? get_own_frames(p, &sleep->frames) : 0;

	/* In a pid namespace, the sample's ids are not the global ones. */
	return get_whole_chain(p, (int)sample->tid == e->ctx.tid ? sample->pid : 0, e->ctx.tid,
			       &e->current.name, &sleep->frames);
}

static int add_to_wakeup(struct sched_payload *p, struct sched_event *e)
{
	struct sched_wakeup *wakeup = &e->wakeup;
	u8 flags = p->layout->raw.flags;
	const struct sched_chain *chain;

	chain = sched_chains__kernel(&p->dec->chains, p->machine, p->sample, SCHED_CHAIN_WAKEUP);
	if (!chain)
		return -ENOMEM;

	wakeup->clue = chain->clue;
	wakeup->frames = chain->frames;
	wakeup->waker = sched_clue__waker(&chain->clue, flags & SCHED_FLAG_HARDIRQ,
					  flags & SCHED_FLAG_SOFTIRQ);
	wakeup->unknown_waker = wakeup->complete &&
				sched_wakeup__may_be_queued(e, flags & SCHED_FLAG_HARDIRQ);

	/* The registers and user frames under an interrupt are a bystander's. */
	if (wakeup->waker != SCHED_WAKER_THREAD || wakeup->unknown_waker)
		return 0;
	if (chain->in_futex && get_futex(p, &wakeup->futex))
		return -ENOMEM;
	if (!p->dec->src->waker_frames && !(p->dec->unwinds_futexes && chain->in_futex))
		return chain->in_futex ? get_own_frames(p, &wakeup->frames) : 0;
	return get_whole_chain(p, 0, e->tid, &e->name, &wakeup->frames);
}

/* BPF gives a stack in place of the wchan. Like that, it lacks the functions of locks. */
static int add_to_dump(struct sched_payload *p, struct sched_event *e)
{
	struct sched_sleep *sleep = &e->dump.sleep;
	const struct sched_frames *frames;
	const struct sched_chain *chain;
	struct sched_clue clue;

	chain = sched_chains__kernel(&p->dec->chains, p->machine, p->sample, SCHED_CHAIN_DUMP);
	if (!chain)
		return -ENOMEM;
	frames = chain->frames;
	if (sleep->frames || !frames || !frames->name[0])
		return 0;

	clue = sleep->state == 'D' ? sched_clue__of_wchan(frames->name[0], sleep->state) :
				     sched_clue__of_sleep(frames->name, frames->nr);
	sched_clue__update(&sleep->clue, clue);
	sleep->frames = frames;
	return 0;
}

int sched_payload__decode(struct sched_payload *p, struct sched_event *e)
{
	struct sched_raw *raw = &p->layout->raw;
	int ret = sched_tracepoint__decode(raw->id, p->dec->src, &raw->fields, e);

	if (ret < 0)
		return ret;
	if (!raw->fields.value[F_TID] && sched_fields__has(&raw->fields, F_TID) &&
	    e->kind != SCHED_EV_SWITCH && e->kind != SCHED_EV_DUMP) {
		raw->fields.bad = SCHED_BAD_TID;
		return -EINVAL;
	}
	if (!ret)
		e->kind = SCHED_EV_RUNNING;
	if (e->kind == SCHED_EV_SWITCH)
		return add_to_switch(p, e);
	if (e->kind == SCHED_EV_DUMP)
		return add_to_dump(p, e);
	return e->kind == SCHED_EV_WAKEUP ? add_to_wakeup(p, e) : 0;
}

int sched_payload__quota(struct sched_payload *p, struct sched_record *record)
{
	const struct sched_fields *f = &p->layout->raw.fields;
	enum sched_tracepoint_id id = p->layout->raw.id;
	bool named = sched_fields__has(f, F_CGROUP);
	struct sched_event *e = &record->e;
	const struct sched_chain *chain;
	int err = sched_payload__decode(p, e);

	if (err)
		return err;
	if (id == TP_STOPS || id == TP_FREES)
		return sched_quotas__confirm(&p->dec->quotas, record);
	if (id == TP_THROTTLE || id == TP_UNTHROTTLE) {
		record->known = true;
		return 1;
	}

	chain = sched_chains__kernel(&p->dec->chains, p->machine, p->sample, SCHED_CHAIN_QUOTA);
	if (!chain)
		return -ENOMEM;
	if (!named)
		e->quota.cgroup = p->sample->cgroup;
	*sched_quotas__call(&p->dec->quotas, e) = (struct sched_quota_call){
		.open	= true,
		.quota	= e->quota,
		.queue	= f->value[F_QUEUE],
		.known	= named || (id == TP_MAY_STOP && e->quota.cgroup &&
				    sched_quota__stops_current(chain->frames)),
	};
	return 0;
}
