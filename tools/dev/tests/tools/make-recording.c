// SPDX-License-Identifier: GPL-2.0
/*
 * make-recording SCRIPT OUT: write what "perf sched record --waits" would have, on
 * x86-64, had things gone as SCRIPT says. Read it with "--kallsyms OUT.kallsyms". User
 * symbols go to OUT.elf, which the recording names. For example:
 *
 *   thread 10 a
 *   thread 11 b pid=10
 *   0   a runs
 *   10  a sleeps futex=ledger user=update,main next=b
 *   40  b wakes a futex=ledger
 *   60  b sleeps timer next=a
 *   100 irq wakes b timer
 *
 * Blanks divide words, \xNN is any byte, and a word that begins with # ends the line.
 * First come the threads, and what was recorded:
 *
 *   thread TID NAME [pid=TID] [prio=120] [cgroup=/] [cpu=0] [command] [kthread]
 *   cpus N [recorded=N]      by default, those that are named; only the first were recorded
 *   without WHAT...          wakeups, migrations, quotas, chains, registers, cgroups, or
 *                            fields: those that the series adds to sched_switch
 *   with WHAT...             runtime (sched_stat_runtime), overwrite, only=CGROUP (as by -G),
 *                            clock=MS (cpu-clock, with that period), user-clock=MS, interrupts,
 *                            objects
 *
 * Then the events, each after its time in ms. Time 0 is 1 s on the recording's clock.
 * A and B are the name that a thread was declared with, or its tid.
 *
 *   A runs [cpu=N] [state=R]       it takes the CPU from whoever has it; state=p is R+
 *   A sleeps [STACK] [next=B] [state=S] [iowait] [memstall]      or else the CPU goes idle
 *   A sleeps guest                 as a vCPU can, with an empty chain
 *   A wakes B [STACK]
 *   irq wakes B [STACK] [cpu=N] [late=MS]      by default on B's CPU; likewise softirq
 *   A forks B                      B did not exist before; it is woken, under A's name
 *   A exits [next=B]
 *   A renames NAME                 likewise execs
 *   A joins CGROUP
 *   A takes prio=N
 *   A moves cpu=N [on=N]           the event is by default on the CPU that it leaves
 *   A dumped [WCHAN] [state=S] [iowait] [memstall] [on=0]        by task_statedump
 *   A sampled [FRAMES] [user=FRAMES]      by the clock
 *   irq took MS NAME [cpu=0]       up to now; likewise softirq, which
 *                                  may be [in_call], and steal, which has no name
 *   A found N of=N cause=N [on=N] [holder=N] [futex=N] [object=NAME] [state=S] [stuck]
 *           [forever] [dormant]    in /proc, afterwards; numbers as in hang-record.h
 *   A used BYTES [device=1] [cpu=0]       a disk did that for A, or for a CGROUP's writeback
 *   CGROUP throttled [cpu=0]       likewise unthrottled
 *   lost N [cpu=0]                 the kernel reports that it dropped N events
 *
 * With objects, a sleep or a wakeup can have [file|fault|pipe|socket|disk=NAME [device=N]].
 *
 * A thread must be on a CPU to act, unless that is the first event of its CPU. A line
 * with the word "unseen" happens, but leaves no record.
 *
 *   STACK is [FRAMES] [user=FRAMES] [futex=ADDRESS|VARIABLE[+OFFSET] [op=N] [val=N]]
 *
 * FRAMES are functions, innermost first, with commas between. "?" has no symbol, and
 * the user frame "-" has none but lies in the program. The
 * scheduler's own frames and an interrupt's entry are added. A kernel frame can be a
 * word of usual_chains[], which also sets the default state. futex= sets the three
 * registers, by default as a private mutex does, and implies the chain "futex".
 */
#include <ctype.h>
#include <err.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include "perf-file.h"
#include "tiny-program.h"

#define START		1000000000ULL
#define MAX_CPUS	64
#define MAX_THREADS	1024
#define MAX_WORDS	16
#define COMM_LEN	16
#define KTHREADD_PID	2
#define PROGRAM_BASE	0x555555554000ULL
#define NO_SYMBOL	0x7f0000000000ULL
#define STRIPPED	(PROGRAM_BASE + PROGRAM_TEXT + PROGRAM_TEXT_SIZE - 1)
#define FUTEX_REGS	(1 << 3 | 1 << 4 | 1 << 5)	/* dx, si, di */

enum { FLAG_HARDIRQ = 0x08, FLAG_SOFTIRQ = 0x10 };
enum {
	SWITCH, WAKING, WAKEUP_NEW, MIGRATE, THROTTLE, UNTHROTTLE, DUMP, RUNTIME, CLOCK,
	INTERRUPTED, DISK_USED, NR_EVENTS
};

#define SLEEP_FRAMES	"__schedule,schedule"
#define WAKEUP_FRAMES	"try_to_wake_up"
#define EXIT_FRAMES	"__schedule,do_task_dead,do_exit"
#define HARDIRQ_FRAMES	"asm_common_interrupt"
#define SOFTIRQ_FRAMES	"handle_softirqs,irq_exit_rcu"
#define SYSCALL(name)	"__x64_sys_" name ",do_syscall_64"

