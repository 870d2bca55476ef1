// SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause)
/* The recorder of 'perf sched record --waits'. It writes what sched_batch.h describes. */
#include "sched_stacks.bpf.h"

#define DUMP_FRAMES	32

/* More than any change of priority. */
#define MOVE		256

char LICENSE[] SEC("license") = "Dual BSD/GPL";

/* Set by perf. @pid_ns is the inode of its pid namespace, unless that is the global one. */
const volatile bool boot_clock;
const volatile bool cgroups;
const volatile u32 user_frames;
const volatile u32 pid_ns;

/* An enum sched_ring_mode. */
u32 mode;
/* Events of CPUs that were added to the machine later, and have no ring. */
u64 nr_ringless;
/* Of tasks to other cgroups, times MOVE. After each, all tasks are told of again. */
u64 moves;

static __always_inline u64 now(void)
{
	return boot_clock ? bpf_ktime_get_boot_ns() : bpf_ktime_get_ns();
}

/* If it followed the pointers itself, the verifier would search all of BTF for each. */
static __always_inline u64 cgroup_of(struct task_struct *task)
{
	return cgroups ? BPF_CORE_READ(task, cgroups, dfl_cgrp, kn, id) : 0;
}

static __always_inline u64 comm_word(struct task_struct *task, int i)
{
	return ((u64 *)task->comm)[i];
}

/* Global, to keep its loops out of the verifier's way. Takes a struct pid. */
__noinline int sched_ns_id(u64 pid)
{
	return pid_in_ns((void *)pid, pid_ns);
}

static __always_inline void describe_task(struct sched_rec_task *rec, struct task_struct *task)
{
	u64 comm[] = { comm_word(task, 0), comm_word(task, 1) };

	rec->prio = task->prio;
	rec->tid = task->pid;
	rec->pid = task->tgid;
	__builtin_memcpy(rec->comm, comm, sizeof(comm));
	rec->cgroup = cgroup_of(task);
	rec->ns_tid = pid_ns ? sched_ns_id((u64)BPF_CORE_READ(task, thread_pid)) : rec->tid;
	rec->ns_pid = pid_ns ? sched_ns_id((u64)BPF_CORE_READ(task, group_leader, thread_pid)) :
			       rec->pid;
}

/* Of all that tells a task from others, and from what it was. */
static __always_inline u64 hash_task(u64 start_time, u32 tid, u64 comm0, u64 comm1, u32 prio)
{
	return ((start_time + comm0) * 0x61c88647 + comm1 + tid) * 0x61c88647 + prio;
}

static __always_inline u64 hash_of(struct task_struct *task, u32 tid)
{
	return hash_task(task->start_time, tid, comm_word(task, 0), comm_word(task, 1),
			 task->prio) + moves;
}

static __noinline int define_task(struct sched_ring *ring, struct task_struct *task, u64 slot)
{
	struct sched_rec_task *rec = ADD_RECORD(ring, sched_rec_task, SCHED_REC_TASK, slot);
	u64 hash = moves, comm[2];

	/* Another CPU may be changing the task, so it is read once. */
	asm volatile("" ::: "memory");
	describe_task(rec, task);
	asm volatile("" ::: "memory");
	__builtin_memcpy(comm, rec->comm, sizeof(comm));
	ring->tasks[slot % SCHED_RING_TASKS] =
		hash + hash_task(task->start_time, rec->tid, comm[0], comm[1], rec->prio);
	return 0;
}

/* Returns the slot of a task that an event is about. */
static __always_inline u64 tell_task(struct sched_ring *ring, struct task_struct *task)
{
	u32 tid = task->pid;
	u64 slot = tid % SCHED_RING_TASKS;

	if (__builtin_expect(slot == ring->current, 0)) {
		slot ^= SCHED_RING_TASKS / 2;
		barrier_var(slot);
	}
	if (ring->tasks[slot] != hash_of(task, tid))
		define_task(ring, task, slot);
	return slot;
}

static __always_inline void set_current(struct sched_ring *ring, u64 slot)
{
	ring->current = slot;
	ring->current_hash = ring->tasks[slot];
}

static __always_inline void tell_current(struct sched_ring *ring, struct task_struct *current)
{
	u64 slot;

	if (ring->current_hash == hash_of(current, current->pid))
		return;
	slot = (u32)current->pid % SCHED_RING_TASKS;
	define_task(ring, current, slot);
	ADD_RECORD(ring, sched_rec, SCHED_REC_CURRENT, slot);
	set_current(ring, slot);
}

