// SPDX-License-Identifier: GPL-2.0
/* perf sched record --waits: record just what 'perf sched waits' needs. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <internal/lib.h>
#include <internal/xyarray.h>
#include <linux/capability.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/stringify.h>
#include <subcmd/parse-options.h>
#include "util/cgroup.h"
#include "util/config.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/record.h"
#include "util/sched/record/bpf.h"
#include "util/sched/record/kallsyms.h"
#include "util/sched/record/output.h"
#include "util/sched/record/probes.h"
#include "util/sched/record/sampler.h"
#include "util/sched/record/spans.h"
#include "util/sched/record/statedump.h"
#include "util/sched/source/tracepoints.h"
#include "util/string2.h"
#include "util/trace-event.h"
#include "util/util.h"
#include "builtin.h"
#include "builtin-sched.h"
#include "perf-sys.h"

/* The first three arguments of futex(2): the address, the operation and the value. */
#if defined(__x86_64__)
#define FUTEX_REGS	"--user-regs=di,si,dx"
#elif defined(__aarch64__)
#define FUTEX_REGS	"--user-regs=x0,x1,x2"
#else
#define FUTEX_REGS	NULL
#endif

#define MAX_OWN_ARGS	(24 + 2 * NR_TRACEPOINTS)

#define MAX_SPANS	16

/* Of each CPU's buffer. */
#define MAX_PAGES	1024
#define MIN_PAGES	256
#define RING_SIZE	(8 << 20)

/* What the user's own options for perf record ask for. */
struct request {
	bool waits;
	bool tracepoints;
	bool quiet;
	int verbose;
	bool user_frames;
	bool dwarf;
	bool kernel_frames_only;
	bool user_regs;
	bool some_tasks;
	bool some_cpus;
	bool own_events;
	bool build_ids;
	bool overwrite;
	bool tail_synthesize;
	bool command;
	const char *spans[MAX_SPANS];
	int nr_spans;
	const char *output;
	const char *pages;
	const char *clock;
	/* What follows "fp" in the way to get call chains, or NULL for any other. */
	const char *after_fp;
	struct sched_sampling sampling;
	/* The first option that the BPF recorder cannot honour. */
	const char *not_bpf;
	/* The first that would spoil the recording, and why. */
	const char *refused, *reason;
	/* It is read as it is made, on this machine. */
	bool live;
};

struct args {
	const char **argv;
	int nr;
};

static const char * const sched_record_usage[] = {
	"perf sched record [--waits [--tracepoints] [--span <span>]] [<options>] [--] [<command>]",
	NULL
};

#define OPT_WAITS(value) \
	OPT_BOOLEAN(0, "waits", value, "record just what 'perf sched waits' needs")
#define OPT_SPAN(value) \
	OPT_CALLBACK(0, "span", value, "binary:function", \
		     "with --waits, mark each call; or binary:start,end", note_span)
#define OPT_TRACEPOINTS(value) \
	OPT_BOOLEAN(0, "tracepoints", value, "with --waits, record tracepoints and use no BPF")

static void add(struct args *args, const char *arg)
{
	if (arg)
		args->argv[args->nr++] = arg;
}

static void add_event(struct args *args, const char *event)
{
	add(args, "-e");
	add(args, event);
}

static bool have_tracepoint(enum sched_tracepoint_id id)
{
	return !IS_ERR_OR_NULL(trace_event__tp_format(sched_tracepoints[id].system,
						      sched_tracepoints[id].name));
}

/* Add the rows of the table that have this @need. */
static void add_events(struct args *args, const struct request *req, enum sched_need need)
{
	static char events[NR_TRACEPOINTS][96];

	for (int id = 0; id < NR_TRACEPOINTS; id++) {
		const struct sched_tracepoint *tp = &sched_tracepoints[id];
		char terms[32] = "/call-graph=no/";

		if (tp->need != need || !have_tracepoint(id))
			continue;
		/* User frames would count too. */
		if (tp->frames)
			snprintf(terms, sizeof(terms), "/max-stack=%d/", tp->frames);
		snprintf(events[id], sizeof(events[id]), "%s:%s%s", tp->system, tp->name,
			 tp->frames && req->user_frames ? "" : terms);
		add_event(args, events[id]);
	}
}