static const struct usual_chain {
	const char *word;
	char state;
	const char *sleep, *wakeup;
} usual_chains[] = {
	{ "futex", 'S', "futex_wait,do_futex," SYSCALL("futex"),
	  "futex_wake,do_futex," SYSCALL("futex") },
	{ "pipe", 'S', "pipe_read," SYSCALL("read"), "pipe_write," SYSCALL("write") },
	{ "timer", 'S', "do_nanosleep," SYSCALL("clock_nanosleep"),
	  "hrtimer_wakeup,__hrtimer_run_queues,hrtimer_interrupt" },
	{ "disk", 'D', "io_schedule,folio_wait_bit_common," SYSCALL("fsync"),
	  "folio_end_writeback,blk_update_request" },
	{ "network", 'S', "sk_wait_data,tcp_recvmsg," SYSCALL("recvfrom"),
	  "sock_def_readable,tcp_data_queue,net_rx_action" },
	{ "poll", 'S', "ep_poll," SYSCALL("epoll_wait"), "ep_poll_callback" },
	{ "child", 'S', "do_wait," SYSCALL("wait4"),
	  "child_wait_callback,do_notify_parent,do_exit" },
	{ "lock", 'D', "__mutex_lock", "__mutex_unlock_slowpath" },
	{ "signal", 'S', "sigsuspend," SYSCALL("rt_sigsuspend"),
	  "complete_signal," SYSCALL("kill") },
	{ "idle", 'I', "worker_thread,kthread", "kick_pool,__queue_work" },
};

static const char wakeup_fields[] =
	FIELD("char comm[16]", 8, 16) FIELD("pid_t pid", 24, 4)
	FIELD("int prio", 28, 4) FIELD("int target_cpu", 32, 4) FIELD("u32 late", 36, 4);
static const char quota_fields[] = FIELD("u64 cgroup", 8, 8) FIELD("int cpu", 16, 4);
static const char quota_print[] = "\"cpu=%d cgroup=%llu\", REC->cpu, REC->cgroup";

static struct perf_file file = {
	.arch = "x86_64",
	.tracepoints = {
		[SWITCH] = { "sched", "sched_switch",
			SWITCH_FIELDS FIELD("char prev_state_char[2]", 64, 2)
			FIELD("bool prev_iowait", 66, 1) FIELD("bool prev_memstall", 67, 1),
			SWITCH_PRINT, { .sample_max_stack = 32 } },
		[WAKING] = { "sched", "sched_waking", wakeup_fields, PID_PRINT,
			{ .sample_max_stack = 48 } },
		[WAKEUP_NEW] = { "sched", "sched_wakeup_new", wakeup_fields, PID_PRINT, {} },
		[MIGRATE] = { "sched", "sched_migrate_task",
			FIELD("char comm[16]", 8, 16) FIELD("pid_t pid", 24, 4)
			FIELD("int prio", 28, 4) FIELD("int orig_cpu", 32, 4)
			FIELD("int dest_cpu", 36, 4), PID_PRINT, {} },
		[THROTTLE] = { "sched", "sched_cfs_throttle", quota_fields, quota_print, {} },
		[UNTHROTTLE] = { "sched", "sched_cfs_unthrottle", quota_fields, quota_print, {} },
		/* These get their names if they are wanted. */
		[DUMP] = { "task", NULL,
			FIELD("pid_t pid", 8, 4) FIELD("pid_t tgid", 12, 4) FIELD("int cpu", 16, 4)
			FIELD("__data_loc char[] wchan", 20, 4) FIELD("char comm[16]", 24, 16)
			FIELD("char state_char[2]", 40, 2) FIELD("bool iowait", 42, 1)
			FIELD("bool memstall", 43, 1) FIELD("u64 cgroup", 48, 8), PID_PRINT, {} },
		[RUNTIME] = { "sched", NULL, RUNTIME_FIELDS, PID_PRINT, {} },
		[INTERRUPTED] = { "sched", NULL,
			FIELD("u32 ns", 8, 4) FIELD("int prio", 12, 4) FIELD("u8 kind", 16, 1)
			FIELD("bool in_call", 17, 1) FIELD("char name[30]", 18, 30),
			"\"ns=%u\", REC->ns", {} },
		[DISK_USED] = { "sched", NULL,
			FIELD("char comm[16]", 8, 16) FIELD("pid_t tgid", 24, 4)
			FIELD("u32 device", 28, 4) FIELD("u64 cgroup", 32, 8)
			FIELD("u32 bytes", 40, 4), "\"bytes=%u\", REC->bytes", {} },
	},
};

struct thread {
	const char *name;	/* in the script */
	char comm[COMM_LEN];
	int tid, pid, prio, cpu;
	u64 cgroup;
	bool command, kthread, forked;
};

struct cpu {
	struct thread *curr;	/* NULL before its first event */
	struct thread idle;
	u64 since;
};

struct stack {
	bool empty;
	struct buffer kernel, user;
	u64 futex, op, val;
	char state;		/* that of the first usual chain */
};

