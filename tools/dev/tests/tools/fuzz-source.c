// SPDX-License-Identifier: GPL-2.0
/*
 * fuzz-source FIRST_SEED ROUNDS [TRACE...]: read damaged ftrace text with perf's own parser,
 * or else damaged copies of those Perfetto traces and trace.dat files.
 *
 * Each round has a seed of its own, so one that fails can be run alone. Whatever
 * is delivered has to keep the promises of event.h; the sanitizers see to the rest.
 */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/mman.h>
#include <linux/kernel.h>
#include "util/debug.h"
#include "util/sched/source/ftrace/trace-dat.h"
#include "util/sched/source/ftrace/window.h"
#include "util/sched/source/perfetto/reader.h"

#define HEAD	"             a-b-10      (      9) [001] d.h2.   100.000001: "

static const char *const lines[] = {
	HEAD "sched_switch: prev_comm=a-b prev_pid=10 prev_prio=120 prev_state=D|K ==> next_comm=c next_pid=11 next_prio=-1",
	"c-11 [001] 100.1: sched_switch: prev_comm=c prev_pid=11 prev_prio=1 prev_state=1026 next_comm=a name of over 16 bytes next_pid=10 next_prio=1",
	"  <idle>-0  0d..2. 100.200000001: sched_switch:  swapper/0:0 [120] R ==> k:1:12 [120]",
	"<...>-10 (-----) [000] 5us!: sched_wakeup: k:1:12 [120] success=1 CPU:002",
	HEAD "sched_waking: comm=c pid=11 prio=120 target_cpu=001",
	HEAD "sched_wakeup_new: comm=d pid=13 prio=120 success=1 target_cpu=000",
	HEAD "sched_migrate_task: comm=c pid=11 prio=120 orig_cpu=1 dest_cpu=0",
	HEAD "sched_blocked_reason: pid=11 iowait=1 caller=msleep+0x18/0x24",
	HEAD "sched_blocked_reason: pid=10 iowait=0 caller=0xffff0000",
	HEAD "sched_process_fork: comm=a-b pid=10 child_comm=a-b child_pid=13",
	HEAD "sched_process_exit: comm=a-b pid=10 prio=120",
	HEAD "sched_cfs_throttle: cpu=1 cgroup=77",
	HEAD "task_rename: pid=10 oldcomm=a-b newcomm=e oom_score_adj=0",
	HEAD "task_statedump: pid=11 tgid=9 comm=c state=S iowait=0 cpu=1 wchan=do_wait cgroup=1 memstall=1",
	HEAD "<stack trace>\n => try_to_wake_up\n => process_backlog\n => handle_softirqs\n => do_softirq",
	HEAD "tracing_mark_write: B|9|slice", HEAD "(+5) print: tracing_mark_write: E|9",
	HEAD "sched_waking: comm=c pid=0xb (11) prio=0xffffffff (-1) target_cpu=0x1 (1)",
	" => __schedule+0x1/0x2 [x]", "=> nfs_file_read (ffffffff81000000)", " => 0x1234",
	"CPU:1 [LOST 5 EVENTS]", "CPU:0 [EVENTS DROPPED]", "##### CPU 1 buffer started ####",
	"# entries-in-buffer/entries-written: 5/9   #P:2", "# tracer: nop",
	"<html>\n# tracer: nop\\n\\", "</script>\n# tracer: nop",
};

static const char *const pieces[] = {
	"0", "-1", "16383", "16384", "4194304", "4194305", "4294967297", "18446744073709551615",
	"99999999999999999999999", " ", "-", ":", "[", "]", "(", "=>", "%s", "$", "+", "\r", "\n",
};

/* nrand48() is the same in every C library; rand() is not. */
static unsigned short state[3];
static unsigned long seed, nr_events;
static u64 latest;

static size_t below(size_t limit)
{
	return nrand48(state) % limit;
}

int verbose;

int eprintf(int level, int var, const char *fmt, ...)
{
	return 0;
}

#define PROMISE(condition) ((condition) ? (void)0 : errx(1, "seed %lu: not %s", seed, #condition))

static bool is_cpu(int cpu)
{
	return cpu >= 0 && cpu < SCHED_MAX_CPUS;
}