/* Whether this process can have an event with these samples. Sets errno if not. */
static bool can_open(u64 sample_type)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_DUMMY,
		.sample_type	= sample_type,
		.exclude_kernel	= 1,
	};
	int fd = sys_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd >= 0 && !close(fd);
}

/* Each hierarchy of cgroup v1 has ids of its own, which would name the wrong groups. */
static bool can_record_cgroups(void)
{
	return cgroup_is_v2("perf_event") > 0 && can_open(PERF_SAMPLE_CGROUP);
}

static bool has_quotas(void)
{
	int slice;

	return !sysctl__read_int("kernel/sched_cfs_bandwidth_slice_us", &slice);
}

static const char *why_no_quotas(const struct request *req, bool cgroups)
{
	/* They could be lifted where nothing is recorded. */
	if (req->some_tasks || req->some_cpus)
		return "that needs all tasks and all CPUs";
	if (!cgroups || cgroup_is_v2("cpu") <= 0)
		return "that needs cgroup v2, and perf's support for it";
	return NULL;
}

static void add_quotas(struct args *args, const struct request *req, bool cgroups)
{
	const char *why_not = why_no_quotas(req, cgroups), *probes;

	if (!has_quotas())
		return;

	if (!why_not && have_tracepoint(TP_THROTTLE)) {
		add_events(args, req, SCHED_NEED_QUOTAS);
	} else if (!why_not) {
		probes = sched_probes__add();
		if (probes)
			add_event(args, probes);
		else if (errno == EACCES || errno == EPERM)
			why_not = "setting kprobes is not permitted";
		else
			why_not = "this kernel has neither tracepoints nor kprobes for them";
	}

	if (why_not && !req->quiet)
		pr_warning("CPU quotas are not recorded: %s.\n"
			   "Time that a thread is throttled will look like any other wait for a CPU.\n",
			   why_not);
}

static bool can_lock_memory(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct caps[_LINUX_CAPABILITY_U32S_3];

	return perf_event_paranoid() < 0 ||
	       (!syscall(SYS_capget, &header, caps) && (caps[0].effective & 1U << CAP_IPC_LOCK));
}

/*
 * The kernel allows kernel.perf_event_mlock_kb for each CPU, and RLIMIT_MEMLOCK on
 * top. The first goes to perf's side-band events, or else is its default.
 */
static const char *buffer_size(void)
{
	unsigned long pages = MAX_PAGES, nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	static char option[40];
	struct rlimit limit;

	if (!can_lock_memory() && !getrlimit(RLIMIT_MEMLOCK, &limit)) {
		while (pages >= MIN_PAGES && (pages + 1) * nr_cpus > limit.rlim_cur / page_size)
			pages /= 2;
	}
	snprintf(option, sizeof(option), "--mmap-pages=%lu", pages);
	return pages >= MIN_PAGES ? option : NULL;
}

/* What both recorders need. */
static void add_system_wide(struct args *args, const struct request *req, bool cgroups)
{
	if (!req->quiet && !sched_kallsyms__visible())
		pr_warning("The kernel's addresses are hidden, so waits will have no causes.\n"
			   "Those need root or CAP_SYSLOG, and the sysctl kernel.kptr_restrict below 2.\n");

	add(args, "--all-cpus");
	add(args, "--no-period");
	/* This is run on overloaded machines, where reading the maps can be slow. */
	add(args, "--proc-map-timeout=60000");
	if (cgroups)
		add(args, "--all-cgroups");
}