static struct thread threads[MAX_THREADS];
static struct cpu cpus[MAX_CPUS];
static int nr_threads;
static struct names kernel_functions = { { "_text" }, 1 }, functions, variables;
static struct names cgroups = { { "/" }, 1 };
static struct buffer events, fields;
static char program[PATH_MAX];
static u64 now, left_out;	/* of PERF_SAMPLE_* */
static bool overwrite;

/* The line that is being read. Words are taken out as they are understood. */
static const char *script;
static char *words[MAX_WORDS];
static int line_nr, nr_words;

static _Noreturn void fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fprintf(stderr, "make-recording: %s:%d: ", script, line_nr);
	vfprintf(stderr, format, args);
	fputc('\n', stderr);
	va_end(args);
	exit(1);
}

static char *take_at(int i)
{
	char *word = words[i];

	memmove(words + i, words + i + 1, (--nr_words - i) * sizeof(*words));
	return word;
}

static char *take(const char *what)
{
	if (!nr_words)
		fail("%s is missing", what);
	return take_at(0);
}

/* Takes the word @key, or if that ends in '=', one that begins so. Returns the rest. */
static char *option(const char *key)
{
	size_t len = strlen(key);

	for (int i = 0; i < nr_words; i++) {
		if (!strncmp(words[i], key, len) && (key[len - 1] == '=' || !words[i][len]))
			return take_at(i) + len;
	}
	return NULL;
}

/* Call this once all words without a '=' have been taken, but for the frames. */
static char *take_frames(void)
{
	for (int i = 0; i < nr_words; i++) {
		if (!strchr(words[i], '='))
			return take_at(i);
	}
	return NULL;
}

static long long number(const char *word)
{
	char *end;
	long long value = strtoll(word, &end, 0);

	if (end == word || *end)
		fail("%s is not an integer", word);
	return value;
}

static long long number_option(const char *key, long long otherwise)
{
	const char *word = option(key);

	return word ? number(word) : otherwise;
}

static u32 ms_to_ns(const char *word)
{
	char *end;
	double ms = strtod(word, &end);

	if (*end || !(ms >= 0 && ms < 4000))
		fail("%s is not a short time", word);
	return ms * 1e6 + 0.5;
}

static int cpu_option(const char *key, int otherwise)
{
	long long cpu = number_option(key, otherwise);

	if (cpu < 0 || cpu >= MAX_CPUS)
		fail("there is no CPU %lld", cpu);
	if (cpu >= file.nr_cpus)
		file.nr_cpus = cpu + 1;
	return cpu;
}

static char state_option(char otherwise)
{
	const char *word = option("state=");

	if (word && (strlen(word) != 1 || !strchr("Rp" STATE_LETTERS, *word)))
		fail("there is no state %s", word);
	return word ? *word : otherwise;
}

/* A copy of the first @len bytes of @word, with its \xNN replaced. */
static char *unescape(const char *word, size_t len)
{
	char *copy = strndup(word, len), *to = copy;

	if (!copy)
		err(1, "strndup");
	for (const char *from = copy; *from; to++) {
		if (!strncmp(from, "\\x", 2) && isxdigit(from[2]) && isxdigit(from[3])) {
			*to = strtol((char []){ from[2], from[3], 0 }, NULL, 16);
			from += 4;
		} else {
			*to = *from++;
		}
	}
	*to = '\0';
	return copy;
}

static int intern(struct names *names, const char *word, size_t len)
{
	char *name = unescape(word, len);

	for (int i = 0; i < names->nr; i++) {
		if (!strcmp(names->name[i], name)) {
			free(name);
			return i;
		}
	}
	if (names->nr == MAX_NAMES)
		fail("too many names");
	names->name[names->nr] = name;
	return names->nr++;
}

/* The root has the id 1, and the others follow as they are named, parents first. */
static u64 cgroup_id(const char *path)
{
	if (*path != '/')
		fail("%s is not a cgroup's path", path);
	for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/'))
		intern(&cgroups, path, slash - path);
	return intern(&cgroups, path, strlen(path)) + 1;
}

static void set_comm(struct thread *t, const char *word)
{
	char *name = unescape(word, strlen(word));

	if (strlen(name) >= COMM_LEN)
		fail("the name %s is too long", word);
	memset(t->comm, 0, COMM_LEN);
	memcpy(t->comm, name, strlen(name));
	free(name);
}

static struct thread *find_thread(const char *word)
{
	struct thread *found = NULL;

	for (struct thread *t = threads; t < threads + nr_threads; t++) {
		if (strcmp(t->name, word) &&
		    (word[strspn(word, "0123456789")] || t->tid != atoi(word)))
			continue;
		if (found)
			fail("several threads are %s", word);
		found = t;
	}
	if (!found)
		fail("no thread is %s", word);
	return found;
}

static struct thread *current(int cpu)
{
	if (!cpus[cpu].curr)
		cpus[cpu].curr = &cpus[cpu].idle;
	return cpus[cpu].curr;
}

