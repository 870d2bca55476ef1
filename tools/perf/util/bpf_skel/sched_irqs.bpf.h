/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
#ifndef __PERF_SCHED_IRQS_BPF_H
#define __PERF_SCHED_IRQS_BPF_H

/*
 * The time that interrupts and the host take, and how late timers fire. Distributions
 * have no IRQ_TIME_ACCOUNTING, and that would not tell which interrupt it was.
 *
 *   entry       exit                         irq_exit_rcu() returns
 *     |-- irq ---|-- softirqs --|-- irq --|-- softirqs --|
 *
 * The softirqs' own tracepoints are not used. They also fire for each packet that a
 * thread sends to the loopback device, which would add 1.5% to a request of nginx.
 * Softirqs that run in such a call are taken from the kernel's own sum, as steal is.
 *
 * This is a part of sched_waits.bpf.c, and follows its begin_event().
 */

/* An idle CPU's interrupts only matter if they could make a thread late. */
#define MIN_IDLE_NS	10000

#define MAX_RT_PRIO	100
#define SOFTIRQ_MASK	0xff00
#define CPUTIME_SOFTIRQ	3
#define CPUTIME_STEAL	7

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct irqaction___sched {
	const char *name;
};

struct hrtimer_clock_base___sched {
	s64 offset;
};

struct timerqueue_node___sched {
	s64 expires;
};

struct hrtimer___sched {
	struct timerqueue_node___sched node;
	struct hrtimer_clock_base___sched *base;
};

struct kernel_cpustat___sched {
	u64 cpustat[CPUTIME_STEAL + 1];
};

typedef struct {
	__u16 __softirq_pending;
} irq_cpustat_t___sched;

#pragma clang attribute pop

extern struct kernel_cpustat___sched kernel_cpustat __ksym __weak;
extern irq_cpustat_t___sched irq_stat __ksym __weak;
extern const __u16 __softirq_pending __ksym __weak;

/* Set by perf: whether waits_irq_done() is attached. */
const volatile bool times_softirqs;

/* With PREEMPT_RT, they run in threads, and can be preempted as those are. */
static __always_inline bool has_softirqs(void)
{
	return !bpf_core_field_exists(struct task_struct, softirq_disable_cnt);
}

/* x86 has the second from 6.2 to 6.14, and the third after. */
static __always_inline u32 softirq_pending(void)
{
	irq_cpustat_t___sched *stat = NULL;

	if (bpf_core_field_exists(stat->__softirq_pending)) {
		stat = bpf_this_cpu_ptr(&irq_stat);
		/* The verifier of 6.1 cannot follow a pointer to a typedef. */
		return BPF_CORE_READ(stat, __softirq_pending);
	}
	if (bpf_core_field_exists(struct pcpu_hot___sched, softirq_pending))
		return ((struct pcpu_hot___sched *)bpf_this_cpu_ptr(&pcpu_hot))->softirq_pending;
	return *(__u16 *)bpf_this_cpu_ptr(&__softirq_pending);
}

static __always_inline u32 at_most_u32(u64 ns)
{
	return ns >> 32 ? ~0U : ns;
}

static __always_inline void add_interrupt(struct sched_ring *ring, u32 source, u64 ns, u64 time)
{
	struct sched_rec_interrupt *rec;

	rec = ADD_EVENT(ring, sched_rec_interrupt, SCHED_REC_INTERRUPT, source, time);
	rec->ns = at_most_u32(ns);
}

/* The softirqs that follow a hard interrupt, up to @time. */
static __always_inline void tell_softirqs(struct sched_ring *ring, u64 time)
{
	struct sched_ring_irqs *irqs = &ring->irqs;
	s64 ns = time - irqs->soft_start - irqs->nested_ns;

	if (ns > 0)
		add_interrupt(ring, SCHED_SOURCE_SOFTIRQ | irqs->softirqs, ns, time);
	irqs->soft_start = time;
	irqs->nested_ns = 0;
}

/* The hard interrupt that is being served, up to @time. */
static __always_inline void tell_hardirq(struct sched_ring *ring, u64 time)
{
	struct sched_ring_irqs *irqs = &ring->irqs;
	u32 source = irqs->source;

	if ((source & SCHED_SOURCE_TYPE) == SCHED_SOURCE_IRQ) {
		u64 *told = &irqs->names[source % SCHED_RING_IRQ_NAMES];
		u64 key = irqs->name ^ (u64)irqs->number << 48;

		if (*told != key) {
			struct sched_rec_irq *irq;

			irq = ADD_RECORD(ring, sched_rec_irq, SCHED_REC_IRQ, source);
			irq->number = irqs->number;
			__builtin_memset(irq->name, 0, sizeof(irq->name));
			bpf_probe_read_kernel_str(irq->name, sizeof(irq->name), (void *)irqs->name);
			*told = key;
		}
	}
	add_interrupt(ring, source, time - irqs->start, time);
	irqs->nested_ns += time - irqs->start;
	irqs->start = time;
}

/* For a wakeup of @task in an interrupt of the kinds that @where has. */
static __always_inline void note_timer(struct sched_ring *ring, struct task_struct *task,
				       u32 where, u64 time)
{
	s64 late;

	if (!ring->irqs.expires)
		return;
	late = (boot_clock ? bpf_ktime_get_ns() : time) - ring->irqs.expires;
	if (late <= 0)
		return;

	/* A reader ends the sleep here, and must know by then what made it late. */
	if (task->prio < MAX_RT_PRIO) {
		if (ring->irqs.source)
			tell_hardirq(ring, time);
		if (ring->irqs.softirqs && (where & SCHED_WAKEUP_SOFTIRQ))
			tell_softirqs(ring, time);
	}
	ADD_RECORD(ring, sched_rec_late, SCHED_REC_LATE, 0)->ns = at_most_u32(late);
}

