/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
#ifndef __PERF_SCHED_OBJECTS_BPF_H
#define __PERF_SCHED_OBJECTS_BPF_H

/*
 * Which file a thread waits for. No system call or fault is traced for that:
 *
 *   read, fsync, ...   as it falls asleep   the descriptor in its registers
 *   a page fault       likewise             the struct vm_fault on its stack
 *   epoll              as it is woken       the latest item on the ready list
 *   poll, select       likewise             the entry whose queue the waker has locked
 *
 * A call can also sleep for something else, or time out. It takes the names of the
 * frames to know that, so the reader drops an object that does not fit the cause.
 */

#include "sched_files.bpf.h"

#define PF_EXITING	0x00000004
#define PF_IO_WORKER	0x00000010
#define PF_SIGNALED	0x00000400
#define PF_USER_WORKER	0x00004000
#define PF_KTHREAD	0x00200000
#define TS_COMPAT	0x0002
#define PSR_MODE32_BIT	0x0010
#define EP_UNACTIVE_PTR	((u64)-1)

/* How far a struct on the stack is looked for, and how many pages of a poll's entries. */
#define MAX_SEARCH	1536
#define MAX_POLL_PAGES	16
#define MAX_POLL_ENTRIES 64

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct pt_regs___files {
	u64 pstate;
};

struct files_struct___files {
	struct { int counter; } count;
	void *fdt;
};

struct fdtable___files {
	u32 max_fds;
	void *fd;
};

struct vm_fault___files {
	void *vma;
	u64 address, real_address;
};

struct vm_area_struct___files {
	u64 vm_start, vm_end;
	void *vm_mm, *vm_file;
};

struct eventpoll___files {
	struct { struct { void *next; } head; } wq;
	struct { void *prev; } rdllist;
	void *ovflist, *file;
};

struct epitem___files {
	struct { void *next; } rdllink;
	struct { void *file; } ffd;
	void *ep;
};

struct wait_queue_entry___files {
	void *private;
	struct { void *next; } entry;
};

struct poll_table_entry___files {
	void *filp, *wait_address;
	struct wait_queue_entry___files wait;
};

struct poll_table_page___files {
	void *next, *entry;
	struct poll_table_entry___files entries[];
};

struct poll_wqueues___files {
	void *table, *polling_task;
	int triggered, inline_index;
	struct poll_table_entry___files inline_entries[];
};

struct wait_queue_head___files {
	struct { struct { struct { u8 locked; } raw_lock; } rlock; } lock;
};

#pragma clang attribute pop

/* What a thread is in. The first argument of the last three is a descriptor. */
enum call {
	CALL_OTHER,
	CALL_FUTEX,	/* or restart_syscall(2), which may go on with that */
	CALL_FAULT,
	CALL_POLL,
	CALL_SELECT,
	CALL_EPOLL,
	CALL_FD,
	CALL_SENDFILE,
};

#define NR_CALLS 512

static const u8 x86_calls[NR_CALLS] = {
	[0 ... 1]	= CALL_FD,	/* read, write */
	[17 ... 20]	= CALL_FD,	/* pread64 to writev */
	[42 ... 47]	= CALL_FD,	/* connect to recvmsg */
	[72 ... 75]	= CALL_FD,	/* fcntl, flock, fsync, fdatasync */
	[77 ... 78]	= CALL_FD,	/* ftruncate, getdents */
	[187]		= CALL_FD,	/* readahead */
	[217]		= CALL_FD,	/* getdents64 */
	[221]		= CALL_FD,	/* fadvise64 */
	[277 ... 278]	= CALL_FD,	/* sync_file_range, vmsplice */
	[285]		= CALL_FD,	/* fallocate */
	[288]		= CALL_FD,	/* accept4 */
	[295 ... 296]	= CALL_FD,	/* preadv, pwritev */
	[299]		= CALL_FD,	/* recvmmsg */
	[307]		= CALL_FD,	/* sendmmsg */
	[327 ... 328]	= CALL_FD,	/* preadv2, pwritev2 */
	[40] = CALL_SENDFILE,
	[202] = CALL_FUTEX, [219] = CALL_FUTEX,
	[7] = CALL_POLL, [271] = CALL_POLL,
	[23] = CALL_SELECT, [270] = CALL_SELECT,
	[232] = CALL_EPOLL, [281] = CALL_EPOLL, [441] = CALL_EPOLL,
};