/* The CPU on which @t acts. */
static int cpu_of(struct thread *t)
{
	if (!cpus[t->cpu].curr)
		cpus[t->cpu].curr = t;
	if (cpus[t->cpu].curr != t)
		fail("%s is not on a CPU", t->name);
	return t->cpu;
}

static struct origin origin_of(int cpu)
{
	return (struct origin){ now, cpu, current(cpu)->pid, current(cpu)->tid };
}

static bool recorded(int cpu)
{
	return !file.nr_recorded || cpu < file.nr_recorded;
}

static void add_frames(struct stack *stack, const char *list, bool sleep)
{
	for (size_t len; list && *list; list += len + !!list[len]) {
		const struct usual_chain *usual = usual_chains;
		const struct usual_chain *end = usual + ARRAY_SIZE(usual_chains);

		len = strcspn(list, ",");
		while (usual < end && (strncmp(usual->word, list, len) || usual->word[len]))
			usual++;

		if (usual < end) {
			stack->state = stack->state ?: usual->state;
			add_frames(stack, sleep ? usual->sleep : usual->wakeup, sleep);
		} else if (*list == '?') {
			ADD(&stack->kernel, u64, KERNEL_TEXT - KERNEL_SYMBOL_SIZE);
		} else {
			ADD(&stack->kernel, u64,
			    kernel_address(intern(&kernel_functions, list, len)));
		}
	}
}

static void add_user_frames(struct stack *stack, const char *list)
{
	for (size_t len; list && *list; list += len + !!list[len]) {
		len = strcspn(list, ",");
		ADD(&stack->user, u64,
		    *list == '?' ? NO_SYMBOL : *list == '-' ? STRIPPED :
				   PROGRAM_BASE + PROGRAM_TEXT +
					   intern(&functions, list, len) * FUNCTION_SIZE + 8);
	}
}

static u64 futex_address(const char *word)
{
	size_t len = strcspn(word, "+");

	if (isdigit(*word))
		return number(word);
	return PROGRAM_BASE + PROGRAM_BSS + intern(&variables, word, len) * VARIABLE_SIZE +
	       (word[len] ? number(word + len + 1) : 0);
}

static struct stack take_stack(bool sleep)
{
	const char *futex = option("futex=");
	struct stack stack = {};

	add_frames(&stack, sleep ? SLEEP_FRAMES : WAKEUP_FRAMES, sleep);
	add_frames(&stack, take_frames() ?: futex ? "futex" : NULL, sleep);
	add_user_frames(&stack, option("user="));
	if (futex) {
		stack.futex = futex_address(futex);
		stack.op = number_option("op=", sleep ? FUTEX_WAIT_PRIVATE : FUTEX_WAKE_PRIVATE);
		stack.val = number_option("val=", sleep ? 2 : 1);
	}
	return stack;
}

static u64 sample_type(int event)
{
	return ((event <= WAKING || event == CLOCK ? PERF_SAMPLE_CALLCHAIN : 0) |
		PERF_SAMPLE_REGS_USER | PERF_SAMPLE_CGROUP) & ~left_out;
}

/* A sample of @event, whose own part is in @fields. Frees @stack. */
static void add_sample(int event, struct origin at, int flags, struct stack stack)
{
	const struct thread *curr = current(at.cpu);
	const struct buffer *inner = stack.kernel.len ? &stack.kernel : &stack.user;
	size_t start = begin_sample(&events, event, &at,
				    inner->len ? *(u64 *)inner->data : KERNEL_TEXT);

	if (!stack.kernel.len && stack.user.len)
		((struct perf_event_header *)(events.data + start))->misc = PERF_RECORD_MISC_USER;

	if ((sample_type(event) & PERF_SAMPLE_CALLCHAIN) && stack.empty) {
		ADD(&events, u64, 0);
	} else if (sample_type(event) & PERF_SAMPLE_CALLCHAIN) {
		ADD(&events, u64, (stack.kernel.len + stack.user.len) / sizeof(u64) + 1 +
		    !!stack.user.len, PERF_CONTEXT_KERNEL);
		add(&events, stack.kernel.data, stack.kernel.len);
		if (stack.user.len)
			ADD(&events, u64, PERF_CONTEXT_USER);
		add(&events, stack.user.data, stack.user.len);
	}
	add_raw(&events, event, flags, curr->tid, &fields);
	if (sample_type(event) & PERF_SAMPLE_REGS_USER) {
		if (curr->kthread)
			ADD(&events, u64, PERF_SAMPLE_REGS_ABI_NONE);
		else
			ADD(&events, u64, PERF_SAMPLE_REGS_ABI_64, stack.val, stack.op,
			    stack.futex);
	}
	if (sample_type(event) & PERF_SAMPLE_CGROUP)
		ADD(&events, u64, curr->cgroup);
	end_record(&events, start);

	if (!file.tracepoints[event].name || !recorded(at.cpu))
		events.len = start;
	free(stack.kernel.data);
	free(stack.user.data);
}

static void end_own(struct buffer *b, size_t start, const struct origin *at)
{
	end_sideband(b, start, at);
	if (at && !recorded(at->cpu))
		b->len = start;
}

