/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
#ifndef __PERF_SCHED_RING_H
#define __PERF_SCHED_RING_H

/*
 * What sched_waits.bpf.c has for each CPU, in an array that perf maps.
 *
 *             tail            head
 *   data: |    [ records ...  )          | slack |
 *
 * Both count bytes from the start, and are taken modulo the ring's size. A record
 * is never split: the last one runs on into the slack, and the next starts as far
 * from the beginning.
 *
 * Every program that writes runs with interrupts off, so a ring has one writer at a time.
 * It is ordered as perf's own ring buffer is:
 *
 *   BPF                               perf
 *   if (LOAD tail leaves room) {      LOAD-ACQUIRE head
 *       STORE data                    LOAD data
 *       STORE-RELEASE head            STORE-RELEASE tail
 *   }
 */

#include "sched_batch.h"

/* No event writes more, with its definitions and notes. */
#define SCHED_RING_RESERVE	4096
#define SCHED_RING_SLACK	1024

#define SCHED_RING_OBJECTS	1024
#define SCHED_RING_EPOLLS	256
#define SCHED_RING_DISK_USES	8
#define SCHED_RING_TASKS	1024
#define SCHED_RING_STEP_BITS	15
#define SCHED_RING_STEP_WAYS	4
#define SCHED_RING_TRAIL_BITS	9
#define SCHED_RING_TRAIL_STEPS	31
#define SCHED_RING_IRQ_NAMES	256

/* The innermost frames are BPF's own. */
#define SCHED_RING_OWN_FRAMES	4

enum sched_ring_mode {
	SCHED_RING_OFF,
	SCHED_RING_ON,
	SCHED_RING_PAUSED,	/* events count as lost */
};

/* Where return addresses lay when a stack was last walked. See sched_stacks.bpf.h. */
struct sched_ring_trail {
	__u64 hash;		/* with all of them */
	__u16 end;		/* the last of @places, or 0 */
	__u16 step;		/* the one that follows */
	__u16 slot;		/* if that is the end */
	__u16 places[SCHED_RING_TRAIL_STEPS];	/* from the start, and then zeros */
} __attribute__((__aligned__(128)));

/* A walk from a file up to a task's root. See sched_files.bpf.h. */
struct sched_ring_path {
	__u64 dentry, mount;
	__u64 root_dentry, root_mount;
	__u64 named;		/* the dentry of the last step, which has */
	__u64 name, len;
	__u64 hash;
	__u64 size;		/* of what has been copied */
	__u32 full;		/* no more is */
	__u32 whole;		/* it has come to a root */
};

struct sched_ring_objects {
	struct sched_ring_path walk;
	__u64 pipefs;			/* its super block, once that has been seen */
	__u64 found;			/* the file of a fault or a poll */
	__u64 queue;			/* and that poll's wait queue */
	__u32 poll_at, select_at;	/* see sched_tell_poll() */
	__u64 epolls[SCHED_RING_EPOLLS];	/* by tid, the last that a thread waited for */
	__u64 hashes[SCHED_RING_OBJECTS];
};

/* It is free if all its @bytes have been @told. The first of the rest came at @since. */
struct sched_ring_disk_use {
	__u64 since;
	__u32 bytes, told;
	__u32 device;
	struct sched_disk_user user;
};

/* @latest is the struct gendisk of the last request to complete since the CPU's last switch. */
struct sched_ring_disks {
	__u64 latest;
	struct sched_ring_disk_use uses[SCHED_RING_DISK_USES];
};

/* A call of throttle_cfs_rq() or unthrottle_cfs_rq(), which may yet do nothing. */
struct sched_ring_quota {
	__u64 cgroup;
	__u32 cpu;
	__u32 open;
};

/**
 * struct sched_ring_irqs - see sched_irqs.bpf.h
 * @expires: when the timer that is being run did, on CLOCK_MONOTONIC; or 0
 * @source: of the hard interrupt that is being served, or 0
 * @number: its number, if it is a device's
 * @name: and the address of its name
 * @start: from when it has yet to be told
 * @softirqs: a bit for each vector of the softirqs that are being timed, or 0
 * @soft_start: from when those have yet to be told
 * @nested_ns: the time of the hard interrupts since then
 * @soft: the kernel's sum of softirq time when it was last read, plus one
 * @steal: likewise, of stolen time
 * @busy: a timer has found a thread on the CPU; perf clears it
 * @dozing: set by perf. The next timer that finds a thread clears it, and rings the doorbell.
 * @stopped: for sched_sampler__follow()
 * @looked: likewise
 * @names: what each slot was last defined as
 */
struct sched_ring_irqs {
	__u64 expires;
	__u32 source;
	__u32 number;
	__u64 name;
	__u64 start;
	__u64 softirqs;
	__u64 soft_start;
	__u64 nested_ns;
	__u64 soft;
	__u64 steal;
	__u16 busy;
	__u16 dozing;
	__u32 stopped;
	__u64 looked;
	__u64 names[SCHED_RING_IRQ_NAMES];
};

/**
 * struct sched_ring - one CPU's
 * @tail: set by perf
 * @left_out: set by perf, if this CPU is not to be recorded
 * @rung: BPF has rung the doorbell, and perf has not answered
 * @lost_told: how much of @lost perf has told of itself, at the end of a file
 * @head: the end of the last whole event
 * @pos: where the next record goes
 * @limit: while @head is below this, there is room and no need to ring
 * @lost: events that were dropped, and not yet told of
 * @time: the stream's time, with all of its low half set; 0 after a loss
 * @current: the slot of the stream's current task
 * @current_hash: its entry in @tasks
 * @scalar: a pointer that is stored here is read back as a number
 * @victim: picks the step to be replaced
 * @nr_unwound: how often the unwinder was needed
 * @walk: the place that a walk up the stack has come to, the word there, and the hash so far
 * @quotas: by whether it is a throttle
 * @irqs: interrupts and timers
 * @ips: a kernel stack, as it was last unwound
 * @disks: see sched_disks.bpf.h
 * @objects: see sched_objects.bpf.h
 * @tasks: by slot, a hash of what the stream was last told
 * @trails: see sched_stacks.bpf.h
 * @steps: likewise
 * @data: the records
 */
struct sched_ring {
	__u64 tail;
	__u32 left_out;
	__u32 rung;
	__u64 lost_told;
	__u64 pad[5];

	__u64 head;
	__u64 pos;
	__u64 limit;
	__u64 lost;
	__u64 time;
	__u64 current;
	__u64 current_hash;
	__u64 scalar;
	__u64 victim;
	__u64 nr_unwound;
	struct {
		__u64 at, ip, hash;
	} walk;
	struct sched_ring_quota quotas[2];
	struct sched_ring_irqs irqs;
	__u64 ips[SCHED_REC_MAX_FRAMES + 1];
	struct sched_ring_disks disks;
	struct sched_ring_objects objects;

	__u64 tasks[SCHED_RING_TASKS];
	struct sched_ring_trail trails[1 << SCHED_RING_TRAIL_BITS];
	__u64 steps[(1 << SCHED_RING_STEP_BITS) + 8];
	__u8 data[];
};

#endif /* __PERF_SCHED_RING_H */
