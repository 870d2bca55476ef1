/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
#ifndef __PERF_SCHED_RING_BPF_H
#define __PERF_SCHED_RING_BPF_H

/* Writing records to this CPU's ring. See sched_ring.h. */

#include "sched_kernel.bpf.h"
#include "sched_ring.h"

/* Set by perf: a power of two, and how much of it is in use when the doorbell rings. */
const volatile u64 ring_size;
const volatile u64 ring_mark;

/* perf sets the size of a value, and their number. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(key_size, sizeof(u32));
	__uint(value_size, sizeof(struct sched_ring));
	__uint(max_entries, 1);
} sched_rings SEC(".maps");

/* Wakes perf when a ring needs to be drained. What it holds means nothing. */
struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 4096);
} sched_doorbell SEC(".maps");

static __always_inline struct sched_ring *this_ring(void)
{
	u32 cpu = bpf_get_smp_processor_id();
	struct sched_ring *ring = bpf_map_lookup_elem(&sched_rings, &cpu);

	/* Or the compiler gives the result a register of its own, beside this. */
	barrier_var(ring);
	return ring;
}

/* The verifier knows nothing of a place that is read afresh, so its paths meet again here. */
static __always_inline void *next_record(struct sched_ring *ring)
{
	void *at = ring->data + (*(volatile u64 *)&ring->pos & (ring_size - 1));

	barrier_var(at);
	return at;
}

static __always_inline void set_head(struct sched_rec *head, u32 kind, u32 size, u32 slot)
{
	head->kind = kind;
	head->words = size / 4;
	head->slot = slot;
}

/* The caller has made sure of the room, and fills in the rest. */
static __always_inline void *add_record(struct sched_ring *ring, u32 kind, u32 size, u32 slot)
{
	struct sched_rec *head = next_record(ring);

	set_head(head, kind, size, slot);
	ring->pos += size;
	return head;
}

#define ADD_RECORD(ring, type, kind, slot) \
	((struct type *)add_record(ring, kind, sizeof(struct type), slot))

/* Also sets @ring->limit, to spare the next events this. */
static __always_inline bool has_room(struct sched_ring *ring)
{
	u64 tail = *(volatile u64 *)&ring->tail, end = tail + ring_size - SCHED_RING_RESERVE;

	ring->limit = tail + ring_mark;
	if (ring->head < ring->limit)
		return true;
	if (!ring->rung) {
		ring->rung = true;
		bpf_ringbuf_output(&sched_doorbell, &ring->rung, sizeof(ring->rung), 0);
	}
	ring->limit = at_most(ring->head + ring_mark, end);
	return ring->head < end;
}

/* x86 keeps stores in order. Elsewhere, an exchange is the barrier that every JIT has. */
static __always_inline void publish(struct sched_ring *ring)
{
	asm volatile("" ::: "memory");
	if (is_x86())
		*(volatile u64 *)&ring->head = ring->pos;
	else
		__sync_lock_test_and_set(&ring->head, ring->pos);
}

#endif /* __PERF_SCHED_RING_BPF_H */
