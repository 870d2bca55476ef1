/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_BPF_SCHED_WAITS_H
#define __PERF_BPF_SCHED_WAITS_H

/*
 * The BPF programs of bpf_skel/sched_waits.bpf.c, loaded and attached. They are held
 * only by descriptors, so they go when the process does, however it ends.
 */

#include <stdbool.h>
#include <time.h>
#include "bpf_skel/sched_ring.h"

struct bpf_link;
struct ring_buffer;
struct sched_waits_bpf;
struct strbuf;

/**
 * struct sched_programs - set all up to @quotas, and zero the rest
 * @ring_size: for each CPU; a power of two, and at least SCHED_RING_MIN_SIZE
 * @clock: CLOCK_MONOTONIC or CLOCK_BOOTTIME
 * @user_frames: how many to take, up to SCHED_REC_MAX_FRAMES
 * @cgroups: tell each task's, which must be of cgroup v2
 * @quotas: record throttles. Cleared if that cannot be done.
 * @interrupts: whether those are recorded
 * @softirqs: and whether the softirqs that follow them are timed
 * @nr_rings: one for each CPU that is present
 * @disks: the users of disks are recorded
 * @doorbell: a descriptor that is readable when the rings should be drained
 */
struct sched_programs {
	size_t ring_size;
	clockid_t clock;
	unsigned int user_frames;
	bool cgroups;
	bool quotas;

	bool interrupts;
	bool softirqs;
	int nr_rings;
	bool disks;
	int doorbell;

	/* private: */
	struct sched_waits_bpf *skel;
	struct ring_buffer *bell;
	struct bpf_link *irq_links[16];
	int timer;
	void *rings;
	size_t stride;
};

#define SCHED_RING_MIN_SIZE	(4 * SCHED_RING_RESERVE)
#define SCHED_RING_MAX_SIZE	(256 << 20)

/* They start as SCHED_RING_OFF. Returns NULL, or a phrase that says why they cannot be had. */
const char *sched_programs__load(struct sched_programs *p);
void sched_programs__unload(struct sched_programs *p);

static inline struct sched_ring *sched_programs__ring(const struct sched_programs *p, int cpu)
{
	return p->rings + cpu * p->stride;
}

void sched_programs__set_mode(struct sched_programs *p, enum sched_ring_mode mode);

/* Call it before the rings are drained. */
void sched_programs__answer(struct sched_programs *p);

/* Adds the records of a state dump. Returns 0 or a negative error. */
int sched_programs__dump(struct sched_programs *p, struct strbuf *records);

/* How many events were on CPUs that have no ring. */
u64 sched_programs__nr_ringless(const struct sched_programs *p);

#endif /* __PERF_BPF_SCHED_WAITS_H */
