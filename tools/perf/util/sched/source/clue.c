// SPDX-License-Identifier: GPL-2.0
/* Tell what a thread waits for from the kernel functions in which it slept and was woken. */
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "clue.h"

/*
 * In a list of functions, a final '*' matches any ending. Leading underscores,
 * a system call's prefix and a compiler's suffix are ignored. Names that the
 * kernel no longer has stay, for the sake of older ones.
 */
#define FUNCS(...)	((const char *const []){ __VA_ARGS__, NULL })

/* Where a rule applies. SLEEPER is the innermost frame of a sleep that is not plumbing. */
#define SLEEP		BIT(0)
#define WAKEUP		BIT(1)
#define SLEEPER		BIT(2)
#define BOTH		(SLEEP | WAKEUP)

#define OVER(cause)	BIT(SCHED_CAUSE_##cause)
#define OVER_ALL	(~0U)

#define RULE(cause, where, over, ...) { SCHED_CAUSE_##cause, where, over, FUNCS(__VA_ARGS__) }

/*
 * The innermost frame that matches decides, as a lock wait can sit inside a
 * read. A frame further out overrules it only for the causes in its rule's
 * @over: a page that NFS reads is waited for just as one from a disk is.
 *
 * Functions that serve several causes, such as sock_def_readable(), are left
 * out so that their callers decide. A rule for OTHER keeps them from deciding.
 * ORC drops a function that ends in a tail call, and distributions inline a
 * lot, so most waits are listed with their callers too.
 */
