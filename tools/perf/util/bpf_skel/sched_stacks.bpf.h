/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
#ifndef __PERF_SCHED_STACKS_BPF_H
#define __PERF_SCHED_STACKS_BPF_H

/*
 * The current kernel stack, for a twentieth of what it costs to unwind it.
 *
 * The same few stacks come again and again, and a function's frame has a fixed
 * size. So a stack is unwound once, to learn where its return addresses lie.
 * From then on it is enough to read those words:
 *
 *      steps[hash()]        = 72 -->  | __schedule+0x403 |
 *      steps[hash(that)]    = 96 -->  | schedule+0x27    |
 *      steps[hash(those)]   = 16 -->  | pipe_read+0x351  |
 *      ...
 *      steps[hash(all)]     = END     its place in steps[] is the stack's slot
 *
 * Only the unwinder's own results are entered, and every return address is read
 * each time. If one differs, or lies elsewhere, the next step is not found, and the
 * stack is unwound again. An entry is the hash XOR the step, so it has its own tag.
 *
 * A thread mostly goes the way that it went before. So the places of a run of plain
 * steps are kept as a trail, which is read through without any lookup. That counts only
 * if it ends with the same hash, and else the steps are taken one by one.
 *
 * This knows the stacks of x86-64. Elsewhere each is unwound, and steps[] only
 * tells whether it has been sent.
 */

#include "sched_ring.bpf.h"

/* A step is the distance to the next return address, in bytes, or one of these. */
#define STEP_MAX	0x1000
#define STEP_LINK	0x2000	/* plus a distance from where the next word points */
#define STEP_REGS	0x4000	/* a struct pt_regs follows */
#define STEP_END	0x8000
#define STEP_NONE	0x10000

/* What a hash starts from. An interrupt's stack ends at its entry: the rest is a bystander's. */
#define SEED_SLEEP	0x243f6a8885a308d3ULL
#define SEED_WAKEUP	0x082efa98ec4e6c89ULL
#define SEED_INTERRUPT	0x13198a2e03707344ULL
#define SEED_UNWOUND	0xa4093822299f31d0ULL

/* From the return address of an entry's call, to the struct pt_regs above it. */
#define REGS		8
#define REGS_ORIG_AX	(REGS + 15 * 8)
#define REGS_IP		(REGS + 16 * 8)
#define REGS_CS		(REGS + 17 * 8)
#define REGS_SP		(REGS + 19 * 8)
#define REGS_SS		(REGS + 20 * 8)
#define KERNEL_CS	0x10
#define KERNEL_DS	0x18

/* How far above a program's arguments its caller's return address can be. */
#define FIRST_FRAME	256

/* Of plain steps, with other steps between. A stack that has more is unwound. */
#define MAX_RUNS	8

/* Set by perf: how many frames are taken, BPF's own included. */
const volatile u32 max_frames;

/* Addresses differ in their low half, and each of those bits stirs the middle of the hash. */
#define FRAME_FACTOR	0x61c88647

static __always_inline u64 hash_frame(u64 hash, u64 ip)
{
	return (hash ^ ip) * FRAME_FACTOR;
}

static __always_inline u64 first_way(u64 hash)
{
	return (hash >> 32) % (1 << SCHED_RING_STEP_BITS);
}

static __always_inline u64 as_scalar(struct sched_ring *ring, const void *pointer)
{
	*(volatile u64 *)&ring->scalar = (u64)pointer;
	return *(volatile u64 *)&ring->scalar;
}

static __always_inline u64 user_regs(struct sched_ring *ring)
{
	return as_scalar(ring, (void *)bpf_task_pt_regs((void *)get_current()));
}

/*
 * The seed for a task with these @regs, which includes the entry's return address below
 * them. A new task's first way out of the kernel can differ from a system call's only there.
 */
static __always_inline u64 task_seed(struct sched_ring *ring, u64 seed, void *regs)
{
	return is_x86() ? hash_frame(seed, peek(as_scalar(ring, regs) - REGS)) : seed;
}

/* The place in steps[] of the entry for @hash, plus one, or 0. */
static __always_inline u64 find_slot(struct sched_ring *ring, u64 hash, u64 *step)
{
	u64 first = first_way(hash), *ways = ring->steps + first;

	barrier_var(ways);
#pragma unroll
	for (int i = 0; i < SCHED_RING_STEP_WAYS; i++) {
		*step = ways[i] ^ hash;
		if (*step < STEP_NONE)
			return first + i + 1;
	}
	return 0;
}

