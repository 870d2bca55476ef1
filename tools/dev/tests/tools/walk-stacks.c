// SPDX-License-Identifier: GPL-2.0
/*
 * Runs sched_stacks.bpf.h on made-up stacks of x86-64, as on a kernel without
 * bpf_rdonly_cast(). A real kernel leaves words that mislead only now and then.
 */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/user.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include "util/bpf_skel/sched_ring.h"

#define u64		__u64	/* as in BPF */

#define FRAME_WORDS	8
#define REGS_WORDS	21
#define NR_INNER	12	/* frames of an interrupt */
#define NR_FRAMES	24
#define TEXT		0xffffffff81000000ULL

static struct sched_ring the_ring;

/* The task's stack, and the registers at its top, which have the layout of ptrace(2) */
static struct {
	u64 words[1024];
	struct user_regs_struct regs;
} task;

/* The return addresses, innermost first; where each lies; and how many the unwinder finds */
static u64 planted[NR_FRAMES], *places[NR_FRAMES];
static size_t nr_found;

/* What has been sent, by slot */
static struct {
	size_t nr;
	u32 record[1 + 2 * NR_FRAMES];
} sent[ARRAY_SIZE(the_ring.steps)];

static u64 peek(u64 address)
{
	return address - (u64)&task < sizeof(task) ? *(u64 *)address : 0;
}

static long bpf_get_stack(void *ctx, void *to, size_t size, u64 flags)
{
	memcpy(to, planted, nr_found * sizeof(u64));
	return nr_found * sizeof(u64);
}

static void *add_record(struct sched_ring *ring, u32 kind, u32 size, u32 slot)
{
	sent[slot].nr = (size - sizeof(struct sched_rec_stack)) / sizeof(u64);
	return sent[slot].record;
}

/* In place of sched_ring.bpf.h */
#define __PERF_SCHED_RING_BPF_H
#define __noinline				static
#define is_x86()				true
#define this_ring()				(&the_ring)
#define barrier_var(var)			((void)(var))
#define __peek(address, ...)			peek(address)
#define add_to(offset, address)			((offset) + (address))
#define bpf_task_pt_regs(...)			(&task.regs)
#define BPF_CORE_READ(...)			(&task)
#define bpf_probe_read_kernel(to, size, from)	memcpy(to, from, size)
static const bool can_cast;

#include "util/bpf_skel/sched_stacks.bpf.h"

typeof(max_frames) max_frames = SCHED_REC_MAX_FRAMES;

/* What an entry from the kernel saves before its call. Returns where @ip lies. */
static u64 *save_regs(u64 *return_address, u64 ip, u64 ss)
{
	struct user_regs_struct *regs = (void *)(return_address + 1);

	regs->rip = ip;
	regs->cs = 0x10;
	regs->rsp = (u64)(&regs->ss + 1);
	regs->ss = ss;
	return &regs->rip;
}

/* A system call that has been interrupted. Its outermost frame has @padding more words. */
static void plant(size_t padding)
{
	u64 *at = (u64 *)&task.regs - 1;

	memset(&task, 0, sizeof(task));
	nr_found = NR_FRAMES;
	for (int i = NR_FRAMES - 1; i >= 0; i--, padding = 0) {
		planted[i] = TEXT + 0x123 * i;
		if (i == NR_INNER) {
			at -= REGS_WORDS;
			places[i] = save_regs(at, planted[i], 0x18);
		} else {
			places[i] = at;
			*at = planted[i];
			at -= FRAME_WORDS + padding;
		}
	}
}

static void start(void)
{
	memset(&the_ring, 0, sizeof(the_ring));
	plant(0);
}

static void change(int frame)
{
	*places[frame] = ++planted[frame];
}

/* Whether the stack is told as its first @nr frames, with @nr_unwound unwindings so far. */
static bool tells(bool interrupt, size_t nr, u64 nr_unwound)
{
	u64 seed = interrupt ? SEED_INTERRUPT : task_seed(&the_ring, SEED_SLEEP, &task.regs);
	u32 slot = tell_stack(places[0] - FRAME_WORDS, &the_ring, seed, 0);
	const struct sched_rec_stack *stack = (void *)sent[slot].record;

	return slot && sent[slot].nr == nr && !memcmp(stack->ips, planted, nr * sizeof(u64)) &&
	       the_ring.nr_unwound == nr_unwound;
}

static bool ends_at_entry(void)
{
	start();
	if (!tells(true, NR_INNER, 1))
		return false;
	change(NR_INNER + 1);
	return tells(true, NR_INNER, 1);
}

static bool knows_any_depth(void)
{
	start();
	for (size_t padding = 0; padding < 128; padding += 2) {
		plant(padding);
		if (!tells(false, NR_FRAMES, 1))
			return false;
	}
	return true;
}

static bool reads_each_frame(void)
{
	start();
	for (int i = 0; i < NR_FRAMES; i++) {
		if (!tells(false, NR_FRAMES, i + 1))
			return false;
		change(i);
	}
	return tells(false, NR_FRAMES, NR_FRAMES + 1);
}

/* An earlier interrupt's registers are left above each frame in turn. */
static bool ignores_stale_regs(bool interrupt, size_t nr)
{
	for (int i = 0; i < NR_INNER - 3; i++) {
		for (u64 ss = 0; ss <= 0x18; ss += 0x18) {
			start();
			save_regs(places[i], TEXT - 1, ss);
			if (!tells(interrupt, nr, 1) || !tells(interrupt, nr, 1))
				return false;
		}
	}
	return true;
}

static bool forgets_a_stop_at_regs(void)
{
	start();
	nr_found = NR_INNER;
	tell_stack(places[0] - FRAME_WORDS, &the_ring,
		   task_seed(&the_ring, SEED_SLEEP, &task.regs), 0);
	nr_found = NR_FRAMES;
	return tells(false, NR_FRAMES, 2);
}

static void verdict(const char *name, bool ok)
{
	printf("%sok stacks: %s\n", ok ? "" : "not ", name);
}

int main(void)
{
	verdict("an interrupt's ends at its entry, whoever it stopped", ends_at_entry());
	verdict("a system call's is known at any depth", knows_any_depth());
	verdict("one that differs in any frame is another", reads_each_frame());
	verdict("stale registers do not cut an interrupt's", ignores_stale_regs(true, NR_INNER));
	verdict("nor have a sleeper's unwound each time", ignores_stale_regs(false, NR_FRAMES));
	verdict("an unwinder's stop at registers is not learnt", forgets_a_stop_at_regs());
	return 0;
}