static const struct rule {
	enum sched_cause cause;
	unsigned int where;
	unsigned int over;
	const char *const *funcs;
} rules[] = {
	RULE(DISK, SLEEP, 0,
	     "io_schedule*", "wait_for_completion_io*", "blk_wait_io", "blk_io_schedule",
	     "submit_bio_wait", "blk_execute_rq", "blk_mq_get_tag", "rq_qos_wait",
	     "bit_wait_io", "folio_wait_bit*", "folio_wait_writeback*", "wait_on_page_bit*",
	     "lock_page", "lock_page_killable", "lock_page_or_retry", "sleep_on_page*",
	     "wait_on_buffer", "balance_dirty_pages", "wb_wait_for_completion",
	     "inode_dio_wait", "inode_wait_for_writeback", "inode_sleep_on_writeback",
	     /* ext4 */
	     "jbd2_log_wait_commit", "wait_transaction_locked", "wait_transaction_switching",
	     "start_this_handle", "add_transaction_credits", "jbd2_journal_wait_updates",
	     "jbd2_journal_commit_transaction", "ext4_sync_fs",
	     /* XFS */
	     "xfs_buf_iowait", "xfs_buf_submit*", "xfs_buf_read*", "xfs_bwrite",
	     "xfs_buf_wait_unpin", "xfs_iunpin_wait", "xfs_log_force*", "xlog_wait*",
	     "xlog_force_lsn", "xlog_cil_force*", "xlog_cil_push_work", "xlog_grant_head_wait",
	     "xlog_state_get_iclog_space",
	     /* btrfs */
	     "btrfs_start_ordered_extent*", "btrfs_wait_ordered_*", "btrfs_sync_log",
	     "btrfs_commit_transaction", "wait_for_commit", "wait_current_trans",
	     "wait_log_commit", "wait_for_writer", "wait_reserve_ticket", "handle_reserve_ticket",
	     "reserve_bytes", "btrfs_reserve_*",
	     /* f2fs */
	     "f2fs_issue_checkpoint", "f2fs_issue_flush", "f2fs_wait_on_*", "f2fs_balance_fs",
	     "f2fs_sync_fs", "f2fs_do_sync_file", "f2fs_submit_page_write", "submit_flush_wait",
	     "flush_remained_ckpt_reqs", "wait_one_discard_bio", "wait_discard_cmd_range",
	     /* A queue that is frozen, and software RAID */
	     "bio_queue_enter", "blk_queue_enter", "blk_mq_freeze_queue_wait",
	     "md_handle_request", "md_submit_bio", "md_write_start", "md_allow_write",
	     "md_super_wait", "md_flush_request", "md_wait_for_blocked_rdev", "md_do_sync",
	     "md_bitmap_*", "bitmap_startwrite", "bitmap_start_write", "bitmap_unplug*",
	     "bitmap_cond_end_sync", "raid1_*", "raid10_*", "raid5_*", "raise_barrier",
	     "wait_barrier", "wait_read_barrier", "freeze_array", "reshape_request"),
	RULE(DISK, SLEEP, OVER(TIMER), "blkcg_maybe_throttle_*", "iocg_kick_delay"),
	RULE(DISK, WAKEUP, 0,
	     "bio_endio", "blk_update_request", "blk_mq_end_request*", "blk_complete_reqs",
	     "blk_done_softirq", "iomap_dio_bio_end_io", "folio_end_writeback", "folio_end_read",
	     "end_page_writeback"),

	RULE(MEMORY, SLEEP, OVER_ALL,
	     "mem_cgroup_handle_over_high", "reclaim_high", "try_to_free_pages",
	     "try_to_free_mem_cgroup_pages", "do_try_to_free_pages", "node_reclaim",
	     "balance_pgdat", "shrink_node", "reclaim_throttle", "throttle_direct_reclaim",
	     "congestion_wait", "wait_iff_congested", "alloc_pages_slowpath",
	     "try_to_compact_pages", "compact_zone", "out_of_memory", "mem_cgroup_oom*",
	     "do_swap_page", "shmem_swapin*", "swap_read_folio", "swap_readpage",
	     "migration_entry_wait*"),

	RULE(NETWORK, SLEEP, 0, "sk_wait_data", "sk_stream_wait_*", "skb_recv_udp"),
	RULE(NETWORK, WAKEUP, 0, "sk_stream_write_space", "net_rx_action"),
	RULE(NETWORK, BOTH, 0,
	     "tcp_*", "udp_*", "udpv6_*", "inet_*", "inet6_*", "mptcp_*", "sctp_*", "raw_recvmsg",
	     "raw_rcv*", "rawv6_*", "ping_recvmsg", "ping_rcv", "packet_recvmsg", "packet_rcv",
	     "tpacket_rcv", "vsock_*"),
	RULE(NETWORK, BOTH, OVER(DISK) | OVER(TIMER),
	     "nfs_*", "nfs3_*", "nfs4_*", "rpc_*", "cifs_*", "smb2_*", "ceph_*"),

	RULE(PIPE, SLEEP, 0, "wait_for_partner", "wait_for_space", "ipipe_prep", "opipe_prep"),
	RULE(PIPE, WAKEUP, 0, "wakeup_pipe_*"),
	RULE(PIPE, BOTH, 0,
	     "pipe_read", "pipe_write", "pipe_release", "pipe_wait*", "anon_pipe_read",
	     "anon_pipe_write", "fifo_pipe_*", "fifo_open", "splice_from_pipe*",
	     "splice_file_to_pipe", "splice_pipe_to_pipe"),

	RULE(UNIX, BOTH, 0, "unix_*"),

	RULE(EVENTFD, BOTH, 0, "eventfd_*"),

	RULE(IPC, BOTH, 0,
	     "do_semtimedop", "semtimedop", "semctl*", "do_msgrcv", "do_msgsnd", "wq_sleep",
	     "do_mq_timed*", "mq_timed*", "binder_*"),

	RULE(TTY, WAKEUP, 0, "tty_wakeup", "tty_hangup", "pty_*", "flush_to_ldisc"),
	RULE(TTY, BOTH, 0, "n_tty_*", "tty_wait_until_sent"),

	RULE(CHILD, SLEEP, 0,
	     "do_wait", "kernel_wait*", "wait_for_vfork_done", "kernel_clone", "do_fork"),
	RULE(CHILD, WAKEUP, 0,
	     "child_wait_callback", "wake_up_parent", "do_notify_pidfd", "mm_release"),
	RULE(CHILD, WAKEUP, OVER(SIGNAL), "do_notify_parent*"),

	RULE(FUTEX, BOTH, 0, "futex_*", "do_futex"),
	RULE(FUTEX, SLEEP, OVER(LOCK), "rt_mutex_wait_proxy_lock", "rt_mutex_timed_futex_lock"),

	RULE(FLOCK, SLEEP, 0,
	     "locks_lock_inode_wait", "flock_lock_inode_wait", "posix_lock_inode_wait",
	     "do_lock_file_wait", "fcntl_setlk*", "flock", "break_lease"),
	RULE(FLOCK, WAKEUP, 0, "locks_wake_up_blocks"),

	RULE(LOCK, SLEEP, 0,
	     "mutex_lock*", "ww_mutex_lock*", "rt_mutex_lock*", "rt_mutex_slowlock",
	     "rt_mutex_slowlock_locked", "rwsem_down_*", "call_rwsem_down_*", "down", "down_*",
	     "percpu_down_*", "percpu_rwsem_wait", "rwbase_*", "schedule_rtlock",
	     "rtlock_slowlock*", "lock_sock", "lock_extent*", "btrfs_lock_extent*",
	     "f2fs_down_*", "vma_start_write*", "vma_start_exclude_readers",
	     "vma_exclude_readers_for_detach", "vma_enter_locked", "vma_mark_detached"),
	RULE(LOCK, WAKEUP, 0,
	     "mutex_unlock*", "rt_mutex_unlock", "rt_mutex_slowunlock", "rwsem_wake", "up",
	     "up_read", "up_write", "percpu_up_*", "rt_spin_unlock", "vma_refcount_put",
	     "vma_end_read"),

	RULE(TIMER, SLEEP, 0,
	     "do_nanosleep", "hrtimer_nanosleep*", "alarmtimer_do_nsleep", "do_cpu_nanosleep",
	     "msleep*", "usleep_range*", "timerfd_read*"),
	RULE(TIMER, WAKEUP, 0,
	     "hrtimer_wakeup", "process_timeout", "timerfd_*", "alarmtimer_nsleep_wakeup",
	     "io_cqring_timer_wakeup", "io_timeout_fn", "call_timer_fn", "hrtimer_run_queues"),

	RULE(SIGNAL, SLEEP, 0,
	     "do_sigtimedwait", "rt_sigtimedwait*", "sigsuspend", "rt_sigsuspend", "pause",
	     "signalfd_*"),
	RULE(SIGNAL, WAKEUP, 0,
	     "complete_signal", "send_signal*", "send_sigqueue", "posixtimer_send_sigqueue",
	     "zap_other_threads", "signal_wake_up*", "retarget_shared_pending", "zap_process",
	     "do_group_exit", "de_thread", "task_work_add"),

	RULE(STOPPED, SLEEP, 0,
	     "do_signal_stop", "ptrace_stop", "do_freezer_trap", "refrigerator"),
	RULE(STOPPED, SLEEPER, 0, "get_signal"),
	RULE(STOPPED, WAKEUP, 0, "prepare_signal", "ptrace_resume", "cgroup_freeze*"),

	RULE(IDLE, SLEEP, 0, "kthread", "kthreadd"),
	RULE(IDLE, SLEEPER, 0,
	     "io_wq_worker", "io_wqe_worker", "io_sq_thread", "vhost_task_fn", "kvm_vcpu_block",
	     "kvm_vcpu_halt"),

	RULE(POLL, SLEEP, 0,
	     "do_sys_poll", "do_poll", "poll_schedule_timeout", "do_select", "core_sys_select",
	     "ep_poll", "do_epoll_wait", "do_epoll_pwait", "io_uring_enter"),
	RULE(POLL, SLEEP, OVER(DISK), "io_cqring_wait*", "read_events", "do_io_getevents"),

	RULE(OTHER, SLEEP, 0, "handle_userfault"),
	/* What the tick does on the side is no timeout. */
	RULE(OTHER, WAKEUP, 0, "update_process_times", "irq_work_*"),
	/* Nor has a fault, or the unlocking of a page of tmpfs, to do with the call around it. */
	RULE(OTHER, WAKEUP, 0, "handle_mm_fault", "shmem_*", "hugetlbfs_*"),
	/* These wait for the lock of a page that has no disk behind it. */
	RULE(OTHER, SLEEP, OVER(DISK),
	     "shmem_get_folio*", "shmem_getpage*", "shmem_get_partial_folio", "shmem_undo_range",
	     "shmem_fault", "shmem_write_begin", "hugetlb_fault", "hugetlb_no_page", "hugetlbfs_*",
	     "remove_inode_hugepages", "do_huge_pmd_wp_page", "secretmem_fault",
	     "ksm_get_folio", "get_ksm_page", "move_pages_pte*", "move_pages_huge_pmd"),
	/* These wait as for I/O, but on a GPU, a server or a hypervisor. */
	RULE(OTHER, BOTH, OVER(DISK),
	     "dma_fence_*", "i915_request_wait*", "fuse_*", "v9fs_*", "p9_*"),
};