static const u8 arm64_calls[NR_CALLS] = {
	[25]		= CALL_FD,	/* fcntl */
	[32]		= CALL_FD,	/* flock */
	[46 ... 47]	= CALL_FD,	/* ftruncate, fallocate */
	[61]		= CALL_FD,	/* getdents64 */
	[63 ... 70]	= CALL_FD,	/* read to pwritev */
	[75]		= CALL_FD,	/* vmsplice */
	[82 ... 84]	= CALL_FD,	/* fsync, fdatasync, sync_file_range */
	[202 ... 203]	= CALL_FD,	/* accept, connect */
	[206 ... 207]	= CALL_FD,	/* sendto, recvfrom */
	[211 ... 213]	= CALL_FD,	/* sendmsg, recvmsg, readahead */
	[223]		= CALL_FD,	/* fadvise64 */
	[242 ... 243]	= CALL_FD,	/* accept4, recvmmsg */
	[269]		= CALL_FD,	/* sendmmsg */
	[286 ... 287]	= CALL_FD,	/* preadv2, pwritev2 */
	[71] = CALL_SENDFILE,
	[98] = CALL_FUTEX, [128] = CALL_FUTEX,
	[73] = CALL_POLL,
	[72] = CALL_SELECT,
	[22] = CALL_EPOLL, [441] = CALL_EPOLL,
};

static __always_inline void *regs_of(struct task_struct *task)
{
	return (void *)bpf_task_pt_regs((void *)task);
}

static __always_inline u64 call_number(void *regs)
{
	return is_x86() ? ((struct pt_regs___x86 *)regs)->orig_ax :
	       is_arm64() ? ((struct pt_regs___arm64 *)regs)->syscallno : NR_CALLS;
}

static __always_inline enum call call_of(u64 nr)
{
	barrier_var(nr);
	if (nr < NR_CALLS)
		return is_x86() ? x86_calls[nr] : arm64_calls[nr];
	return nr == -1ULL ? CALL_FAULT : CALL_OTHER;
}

static __always_inline u64 argument(void *regs, bool second)
{
	struct pt_regs___arm64 *arm64 = regs;
	struct pt_regs___x86 *x86 = regs;

	if (is_x86())
		return second ? x86->si : x86->di;
	if (is_arm64())
		return second ? arm64->regs[1] : arm64->orig_x0;
	return -1;
}

/*
 * A 32-bit task has other numbers, a worker has blank registers or another thread's, and
 * one that dumps core has those of a call that is over.
 */
static __always_inline bool has_own_call(struct task_struct *task, void *regs)
{
	struct task_struct___files *more = (void *)task;

	if (more->flags & (PF_EXITING | PF_SIGNALED | PF_IO_WORKER | PF_USER_WORKER | PF_KTHREAD))
		return false;
	if (is_x86())
		return !(more->thread_info.status & TS_COMPAT);
	return is_arm64() && !(((struct pt_regs___files *)regs)->pstate & PSR_MODE32_BIT);
}

/* The file that a call of @task has for @fd, or 0. */
static __always_inline u64 file_of(u64 task, u32 fd, const bool can_cast)
{
	u64 files = PEEK(task, task_struct, files), table = PEEK(files, files_struct, fdt), file;

	if (fd >= PEEK(table, fdtable, max_fds))
		return 0;
	file = peek(PEEK(table, fdtable, fd) + fd * sizeof(u64));
	if (PEEK(files, files_struct, count.counter) == 1)
		return file;

	/* Then the call holds a reference, which one that took over the number would lack. */
	if (HAS(file, f_ref.refcnt.counter))
		return PEEK(file, file, f_ref.refcnt.counter) ? file : 0;
	return PEEK(file, file, f_count.counter) > 1 ? file : 0;
}

static __always_inline bool is_regular(u64 file)
{
	return (PEEK(PEEK(file, file, f_inode), inode, i_mode) & S_IFMT) == S_IFREG;
}

