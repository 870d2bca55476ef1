/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_DECODE_H
#define __PERF_SCHED_DECODE_H

#include <linux/stringify.h>
#include "util/task-state.h"
#include "chains.h"
#include "quota.h"
#include "tasks.h"

struct tep_format_field;

#define SCHED_BAD_CPU \
	"a CPU is missing, or beyond the limit of " __stringify(SCHED_MAX_CPUS) " CPUs"

enum sched_tracepoint {
	TP_SWITCH, TP_WAKING, TP_WAKEUP, TP_WAKEUP_NEW, TP_MIGRATE, TP_FORK, TP_DUMP, TP_RUNTIME,
	TP_THROTTLE, TP_UNTHROTTLE, TP_MAY_STOP, TP_MAY_FREE, TP_STOPS, TP_FREES, NR_TRACEPOINTS
};

enum sched_field {
	F_FLAGS, F_CURRENT, F_TID, F_COMM, F_PREV_COMM, F_CPU, F_FROM_CPU,
	F_TGID, F_STATE, F_IOWAIT, F_WCHAN, F_MEMSTALL, F_CGROUP, F_QUEUE, F_PRIO, F_NEXT_PRIO,
	NR_FIELDS
};

/* Where one evsel has those fields. */
struct sched_layout {
	enum sched_tracepoint tracepoint;
	enum sched_event_kind kind;
	const char *name;
	u32 size;
	bool swap;
	bool plain;			/* see plain.h */
	struct tep_format_field *fields[NR_FIELDS];
	struct task_state_decoder decoder;
	const int *futex_regs;		/* the first three arguments of a system call, or NULL */
};

/* What decoding keeps from one sample to the next. */
struct sched_decoder {
	struct sched_source *src;
	struct sched_chains chains;
	struct sched_tasks tasks;
	struct sched_quotas quotas;
};

/* One sample's fields. Reading a bad one sets @bad, and gives a harmless value. */
struct sched_payload {
	struct sched_decoder *dec;
	struct sched_layout *layout;
	struct perf_sample *sample;
	struct machine *machine;
	const char *bad;
	u64 cookie;		/* as in &struct sched_record */
};

/* Returns 1 if @evsel is one of the events that are read, 0 if not, or an error. */
int sched_layout__init(struct sched_layout *layout, struct evsel *evsel, u16 e_machine);

/* The registers that keep a system call's first three arguments, or NULL if not sampled. */
const int *sched_layout__futex_regs(const struct evsel *evsel, u16 e_machine);

/* For these, the sample must have at least the layout's size. */

/* The thread that was on the CPU. */
int sched_payload__current(struct sched_payload *p);

/* Fill in what is particular to the kind of @e, which has that and its context already. */
int sched_payload__decode(struct sched_payload *p, struct sched_event *e);

/* Likewise for a quota's sample. Returns 1 if it makes an event, 0 if not, or an error. */
int sched_payload__quota(struct sched_payload *p, struct sched_record *record);

#endif /* __PERF_SCHED_DECODE_H */