/* How a thread sleeps, which says nothing of why. */
static const char *const *const plumbing = FUNCS(
	"schedule*", "sched_text_start", "switch_to", "rt_mutex_schedule", "perf_trace_*",
	"do_perf_trace_*", "trace_*", "do_trace_*", "traceiter_*", "event_triggers_*",
	"bpf_trace_*", "bpf_prog_*",
	"wait_woken", "wait_for_completion*", "wait_for_common*", "do_wait_for_common",
	"do_wait_intr*", "bit_wait*", "wait_on_bit*", "out_of_line_wait_on_bit*");

/* The NFS server has functions of its own that are called as the client's are. */
static const char *const *const nfs_server = FUNCS(
	"nfsd*", "laundromat_main", "nfs4_laundromat", "nfs4_get_vfs_file", "nfs4_upgrade_open",
	"nfs4_preprocess_*", "nfs4_open_delegation", "nfs4_set_delegation");

/* Frames beyond these belong to whatever the interrupt landed on. */
static const char *const *const irq_entry = FUNCS(
	"sysvec_*", "asm_sysvec_*", "common_interrupt", "asm_common_interrupt", "irq_exit*",
	"do_IRQ", "handle_irq_event*", "hrtimer_interrupt", "smp_apic_timer_interrupt",
	"gic_handle_irq", "el0_interrupt", "el1_interrupt", "do_irq", "do_io_irq", "do_ext_irq",
	"timer_interrupt");
