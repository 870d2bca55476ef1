/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SCHED_CULPRIT_H
#define __PERF_SCHED_CULPRIT_H

/* How wakers, holders of a CPU and cgroups are spelt. */

#include <stdio.h>
#include "util/sched/model/locks.h"
#include "util/sched/query/groups.h"
#include "json.h"
#include "text.h"

#define SCHED_LABEL_LEN 32

/* Its path; failing that "#" and its id, in @buf; or "[unknown]". */
const char *sched_cgroup__label(const struct sched_cgroup *cgroup, char buf[SCHED_LABEL_LEN]);

/* The end of @path that fits @width bytes, which says more than the start. */
const char *sched_path__tail(const char *path, int width);

/* Prints "name:tid", "[timer irq]", "4 name" or "cgroup /path", in @width columns or any if -1. */
void sched_verdict__print(FILE *out, const struct sched_verdict *verdict, enum sched_syntax syntax,
			  int width);

/* Its name, or in @width columns the end of that after "..."; @width may be -1. */
void sched_object__print(FILE *out, const struct sched_object *object, enum sched_syntax syntax,
			 int width);

/* "the lock ledger_lock", "the lock at 0x7f00", "the kernel lock of ext4_file_write_iter()" */
void sched_lock_use__print(FILE *out, const struct sched_lock_use *use);

#define SCHED_UNDECIDED_HELP "-g would tell for PostgreSQL, --call-graph dwarf for HotSpot."

/* The members "pid", "tid" and "comm". */
void sched_json__thread(struct sched_json *json, const struct sched_thread *t, const char *comm);

/* The members @key and "@key_id", as far as they are known. */
void sched_json__cgroup(struct sched_json *json, const char *key,
			const struct sched_cgroup *cgroup);

/* The member "object", if @iv has one. */
void sched_json__object(struct sched_json *json, const struct sched_interval *iv);

/* The members "runnable_why_ns" and "throttled_by". */
void sched_json__delays(struct sched_json *json, const u64 ns[SCHED_NR_DELAYS],
			const struct sched_cgroup *quota);

/* An object. A crowd has the tid -1, and "[several]" if it has no one name. */
void sched_json__culprit(struct sched_json *json, const char *key, const struct sched_culprit *who,
			 u32 nr_threads, bool waker);

#endif /* __PERF_SCHED_CULPRIT_H */