static void add_tracepoints(struct args *args, const struct request *req)
{
	bool cgroups = can_record_cgroups();

	add_system_wide(args, req, cgroups);
	add(args, buffer_size());
	add_events(args, req, SCHED_NEED_ALWAYS);
	if (!have_tracepoint(TP_WAKING))
		add_events(args, req, SCHED_NEED_NO_WAKING);
	add_quotas(args, req, cgroups);
	if (sched_statedump__arm())
		add_events(args, req, SCHED_NEED_DUMP);

	if (!req->user_frames)
		add(args, "--kernel-callchains");
	/* DWARF takes all of them. */
	if (!req->user_regs && !(req->user_frames && req->dwarf))
		add(args, FUTEX_REGS);
}

static int add_switch_events(struct args *args, const struct request *req)
{
	if (!req->command && !req->some_tasks) {
		pr_err("The scheduler's tracepoints are not available to this user.\n"
		       "Run as root, or give a command, whose own switches can then be recorded.\n");
		return -EACCES;
	}

	if (!req->quiet)
		pr_warning("No access to tracepoints, so recording only this workload's switches (--switch-events): causes and wakers need root.\n");
	add_event(args, "dummy:u");
	add(args, "--switch-events");
	add(args, "--sample-cpu");
	add(args, "--timestamp");
	add(args, "--synth=mmap");
	return 0;
}

static void started(struct perf_data *data)
{
	sched_statedump__start();
	sched_record_output__started(data);
}

/*
 * A time with the events off would leave no trace, and pass for part of a wait. So
 * keep them on and pause their buffers, for the kernel to report them as lost.
 */
static void toggled(struct evlist *evlist, bool enabled)
{
	struct evsel *switches = evlist__first(evlist);
	struct xyarray *fds = switches->core.fd;

	if (!enabled && !switches->disabled)
		return;

	for (int cpu = 0; cpu < xyarray__max_x(fds); cpu++) {
		for (int thread = 0; thread < xyarray__max_y(fds); thread++) {
			const int *fd = xyarray__entry(fds, cpu, thread);

			ioctl(*fd, PERF_EVENT_IOC_PAUSE_OUTPUT, !enabled);
		}
	}
	if (!enabled)
		evlist__enable(evlist);
}

static int find_spans(const struct request *req)
{
	int err = 0;

	if (req->nr_spans && req->some_tasks) {
		pr_err("--span needs a recording of all tasks. Choose among them afterwards, with 'perf sched why --pid'.\n");
		return -EINVAL;
	}
	for (int i = 0; i < req->nr_spans && !err; i++)
		err = sched_span_probes__add(req->spans[i]);
	return err;
}

static bool is_system_wide(const struct request *req)
{
	return !req->some_tasks && !req->some_cpus && perf_event_paranoid_check(-1) &&
	       have_tracepoint(TP_SWITCH);
}

#ifdef HAVE_BPF_SKEL
static void finished_batches(struct perf_data *data)
{
	sched_record_output__finished(data);
	sched_bpf__new_file();
}

/* Returns 0 if -m is wrong, which perf record will say. */
static size_t ring_size(const struct request *req)
{
	unsigned int pages = 0;
	bool was_quiet = quiet;
	char *first;

	if (!req->pages)
		return RING_SIZE;

	first = strndup(req->pages, strcspn(req->pages, ","));
	quiet = true;
	if (!first || __evlist__parse_mmap_pages(&pages, first))
		pages = 0;
	quiet = was_quiet;
	free(first);
	return pages ? max_t(size_t, (size_t)pages * page_size, SCHED_RING_MIN_SIZE) : 0;
}

