// SPDX-License-Identifier: GPL-2.0
/* Tell locks from conditions, and locking code from its callers. */
#include <stdint.h>
#include <string.h>
#include <linux/futex.h>
#include <linux/kernel.h>
#include "util/sched/source/event.h"
#include "util/string2.h"
#include "lock-clues.h"

#ifndef FUTEX_LOCK_PI2
#define FUTEX_LOCK_PI2 13
#endif

/* Leading underscores are ignored. */
static const char * const kernel_locking[] = {
	"mutex_*", "ww_mutex_*", "rt_mutex_*", "rt_spin_*", "rt_read_*", "rt_write_*", "rtlock_*",
	"rwsem_*", "rwbase_*", "ldsem_*", "down", "down_*", "up", "up.*", "up_*", "percpu_down_*",
	"percpu_up_*", "percpu_rwsem_*", "lock_sock*", "release_sock", NULL
};

static const char * const user_locking[] = {
	"*futex*", "syscall*", "internal_syscall*", "GI_*", "lll_*", "pthread_*", "condvar_*",
	"sem_*", "new_sem_*", "mtx_*", "cnd_*", "timedwait*", "gthread_*", "std::*", "<std::*",
	"parking_lot*", "runtime.*", "sync.*", "LWLock*", "PGSemaphore*", "ObjectMonitor::*",
	"ObjectSynchronizer::*", "*PlatformEvent::*", NULL
};

/* Only these are certain: others take it for another process, or take more locks than one. */
static const char * const mmap_lockers[] = {
	"lock_mm_and_find_vma", "get_mmap_lock_carefully", "upgrade_mmap_lock_carefully",
	"do_user_addr_fault", "do_page_fault", "vmf_anon_prepare", "vm_mmap_pgoff", "vm_munmap",
	"mm_populate", "vm_brk_flags", "do_mprotect_pkey", "do_madvise", "madvise_lock",
	"do_mremap",
	"do_mlock", "*sys_brk", "*sys_mremap", "*sys_munlock", "*sys_msync", "*sys_mincore",
	"gup_fast_fallback", "exit_mm", "do_exit", "task_numa_work", NULL
};

/* The first that fits any frame decides. Object.wait() parks as entering a monitor does. */
static const struct sched_runtime runtimes[] = {
	{ .func = "ObjectMonitor::wait*" },
	{ "ObjectMonitor::enter*", "ObjectMonitor", .sure = true },
	{ "ObjectMonitor::Enter*", "ObjectMonitor", .sure = true },
	{ "ObjectMonitor::exit*", "ObjectMonitor", .sure = false },
	{ "ObjectMonitor::Exit*", "ObjectMonitor", .sure = false },
	{ "LWLock*", "LWLock", .by_caller = true, .sure = true },
};

static bool listed(const char * const *list, const char *func)
{
	for (func += strspn(func, "_"); *list; list++) {
		if (strglobmatch(func, *list))
			return true;
	}
	return false;
}

/*
 * A lock's word says "held, with waiters" while anyone sleeps on it. That is 2 or
 * 3 in most libraries, and a high bit in the others. Conditions, semaphores and
 * barriers wait on zero or on a counter, a join on a tid, and a parked thread on -1.
 */
bool sched_futex__may_be_lock(u32 op, u32 value)
{
	bool high_bit = value >> 30 && value != UINT32_MAX;

	switch (op & FUTEX_CMD_MASK) {
	case FUTEX_LOCK_PI:
	case FUTEX_LOCK_PI2:
		return true;
	case FUTEX_WAIT:
		return (value >= 1 && value <= 3) || high_bit;
	case FUTEX_WAIT_BITSET:
		return value == 2 || value == 3 || high_bit;
	default:
		return false;
	}
}

/* A thread that exits wakes its joiner from another system call, with other arguments. */
bool sched_futex__wakes(const struct sched_futex *call)
{
	u32 op = call->op & FUTEX_CMD_MASK;

	return call->address >= 4096 && !(call->address % sizeof(u32)) &&
	       (op == FUTEX_WAKE || op == FUTEX_WAKE_BITSET || op == FUTEX_UNLOCK_PI);
}

bool sched_futex__wakes_one(const struct sched_futex *call)
{
	return sched_futex__wakes(call) && call->val == 1;
}

bool sched_locker__takes_mmap_lock(const char *locker)
{
	char plain[64];

	scnprintf(plain, sizeof(plain), "%.*s", (int)strcspn(locker, "."), locker);
	return listed(mmap_lockers, plain);
}

const struct sched_runtime *sched_frames__runtime(const struct sched_frames *frames,
						  const char **caller)
{
	const struct sched_runtime *runtime;

	*caller = NULL;
	for (runtime = runtimes; runtime < runtimes + ARRAY_SIZE(runtimes); runtime++) {
		for (u32 i = frames->nr; i-- > frames->nr_kernel; ) {
			if (!frames->name[i] || !strglobmatch(frames->name[i], runtime->func))
				continue;
			while (runtime->by_caller && !*caller && ++i < frames->nr)
				*caller = frames->name[i];
			return runtime;
		}
	}
	return NULL;
}

const char *sched_frames__kernel_locker(const struct sched_frames *frames)
{
	bool inside = false;

	for (u32 i = 0; frames && i < frames->nr_kernel; i++) {
		const char *func = frames->name[i];

		if (func && listed(kernel_locking, func))
			inside = true;
		else if (inside)
			return func;
	}
	return NULL;
}

/* A C library without its symbols has nameless frames among those of its locks. */
const char *sched_frames__user_locker(const struct sched_frames *frames)
{
	for (u32 i = frames ? frames->nr_kernel : 0; frames && i < frames->nr; i++) {
		const char *func = frames->name[i];

		if (func && !listed(user_locking, func))
			return func;
	}
	return NULL;
}
