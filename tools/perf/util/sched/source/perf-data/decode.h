/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_DECODE_H
#define __PERF_SCHED_DECODE_H

#include "util/sched/source/raw.h"
#include "chains.h"
#include "quota.h"
#include "tasks.h"

/* How to read the samples of one evsel. */
struct sched_layout {
	struct sched_raw raw;
	bool plain;			/* see plain.h */
	const int *futex_regs;		/* the first three arguments of a system call, or NULL */
};

/* What decoding keeps from one sample to the next. */
struct sched_decoder {
	struct sched_source *src;
	struct sched_chains chains;
	struct sched_tasks tasks;
	struct sched_quotas quotas;
	bool unwinds_futexes;	/* their sleeps and wakeups get user frames in any case */
};

/* One sample, whose fields are in its layout. */
struct sched_payload {
	struct sched_decoder *dec;
	struct sched_layout *layout;
	struct perf_sample *sample;
	struct machine *machine;
	u64 cookie;		/* as in &struct sched_record */
};

/* The registers that keep a system call's first three arguments, or NULL if not sampled. */
const int *sched_layout__futex_regs(const struct evsel *evsel, u16 e_machine);

/* Fill in @e, which has its time and CPU. If this returns -EINVAL, the fields say why. */
int sched_payload__decode(struct sched_payload *p, struct sched_event *e);

/* Likewise for a quota's sample. Returns 1 if it makes an event, 0 if not, or an error. */
int sched_payload__quota(struct sched_payload *p, struct sched_record *record);

#endif /* __PERF_SCHED_DECODE_H */