/* Returns the option that stands in the way, if any. */
static const char *set_up_programs(struct sched_programs *p, const struct request *req)
{
	const char *clock = req->clock ?: "mono";
	int max_stack = min(sysctl__max_stack(), SCHED_REC_MAX_FRAMES);

	p->ring_size = ring_size(req);
	if (!p->ring_size || p->ring_size > SCHED_RING_MAX_SIZE)
		return "mmap-pages";

	if (!strncasecmp(clock, "CLOCK_", strlen("CLOCK_")))
		clock += strlen("CLOCK_");
	if (!strcasecmp(clock, "boot") || !strcasecmp(clock, "boottime"))
		p->clock = CLOCK_BOOTTIME;
	else if (!strcasecmp(clock, "mono") || !strcasecmp(clock, "monotonic"))
		p->clock = CLOCK_MONOTONIC;
	else
		return "clockid";

	if (req->user_frames) {
		char *end = NULL;
		long depth = !req->after_fp ? 0 : *req->after_fp != ',' ? max_stack :
			     strtol(req->after_fp + 1, &end, 0);

		if (depth <= 0 || depth > max_stack || (end && *end))
			return "call-graph";
		p->user_frames = req->kernel_frames_only ? 0 : depth;
	}

	p->cgroups = can_record_cgroups();
	p->quotas = has_quotas() && !why_no_quotas(req, p->cgroups);
	return req->not_bpf;
}

/* Returns false if it is left to the tracepoints. */
static bool add_bpf(struct args *args, const struct request *req)
{
	static struct record_observer observer = {
		.configured	= sched_bpf__configured,
		.enabled	= sched_bpf__enabled,
		.started	= sched_record_output__started,
		.toggled	= sched_bpf__toggled,
		.drain		= sched_bpf__drain,
	};
	static struct sched_programs programs;
	const char *why_not = set_up_programs(&programs, req);

	if (why_not) {
		pr_debug("Using tracepoints, for the sake of --%s.\n", why_not);
		return false;
	}
	why_not = sched_bpf__begin(&programs, req->some_cpus);
	if (why_not) {
		if (!req->quiet && have_tracepoint(TP_SWITCH))
			pr_warning("Recording tracepoints, which cost more than BPF, as %s.\n",
				   why_not);
		return false;
	}

	add_system_wide(args, req, programs.cgroups);
	add(args, "--sample-identifier");
	add(args, req->clock ? NULL : "--clockid=monotonic");
	add(args, req->own_events ? NULL : "--no-bpf-event");
	/* The batches show no sign of which programs have samples. */
	add(args, req->build_ids ? NULL : "--buildid-mmap");
	add_event(args, sched_bpf__events());
	if (!programs.quotas)
		add_quotas(args, req, programs.cgroups);

	observer.finished = req->live ? NULL : finished_batches;
	record_observer = &observer;
	return true;
}
#else
static bool add_bpf(struct args *args __maybe_unused, const struct request *req __maybe_unused)
{
	return false;
}

#define sched_bpf__end()
#endif

static int add_recorder(struct args *args, const struct request *req)
{
	if (!perf_event_paranoid_check(-1))
		return add_switch_events(args, req);
	if (!req->tracepoints && add_bpf(args, req))
		return 0;
	if (!have_tracepoint(TP_SWITCH))
		return add_switch_events(args, req);
	add_tracepoints(args, req);
	return 0;
}

