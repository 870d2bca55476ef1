// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/sched/model/cause.h"
#include "tests.h"

#define MAX_FRAMES 16

#define SLEEP(...)	{ "__schedule", "schedule", __VA_ARGS__ }
#define WAKEUP(...)	{ "try_to_wake_up", __VA_ARGS__ }
#define EPOLL		SLEEP("schedule_hrtimeout_range", "do_epoll_wait")
#define TIMEOUT		WAKEUP("hrtimer_wakeup", "hrtimer_interrupt")
#define JIFFIES		WAKEUP("call_timer_fn", "__run_timers", "handle_softirqs")
#define DISK_IRQ	WAKEUP("bio_endio", "handle_irq_event")
#define CHILD_DIED	WAKEUP("complete_signal", "__send_signal_locked", "do_notify_parent")
#define NO_CHAIN	{ NULL }

/* Chains have the innermost function first. */
static const struct wait_case {
	const char *cause;
	char state;
	const char *sleep[MAX_FRAMES];
	const char *wakeup[MAX_FRAMES];
} cases[] = {
	{ "disk", 'D', SLEEP("io_schedule", "folio_wait_bit_common"), NO_CHAIN },
	{ "disk", 'D', SLEEP("__sched_text_start", "wait_for_completion_io"), NO_CHAIN },
	{ "disk", 'D', SLEEP("wait_for_completion"), WAKEUP("complete", "bio_endio") },
	{ "network", 'S', SLEEP("wait_woken", "sk_wait_data"), NO_CHAIN },
	{ "network", 'S', SLEEP("sock_alloc_send_pskb", "udp_sendmsg"), NO_CHAIN },
	{ "unix", 'S', SLEEP("sock_alloc_send_pskb", "unix_stream_sendmsg"), NO_CHAIN },
	{ "unix", 'S', SLEEP("__unix_dgram_recvmsg"), NO_CHAIN },
	{ "pipe", 'S', SLEEP("pipe_write"), NO_CHAIN },
	{ "pipe", 'S', SLEEP("anon_pipe_read"), NO_CHAIN },
	{ "eventfd", 'S', SLEEP("eventfd_read"), NO_CHAIN },
	{ "tty", 'S', SLEEP("wait_woken", "n_tty_read"), NO_CHAIN },
	{ "child", 'S', SLEEP("do_wait"), NO_CHAIN },
	{ "child", 'D', SLEEP("wait_for_completion_state", "kernel_clone"), NO_CHAIN },
	{ "flock", 'S', SLEEP("fcntl_setlk"), NO_CHAIN },
	{ "timer", 'S', SLEEP("do_nanosleep"), NO_CHAIN },
	{ "signal", 'S', SLEEP("__x64_sys_rt_sigtimedwait"), NO_CHAIN },
	{ "signal", 'S', SLEEP("__arm64_sys_pause"), NO_CHAIN },
	{ "stopped", 'T', NO_CHAIN, NO_CHAIN },
	{ "stopped", 't', SLEEP("do_wait"), NO_CHAIN },
	{ "idle", 'I', SLEEP("worker_thread"), WAKEUP("kick_pool", "n_tty_write") },
	{ "idle", 'S', SLEEP("smpboot_thread_fn", "kthread"), TIMEOUT },

	/* The innermost match wins, whatever the compiler added to its name. */
	{ "lock", 'D', SLEEP("__mutex_lock.constprop.0", "pipe_read"), NO_CHAIN },
	{ "lock", 'D', SLEEP(NULL, "rwsem_down_write_slowpath", "kernel_clone"), NO_CHAIN },
	{ "child", 'S', SLEEP("do_wait.isra.0"), NO_CHAIN },
	{ "other", 'S', SLEEP("do_waiting"), NO_CHAIN },

	/* A timeout does not change what was waited for, except in a poll. */
	{ "futex", 'S', SLEEP("__futex_wait"), TIMEOUT },
	{ "timer", 'S', EPOLL, TIMEOUT },
	{ "pipe", 'S', SLEEP("do_sys_poll"), WAKEUP("pollwake", "pipe_write") },
	{ "unix", 'S', SLEEP("do_select"), WAKEUP("sock_def_readable", "unix_dgram_sendmsg") },
	{ "network", 'S', EPOLL, WAKEUP("sock_def_readable", "tcp_data_ready") },
	{ "poll", 'S', EPOLL, WAKEUP("ep_poll_callback", "fsnotify") },
	{ "poll", 'S', EPOLL, NO_CHAIN },

	/* What an interrupt landed on has nothing to do with it. */
	{ "poll", 'S', EPOLL, WAKEUP("evdev_events", "asm_common_interrupt", "pipe_write") },
	{ "poll", 'S', EPOLL, WAKEUP("rcu_core", "handle_softirqs", "tcp_sendmsg") },
	{ "poll", 'S', EPOLL, WAKEUP("perf_event_wakeup", "irq_work_tick", "hrtimer_run_queues") },

	/* Memory is told by frames far out, whatever the sleep itself looks like. */
	{ "memory", 'D', SLEEP("schedule_timeout", "mem_cgroup_handle_over_high"), JIFFIES },
	{ "memory", 'D', SLEEP("io_schedule", "folio_wait_bit_common", "do_swap_page"), DISK_IRQ },
	{ "memory", 'D', SLEEP("rwsem_down_read_slowpath", "shrink_node", "pipe_write"), NO_CHAIN },
	{ "memory", 'D', SLEEP("migration_entry_wait_on_locked"), NO_CHAIN },
	{ "idle", 'S', SLEEP("kswapd", "kthread"), NO_CHAIN },

	/* Not all that sleeps in io_schedule() waits for a disk. */
	{ "network", 'D', SLEEP("io_schedule", "filemap_read", "nfs_file_read"), NO_CHAIN },
	{ "network", 'D', SLEEP("io_schedule", "filemap_fault"),
	  WAKEUP("folio_end_read", "nfs_read_completion") },
	{ "disk", 'D', SLEEP("io_schedule", "filemap_fault", "tcp_sendmsg"),
	  WAKEUP("bio_endio", "nvme_tcp_recv_skb", "tcp_read_sock") },
	{ "other", 'D', SLEEP("io_schedule", "filemap_read", "fuse_file_read_iter"),
	  WAKEUP("folio_end_read", "fuse_readpages_end") },
	{ "other", 'S', SLEEP("io_schedule_timeout", "some_gpu_wait"), NO_CHAIN },
	{ "other", 'D', SLEEP("io_schedule_timeout", "i915_request_wait_timeout"), NO_CHAIN },
	{ "timer", 'S', SLEEP("io_schedule", "io_cqring_wait"), WAKEUP("io_timeout_fn") },
	{ "other", 'D', SLEEP("io_schedule", "__folio_lock", "shmem_get_folio_gfp"),
	  WAKEUP("folio_unlock", "do_fault", "handle_mm_fault", "tcp_recvmsg") },
	{ "other", 'D', SLEEP("io_schedule", "__folio_lock", "shmem_fault"),
	  WAKEUP("folio_unlock", "shmem_file_splice_read", "splice_file_to_pipe") },
	{ "other", 'D', SLEEP("io_schedule", "folio_wait_bit", "hugetlb_fault"), NO_CHAIN },
	{ "memory", 'D', SLEEP("io_schedule", "shmem_swapin_folio", "shmem_fault"), DISK_IRQ },

	/* What ORC and inlining leave of a chain. */
	{ "stopped", 'S', SLEEP("get_signal", "arch_do_signal_or_restart"), NO_CHAIN },
	{ "other", 'D', SLEEP("do_exit", "do_group_exit", "get_signal"), NO_CHAIN },
	{ "lock", 'D', SLEEP("rt_mutex_schedule", "rt_mutex_slowlock_block.constprop.0",
			     "rt_mutex_slowlock.constprop.0", "pipe_read"), NO_CHAIN },
	{ "futex", 'S', SLEEP("rt_mutex_schedule", "rt_mutex_slowlock_block.constprop.0",
			      "rt_mutex_wait_proxy_lock", "futex_lock_pi"), NO_CHAIN },
	{ "futex", 'S', SLEEP("__rt_mutex_slowlock", "rt_mutex_wait_proxy_lock"), NO_CHAIN },
	{ "disk", 'D', SLEEP("wait_for_completion", "__xfs_buf_submit"), NO_CHAIN },
	{ "disk", 'D', SLEEP("xlog_grant_head_wait"), NO_CHAIN },
	{ "disk", 'D', SLEEP("start_this_handle"), NO_CHAIN },
	{ "disk", 'D', SLEEP("schedule_hrtimeout_range", "blkcg_maybe_throttle_current"), TIMEOUT },
	{ "timer", 'S', SLEEP("schedule_timeout", "netlink_recvmsg"), JIFFIES },
	{ "idle", 'S', SLEEP("schedule_timeout", "io_wqe_worker"), JIFFIES },
	{ "other", 'S', SLEEP("evdev_read", "io_read", "io_wq_worker"), NO_CHAIN },
	{ "idle", 'S', SLEEP("kvm_vcpu_block", "kvm_vcpu_halt"), TIMEOUT },
	{ "ipc", 'S', SLEEP("schedule_hrtimeout_range", "__do_semtimedop"), TIMEOUT },
	{ "other", 'S', SLEEP("handle_userfault", "pipe_write"), NO_CHAIN },

	/* SIGCHLD is the end of a child, except to a wait for something else. */
	{ "child", 'S', SLEEP("do_select"), CHILD_DIED },
	{ "child", 'S', SLEEP("sigsuspend"), CHILD_DIED },
	{ "pipe", 'S', SLEEP("pipe_read"), CHILD_DIED },
	{ "signal", 'S', SLEEP("do_select"), WAKEUP("complete_signal", "kill_pid_info") },

	/* State D is neither disk nor idleness. */
	{ "other", 'D', SLEEP("wait_for_completion"), NO_CHAIN },
	{ "other", 'D', SLEEP("wait_for_completion", "kthread"), NO_CHAIN },
};