/* Where a plain @step or a STEP_LINK leads from @at. */
static __always_inline u64 after_step(u64 at, u64 step, const bool can_cast)
{
	return step >= STEP_LINK ? peek(at + 8) - 8 + step - STEP_LINK : at + step;
}

/*
 * Many of the functions below are global, so that the verifier checks each once, and
 * not once for every round of the loop that calls it.
 */

__noinline int sched_step_for(struct sched_ring *ring, u64 hash)
{
	u64 step;

	return ring && find_slot(ring, hash, &step) ? step : STEP_NONE;
}

/* Takes any step from @at, and leaves the result in @ring->walk. */
__noinline int sched_take_step(struct sched_ring *ring, u64 at, u64 step)
{
	if (!ring)
		return 0;
	if (step == STEP_REGS) {
		ring->walk.ip = at + REGS == user_regs(ring) ? 0 : peek(at + REGS_IP);
		ring->walk.at = peek(at + REGS_SP) - 8;
	} else {
		ring->walk.at = after_step(at, step, can_cast);
		ring->walk.ip = peek(ring->walk.at);
	}
	return 0;
}

static __always_inline struct sched_ring_trail *trail_for(struct sched_ring *ring, u64 hash,
							  u64 hint)
{
	u64 offset = hash_frame(hash, hint) >> 24;
	struct sched_ring_trail *trail;

	barrier_var(offset);
	trail = (void *)ring->trails + (offset & (sizeof(ring->trails) - sizeof(*trail)));
	barrier_var(trail);
	return trail;
}

/* Takes plain steps from @at, and keeps them as a trail. Returns 0 if one is unknown. */
__noinline int sched_make_trail(struct sched_ring *ring, u64 at, u64 hash, u64 hint)
{
	struct sched_ring_trail *trail;
	u64 place = 0, step, nr;

	if (!ring)
		return 0;
	trail = trail_for(ring, hash, hint);
	__builtin_memset(trail, 0, sizeof(*trail));
	for (nr = 0; nr < SCHED_RING_TRAIL_STEPS; nr++) {
		step = ring->steps[first_way(hash)] ^ hash;
		if (step >= STEP_NONE)
			step = sched_step_for(ring, hash);
		if (step > STEP_MAX)
			break;
		place += step;
		trail->places[nr] = place;
		hash = hash_frame(hash, peek(at + place));
	}

	trail->slot = find_slot(ring, hash, &step);
	if (step >= STEP_NONE)
		return 0;
	trail->step = step;
	trail->hash = hash;
	trail->end = place;
	return 1;
}

/* If it may, the compiler puts the hashing off, and spills the words. */
#define FOLLOW(some)									\
	do {										\
		barrier_var(places);							\
		if (!places[some - 1])							\
			break;								\
		_Pragma("unroll")							\
		for (int i = 0; i < some; i++)						\
			asm volatile("%0 ^= %2; %0 *= %3" : "+r"(hash), "+r"(at) :	\
				     "r"(__peek(add_to(places[i], at), true)), "i"(FRAME_FACTOR)); \
		places += some;								\
	} while (0)

/* What @hash becomes along @trail. A frame takes 13 instructions, and a loop would add five. */
static __always_inline u64 follow_trail(const struct sched_ring_trail *trail, u64 at, u64 hash)
{
	const u16 *places = trail->places;

	FOLLOW(16);
	FOLLOW(8);
	FOLLOW(4);
	FOLLOW(2);
	FOLLOW(1);
	return hash;
}

/* The slot that @trail ends in, unless another stack has taken that since. */
static __always_inline int end_trail(struct sched_ring *ring, struct sched_ring_trail *trail)
{
	u64 place = trail->slot - 1;

	barrier_var(place);
	if (place < (1 << SCHED_RING_STEP_BITS) + SCHED_RING_STEP_WAYS &&
	    (ring->steps[place] ^ trail->hash) == STEP_END)
		return place + 1;
	trail->hash = 0;
	return 0;
}