static const char *const *const softirq_entry = FUNCS(
	"handle_softirqs", "do_softirq*", "run_ksoftirqd");

/* On its way back from an interrupt, a thread acts for itself again. */
static const char *const *const irq_return = FUNCS(
	"irqentry_exit*", "exit_to_user_mode*", "exit_to_usermode_loop", "do_notify_resume",
	"arch_do_signal_or_restart");

static const char *const *const timer_entry = FUNCS(
	"hrtimer_run_queues", "hrtimer_interrupt", "call_timer_fn", "run_timer_softirq");

static const char *const *const bh_enable = FUNCS("local_bh_enable*", "netif_rx*");
static const char *const *const transmit = FUNCS(
	"dev_queue_xmit*", "netif_rx*", "ip_*", "ip6_*", "neigh_*", "tun_*");

/* A chain that ends this soon after local_bh_enable() was cut before it showed who called. */
#define BH_ENABLE_FRAMES 2

static const char *plain_name(const char *func)
{
	/* __x64_sys_pause, __arm64_sys_pause, __do_sys_pause, sys_pause */
	const char *sys = strstr(func, "sys_");

	if (sys && (sys == func || strstarts(func, "__")))
		return sys + strlen("sys_");
	return func + strspn(func, "_");
}

static bool listed(const char *const *list, const char *func)
{
	size_t func_len;

	if (!func)
		return false;

	func = plain_name(func);
	func_len = strcspn(func, ".");

	for (; *list; list++) {
		size_t len;

		if (**list != *func)
			continue;
		len = strcspn(*list, "*");
		if (!strncmp(*list, func, len) && ((*list)[len] || len == func_len))
			return true;
	}
	return false;
}