/* If a struct vm_fault of @task is at @at, leaves its file in @ring and returns 1. */
__noinline int sched_is_fault(struct sched_ring *ring, u64 task, u64 at)
{
	u64 address = PEEK(at, vm_fault, address), vma;

	if (!ring || !address || address % 4096 ||
	    PEEK(at, vm_fault, real_address) - address >= 65536)
		return 0;
	vma = PEEK(at, vm_fault, vma);
	if (PEEK(vma, vm_area_struct, vm_mm) != PEEK(task, task_struct, mm) ||
	    address < PEEK(vma, vm_area_struct, vm_start) ||
	    address >= PEEK(vma, vm_area_struct, vm_end))
		return 0;
	ring->objects.found = PEEK(vma, vm_area_struct, vm_file);
	return 1;
}

/* A fault's own is the first below the registers. */
__noinline int sched_tell_fault(struct sched_ring *ring, u64 task, u64 regs)
{
	if (!ring || !HAS(vm_fault, real_address))
		return 0;
	for (u64 down = 64; down < MAX_SEARCH / 2; down += sizeof(u64)) {
		if (sched_is_fault(ring, task, regs - down))
			return ring->objects.found ?
			       sched_tell_path(task, ring->objects.found, SCHED_OBJECT_MAPPED) : 0;
	}
	return 0;
}

__noinline int sched_tell_fd(struct sched_ring *ring, u64 task, u64 fd)
{
	if (!ring)
		return 0;
	return can_cast ? tell_file(ring, task, file_of(task, fd, true), true) :
			  tell_file(ring, task, file_of(task, fd, false), false);
}

/* Of two regular files, nothing says which. */
__noinline int sched_tell_sendfile(struct sched_ring *ring, u64 task, u64 out, u64 fd)
{
	return is_regular(file_of(task, out, can_cast)) ? 0 : sched_tell_fd(ring, task, fd);
}

/* Returns the slot of what @current falls asleep for in @call, or 0. */
static __always_inline u32 tell_sleep_object(struct sched_ring *ring, struct task_struct *current,
					     void *regs, enum call call, u32 state)
{
	bool deep = state == TASK_UNINTERRUPTIBLE;
	u64 task;

	if ((call < CALL_FD && (call != CALL_FAULT || !deep)) || !state ||
	    !has_own_call(current, regs))
		return 0;
	task = as_scalar(ring, current);
	if (call == CALL_FD)
		return sched_tell_fd(ring, task, argument(regs, false));
	if (call == CALL_FAULT)
		return sched_tell_fault(ring, task, as_scalar(ring, regs));
	return sched_tell_sendfile(ring, task, argument(regs, false),
				   deep ? argument(regs, true) : argument(regs, false));
}

/* Whether @task is the next that @ep wakes. Any address can be tried. */
static __always_inline bool is_first_waiter(u64 ep, u64 task, const bool can_cast)
{
	u64 link = PEEK(ep, eventpoll, wq.head.next);

	return PEEK(link - OFFSET(wait_queue_entry, entry), wait_queue_entry, private) == task;
}

static __always_inline int tell_epoll(struct sched_ring *ring, u64 task, u64 tid, u64 fd,
				      const bool can_cast)
{
	u64 *last = &ring->objects.epolls[tid % SCHED_RING_EPOLLS], ep = *last, file, item;

	if (!is_first_waiter(ep, task, can_cast)) {
		file = file_of(task, fd, can_cast);
		ep = PEEK(file, file, private_data);
		if (PEEK(ep, eventpoll, file) != file)
			return 0;
		*last = ep;
	}

	/* While another thread empties the list, news goes to the head of this one. */
	item = PEEK(ep, eventpoll, ovflist);
	if (item == EP_UNACTIVE_PTR) {
		item = PEEK(ep, eventpoll, rdllist.prev);
		if (item == add_to(OFFSET(eventpoll, rdllist), ep))
			return 0;
		item -= OFFSET(epitem, rdllink);
	}
	return tell_file(ring, task, PEEK(item, epitem, ffd.file), can_cast);
}

__noinline int sched_tell_epoll(struct sched_ring *ring, u64 task, u64 tid, u64 fd)
{
	if (!ring || !HAS(eventpoll, ovflist))
		return 0;
	return can_cast ? tell_epoll(ring, task, tid, fd, true) :
			  tell_epoll(ring, task, tid, fd, false);
}

/* An earlier call can have left its struct on the stack, but not on a queue. */
static __always_inline bool is_queued(u64 entry, u64 poll)
{
	u64 link = entry + OFFSET(poll_table_entry, wait.entry);

	return PEEK(entry, poll_table_entry, wait.private) == poll &&
	       peek(peek(link) + sizeof(u64)) == link;
}

