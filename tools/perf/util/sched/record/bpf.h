/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_RECORD_BPF_H
#define __PERF_SCHED_RECORD_BPF_H

/*
 * The BPF recorder, as a part of perf record.
 *
 *   programs --> a ring for each CPU --> batcher --> perf record's file or pipe
 *
 * perf record opens bpf-output events that give the batches a place in the file,
 * and takes forks, exits, maps and cgroups from its own buffers, as ever.
 */

#include "util/bpf_sched_waits.h"
#include "util/record.h"

struct evlist;

/*
 * Loads the programs, with the settings in @p, which must stay. With @some_cpus, only
 * those that perf record opens are recorded. Returns as sched_programs__load().
 */
const char *sched_bpf__begin(struct sched_programs *p, bool some_cpus);
void sched_bpf__end(void);

/* The events to give perf record, before any others. */
const char *sched_bpf__events(void);

/* For &struct record_observer. */
int sched_bpf__configured(struct evlist *evlist);
void sched_bpf__enabled(struct evlist *evlist);
void sched_bpf__toggled(struct evlist *evlist, bool enabled);
int sched_bpf__drain(struct evlist *evlist, enum record_end end, record_write_fn write, void *arg);

/* What is drained from now on goes to a new file, which must stand alone. */
void sched_bpf__new_file(void);

#endif /* __PERF_SCHED_RECORD_BPF_H */