static int judge(const struct sched_event *e, void *arg)
{
	PROMISE(is_cpu(e->ctx.cpu));
	if (e->kind == SCHED_EV_HOLE)
		return 0;

	PROMISE(e->ctx.time && e->ctx.time >= latest);
	PROMISE(!e->ctx.tid || sched_is_id(e->ctx.tid));
	PROMISE(!e->current.pid || sched_is_id(e->current.pid));
	PROMISE(!e->tid || sched_is_id(e->tid));
	PROMISE(e->kind != SCHED_EV_SWITCH || (e->sleep.state && strchr("RSDTtXPI", e->sleep.state)));
	PROMISE(e->kind != SCHED_EV_WAKEUP || (e->tid && is_cpu(e->wakeup.target_cpu)));
	PROMISE(e->kind != SCHED_EV_DUMP || (e->tid && is_cpu(e->dump.cpu)));
	PROMISE(e->kind != SCHED_EV_THROTTLE || is_cpu(e->quota.cpu));
	PROMISE(e->kind != SCHED_EV_MIGRATE ||
		(is_cpu(e->migrate.from_cpu) && is_cpu(e->migrate.to_cpu)));
	PROMISE(e->kind != SCHED_EV_SPAN_BEGIN || (e->tid && e->span));
	latest = e->ctx.time;
	nr_events++;
	return 0;
}

/* Replace a few of its bytes with a piece, with any byte, or with the end of the line. */
static void put_line(FILE *out)
{
	const char *line = lines[below(ARRAY_SIZE(lines))];
	size_t at = below(strlen(line)), how = below(8);

	fwrite(line, 1, at, out);
	line += at;
	if (how < 2)
		fputs(pieces[below(ARRAY_SIZE(pieces))], out);
	else if (how == 2)
		fputc(below(256), out);
	if (how < 4)
		line += strnlen(line, how == 3 ? SIZE_MAX : below(4));
	fprintf(out, "%s\n", line);
}

/* Not a trace.dat's text, as libtraceevent crashes on a damaged format; nor its padding. */
static bool worth_damaging(const unsigned char *bytes, size_t len)
{
	static const char zeros[16];

	return (bytes[0] < '\t' || bytes[0] > '~') && len >= sizeof(zeros) &&
	       memcmp(bytes, zeros, sizeof(zeros));
}

/* Change a few bytes, mostly a little: lengths then still fit, and the damage goes deep. */
static void put_trace(FILE *out, const char *path)
{
	static unsigned char bytes[1 << 16];
	FILE *in = fopen(path, "r");
	size_t len = in ? fread(bytes, 1, sizeof(bytes), in) : 0;

	if (!len)
		err(1, "%s", path);
	fclose(in);
	for (size_t n = 1 + below(3); n; n--) {
		size_t at = below(len), how = below(8);

		while (strstr(path, ".dat") && !worth_damaging(bytes + at, len - at))
			at = below(len);
		if (how == 0)
			memset(bytes + at, 0xff, min(len - at, below(10)));
		else
			bytes[at] ^= how == 1 ? below(256) : 1U << below(8);
	}
	fwrite(bytes, 1, below(16) ? len : below(len), out);
}

static const struct sched_format perfetto = {
	.read = sched_perfetto__read, .exit = sched_ftrace__exit,
};

static const struct sched_format trace_dat = {
#ifdef HAVE_LIBTRACEEVENT
	.read = sched_trace_dat__read, .exit = sched_ftrace__exit,
#endif
};

static void run_round(const char *trace)
{
	struct sched_source src = { .path = "fuzz", .event = judge, .frames = seed & 1 };
	FILE *file = fdopen(memfd_create("fuzz", 0), "w");

	if (!file)
		err(1, "memfd");
	memcpy(state, &(unsigned short[]){ 0x330e, seed, seed >> 16 }, sizeof(state));

	if (trace)
		put_trace(file, trace);
	/* Now and then, more than the parser's window holds. */
	for (size_t n = seed % 500 ? 1 + below(200) : 300000; n && !trace; n--)
		put_line(file);
	rewind(file);

	latest = 0;
	src.fd = fileno(file);
	src.spans = seed & 2;
	src.format = !trace ? &sched_format_text : strstr(trace, ".dat") ? &trace_dat : &perfetto;
	PROMISE(src.format->read(&src) != -ENOMEM);
	sched_source__exit(&src);
	fclose(file);
}

int main(int argc, char **argv)
{
	unsigned long first, rounds;

	if (argc < 3)
		errx(2, "usage: fuzz-source FIRST_SEED ROUNDS [TRACE...]");
	first = strtoul(argv[1], NULL, 0);
	rounds = strtoul(argv[2], NULL, 0);
	for (seed = first; seed < first + rounds; seed++)
		run_round(argc > 3 ? argv[3 + seed / 4 % (argc - 3)] : NULL);

	printf("# %lu rounds delivered %lu events\n", rounds, nr_events);
	return nr_events < rounds;
}
