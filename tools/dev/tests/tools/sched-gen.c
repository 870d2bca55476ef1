// SPDX-License-Identifier: GPL-2.0
/*
 * sched-gen [OPTION...] FILE: write a made-up recording of a scheduler, with the
 * events and the layout that "perf sched record" gives on a 64-bit machine.
 *
 *   -e EVENTS    at least this many samples (1000000)
 *   -t THREADS   ten to a process (200)
 *   -c CPUS      (4)
 *   -g FRAMES    call chains of this depth; their symbols go to FILE.kallsyms
 *   -f TID       the first thread's id (1000)
 *   -n BYTES     the length of the names in sched_waking
 *   -w BYTES     a round ends when a CPU has written this much (2 MB)
 *   -r           wake each thread as soon as it sleeps, so that all are runnable
 *   -x           threads exit in place of sleeping, and others are forked
 *
 * Prints the number of samples, and the nanoseconds that all threads together
 * were running, runnable and blocked.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "perf-file.h"

#define START		1000000000000ULL
#define NR_PATHS	64		/* distinct outer parts of a chain */

enum { SWITCH, WAKING, RUNTIME, WAKEUP_NEW };
enum { RUNNING, RUNNABLE, BLOCKED };

struct thread {
	int state;
	u64 since;
	u32 lives;		/* how often it has been replaced */
	struct thread *next;	/* in a CPU's queue */
};

struct cpu {
	struct buffer events;
	struct thread *curr, *head, *tail;
};

static const char *const symbols[] = {
	"_text", "__schedule", "try_to_wake_up", "update_curr",
	"pipe_read", "futex_wait", "sk_wait_data", "do_epoll_wait",
	"pipe_write", "futex_wake", "tcp_data_ready", "eventfd_write",
};

enum { FIRST_SLEEP = 4, FIRST_WAKEUP = 8, NR_SYMBOLS = 12 };

static long nr_threads = 200, nr_cpus = 4, depth, first_tid = 1000, name_len;
static long watermark = 2 << 20;
static int crowd, storm;
static struct thread *threads;
static struct cpu *cpus;
static u64 now = START, nr_samples, totals[3];
static struct perf_file file;

static u32 tid_of(const struct thread *t)
{
	return t ? first_tid + (t - threads) + t->lives * nr_threads : 0;
}

static u32 pid_of(const struct thread *t)
{
	return t && !storm ? first_tid + (t - threads) / 10 * 10 : tid_of(t);
}

static void add_comm(struct buffer *b, const struct thread *t)
{
	char comm[16] = "swapper";

	if (t)
		snprintf(comm, sizeof(comm), "worker-%u", (u32)(t - threads) % 100000000);
	add(b, comm, sizeof(comm));
}

static struct origin origin_of(int cpu)
{
	return (struct origin){ now, cpu, pid_of(cpus[cpu].curr), tid_of(cpus[cpu].curr) };
}

/* A sample, from the tracepoint's own fields in @fields. */
static void add_sample(int cpu, int event, int cause, struct buffer *fields)
{
	struct buffer *b = &cpus[cpu].events;
	int path = random() % NR_PATHS;
	u64 top = kernel_address(1 + (event == WAKEUP_NEW ? WAKING : event));
	struct origin at = origin_of(cpu);
	size_t start = begin_sample(b, event, &at, top);

	ADD(b, u64, 1);		/* the period */
	if (depth) {
		ADD(b, u64, depth + 1, PERF_CONTEXT_KERNEL, top, kernel_address(cause));
		for (int i = 2; i < depth; i++)
			ADD(b, u64, kernel_address(NR_SYMBOLS + (path + i) % NR_PATHS));
	}
	add_raw(b, event, 0, at.tid, fields);
	end_record(b, start);
	nr_samples++;
}