static void add_comm(struct buffer *b, const struct thread *t, const char *comm, u16 misc,
		     const struct origin *at)
{
	size_t start = begin_record(b, PERF_RECORD_COMM, misc);

	ADD(b, u32, t->pid, t->tid);
	add_string(b, comm);
	end_own(b, start, at);
}

static void add_task(struct buffer *b, u32 type, const struct thread *t, int ppid, int ptid,
		     const struct origin *at)
{
	size_t start = begin_record(b, type, !at ? PERF_RECORD_MISC_FORK_EXEC : 0);

	ADD(b, u32, t->pid, ppid, t->tid, ptid);
	ADD(b, u64, at ? at->time : 0);
	end_own(b, start, at);
}

static void add_program_map(struct buffer *b, const struct thread *t, const struct origin *at)
{
	size_t start = begin_record(b, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER);

	ADD(b, u32, t->pid, t->tid);
	ADD(b, u64, PROGRAM_BASE + PROGRAM_TEXT, PROGRAM_TEXT_SIZE, PROGRAM_TEXT, 0, 0, 0);
	ADD(b, u32, PROT_READ | PROT_EXEC, MAP_PRIVATE);
	add_string(b, program);
	end_own(b, start, at);
}

static void add_thread_fields(const struct thread *t)
{
	add(&fields, t->comm, COMM_LEN);
	ADD(&fields, u32, t->tid, t->prio);
}

static void add_object_fields(void)
{
	static const char *const types[] = { "file=", "fault=", "pipe=", "socket=", "disk=" };
	char name[64] = "";
	u32 type = 0;

	if (!file.tracepoints[DISK_USED].name)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		const char *word = option(types[i]);
		char *text = word ? unescape(word, strlen(word)) : NULL;

		if (text)
			snprintf(name, sizeof(name), "%s", text);
		type = text ? i : type;
		free(text);
	}
	ADD(&fields, u32, type, number_option("device=", 0));
	add(&fields, name, sizeof(name));
}

static void switch_to(struct thread *next, int cpu, char state, bool iowait, bool memstall,
		      struct stack stack)
{
	const char *letter = strchr(STATE_LETTERS "p", state);
	struct thread *prev = current(cpu);
	struct origin at = origin_of(cpu);

	if (next->tid && cpus[next->cpu].curr == next)
		fail("%s is on a CPU already", next->name);

	if (prev->tid) {
		add(&fields, prev->comm, COMM_LEN);
		ADD(&fields, u32, prev->tid, 0);
		ADD(&fields, u64, cpus[cpu].since ? now - cpus[cpu].since : 0);
		add_sample(RUNTIME, at, 0, (struct stack){});
	}

	add_thread_fields(prev);
	ADD(&fields, u64, letter ? 1 << (strlen(STATE_LETTERS "p") - strlen(letter)) : 0);
	add_thread_fields(next);
	ADD(&fields, char, state, 0, iowait, memstall);
	add_object_fields();
	/* A thread that has been released has no id left. */
	if (state == 'X')
		at.tid = -1;
	add_sample(SWITCH, at, 0, stack);

	next->cpu = cpu;
	cpus[cpu].curr = next;
	cpus[cpu].since = now;
}

static struct thread *take_next(int cpu)
{
	const char *word = option("next=");

	return word ? find_thread(word) : &cpus[cpu].idle;
}

static void wake(int event, const struct thread *t, int cpu, int flags, struct stack stack)
{
	add_thread_fields(t);
	ADD(&fields, u32, t->cpu, ms_to_ns(option("late=") ?: "0"));
	add_object_fields();
	add_sample(event, origin_of(cpu), flags, stack);
}

static void runs(const char *who)
{
	struct thread *t = find_thread(who);

	switch_to(t, cpu_option("cpu=", t->cpu), state_option('R'), false, false, take_stack(true));
}

static void sleeps(const char *who)
{
	bool iowait = option("iowait"), memstall = option("memstall");
	int cpu = cpu_of(find_thread(who));
	bool guest = option("guest");
	struct stack stack = take_stack(true);

	stack.empty = guest;
	switch_to(take_next(cpu), cpu, state_option(stack.state ?: 'S'), iowait, memstall, stack);
}

static void wakes(const char *who)
{
	int flags = !strcmp(who, "irq") ? FLAG_HARDIRQ : !strcmp(who, "softirq") ? FLAG_SOFTIRQ : 0;
	const struct thread *t = find_thread(take("a thread"));
	struct stack stack = take_stack(false);

	if (flags)
		add_frames(&stack, flags == FLAG_HARDIRQ ? HARDIRQ_FRAMES : SOFTIRQ_FRAMES, false);
	wake(WAKING, t, flags ? cpu_option("cpu=", t->cpu) : cpu_of(find_thread(who)), flags,
	     stack);
}