static int test__chains(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct wait_case *c = &cases[i];
		struct sched_clue clue = sched_clue__of_sleep(c->sleep, MAX_FRAMES);
		enum sched_cause cause = sched_cause__of_switch(c->state, false, false, &clue);

		cause = sched_cause__of_wait(cause,
					     sched_clue__of_wakeup(c->wakeup, MAX_FRAMES).cause);
		if (strcmp(sched_cause__name(cause), c->cause)) {
			pr_debug("case %zu: %s, not %s\n", i, sched_cause__name(cause), c->cause);
			return TEST_FAIL;
		}
	}
	return TEST_OK;
}

static enum sched_cause in_iowait(char state, const char *func)
{
	struct sched_clue clue = sched_clue__of_sleep(&func, 1);

	return sched_cause__of_switch(state, /*iowait=*/true, /*kthread=*/false, &clue);
}

static int test__flags(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	struct sched_clue clue = {};

	TEST_ASSERT_EQUAL("iowait without a chain", in_iowait('D', NULL), SCHED_CAUSE_DISK);
	TEST_ASSERT_EQUAL("iowait without a rule", in_iowait('D', "unheard_of"), SCHED_CAUSE_DISK);
	TEST_ASSERT_EQUAL("io_uring's iowait", in_iowait('S', "io_cqring_wait"), SCHED_CAUSE_POLL);
	TEST_ASSERT_EQUAL("NFS's iowait", in_iowait('D', "nfs_file_read"), SCHED_CAUSE_NETWORK);
	TEST_ASSERT_EQUAL("a GPU's iowait", in_iowait('D', "i915_request_wait"), SCHED_CAUSE_OTHER);
	TEST_ASSERT_EQUAL("kernel thread without a chain",
			  sched_cause__of_switch('S', false, true, &clue), SCHED_CAUSE_IDLE);

	clue = sched_clue__of_wchan("folio_wait_bit_common", 'D');
	sched_clue__memstall(&clue);
	TEST_ASSERT_EQUAL("refault", sched_cause__of_switch('D', true, false, &clue),
			  SCHED_CAUSE_MEMORY);

	TEST_ASSERT_EQUAL("wchan", sched_clue__of_wchan("pipe_read", 'S').cause, SCHED_CAUSE_PIPE);
	TEST_ASSERT_EQUAL("wchan that may hide a lock",
			  sched_clue__of_wchan("pipe_read", 'D').cause, SCHED_CAUSE_OTHER);
	return TEST_OK;
}