static __always_inline void tell_time(struct sched_ring *ring, u64 time)
{
	struct sched_rec_lost *lost;

	ring->time = time | ~0U;
	ADD_RECORD(ring, sched_rec_time, SCHED_REC_TIME, 0)->high = time >> 32;
	if (!ring->lost)
		return;

	lost = ADD_RECORD(ring, sched_rec_lost, SCHED_REC_LOST, 0);
	lost->event.time = time;
	lost->nr = ring->lost;
	ring->lost = 0;
}

/* Whether an event is to be written to @ring, if any. If it is lost, that is counted. */
__noinline int sched_may_write(struct sched_ring *ring)
{
	u32 wanted = *(volatile u32 *)&mode;

	if (wanted == SCHED_RING_OFF)
		return false;
	if (!ring) {
		__sync_fetch_and_add(&nr_ringless, 1);
		return false;
	}
	if (ring->left_out)
		return false;
	if (wanted == SCHED_RING_ON && has_room(ring))
		return true;
	ring->lost++;
	ring->time = 0;
	return false;
}

/* Returns the ring if an event is to be written. End that with ADD_EVENT() and publish(). */
static __always_inline struct sched_ring *begin_event(struct task_struct *current, u64 *time)
{
	struct sched_ring *ring = this_ring();

	if (!ring) {
		sched_may_write(NULL);
		return NULL;
	}
	if ((*(volatile u32 *)&mode != SCHED_RING_ON || ring->head >= ring->limit) &&
	    !sched_may_write(ring))
		return NULL;

	*time = now();
	if ((ring->time - *time) >> 32)
		tell_time(ring, *time);
	tell_current(ring, current);
	return ring;
}

#define ADD_EVENT(ring, type, kind, slot, when) ({			\
	struct type *__rec = ADD_RECORD(ring, type, kind, slot);	\
									\
	__rec->event.time = when;					\
	__rec;								\
})

#include "sched_disks.bpf.h"
#include "sched_irqs.bpf.h"

static __always_inline void note_futex(struct sched_ring *ring, void *regs)
{
	struct sched_rec_futex *futex;
	u64 args[3] = {};

	get_arguments(regs, args);
	futex = ADD_RECORD(ring, sched_rec_futex, SCHED_REC_FUTEX, args[1]);
	futex->address = args[0];
	futex->val = args[2];
}

static __always_inline void note_user_stack(void *ctx, struct sched_ring *ring)
{
	struct sched_rec_stack *stack;
	long size;

	if (!user_frames)
		return;
	stack = next_record(ring);
	size = bpf_get_stack(ctx, stack->ips, user_frames * sizeof(u64), BPF_F_USER_STACK);
	if (size > 0)
		add_record(ring, SCHED_REC_USER_STACK, sizeof(*stack) + size, 0);
}

/* BPF_CORE_READ_BITFIELD() for a bit of an int, in half the instructions. */
#define READ_BIT(task, field)								\
	((u64)*(u32 *)((void *)(task) + __CORE_RELO(task, field, BYTE_OFFSET))		\
	 << __CORE_RELO(task, field, LSHIFT_U64) >> 63)

static __always_inline u32 sleep_flags(struct task_struct *task)
{
	u32 flags = READ_BIT(task, in_iowait) * SCHED_SLEEP_IOWAIT;

	if (bpf_core_field_exists(task->in_memstall))
		flags |= READ_BIT(task, in_memstall) * SCHED_SLEEP_MEMSTALL;
	return flags;
}

static __always_inline struct sched_rec_switch *add_switch(struct sched_ring *ring,
							   struct task_struct *next, u64 time,
							   u32 flags)
{
	u64 slot = tell_task(ring, next);
	struct sched_rec_switch *rec;

	set_current(ring, slot);
	rec = ADD_EVENT(ring, sched_rec_switch, SCHED_REC_SWITCH, slot, time);
	rec->sleep.flags = flags;
	return rec;
}