/* The slot of the stack above @at, whose frames so far make @hash; or 0 if it is not known. */
__noinline int sched_take_steps(struct sched_ring *ring, u64 at, u64 hash, u64 hint)
{
	for (int run = 0; ring && run < MAX_RUNS && sched_make_trail(ring, at, hash, hint); run++) {
		struct sched_ring_trail *trail = trail_for(ring, hash, hint);

		if (trail->step == STEP_END)
			return trail->slot;
		sched_take_step(ring, at + trail->end, trail->step);
		at = ring->walk.at;
		hash = hash_frame(trail->hash, ring->walk.ip);
	}
	return 0;
}

/*
 * Likewise, by trails as far as a softirq's stack and its task's. Any @hint gives the same
 * result, but it is quicker if the last stack with that hint was the same.
 */
__noinline int sched_walk_stack(struct sched_ring *ring, u64 at, u64 hash, u64 hint)
{
	struct sched_ring_trail *trail;

	if (!ring)
		return 0;
	trail = trail_for(ring, hash, hint);
	if (!can_cast || follow_trail(trail, at, hash) != trail->hash)
		return sched_take_steps(ring, at, hash, hint);
	if (trail->step == STEP_END)
		return end_trail(ring, trail);
	if (trail->step == STEP_REGS)
		return sched_take_steps(ring, at, hash, hint);

	at = after_step(at + trail->end, trail->step, true);
	hash = hash_frame(trail->hash, __peek(at, true));
	trail = trail_for(ring, hash, hint);
	if (trail->step != STEP_END || follow_trail(trail, at, hash) != trail->hash)
		return sched_take_steps(ring, at, hash, hint);
	return end_trail(ring, trail);
}

/* Returns its place in steps[], plus one. */
__noinline int sched_set_step(struct sched_ring *ring, u64 hash, u64 step)
{
	u64 first = first_way(hash), way;

	if (!ring)
		return 0;

	for (way = 0; way < SCHED_RING_STEP_WAYS; way++) {
		u64 entry = ring->steps[first + way];

		if (!entry || (entry ^ hash) < STEP_NONE)
			break;
	}
	if (way == SCHED_RING_STEP_WAYS)
		way = ring->victim++ % SCHED_RING_STEP_WAYS;
	ring->steps[first + way] = hash ^ step;
	return first + way + 1;
}

/* How far above @at the stack has @ip, if within FIRST_FRAME bytes; else 0. */
__noinline int sched_find_near(u64 at, u64 ip)
{
	for (u64 step = 8; step <= FIRST_FRAME; step += 8) {
		if (peek(at + step) == ip)
			return step;
	}
	return 0;
}

/* Likewise, within STEP_MAX bytes. An earlier call's copy in the frame passes for it. */
__noinline int sched_find_frame(u64 at, u64 ip)
{
	for (u64 skip = 0; skip < STEP_MAX; skip += FIRST_FRAME) {
		int step = sched_find_near(at + skip, ip);

		if (step)
			return skip + step;
	}
	return 0;
}

/* The slot of the frames from @first to before @end, which are sent unless they have been. */
__noinline int sched_send_stack(u64 hash, u64 first, u64 end)
{
	u64 size = (end - first) * sizeof(u64), slot, step;
	struct sched_ring *ring = this_ring();
	struct sched_rec_stack *stack;

	/* Or the compiler checks one copy, and the verifier sees another being used. */
	barrier_var(size);
	if (!ring || first >= SCHED_RING_OWN_FRAMES || size > SCHED_REC_MAX_FRAMES * sizeof(u64))
		return 0;

	slot = find_slot(ring, hash, &step);
	if (step == STEP_END)
		return slot;

	slot = sched_set_step(ring, hash, STEP_END);
	stack = add_record(ring, SCHED_REC_STACK, sizeof(*stack) + size, slot);
	barrier_var(first);
	bpf_probe_read_kernel(stack->ips, size, ring->ips + first % SCHED_RING_OWN_FRAMES);
	return slot;
}

/* For a stack whose steps cannot be learnt. */
__noinline int sched_send_unwound(struct sched_ring *ring, u64 nr)
{
	u64 hash = SEED_UNWOUND, first = SCHED_RING_OWN_FRAMES / 2;

	if (!ring || nr <= first)
		return 0;
	for (u64 i = first; i < nr && i < max_frames; i++)
		hash = hash_frame(hash, ring->ips[i]);
	return sched_send_stack(hash, first, nr);
}

/*
 * The step from the return address at @at to the next, which is @ip, or STEP_NONE.
 * @ip is 0 if there is no next. @regs are the task's own, at the top of its stack.
 */
