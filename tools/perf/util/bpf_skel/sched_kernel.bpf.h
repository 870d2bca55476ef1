/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
#ifndef __PERF_SCHED_KERNEL_BPF_H
#define __PERF_SCHED_KERNEL_BPF_H

/* What sched_waits.bpf.c reads of the kernel, and how that differs between kernels. */

#include "vmlinux.h"
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>
#include <bpf/bpf_core_read.h>

#define TASK_UNINTERRUPTIBLE	0x0002
#define TASK_REPORT		0x007f
#define TASK_REPORT_IDLE	0x0080
#define TASK_IDLE		0x0402
#define TASK_RTLOCK_WAIT	0x1000
#define TASK_FROZEN		0x8000

typedef __u16 u16;

#define SOFTIRQ_OFFSET		0x0100
#define MAX_PID_NS_LEVEL	32

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct thread_info___sched {
	u32 cpu;
	int preempt_count;
	struct { u32 count; } preempt;
};

struct ns_common___sched {
	unsigned int inum;
};

struct pid_namespace___sched {
	struct ns_common___sched ns;
};

struct upid___sched {
	int nr;
	struct pid_namespace___sched *ns;
};

struct pid___sched {
	unsigned int level;
	struct upid___sched numbers[];
};

struct task_struct___sched {
	struct thread_info___sched thread_info;
	unsigned int __state;
	void *stack;
	int prio;
	int exit_state;
	unsigned int in_iowait:1;
	unsigned int in_memstall:1;
	pid_t pid;
	pid_t tgid;
	struct task_struct___sched *group_leader;
	struct pid___sched *thread_pid;
	u64 start_time;
	char comm[16];
	struct css_set *cgroups;
	struct mm_struct *mm;
	int softirq_disable_cnt;
};

struct rq___sched {
	int cpu;
};

struct task_group___sched {
	struct cgroup_subsys_state css;
};

struct cfs_rq___sched {
	struct rq___sched *rq;
	struct task_group___sched *tg;
};

struct pt_regs___x86 {
	unsigned long dx, si, di, orig_ax;
};

struct pt_regs___arm64 {
	u64 regs[31];
	u64 orig_x0;
	s32 syscallno;
};

struct pcpu_hot___sched {
	int preempt_count;
	__u16 softirq_pending;
};

struct bpf_iter_meta___sched {
	struct seq_file *seq;
	u64 seq_num;
};

struct bpf_iter__task___sched {
	struct bpf_iter_meta___sched *meta;
	struct task_struct___sched *task;
};

#pragma clang attribute pop

#define task_struct task_struct___sched

/* Set by perf: the bits of preempt_count() that mean a hard interrupt or an NMI. */
const volatile u32 hardirq_mask;
/* Set by perf: whether the kernel has bpf_rdonly_cast(), as since 6.2. */
const volatile bool can_cast;

extern void *bpf_rdonly_cast(const void *obj, __u32 btf_id) __ksym __weak;

/* x86 has the first from 6.2 to 6.14, and the second before and after. */
extern struct pcpu_hot___sched pcpu_hot __ksym __weak;
extern const int __preempt_count __ksym __weak;

static __always_inline bool is_x86(void)
{
	return bpf_core_field_exists(struct pt_regs___x86, orig_ax);
}

static __always_inline bool is_arm64(void)
{
	return bpf_core_field_exists(struct pt_regs___arm64, orig_x0);
}

static __always_inline struct task_struct *get_current(void)
{
	return (void *)bpf_get_current_task_btf();
}

static __always_inline u32 preempt_count(struct task_struct *current)
{
	/* arm64's preempt_count has 64 bits, and libbpf does not widen a signed load. */
	if (bpf_core_field_exists(current->thread_info.preempt.count))
		return current->thread_info.preempt.count;
	if (bpf_core_field_exists(current->thread_info.preempt_count))
		return current->thread_info.preempt_count;
	if (bpf_core_field_exists(struct pcpu_hot___sched, preempt_count))
		return ((struct pcpu_hot___sched *)bpf_this_cpu_ptr(&pcpu_hot))->preempt_count;
	return *(int *)bpf_this_cpu_ptr(&__preempt_count);
}

/* PREEMPT_RT counts softirqs in the task. */
static __always_inline bool in_serving_softirq(struct task_struct *current, u32 count)
{
	if (bpf_core_field_exists(current->softirq_disable_cnt))
		count = current->softirq_disable_cnt;
	return count & SOFTIRQ_OFFSET;
}

static __always_inline u64 at_most(u64 value, u64 limit)
{
	if (value > limit)
		value = limit;
	return value;
}

/* The sum, in the register of @offset. The compiler would copy @address twice. */
static __always_inline u64 add_to(u64 offset, u64 address)
{
	asm("%0 += %1" : "+r"(offset) : "r"(address));
	return offset;
}

static __always_inline u64 __peek(u64 address, bool cast)
{
	struct timespec64 *any;
	u64 word;

	if (cast) {
		any = bpf_rdonly_cast((void *)address, bpf_core_type_id_kernel(struct timespec64));
		word = any->tv_sec;
	} else {
		u64 copy;

		bpf_probe_read_kernel(&copy, sizeof(copy), (void *)address);
		word = copy;
	}
	/* The verifier does not let one load serve two kinds of pointer. */
	barrier_var(word);
	return word;
}

/*
 * The word at any address of the kernel, or 0. The test costs two instructions for each, so
 * a function that reads many has a constant argument of that name, and is there twice.
 */
#define peek(address) __peek(address, can_cast)

/* As __task_state_index() has it, before that takes the highest bit. */
static __always_inline u32 task_state(struct task_struct *task, u32 state)
{
	if (state <= TASK_REPORT)
		return state | task->exit_state;
	if (state & (TASK_RTLOCK_WAIT | TASK_FROZEN))
		return TASK_UNINTERRUPTIBLE;
	if ((state & TASK_IDLE) == TASK_IDLE)
		return TASK_REPORT_IDLE;
	return (state | task->exit_state) & TASK_REPORT;
}

/* As pid_nr_ns(), for the namespace with this inode. A task that is being reaped has -1. */
static __always_inline int pid_in_ns(struct pid___sched *pid, u32 inum)
{
	u32 level = BPF_CORE_READ(pid, level);

	if (!pid)
		return -1;
	for (u32 i = 0; i <= MAX_PID_NS_LEVEL && i <= level; i++) {
		struct upid___sched *upid = (void *)pid + bpf_core_field_offset(pid->numbers) +
					    i * bpf_core_type_size(struct upid___sched);

		if (BPF_CORE_READ(upid, ns, ns.inum) == inum)
			return BPF_CORE_READ(upid, nr);
	}
	return 0;
}

/* The first three arguments of the system call that @regs are of. */
static __always_inline void get_arguments(void *regs, u64 args[3])
{
	struct pt_regs___arm64 *arm64 = regs;
	struct pt_regs___x86 *x86 = regs;

	if (is_x86()) {
		args[0] = x86->di;
		args[1] = x86->si;
		args[2] = x86->dx;
	} else if (is_arm64()) {
		args[0] = arm64->orig_x0;
		args[1] = arm64->regs[1];
		args[2] = arm64->regs[2];
	}
}

#endif /* __PERF_SCHED_KERNEL_BPF_H */