SEC("tp_btf/sched_switch")
int BPF_PROG(waits_switch, bool preempt, struct task_struct *prev, struct task_struct *next,
	     unsigned int prev_state)
{
	u32 state, flags;
	struct sched_rec_switch *rec;
	struct sched_ring *ring;
	u64 time;

	ring = begin_event(prev, &time);
	if (!ring)
		return 0;
	tell_disks(ring, time, true);

	state = preempt ? 0 : task_state(prev, prev_state);
	flags = preempt ? SCHED_SLEEP_PREEMPTED : state ? sleep_flags(prev) : 0;
	if (state || (user_frames && prev->pid)) {
		void *regs = regs_of(prev);
		u64 nr = call_number(regs), seed = task_seed(ring, SEED_SLEEP, regs);
		u32 stack = tell_stack(ctx, ring, seed, nr + comm_word(prev, 0)), object = 0;
		enum call call = call_of(nr);

		if (call == CALL_FUTEX)
			note_futex(ring, regs);
		else
			object = tell_sleep_object(ring, prev, regs, call, state);
		note_user_stack(ctx, ring);

		rec = add_switch(ring, next, time, flags);
		rec->sleep.stack = stack;
		rec->sleep.state = state;
		rec->object = object;
	} else {
		rec = add_switch(ring, next, time, flags);
		rec->sleep.stack = 0;
		rec->sleep.state = 0;
		rec->object = 0;
	}
	publish(ring);
	return 0;
}

static __always_inline int wakeup(void *ctx, struct task_struct *task, enum sched_rec_kind kind)
{
	struct task_struct *current = get_current();
	u32 count, where = 0, stack = 0, object = 0;
	struct sched_rec_wakeup *rec;
	struct sched_ring *ring;
	u64 time, slot;

	/* A task that wakes itself leaves interrupts on, and ends no wait. */
	count = preempt_count(current);
	if (task == current && !(count & hardirq_mask))
		return 0;

	ring = begin_event(current, &time);
	if (!ring)
		return 0;
	tell_disks(ring, time, false);

	if (count & hardirq_mask)
		where = SCHED_WAKEUP_HARDIRQ;
	if (in_serving_softirq(current, count))
		where |= SCHED_WAKEUP_SOFTIRQ;

	if (kind == SCHED_REC_WAKING && where) {
		/* An interrupt's stack has no random offset, so its depth is a good hint. */
		u64 hint = as_scalar(ring, ctx);

		note_timer(ring, task, where, time);
		stack = tell_stack(ctx, ring, SEED_INTERRUPT,
				   count & hardirq_mask ? hint : hint + comm_word(current, 0));
	} else if (kind == SCHED_REC_WAKING) {
		void *regs = regs_of(current);
		u64 nr = call_number(regs), seed = task_seed(ring, SEED_WAKEUP, regs);

		stack = tell_stack(ctx, ring, seed, nr + comm_word(current, 0));
		if (call_of(nr) == CALL_FUTEX)
			note_futex(ring, regs);
	}
	if (kind == SCHED_REC_WAKING) {
		object = tell_wakeup_object(ring, task, where);
		if (!(where & SCHED_WAKEUP_HARDIRQ))
			note_user_stack(ctx, ring);
	}

	slot = tell_task(ring, task);
	rec = ADD_EVENT(ring, sched_rec_wakeup, kind, slot, time);
	rec->stack = stack;
	rec->object = object;
	rec->where = where | (task->thread_info.cpu & SCHED_WAKEUP_CPU);
	publish(ring);
	return 0;
}

SEC("tp_btf/sched_waking")
int BPF_PROG(waits_waking, struct task_struct *task)
{
	return wakeup(ctx, task, SCHED_REC_WAKING);
}

SEC("tp_btf/sched_wakeup_new")
int BPF_PROG(waits_new, struct task_struct *task)
{
	return wakeup(ctx, task, SCHED_REC_WAKEUP_NEW);
}

SEC("tp_btf/sched_migrate_task")
int BPF_PROG(waits_migrate, struct task_struct *task, int to_cpu)
{
	struct sched_rec_migrate *rec;
	struct sched_ring *ring;
	u64 time, slot;

	ring = begin_event(get_current(), &time);
	if (!ring)
		return 0;

	slot = tell_task(ring, task);
	rec = ADD_EVENT(ring, sched_rec_migrate, SCHED_REC_MIGRATE, slot, time);
	rec->from_cpu = task->thread_info.cpu;
	rec->to_cpu = to_cpu;
	publish(ring);
	return 0;
}

SEC("?tp_btf/cgroup_attach_task")
int BPF_PROG(waits_moved)
{
	__sync_fetch_and_add(&moves, MOVE);
	return 0;
}

static __always_inline int quota(bool throttle, u32 cpu, u64 cgroup)
{
	struct sched_rec_quota *rec;
	struct sched_ring *ring;
	u64 time;

	ring = begin_event(get_current(), &time);
	if (!ring)
		return 0;

	rec = ADD_EVENT(ring, sched_rec_quota, throttle ? SCHED_REC_THROTTLE : SCHED_REC_UNTHROTTLE,
			0, time);
	rec->cgroup = cgroup;
	rec->cpu = cpu;
	publish(ring);
	return 0;
}