static int test__function(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const char * const funcs[] = SLEEP("wait_woken", "inotify_read", "vfs_read");

	TEST_ASSERT_VAL("function of a wait without a cause",
			sched_clue__of_sleep(funcs, ARRAY_SIZE(funcs)).func == funcs[3]);
	return TEST_OK;
}

#define LOOPBACK	"tcp_data_ready", "process_backlog", "net_rx_action", "handle_softirqs"
#define DEVICE		"tcp_data_ready", "virtnet_poll", "net_rx_action", "handle_softirqs"
#define BH_ENABLE	"do_softirq", "__local_bh_enable_ip"

/* @flag is the wakeup's, as ftrace prints it. */
static const struct waker_case {
	const char *kind;
	char flag;
	const char *funcs[MAX_FRAMES];
} waker_cases[] = {
	{ "thread", '.', WAKEUP("pipe_write") },
	{ "thread", '.', WAKEUP("do_notify_parent", "irqentry_exit", "asm_common_interrupt") },
	{ "timer", 'h', TIMEOUT },
	{ "timer", 's', JIFFIES },
	{ "timer", 'h', WAKEUP("complete_signal", "it_real_fn", "__hrtimer_run_queues") },
	{ "disk", 'h', DISK_IRQ },
	{ "irq", 'h', NO_CHAIN },
	{ "softirq", 's', WAKEUP("rcu_core", "handle_softirqs", BH_ENABLE, "tcp_sendmsg") },

	/* Who sends over loopback is the waker, even if the chain was cut short. */
	{ "thread", 's',
	  WAKEUP(LOOPBACK, BH_ENABLE, "__dev_queue_xmit", "ip_output", "vfs_write") },
	{ "thread", 's', WAKEUP(LOOPBACK, BH_ENABLE) },
	{ "thread", 's', WAKEUP(LOOPBACK, "call_on_irq_stack", "do_softirq") },

	/* Any other task that runs a softirq is a bystander. */
	{ "network", 's', WAKEUP(DEVICE, BH_ENABLE, "__dev_queue_xmit", "ip_output", "vfs_write") },
	{ "network", 's',
	  WAKEUP(LOOPBACK, BH_ENABLE, "fpu_clone", "copy_process", "kernel_clone") },
	{ "network", 's', WAKEUP(LOOPBACK, "irq_exit_rcu", BH_ENABLE, "__dev_queue_xmit") },
	{ "network", 's', WAKEUP(LOOPBACK, "run_ksoftirqd", "smpboot_thread_fn", "kthread") },
	{ "disk", 's', WAKEUP("bio_endio", "handle_softirqs", BH_ENABLE, "__dev_queue_xmit") },
};

static int test__wakers(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(waker_cases); i++) {
		const struct waker_case *c = &waker_cases[i];
		struct sched_clue clue;
		const char *kind;
		size_t nr = 0;

		while (c->funcs[nr])
			nr++;
		clue = sched_clue__of_wakeup(c->funcs, nr);
		kind = sched_waker_kind__name(sched_clue__waker(&clue, c->flag == 'h',
								c->flag == 's'));
		if (strcmp(kind, c->kind)) {
			pr_debug("case %zu: %s, not %s\n", i, kind, c->kind);
			return TEST_FAIL;
		}
	}
	return TEST_OK;
}

static struct test_case tests__sched_cause[] = {
	TEST_CASE("Sched wait causes: call chains", chains),
	TEST_CASE("Sched wait causes: without a chain", flags),
	TEST_CASE("Sched wait causes: the function", function),
	TEST_CASE("Sched wait causes: kinds of waker", wakers),
	{ .name = NULL, }
};

struct test_suite suite__sched_cause = {
	.desc = "Sched wait causes",
	.test_cases = tests__sched_cause,
};