__noinline int sched_is_poll(u64 task, u64 at)
{
	return PEEK(at, poll_wqueues, polling_task) == task &&
	       is_queued(at + OFFSET(poll_wqueues, inline_entries), at);
}

/* How far above @sp the struct poll_wqueues of @task is, or 0. */
__noinline int sched_find_poll(u64 task, u64 sp)
{
	for (u64 up = sizeof(u64); up < MAX_SEARCH; up += sizeof(u64)) {
		if (sched_is_poll(task, sp + up))
			return up;
	}
	return 0;
}

/*
 * If the queue of @entry is locked, its file is the one found. Another CPU can have locked
 * a queue too, and then nothing says which is the waker's: this returns 0.
 */
__noinline int sched_try_entry(struct sched_ring *ring, u64 entry)
{
	u64 queue = PEEK(entry, poll_table_entry, wait_address), file;

	/* PREEMPT_RT has other locks, and so no answer. */
	if (!ring || !HAS(wait_queue_head, lock.rlock.raw_lock.locked))
		return 0;
	if (!PEEK(queue, wait_queue_head, lock.rlock.raw_lock.locked))
		return 1;

	file = PEEK(entry, poll_table_entry, filp);
	if (ring->objects.found)
		return file == ring->objects.found || queue == ring->objects.queue;
	ring->objects.found = file;
	ring->objects.queue = queue;
	return 1;
}

/* Likewise, for all from @entry to before @end. */
__noinline int sched_try_entries(struct sched_ring *ring, u64 entry, u64 end)
{
	u64 size = bpf_core_type_size(struct poll_table_entry___files);

	for (u64 at = 0; at < MAX_POLL_ENTRIES * size && entry + at < end; at += size) {
		if (!sched_try_entry(ring, entry + at))
			return 0;
	}
	return 1;
}

__noinline int sched_tell_found(struct sched_ring *ring, u64 task)
{
	return ring ? tell_file(ring, task, ring->objects.found, can_cast) : 0;
}

/* Frames have fixed sizes, so it lies as far from a sleeper's stack pointer as last time. */
__noinline int sched_tell_poll(struct sched_ring *ring, u64 task, u64 select)
{
	u64 sp = is_x86() ? PEEK(task, task_struct, thread.sp) :
		 is_arm64() ? PEEK(task, task_struct, thread.cpu_context.sp) : 0;
	u64 poll, page, entry, end;
	u32 *up;

	if (!ring)
		return 0;
	up = select ? &ring->objects.select_at : &ring->objects.poll_at;
	if (PEEK(sp + *up, poll_wqueues, polling_task) != task || !*up)
		*up = sched_find_poll(task, sp) ?: *up;
	poll = sp + *up;
	if (!PEEK(poll, poll_wqueues, triggered) || !sched_is_poll(task, poll))
		return 0;

	page = PEEK(poll, poll_wqueues, table);
	entry = poll + OFFSET(poll_wqueues, inline_entries);
	end = entry + PEEK(poll, poll_wqueues, inline_index) *
		      bpf_core_type_size(struct poll_table_entry___files);
	ring->objects.found = 0;
	for (int i = 0; i <= MAX_POLL_PAGES && sched_try_entries(ring, entry, end); i++) {
		if (!page)
			return sched_tell_found(ring, task);
		entry = page + OFFSET(poll_table_page, entries);
		end = PEEK(page, poll_table_page, entry);
		page = PEEK(page, poll_table_page, next);
	}
	return 0;
}

/* Returns the slot of what ends the poll of @task, if it is in one; else 0. */
static __always_inline u32 tell_polled(struct sched_ring *ring, struct task_struct *task)
{
	void *regs = regs_of(task);
	enum call call = call_of(call_number(regs));

	if (call < CALL_POLL || call > CALL_EPOLL || !has_own_call(task, regs))
		return 0;
	if (call == CALL_EPOLL)
		return sched_tell_epoll(ring, as_scalar(ring, task), task->pid,
					argument(regs, false));
	return sched_tell_poll(ring, as_scalar(ring, task), call == CALL_SELECT);
}

#endif /* __PERF_SCHED_OBJECTS_BPF_H */