/* An NMI can pass these tracepoints too, and may have interrupted a writer. */
static __always_inline struct sched_ring *hardirq_ring(u32 count)
{
	return (count & hardirq_mask) == (hardirq_mask & -hardirq_mask) ? this_ring() : NULL;
}

static __always_inline int hardirq_entry(u32 source, u32 number, const char *name)
{
	struct sched_ring *ring = hardirq_ring(preempt_count(get_current()));

	if (ring) {
		ring->irqs.source = source;
		ring->irqs.number = number;
		ring->irqs.name = (u64)name;
		ring->irqs.expires = 0;
		ring->irqs.start = now();
	}
	return 0;
}

SEC("?tp_btf/irq_handler_entry")
int BPF_PROG(waits_irq, int irq, struct irqaction___sched *action)
{
	return hardirq_entry(SCHED_SOURCE_IRQ | (u32)irq % SCHED_RING_IRQ_NAMES, irq, action->name);
}

/* perf attaches this to the entries of x86's own vectors. */
SEC("?raw_tp")
int BPF_PROG(waits_vector, int vector)
{
	return hardirq_entry(SCHED_SOURCE_VECTOR | (u8)vector, 0, NULL);
}

/* How much the kernel's sum has grown since it was @last read, which is kept plus one. */
static __always_inline u64 new_cputime(u64 *last, u32 which)
{
	struct kernel_cpustat___sched *stat = bpf_this_cpu_ptr(&kernel_cpustat);
	u64 before = *last;

	*last = (which == CPUTIME_STEAL ? stat->cpustat[CPUTIME_STEAL] :
					  stat->cpustat[CPUTIME_SOFTIRQ]) + 1;
	return before ? *last - before : 0;
}

/* And this to all the exits. */
SEC("?raw_tp")
int BPF_PROG(waits_irq_exit)
{
	struct task_struct *current = get_current();
	u32 count = preempt_count(current);
	struct sched_ring *ring = hardirq_ring(count);
	struct sched_ring_irqs *irqs;
	u64 time, steal, soft;

	if (!ring || !ring->irqs.source)
		return 0;
	irqs = &ring->irqs;
	steal = new_cputime(&irqs->steal, CPUTIME_STEAL);
	soft = has_softirqs() ? new_cputime(&irqs->soft, CPUTIME_SOFTIRQ) : 0;
	if (!(count & SOFTIRQ_MASK))
		irqs->softirqs = 0;

	time = now();
	if ((current->pid || irqs->softirqs || ring->disks.latest ||
	     time - irqs->start >= MIN_IDLE_NS) &&
	    begin_event(current, &time)) {
		tell_hardirq(ring, time);
		tell_disks(ring, time, false);
		if (steal)
			add_interrupt(ring, SCHED_SOURCE_STEAL, steal, time);
		if (soft && !irqs->softirqs)
			add_interrupt(ring, SCHED_SOURCE_SOFTIRQ |
				      (times_softirqs ? SCHED_SOFTIRQ_IN_CALL : 0), soft, time);
		publish(ring);
	}
	irqs->source = 0;

	if (!times_softirqs || !has_softirqs())
		return 0;
	if (!(count & SOFTIRQ_MASK)) {
		irqs->soft_start = time;
		irqs->nested_ns = 0;
	}
	if (!(count & SOFTIRQ_MASK) || irqs->softirqs)
		irqs->softirqs |= softirq_pending() & SCHED_SOFTIRQ_VECTORS;
	return 0;
}

/* Interrupts are off again by then. */
SEC("?fexit/irq_exit_rcu")
int BPF_PROG(waits_irq_done)
{
	struct task_struct *current = get_current();
	struct sched_ring *ring = this_ring();
	u64 time;

	if (!ring || !ring->irqs.softirqs ||
	    (preempt_count(current) & (SOFTIRQ_MASK | hardirq_mask)))
		return 0;

	if ((current->pid || now() - ring->irqs.soft_start >= MIN_IDLE_NS) &&
	    begin_event(current, &time)) {
		tell_softirqs(ring, time);
		publish(ring);
	}
	ring->irqs.softirqs = 0;
	/* The kernel may have counted these too. */
	new_cputime(&ring->irqs.soft, CPUTIME_SOFTIRQ);
	return 0;
}

/* See sched_sampler__follow(). */
static __always_inline void note_busy(struct sched_ring *ring)
{
	ring->irqs.busy = true;
	if (ring->irqs.dozing) {
		ring->irqs.dozing = false;
		bpf_ringbuf_output(&sched_doorbell, &ring->rung, sizeof(ring->rung), 0);
	}
}

/* Not the soft expiry: until the hard one, a timer is within its slack. */
SEC("?tp_btf/hrtimer_expire_entry")
int BPF_PROG(waits_timer, struct hrtimer___sched *timer)
{
	struct sched_ring *ring = this_ring();

	if (!ring)
		return 0;
	ring->irqs.expires = timer->node.expires - timer->base->offset;
	if (get_current()->pid)
		note_busy(ring);
	return 0;
}

SEC("?tp_btf/hrtimer_expire_exit")
int BPF_PROG(waits_timer_exit)
{
	struct sched_ring *ring = this_ring();

	if (ring)
		ring->irqs.expires = 0;
	return 0;
}

#endif /* __PERF_SCHED_IRQS_BPF_H */