/* Take the next frame outwards into account. */
static void weigh(struct sched_clue *clue, const char *func, unsigned int where)
{
	for (const struct rule *rule = rules; rule < rules + ARRAY_SIZE(rules); rule++) {
		if (clue->sure && (rule->cause == clue->cause || !(rule->over & BIT(clue->cause))))
			continue;
		if (rule->where & where && listed(rule->funcs, func)) {
			clue->cause = rule->cause;
			clue->sure = true;
			/* Every kernel thread has the same outermost frame. */
			if (rule->cause != SCHED_CAUSE_IDLE || !clue->func)
				clue->func = func;
			return;
		}
	}
}

/* A server that exports an NFS mount is a client too, but then has rpc_*() further in. */
static bool is_nfs_server(const char *const *funcs, size_t nr)
{
	if (!listed(FUNCS("nfs4_*"), funcs[0]))
		return false;
	while (nr && !listed(nfs_server, funcs[nr - 1]))
		nr--;
	return nr;
}

struct sched_clue sched_clue__of_sleep(const char *const *funcs, size_t nr)
{
	struct sched_clue clue = {};

	for (size_t i = 0; i < nr; i++) {
		bool sleeper = !clue.func && !listed(plumbing, funcs[i]);

		if (sleeper)
			clue.func = funcs[i];
		if (!is_nfs_server(funcs + i, nr - i))
			weigh(&clue, funcs[i], sleeper ? SLEEP | SLEEPER : SLEEP);

		/* The outermost, like __x64_sys_fsync or __do_sys_wait4 */
		if (funcs[i] && strstarts(funcs[i], "__") && strstr(funcs[i], "_sys_"))
			clue.syscall = plain_name(funcs[i]);
	}
	return clue;
}

/*
 * A wchan leaves out the locking functions. So in state D, one that otherwise
 * sleeps interruptibly may be waiting for a lock, and tells nothing.
 */
struct sched_clue sched_clue__of_wchan(const char *wchan, char state)
{
	const unsigned int in_d = OVER(OTHER) | OVER(DISK) | OVER(MEMORY) | OVER(LOCK) |
				  OVER(CHILD) | OVER(TIMER);
	struct sched_clue clue = sched_clue__of_sleep(&wchan, 1);

	if (state == 'D' && !(in_d & BIT(clue.cause)) &&
	    !listed(FUNCS("nfs*", "rpc_*", "refrigerator"), wchan))
		return (struct sched_clue){ .func = clue.func };
	return clue;
}

static bool sends(const char *func)
{
	struct sched_clue clue = {};

	weigh(&clue, func, WAKEUP);
	return clue.cause == SCHED_CAUSE_NETWORK || listed(transmit, func);
}

/*
 * A packet that a task sends over loopback or veth is queued to its CPU's
 * backlog, and delivered when the task enables softirqs again. But that also
 * runs whatever a device raised meanwhile, to which the task is a bystander.
 * @funcs are the frames from the softirq's entry outwards.
 */
static bool sender_ran_backlog(const char *const *funcs, size_t nr)
{
	size_t i = 0;

	while (i < nr && !listed(bh_enable, funcs[i])) {
		if (listed(irq_entry, funcs[i]))
			return false;
		/* Unlike __do_softirq(), only a task calls this. */
		if (++i == nr)
			return funcs[i - 1] && !strcmp(funcs[i - 1], "do_softirq");
	}
	if (nr - i <= BH_ENABLE_FRAMES)
		return true;
	while (i < nr && !sends(funcs[i]))
		i++;
	return i < nr;
}

/* io_uring tells of a completion as if by a signal. What completed shows further out. */
static bool is_completion(const char *const *funcs, size_t nr)
{
	return nr > 1 && listed(FUNCS("task_work_add"), funcs[0]) &&
	       listed(FUNCS("io_*"), funcs[1]);
}