static int record_waits(int argc, const char **argv, const struct request *req)
{
	static const struct record_observer saved = {
		.configured	= sched_sampler__configured,
		.started	= started,
		.finished	= sched_record_output__finished,
		.toggled	= toggled,
	};
	static const struct record_observer live = {
		.configured	= sched_sampler__configured,
		.started	= started,
	};
	struct args args = {};
	const char *clock;
	int err;

	if (req->refused) {
		pr_err("--waits cannot be used with %s: %s.\n", req->refused, req->reason);
		return -EINVAL;
	}
	/* Debian's level 3 shuts out CAP_PERFMON too. */
	if (!can_open(0) && errno == EACCES && perf_event_paranoid() > 2) {
		pr_err("Recording is not permitted, as kernel.perf_event_paranoid is %d.\n"
		       "Run as root, or lower it: sysctl kernel.perf_event_paranoid=2\n",
		       perf_event_paranoid());
		return -EACCES;
	}

	err = sched_sampler__begin(&req->sampling, req->quiet, &clock) ?: find_spans(req) ?:
	      req->live ? 0 : sched_record_output__begin(req->output, is_system_wide(req));
	if (err) {
		sched_span_probes__exit();
		return err;
	}
	record_observer = req->live ? &live : &saved;

	args.argv = calloc(MAX_OWN_ARGS + argc, sizeof(*args.argv));
	if (!args.argv)
		return -ENOMEM;

	add(&args, "record");
	/* perf record counts these again. */
	verbose += req->verbose;
	err = add_recorder(&args, req);
	verbose -= req->verbose;

	if (clock)
		add_event(&args, clock);
	if (req->nr_spans)
		add_event(&args, sched_span_probes__arm());
	for (int i = 1; i < argc; i++)
		add(&args, argv[i]);
	if (!err)
		err = cmd_record(args.nr, args.argv);

	sched_bpf__end();
	sched_statedump__finish();
	sched_probes__remove();
	sched_span_probes__exit();
	free(args.argv);
	return sched_record_output__end() ?: err;
}

static void note_call_graph(struct request *req, const char *way)
{
	/* It must outlive the configuration. */
	static char after_fp[32];

	req->dwarf = strstarts(way, "dwarf");
	req->after_fp = strstarts(way, "fp") ? after_fp : NULL;
	if (req->after_fp)
		scnprintf(after_fp, sizeof(after_fp), "%s", way + strlen("fp"));
}

static int note_config(const char *var, const char *value, void *arg)
{
	struct request *req = arg;

	if (value && (!strcmp(var, "record.call-graph") || !strcmp(var, "call-graph.record-mode")))
		note_call_graph(req, value);
	if (!strcmp(var, "record.aio"))
		req->not_bpf = "aio";
	return 0;
}

static void refuse(struct request *req, const char *option, const char *reason)
{
	if (!req->refused) {
		req->refused = option;
		req->reason = reason;
	}
}

/* These would make a recording that seems whole, and gives wrong answers or none. */
static void check_option(struct request *req, const char *name, const char *arg, bool unset)
{
	static const char every[] =
		"it needs every switch and wakeup. -F gives the rate of samples";
	static const char frames[] = "causes are told from the kernel's frames";
	static const char filter[] =
		"it would drop scheduler events. Give it after the -e that it is for";

	if (unset) {
		if (!strcmp(name, "timestamp"))
			refuse(req, "--no-timestamp", "waits are told from the times of events");
	} else if (!strcmp(name, "count") && strcmp(arg, "1")) {
		refuse(req, "-c", every);
	} else if (!strcmp(name, "no-samples")) {
		refuse(req, "-n", "it needs every switch and wakeup");
	} else if (!strcmp(name, "all-user")) {
		refuse(req, "--all-user", "the scheduler's events are the kernel's");
	} else if (!strcmp(name, "user-callchains")) {
		refuse(req, "--user-callchains", frames);
	} else if (!strcmp(name, "call-graph") && strstarts(arg, "fp,") && atoi(arg + 3) > 0 &&
		   atoi(arg + 3) < SCHED_SLEEP_FRAMES) {
		refuse(req, "a --call-graph of under " __stringify(SCHED_SLEEP_FRAMES) " frames",
		       frames);
	} else if (!strcmp(name, "filter") && !req->own_events) {
		refuse(req, "--filter", filter);
	} else if (!strcmp(name, "exclude-perf") && !req->own_events) {
		refuse(req, "--exclude-perf", filter);
	} else if (!strcmp(name, "delay") && strchr(arg, '-') != strrchr(arg, '-')) {
		refuse(req, "several ranges in -D", "the time between them would pass for waits");
	}
}