__noinline int sched_find_step(u64 at, u64 ip, u64 regs)
{
	u64 ss = peek(at + REGS_SS) & 0xffff, bottom = (u64)BPF_CORE_READ(get_current(), stack);
	u64 link = peek(at + 8), step;

	/*
	 * A frame's spare words can look like registers, but the unwinder goes on from the ip
	 * of real ones. It can also stop at those, which does not make them the end.
	 */
	if (at + REGS == regs ||
	    ((peek(at + REGS_CS) & 0xffff) == KERNEL_CS && (ss == KERNEL_DS || !ss) &&
	     peek(at + REGS_SP) - (at + REGS_SS) <= FIRST_FRAME &&
	     (!ip || peek(at + REGS_IP) == ip)))
		return STEP_REGS;
	if (!ip)
		return STEP_END;

	/* The last word of the interrupts' stack points back to the task's. */
	if (!((at + 16) % 4096) && at - bottom >= regs - bottom && link - bottom < regs - bottom) {
		step = sched_find_frame(link - 8, ip);
		return step ? STEP_LINK + step : STEP_NONE;
	}

	/* A system call starts at a random depth. Its last frame is in the seed. */
	step = sched_find_frame(at, ip);
	if (step && at + step + REGS == regs && (s64)peek(at + step + REGS_ORIG_AX) >= 0)
		return STEP_END;
	return step ?: STEP_NONE;
}

/*
 * The walk has come to frame @i of @nr, and @first was its first. Learns the step from
 * there, and takes it. Returns 0 to go on, the stack's slot, or -1 if there is no such step.
 */
__noinline int sched_learn_step(struct sched_ring *ring, u64 first, u64 i, u64 nr, u64 seed)
{
	u64 next, step, hash;

	if (!ring || i >= SCHED_REC_MAX_FRAMES)
		return -1;
	hash = ring->walk.hash;
	next = i + 1 < nr ? ring->ips[i + 1] : 0;
	step = i + 1 >= max_frames ? STEP_END :
				     sched_find_step(ring->walk.at, next, user_regs(ring));

	if (step == STEP_END)
		return sched_send_stack(hash, first, nr) ?: -1;
	if (step == STEP_REGS && seed == SEED_INTERRUPT)
		return sched_send_stack(hash, first, i + 1) ?: -1;
	if (step == STEP_NONE)
		return -1;

	sched_take_step(ring, ring->walk.at, step);
	if (ring->walk.ip != next)
		return -1;
	sched_set_step(ring, hash, step);
	ring->walk.hash = hash_frame(hash, next);
	return next ? 0 : sched_send_stack(ring->walk.hash, first, nr) ?: -1;
}

/* Enters the stack above @at, whose @nr frames have been unwound, and returns its slot. */
__noinline int sched_learn_stack(struct sched_ring *ring, u64 at, u64 seed, u64 nr)
{
	u64 first, step = 0;
	int slot = 0;

	if (!ring)
		return 0;

	for (first = 0; first < SCHED_RING_OWN_FRAMES && first < nr; first++) {
		step = sched_find_near(at, ring->ips[first]);
		if (step)
			break;
	}
	if (!step)
		return sched_send_unwound(ring, nr);

	sched_set_step(ring, seed, step);
	ring->walk.at = at + step;
	ring->walk.hash = hash_frame(seed, peek(at + step));

	first = as_scalar(ring, (void *)first);
	for (u64 i = 0; i < max_frames && !slot; i++)
		slot = sched_learn_step(ring, first, first + i, nr, seed);
	return slot > 0 ? slot : sched_send_unwound(ring, nr);
}

/* Returns the slot of the current kernel stack, or 0. For @hint, see sched_walk_stack(). */
static __always_inline u32 tell_stack(void *ctx, struct sched_ring *ring, u64 seed, u64 hint)
{
	u32 slot = is_x86() ? sched_walk_stack(ring, as_scalar(ring, ctx), seed, hint) : 0;
	long size;

	if (slot)
		return slot;

	ring->nr_unwound++;
	size = bpf_get_stack(ctx, ring->ips, max_frames * sizeof(u64), 0);
	if (size <= 0)
		return 0;
	if (is_x86())
		return sched_learn_stack(ring, as_scalar(ring, ctx), seed, (u64)size / sizeof(u64));
	return sched_send_unwound(ring, (u64)size / sizeof(u64));
}

#endif /* __PERF_SCHED_STACKS_BPF_H */