struct sched_clue sched_clue__of_wakeup(const char *const *funcs, size_t nr)
{
	struct sched_clue clue = {};
	bool backlog = false, timer = false;

	for (size_t i = 0; i < nr && !listed(irq_return, funcs[i]); i++) {
		timer |= listed(timer_entry, funcs[i]);
		backlog |= listed(FUNCS("process_backlog"), funcs[i]);

		if (listed(irq_entry, funcs[i])) {
			clue.waker = SCHED_WAKER_IRQ;
			break;
		}
		if (listed(softirq_entry, funcs[i])) {
			clue.waker = SCHED_WAKER_SOFTIRQ;
			clue.own_softirq = backlog && sender_ran_backlog(funcs + i, nr - i);
			break;
		}
		if (!is_nfs_server(funcs + i, nr - i) && !is_completion(funcs + i, nr - i))
			weigh(&clue, funcs[i], WAKEUP);
	}
	if (timer)
		clue.waker = SCHED_WAKER_TIMER;
	return clue;
}

/* How many of the innermost frames are an interrupt's, with its entry; @nr if none shows. */
size_t sched_clue__interrupt_depth(const char *const *funcs, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		if (listed(irq_entry, funcs[i]) || listed(softirq_entry, funcs[i]))
			return i + 1;
	}
	return nr;
}

/**
 * sched_clue__waker - who made a wakeup
 * @clue: of its chain
 * @hardirq: its flags show a hard interrupt
 * @softirq: they show a soft one
 */
enum sched_waker_kind sched_clue__waker(const struct sched_clue *clue, bool hardirq, bool softirq)
{
	if (!hardirq && (!softirq || clue->own_softirq))
		return SCHED_WAKER_THREAD;
	if (clue->cause == SCHED_CAUSE_DISK)
		return SCHED_WAKER_DISK;
	if (clue->waker == SCHED_WAKER_TIMER || clue->cause == SCHED_CAUSE_TIMER)
		return SCHED_WAKER_TIMER;
	if (clue->cause == SCHED_CAUSE_NETWORK)
		return SCHED_WAKER_NETWORK;
	return hardirq ? SCHED_WAKER_IRQ : SCHED_WAKER_SOFTIRQ;
}

const char *sched_cause__name(enum sched_cause cause)
{
	static const char *const names[SCHED_NR_CAUSES] = {
		[SCHED_CAUSE_OTHER]	= "other",	[SCHED_CAUSE_DISK]	= "disk",
		[SCHED_CAUSE_NETWORK]	= "network",	[SCHED_CAUSE_PIPE]	= "pipe",
		[SCHED_CAUSE_UNIX]	= "unix",	[SCHED_CAUSE_EVENTFD]	= "eventfd",
		[SCHED_CAUSE_TTY]	= "tty",	[SCHED_CAUSE_CHILD]	= "child",
		[SCHED_CAUSE_FUTEX]	= "futex",	[SCHED_CAUSE_FLOCK]	= "flock",
		[SCHED_CAUSE_LOCK]	= "lock",	[SCHED_CAUSE_TIMER]	= "timer",
		[SCHED_CAUSE_SIGNAL]	= "signal",	[SCHED_CAUSE_STOPPED]	= "stopped",
		[SCHED_CAUSE_IDLE]	= "idle",	[SCHED_CAUSE_POLL]	= "poll",
		[SCHED_CAUSE_MEMORY]	= "memory",	[SCHED_CAUSE_IPC]	= "ipc",
	};

	return names[cause];
}

const char *sched_waker_kind__name(enum sched_waker_kind kind)
{
	static const char *const names[SCHED_NR_WAKER_KINDS] = {
		[SCHED_WAKER_THREAD]	= "thread",	[SCHED_WAKER_TIMER]	= "timer",
		[SCHED_WAKER_DISK]	= "disk",	[SCHED_WAKER_NETWORK]	= "network",
		[SCHED_WAKER_IRQ]	= "irq",	[SCHED_WAKER_SOFTIRQ]	= "softirq",
	};

	return names[kind];
}