static void forks(const char *who)
{
	struct thread *parent = find_thread(who), *t = find_thread(take("a thread"));
	struct origin at = origin_of(cpu_of(parent));

	t->forked = true;
	memcpy(t->comm, parent->comm, COMM_LEN);
	add_task(&events, PERF_RECORD_FORK, t, parent->pid, parent->tid, &at);
	wake(WAKEUP_NEW, t, at.cpu, 0, (struct stack){});
}

static void exits(const char *who)
{
	struct thread *t = find_thread(who);
	struct origin at = origin_of(cpu_of(t));
	struct stack stack = {};

	add_task(&events, PERF_RECORD_EXIT, t, 1, 1, &at);
	add_frames(&stack, EXIT_FRAMES, true);
	switch_to(take_next(at.cpu), at.cpu, t->tid == t->pid ? 'Z' : 'X', false, false, stack);
}

static void change_name(const char *who, bool exec)
{
	struct thread *t = find_thread(who);
	struct origin at = origin_of(cpu_of(t));

	set_comm(t, take("a name"));
	add_comm(&events, t, t->comm, exec ? PERF_RECORD_MISC_COMM_EXEC : 0, &at);
	if (exec)
		add_program_map(&events, t, &at);
}

static void renames(const char *who)
{
	change_name(who, false);
}

static void execs(const char *who)
{
	change_name(who, true);
}

static void joins(const char *who)
{
	find_thread(who)->cgroup = cgroup_id(take("a cgroup"));
}

static void takes(const char *who)
{
	find_thread(who)->prio = number_option("prio=", 120);
}

static void moves(const char *who)
{
	struct thread *t = find_thread(who);
	int from = t->cpu;

	if (cpus[from].curr == t)
		fail("%s is on its CPU", who);
	t->cpu = cpu_option("cpu=", from);
	add_thread_fields(t);
	ADD(&fields, u32, from, t->cpu);
	add_sample(MIGRATE, origin_of(cpu_option("on=", from)), 0, (struct stack){});
}

static void dumped(const char *who)
{
	bool iowait = option("iowait"), memstall = option("memstall");
	const struct thread *t = find_thread(who);
	const char *wchan = take_frames() ?: "";

	file.tracepoints[DUMP].name = "task_statedump";
	/* The string follows the fields, which end at 56. */
	ADD(&fields, u32, t->tid, t->pid, t->cpu, (strlen(wchan) + 1) << 16 | 56);
	add(&fields, t->comm, COMM_LEN);
	ADD(&fields, char, state_option('S'), 0, iowait, memstall, 0, 0, 0, 0);
	ADD(&fields, u64, t->cgroup);
	add_string(&fields, wchan);
	add_sample(DUMP, origin_of(cpu_option("on=", 0)), 0, (struct stack){});
}

static void sampled(const char *who)
{
	struct origin at = origin_of(cpu_of(find_thread(who)));
	struct stack stack = {};

	add_frames(&stack, take_frames(), true);
	add_user_frames(&stack, option("user="));
	if (!stack.kernel.len && !stack.user.len)
		fail("a sample needs a frame");
	add_sample(CLOCK, at, 0, stack);
}

static void took(const char *what)
{
	char kind = !strcmp(what, "irq") ? 0 : !strcmp(what, "softirq") ? 1 : 2, name[30] = "";
	u32 ns = ms_to_ns(take("a time"));
	int cpu = cpu_option("cpu=", 0);

	if (kind < 2) {
		const char *word = take("a name");
		char *text = unescape(word, strlen(word));

		snprintf(name, sizeof(name), "%s", text);
		free(text);
	}
	file.tracepoints[INTERRUPTED].name = "sched_interrupted";
	ADD(&fields, u32, ns, current(cpu)->prio);
	ADD(&fields, char, kind, !!option("in_call"));
	add(&fields, name, sizeof(name));
	add_sample(INTERRUPTED, origin_of(cpu), 0, (struct stack){});
}

static void used(const char *who)
{
	const struct thread *t = *who == '/' ? &(struct thread){ .cgroup = cgroup_id(who) } :
					       find_thread(who);

	add(&fields, t->comm, COMM_LEN);
	ADD(&fields, u32, t->pid, number_option("device=", 1));
	ADD(&fields, u64, t->cgroup);
	ADD(&fields, u32, number(take("a number of bytes")));
	add_sample(DISK_USED, origin_of(cpu_option("cpu=", 0)), 0, (struct stack){});
}

static void add_quota(int event, const char *cgroup)
{
	int cpu = cpu_option("cpu=", 0);

	ADD(&fields, u64, cgroup_id(cgroup));
	ADD(&fields, u32, cpu);
	add_sample(event, origin_of(cpu), 0, (struct stack){});
}

static void throttled(const char *cgroup)
{
	add_quota(THROTTLE, cgroup);
}

static void unthrottled(const char *cgroup)
{
	add_quota(UNTHROTTLE, cgroup);
}