SEC("?tp_btf/sched_cfs_throttle")
int BPF_PROG(waits_throttle, int cpu, u64 cgroup)
{
	return quota(true, cpu, cgroup);
}

SEC("?tp_btf/sched_cfs_unthrottle")
int BPF_PROG(waits_unthrottle, int cpu, u64 cgroup)
{
	return quota(false, cpu, cgroup);
}

/* Without those, it takes the four functions of util/sched/source/perf-data/quota.h. */
static __always_inline int quota_called(bool throttle, struct cfs_rq___sched *cfs_rq)
{
	struct sched_ring *ring = this_ring();

	if (ring) {
		ring->quotas[throttle].cgroup = cfs_rq->tg->css.cgroup->kn->id;
		ring->quotas[throttle].cpu = cfs_rq->rq->cpu;
		ring->quotas[throttle].open = true;
	}
	return 0;
}

static __always_inline int quota_confirmed(bool throttle)
{
	struct sched_ring *ring = this_ring();

	if (!ring || !ring->quotas[throttle].open)
		return 0;
	ring->quotas[throttle].open = false;
	return quota(throttle, ring->quotas[throttle].cpu, ring->quotas[throttle].cgroup);
}

SEC("?fentry/throttle_cfs_rq")
int BPF_PROG(waits_may_stop, struct cfs_rq___sched *cfs_rq)
{
	return quota_called(true, cfs_rq);
}

SEC("?fentry/unthrottle_cfs_rq")
int BPF_PROG(waits_may_free, struct cfs_rq___sched *cfs_rq)
{
	return quota_called(false, cfs_rq);
}

SEC("?fentry/tg_throttle_down")
int BPF_PROG(waits_stops)
{
	return quota_confirmed(true);
}

SEC("?fentry/tg_unthrottle_up")
int BPF_PROG(waits_frees)
{
	return quota_confirmed(false);
}

/* This can be interrupted, so it leaves the rings alone, and perf reads its records. */
SEC("iter/task")
int waits_dump(struct bpf_iter__task___sched *ctx)
{
	enum { DUMPER, DUMPED };
	struct seq_file *seq = ctx->meta->seq;
	struct task_struct *task = ctx->task;
	struct {
		struct sched_rec_time time;
		struct sched_rec current;
		struct sched_rec_task task;
		struct sched_rec stack;
		u64 ips[DUMP_FRAMES];
		struct sched_rec_dump dump;
	} out = {};
	u64 time = now(), size = 0;

	if (!task)
		return 0;

	if (!ctx->meta->seq_num) {
		set_head(&out.task.head, SCHED_REC_TASK, sizeof(out.task), DUMPER);
		describe_task(&out.task, get_current());
		set_head(&out.current, SCHED_REC_CURRENT, sizeof(out.current), DUMPER);
		bpf_seq_write(seq, &out.task, sizeof(out.task));
		bpf_seq_write(seq, &out.current, sizeof(out.current));
	}

	set_head(&out.time.head, SCHED_REC_TIME, sizeof(out.time), 0);
	out.time.high = time >> 32;
	bpf_seq_write(seq, &out.time, sizeof(out.time));

	set_head(&out.task.head, SCHED_REC_TASK, sizeof(out.task), DUMPED);
	describe_task(&out.task, task);
	bpf_seq_write(seq, &out.task, sizeof(out.task));

	set_head(&out.dump.event.head, SCHED_REC_DUMP, sizeof(out.dump), DUMPED);
	out.dump.event.time = time;
	out.dump.cpu = task->thread_info.cpu;
	out.dump.dumper_cpu = bpf_get_smp_processor_id();
	out.dump.sleep.state = task_state(task, task->__state);
	if (out.dump.sleep.state) {
		out.dump.sleep.flags = sleep_flags(task);
		size = bpf_get_task_stack((void *)task, out.ips, sizeof(out.ips), 0);
	}
	if (size > sizeof(out.ips))
		size = 0;
	barrier_var(size);
	if (size) {
		out.dump.sleep.stack = 1;
		set_head(&out.stack, SCHED_REC_STACK, sizeof(out.stack) + size, 1);
		bpf_seq_write(seq, &out.stack, sizeof(out.stack));
		bpf_seq_write(seq, out.ips, size);
	}
	bpf_seq_write(seq, &out.dump, sizeof(out.dump));
	return 0;
}