/* Either puts off the list of events and the maps of running programs to the end. */
static void check_order(struct request *req)
{
	if (req->tail_synthesize && !req->overwrite)
		refuse(req, "--tail-synthesize", "running programs would be named too late");
	else if (req->overwrite && sched_record_output__is_pipe(req->output))
		refuse(req, "--overwrite to a pipe", "its events would be listed after their use");
}

/* Any other asks for more in each sample, for some tasks only, or for other buffers. */
static bool bpf_honours(const char *name, bool unset)
{
	static const char * const options[] = {
		"affinity", "all-cgroups", "*buildid*", "call-graph", "clockid",
		"compression-level", "control", "count", "cpu", "debuginfod", "delay", "dry-run",
		"event", "exclude-perf",
		"filter", "freq", "kcore", "kernel-callchains", "max-size", "mmap-*", "namespaces",
		"no-bpf-event", "no-inherit", "num-thread-synthesize", "output", "pfm-events",
		"proc-map-timeout", "quiet", "raw-samples", "realtime", "sample-cpu",
		"sample-identifier", "strict-freq", "switch-*", "synth", "timestamp",
		"timestamp-filename", "verbose", "vmlinux",
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		if (strglobmatch(name, options[i]))
			return !unset ||
			       (strcmp(name, "sample-identifier") && strcmp(name, "clockid"));
	}
	return !strcmp(name, "all-cpus") && !unset;
}

static void note_sampling(struct sched_sampling *want, const char *name, const char *arg,
			  bool unset)
{
	if (!strcmp(name, "freq"))
		want->freq = arg;
	if (!strcmp(name, "cpu"))
		want->cpus = arg;
	if (!strcmp(name, "strict-freq"))
		want->strict = !unset;
	if (!strcmp(name, "per-thread"))
		want->per_thread = !unset;
}

static int note_option(const struct option *opt, const char *arg, int unset)
{
	const char *name = opt->long_name ?: "";
	struct request *req = opt->value;

	if (opt->short_name == 'g' || !strcmp(name, "call-graph"))
		req->user_frames = !unset;
	if (!strcmp(name, "call-graph") && arg)
		note_call_graph(req, arg);
	if (!strcmp(name, "kernel-callchains"))
		req->kernel_frames_only = !unset;
	if (!strcmp(name, "mmap-pages"))
		req->pages = arg;
	if (!strcmp(name, "clockid"))
		req->clock = arg;
	if (opt->short_name != 'g' && !bpf_honours(name, unset))
		req->not_bpf = req->not_bpf ?: name;
	if (!strcmp(name, "verbose") && !unset)
		req->verbose++;
	if (!strcmp(name, "quiet"))
		req->quiet = !unset;
	if (!strcmp(name, "overwrite"))
		req->overwrite = !unset;
	if (!strcmp(name, "tail-synthesize"))
		req->tail_synthesize = !unset;
	if (!strcmp(name, "output"))
		req->output = unset ? NULL : arg;
	check_option(req, name, arg, unset);
	note_sampling(&req->sampling, name, arg, unset);
	req->sampling.chains = req->user_frames;

	req->build_ids |= !!strstr(name, "buildid");
	req->own_events |= !strcmp(name, "event");
	req->some_tasks |= !strcmp(name, "all-cpus") && unset;
	req->user_regs |= !strcmp(name, "user-regs");
	req->some_cpus |= !strcmp(name, "cpu");
	req->some_tasks |= !strcmp(name, "pid") || !strcmp(name, "tid") ||
			   !strcmp(name, "uid") || !strcmp(name, "cgroup");
	return 0;
}

static int note_span(const struct option *opt, const char *arg, int unset)
{
	struct request *req = opt->value;

	if (unset)
		return -1;
	if (req->nr_spans == MAX_SPANS)
		refuse(req, "more than " __stringify(MAX_SPANS) " of --span",
		       "each slows the program");
	else
		req->spans[req->nr_spans++] = arg;
	return 0;
}