static void found(const char *who)
{
	bool stuck = option("stuck"), forever = option("forever"), dormant = option("dormant");
	size_t start = begin_record(&events, 78 /* PERF_RECORD_EVENT_UPDATE */, 0);
	const char *object = option("object=") ?: "";
	const struct thread *t = find_thread(who);

	ADD(&events, u64, 0x676e6168, 0);
	ADD(&events, u32, 1, number(take("a number")));
	ADD(&events, u32, number_option("of=", 1), number_option("holder=", 0));
	ADD(&events, u32, t->pid, t->tid, 1, 1, 0);
	ADD(&events, char, state_option('S'), number_option("cause=", 0));
	ADD(&events, char, number_option("on=", 0), stuck | forever << 1 | dormant << 4);
	ADD(&events, u64, number_option("futex=", 0));
	add(&events, t->comm, strlen(t->comm) + 1);
	add(&events, object, strlen(object) + 1);
	add_zeros(&events, 8 - (events.len - start) % 8);
	end_record(&events, start);
}

static void lost(const char *count)
{
	struct origin at = origin_of(cpu_option("cpu=", 0));
	size_t start = begin_record(&events, PERF_RECORD_LOST, 0);

	ADD(&events, u64, 0, number(count));
	end_own(&events, start, &at);
}

static void read_event(void)
{
#define VERB(name) { #name, name }
	static const struct {
		const char *name;
		void (*act)(const char *subject);
	} verbs[] = {
		VERB(runs), VERB(sleeps), VERB(wakes), VERB(forks), VERB(exits), VERB(renames),
		VERB(execs), VERB(joins), VERB(moves), VERB(dumped), VERB(throttled),
		VERB(unthrottled), VERB(lost), VERB(sampled), VERB(took), VERB(found),
		VERB(takes), VERB(used),
	};
	char *word = take("a time"), *end;
	double ms = strtod(word, &end);
	bool unseen = option("unseen");
	size_t start = events.len, i;

	if (*end || !(ms >= 0 && ms < 1e12))
		fail("%s is not a time", word);
	if (START + (u64)(ms * 1e6 + 0.5) < now)
		fail("time goes back");
	now = START + (u64)(ms * 1e6 + 0.5);

	if (nr_words < 2)
		fail("nothing happens");
	word = take_at(strcmp(words[0], "lost") ? 1 : 0);
	for (i = 0; strcmp(verbs[i].name, word); i++) {
		if (i + 1 == ARRAY_SIZE(verbs))
			fail("what is \"%s\"?", word);
	}
	verbs[i].act(take_at(0));
	if (unseen)
		events.len = start;
}

static void read_thread(void)
{
	struct thread *t = &threads[nr_threads++];

	if (nr_threads > MAX_THREADS)
		fail("too many threads");
	t->tid = number(take("a tid"));
	t->name = strdup(take("a name"));
	if (!t->name)
		err(1, "strdup");
	set_comm(t, t->name);
	t->pid = number_option("pid=", t->tid);
	t->prio = number_option("prio=", 120);
	t->cgroup = cgroup_id(option("cgroup=") ?: "/");
	t->cpu = cpu_option("cpu=", 0);
	t->command = option("command");
	t->kthread = option("kthread");
}

static void read_without(void)
{
	struct tracepoint *tp = file.tracepoints;

	if (option("wakeups")) {
		tp[WAKING].name = NULL;
		tp[WAKEUP_NEW].name = NULL;
	}
	if (option("quotas")) {
		tp[THROTTLE].name = NULL;
		tp[UNTHROTTLE].name = NULL;
	}
	if (option("migrations"))
		tp[MIGRATE].name = NULL;
	if (option("fields"))
		tp[SWITCH].fields = SWITCH_FIELDS;
	left_out |= option("chains") ? PERF_SAMPLE_CALLCHAIN : 0;
	left_out |= option("registers") ? PERF_SAMPLE_REGS_USER : 0;
	left_out |= option("cgroups") ? PERF_SAMPLE_CGROUP : 0;
}

static void read_clock(const char *ms, bool user)
{
	if (ms)
		file.tracepoints[CLOCK] = (struct tracepoint){
			"none", "clock", "", "\"\"",
			{ .type = PERF_TYPE_SOFTWARE, .sample_period = number(ms) * 1000000,
			  .exclude_kernel = user }
		};
}

static void read_objects(void)
{
	static char in_switch[4096], in_waking[4096];
	struct tracepoint *tp = file.tracepoints;

	snprintf(in_switch, sizeof(in_switch), "%s" FIELD("u32 object_type", 68, 4)
		 FIELD("u32 device", 72, 4) FIELD("char object[64]", 76, 64), tp[SWITCH].fields);
	snprintf(in_waking, sizeof(in_waking), "%s" FIELD("u32 object_type", 40, 4)
		 FIELD("u32 device", 44, 4) FIELD("char object[64]", 48, 64), wakeup_fields);
	tp[SWITCH].fields = in_switch;
	tp[WAKING].fields = in_waking;
	tp[DISK_USED].name = "sched_disk_used";
}