/* perf's own record of the birth or the exit of @t. */
static void add_task(int cpu, u32 type, const struct thread *t)
{
	struct buffer *b = &cpus[cpu].events;
	size_t start = begin_record(b, type, 0);
	struct origin at = origin_of(cpu);

	ADD(b, u32, tid_of(t), at.tid, tid_of(t), at.tid);
	ADD(b, u64, now);
	end_sideband(b, start, &at);
}

static void set_state(struct thread *t, int state)
{
	totals[t->state] += now - t->since;
	t->state = state;
	t->since = now;
}

static void enqueue(struct cpu *c, struct thread *t)
{
	set_state(t, RUNNABLE);
	t->next = NULL;
	*(c->head ? &c->tail->next : &c->head) = t;
	c->tail = t;
}

static void wake(int cpu, struct thread *t, struct buffer *fields)
{
	if (storm)
		add_task(cpu, PERF_RECORD_FORK, t);
	if (name_len) {
		for (int i = 0; i < name_len; i++)
			add(fields, "n", 1);
		add_zeros(fields, 4 - name_len % 4);
	} else {
		add_comm(fields, t);
	}
	ADD(fields, u32, tid_of(t), 120, cpu);
	add_sample(cpu, storm ? WAKEUP_NEW : WAKING, FIRST_WAKEUP + tid_of(t) % 4, fields);
	enqueue(&cpus[cpu], t);
}

static void switch_to_next(int cpu, struct buffer *fields)
{
	struct cpu *c = &cpus[cpu];
	struct thread *prev = c->curr, *next = c->head;
	int asleep = prev && (!next || random() % 4);

	if (prev) {
		add_comm(fields, prev);
		ADD(fields, u32, tid_of(prev), 0);
		ADD(fields, u64, now - prev->since);
		add_sample(cpu, RUNTIME, NR_SYMBOLS, fields);
	}

	if (asleep && storm)
		add_task(cpu, PERF_RECORD_EXIT, prev);

	add_comm(fields, prev);
	ADD(fields, u32, tid_of(prev), 120);
	ADD(fields, u64, asleep && storm ? 16 : asleep);
	add_comm(fields, next);
	ADD(fields, u32, tid_of(next), 120);
	add_sample(cpu, SWITCH, asleep ? FIRST_SLEEP + tid_of(prev) % 4 : NR_SYMBOLS, fields);

	if (next) {
		c->head = next->next;
		set_state(next, RUNNING);
	}
	if (asleep)
		set_state(prev, BLOCKED);
	else if (prev)
		enqueue(c, prev);
	c->curr = next;

	if (asleep)
		prev->lives += storm;
	if (asleep && crowd && next)
		wake(cpu, prev, fields);
}

static void end_round(void)
{
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		perf_file__write(&file, &cpus[cpu].events);
	perf_file__end_round(&file);
}

/* Threads are woken in turn, on a random CPU, so that each has its share. */
static void simulate(u64 nr_events)
{
	struct buffer fields = {};
	u64 woken = 0;

	for (long i = 0; i < nr_threads; i++)
		threads[i] = (struct thread){ .state = BLOCKED, .since = START };

	while (nr_samples < nr_events || woken < (u64)nr_threads) {
		int cpu = woken < (u64)nr_cpus ? (long)woken : random() % nr_cpus;
		struct thread *t = &threads[woken % nr_threads];
		struct cpu *c = &cpus[cpu];

		now += nr_samples ? 1 + random() % 4000 : 0;
		if (t->state == BLOCKED && (crowd || !c->head)) {
			wake(cpu, t, &fields);
			woken++;
		} else if (c->head || c->curr) {
			switch_to_next(cpu, &fields);
		}
		if (c->events.len > (size_t)watermark)
			end_round();
	}

	/* Leave no thread waiting for an idle CPU, and end on an event. */
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		now++;
		switch_to_next(cpu, &fields);
	}
	for (long i = 0; i < nr_threads; i++)
		set_state(&threads[i], BLOCKED);
	end_round();
	free(fields.data);
}