/* perf record does not know --span. Returns the new @argc. */
static int remove_spans(int argc, const char **argv, const struct request *req)
{
	int kept = 0, span = 0;

	for (int i = 0; i < argc; i++) {
		const char *value = span < req->nr_spans ? req->spans[span] : NULL;
		const char *equals = strchr(argv[i], '=');

		/* It is a word of its own, or follows "--span=". */
		if (value == argv[i])
			kept--;
		if (value == argv[i] || (equals && value == equals + 1))
			span++;
		else
			argv[kept++] = argv[i];
	}
	argv[kept] = NULL;
	return kept;
}

/*
 * Only perf record's own options can tell which words are options, which are
 * their values, and where the command begins. Parse with a copy of them that
 * does nothing.
 */
static int find_options(int argc, const char **argv, struct request *req)
{
	const char **args = memdup(argv, (argc + 1) * sizeof(*argv));
	struct option *options;
	size_t nr = 0;

	while (record_options[nr].type != OPTION_END)
		nr++;
	options = calloc(nr + 4, sizeof(*options));

	if (args && options) {
		for (size_t i = 0; i < nr; i++) {
			options[i] = record_options[i];
			if (options[i].type < OPTION_STRING)
				options[i].flags |= PARSE_OPT_NOARG;
			options[i].type = OPTION_CALLBACK;
			options[i].callback = note_option;
			options[i].value = req;
			options[i].set = NULL;
		}
		options[nr] = (struct option)OPT_WAITS(&req->waits);
		options[nr + 1] = (struct option)OPT_SPAN(req);
		options[nr + 2] = (struct option)OPT_TRACEPOINTS(&req->tracepoints);
		req->after_fp = "";
		perf_config(note_config, req);
		req->command = parse_options(argc, args, options, sched_record_usage,
					     PARSE_OPT_STOP_AT_NON_OPTION);
		check_order(req);
	}

	free(args);
	free(options);
	return args && options ? 0 : -ENOMEM;
}

/* Does not return if the options begin with -h. */
static void offer_help(int argc, const char **argv)
{
	int at = 1 + (argc > 1 && !strcmp(argv[1], "--waits"));
	bool waits, tracepoints;
	const struct option options[] = {
		OPT_WAITS(&waits),
		OPT_SPAN(NULL),
		OPT_TRACEPOINTS(&tracepoints),
		OPT_PARENT(record_options)
	};

	if (at < argc && (!strcmp(argv[at], "-h") || !strcmp(argv[at], "--help")))
		parse_options(argc, argv, options, sched_record_usage,
			      PARSE_OPT_STOP_AT_NON_OPTION);
}

static int find_word(int argc, const char **argv, const char *word)
{
	int at = 1;

	while (at < argc && strcmp(argv[at], word))
		at++;
	return at;
}

/* perf record does not know our own options. Returns the new @argc. */
static int remove_option(int argc, const char **argv, const char *option)
{
	int at = find_word(argc, argv, option);

	if (at >= argc)
		return argc;
	memmove(argv + at, argv + at + 1, (argc - at) * sizeof(*argv));
	return argc - 1;
}

int sched_record__live(int argc, const char **argv)
{
	struct request req = { .live = true };

	return find_options(argc, argv, &req) ?:
	       record_waits(remove_spans(argc, argv, &req), argv, &req);
}

/* Without --waits, this is @plain. */
int cmd_sched_record(int argc, const char **argv, int (*plain)(int argc, const char **argv))
{
	struct request req = {};

	offer_help(argc, argv);
	if (find_word(argc, argv, "--waits") < argc && find_options(argc, argv, &req))
		return -ENOMEM;
	if (!req.waits)
		return plain(argc, argv);

	argc = remove_option(argc, argv, "--waits");
	if (req.tracepoints)
		argc = remove_option(argc, argv, "--tracepoints");
	return record_waits(remove_spans(argc, argv, &req), argv, &req);
}