static void read_setting(void)
{
	const char *word = take_at(0);

	if (now)
		fail("\"%s\" must come before the events", word);

	if (!strcmp(word, "thread")) {
		read_thread();
	} else if (!strcmp(word, "cpus")) {
		cpu_option("=", number(take("a number")) - 1);
		file.nr_recorded = cpu_option("recorded=", 0);
	} else if (!strcmp(word, "without")) {
		read_without();
	} else if (!strcmp(word, "with")) {
		const char *only = option("only=");

		read_clock(option("clock="), false);
		read_clock(option("user-clock="), true);
		if (option("runtime"))
			file.tracepoints[RUNTIME].name = "sched_stat_runtime";
		if (option("interrupts"))
			file.tracepoints[INTERRUPTED].name = "sched_interrupted";
		if (option("objects"))
			read_objects();
		if (only)
			snprintf(file.cgroup, sizeof(file.cgroup), "%s", only);
		overwrite |= !!option("overwrite");
	} else {
		fail("what is \"%s\"?", word);
	}
}

static void read_script(void)
{
	FILE *in = fopen(script, "r");
	char *line = NULL;
	size_t size;

	if (!in)
		err(1, "%s", script);
	while (getline(&line, &size, in) > 0) {
		line_nr++;
		for (char *w = strtok(line, " \t\n"); w && *w != '#'; w = strtok(NULL, " \t\n")) {
			if (nr_words == MAX_WORDS)
				fail("too many words");
			words[nr_words++] = w;
		}
		if (nr_words && isdigit(*words[0]))
			read_event();
		else if (nr_words)
			read_setting();
		if (nr_words)
			fail("what is \"%s\"?", words[0]);
	}
	free(line);
	fclose(in);
}

/* What perf finds in /proc and in the cgroups' folders, before it records. */
static void add_existing(struct buffer *b)
{
	int command = 0;

	add_kernel_map(b);
	for (int i = 0; i < cgroups.nr && !(left_out & PERF_SAMPLE_CGROUP); i++) {
		size_t start = begin_record(b, PERF_RECORD_CGROUP, 0);

		ADD(b, u64, i + 1);
		add_string(b, cgroups.name[i]);
		end_sideband(b, start, NULL);
	}

	for (struct thread *t = threads; t < threads + nr_threads; t++) {
		int parent = t->tid != t->pid ? t->pid : t->kthread ? KTHREADD_PID :
			     t->command && command ? command : 1;

		if (t->forked)
			continue;
		add_task(b, PERF_RECORD_FORK, t, parent, parent, NULL);
		/* perf's name for its command, until that calls exec. */
		if (t->command && !command) {
			command = t->pid;
			add_comm(b, t, "perf-exec", 0, NULL);
		}
		set_comm(t, t->name);
		add_comm(b, t, t->comm, 0, NULL);
		if (t->tid == t->pid && !t->kthread)
			add_program_map(b, t, NULL);
	}
}

/* These come first, so that recordings with no other frames can share a kallsyms. */
static void name_usual_functions(void)
{
	struct stack stack = {};

	add_frames(&stack, SLEEP_FRAMES "," WAKEUP_FRAMES "," EXIT_FRAMES "," HARDIRQ_FRAMES ","
		   SOFTIRQ_FRAMES, false);
	for (size_t i = 0; i < ARRAY_SIZE(usual_chains); i++) {
		add_frames(&stack, usual_chains[i].word, true);
		add_frames(&stack, usual_chains[i].word, false);
	}
	free(stack.kernel.data);
}

static void set_attributes(void)
{
	for (int event = 0; event < NR_EVENTS; event++) {
		struct perf_event_attr *attr = &file.tracepoints[event].attr;

		attr->sample_type = sample_type(event);
		attr->sample_regs_user = attr->sample_type & PERF_SAMPLE_REGS_USER ? FUTEX_REGS : 0;
		attr->write_backward = overwrite;
		/* User frames mean -g. */
		attr->exclude_callchain_user = !functions.nr;
		if (functions.nr)
			attr->sample_max_stack = 0;
	}
}

int main(int argc, char **argv)
{
	struct buffer existing = {};
	char folder[PATH_MAX] = "";

	if (argc != 3)
		errx(2, "usage: make-recording SCRIPT OUT");
	script = argv[1];
	file.path = argv[2];
	if ((*file.path != '/' && !realpath(".", folder)) ||
	    snprintf(program, sizeof(program), "%s%s%s.elf", folder, *folder ? "/" : "",
		     file.path) >= (int)sizeof(program))
		errx(1, "%s has no usable path", file.path);

	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		cpus[cpu].idle = (struct thread){ .prio = 120, .cgroup = 1, .kthread = true };
		snprintf(cpus[cpu].idle.comm, COMM_LEN, "swapper/%d", cpu);
	}
	name_usual_functions();
	read_script();

	file.nr_recorded = file.nr_recorded ?: file.nr_cpus;
	set_attributes();
	add_cgroup_limit(&existing, &file);
	add_existing(&existing);
	perf_file__open(&file);
	perf_file__write(&file, &existing);
	perf_file__write(&file, &events);
	perf_file__end_round(&file);
	perf_file__close(&file);
	free(existing.data);

	intern(&kernel_functions, "_etext", strlen("_etext"));
	perf_file__kallsyms(&file, kernel_functions.name, kernel_functions.nr);
	write_program(program, &functions, &variables);
	return 0;
}