static void write_tasks(void)
{
	struct buffer b = {};

	add_kernel_map(&b);
	for (struct thread *t = threads; t < threads + nr_threads; t++) {
		size_t start = begin_record(&b, PERF_RECORD_COMM, 0);

		ADD(&b, u32, pid_of(t), tid_of(t));
		add_comm(&b, t);
		end_sideband(&b, start, NULL);
	}
	perf_file__write(&file, &b);
	free(b.data);
}

static void set_tracepoint(int event, const char *name, const char *fields)
{
	file.tracepoints[event] = (struct tracepoint){
		"sched", name, fields, event == SWITCH ? SWITCH_PRINT : PID_PRINT,
		.attr.sample_type = PERF_SAMPLE_PERIOD | (depth ? PERF_SAMPLE_CALLCHAIN : 0),
	};
}

static void set_tracepoints(void)
{
	long comm_size = name_len ? name_len / 4 * 4 + 4 : 16;
	static char wakeup[1024];

	snprintf(wakeup, sizeof(wakeup),
		 FIELD_TEXT("char comm[%ld]", "8", "%ld") FIELD_TEXT("pid_t pid", "%ld", "4")
		 FIELD_TEXT("int prio", "%ld", "4") FIELD_TEXT("int target_cpu", "%ld", "4"),
		 comm_size, comm_size, 8 + comm_size, 12 + comm_size, 16 + comm_size);

	set_tracepoint(SWITCH, "sched_switch", SWITCH_FIELDS);
	set_tracepoint(WAKING, "sched_waking", wakeup);
	set_tracepoint(RUNTIME, "sched_stat_runtime", RUNTIME_FIELDS);
	set_tracepoint(WAKEUP_NEW, "sched_wakeup_new", wakeup);
}

static void write_kallsyms(void)
{
	const char *names[NR_SYMBOLS + NR_PATHS + 1];
	char outer[ARRAY_SIZE(names)][16];

	for (int i = 0; i < (int)ARRAY_SIZE(names); i++) {
		snprintf(outer[i], sizeof(outer[i]), "outer_%d", i);
		names[i] = i < NR_SYMBOLS ? symbols[i] : outer[i];
	}
	perf_file__kallsyms(&file, names, ARRAY_SIZE(names));
}

int main(int argc, char **argv)
{
	long nr_events = 1000000;
	int option;

	while ((option = getopt(argc, argv, "e:t:c:g:f:n:w:rx")) != -1) {
		long *const values[] = {
			&nr_events, &nr_threads, &nr_cpus, &depth, &first_tid, &name_len, &watermark
		};
		const char *letters = "etcgfnw";

		if (option == '?')
			return 2;
		if (option == 'r')
			crowd = 1;
		else if (option == 'x')
			storm = 1;
		else
			*values[strchr(letters, option) - letters] = atol(optarg);
	}
	if (optind != argc - 1 || nr_cpus < 1 || nr_threads < nr_cpus || depth == 1)
		errx(2, "usage: sched-gen [-e EVENTS] [-t THREADS] [-c CPUS] [-g FRAMES] [-f TID] [-n BYTES] [-r] [-x] FILE");

	threads = calloc(nr_threads, sizeof(*threads));
	cpus = calloc(nr_cpus, sizeof(*cpus));
	if (!threads || !cpus)
		err(1, "calloc");

	file.path = argv[optind];
	file.nr_cpus = nr_cpus;
	file.nr_recorded = nr_cpus;
	set_tracepoints();
	write_kallsyms();

	perf_file__open(&file);
	write_tasks();
	simulate(nr_events);
	perf_file__close(&file);

	printf("%llu %llu %llu %llu\n", (unsigned long long)nr_samples,
	       (unsigned long long)totals[RUNNING], (unsigned long long)totals[RUNNABLE],
	       (unsigned long long)totals[BLOCKED]);
	return 0;
}
