// SPDX-License-Identifier: GPL-2.0
/*
 * Most samples have only kernel frames, which mean the same at any time, and are
 * dealt with as they are read. Only the others wait for their turn among the maps.
 */
#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/err.h>
#include <linux/zalloc.h>
#include "util/callchain.h"
#include "util/compat.h"
#include "util/data.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/perf_regs.h"
#include "util/sample.h"
#include "util/sched/source/perf-data/decode.h"
#include "util/sched/source/perf-data/plain.h"
#include "util/session.h"
#include "util/stacks/chain.h"
#include "util/symbol.h"
#include "util/tool.h"
#include "kallsyms.h"
#include "namer.h"
#include "spaces.h"

/* What is known of a kernel address or chain. */
#define SEEN		1
#define IN_FUTEX	2

#define ARM64_LR	30

struct namer {
	struct perf_tool tool;
	struct perf_session *session;
	struct sched_kallsyms *kallsyms;
	struct names_writer writer;
	struct sched_spaces spaces;
	struct stack_table kernel_addrs, kernel_chains;
	struct perf_sample plain;
	bool started;
	u16 e_machine;
	int out;
	/* Those of one sample. */
	struct sched_address addrs[STACK_MAX_FRAMES];
	size_t nr;
};

static struct namer *namer_of(const struct perf_tool *tool)
{
	return container_of(tool, struct namer, tool);
}

/* A pipe has listed its events by its first sample or round. */
static void start(struct namer *n)
{
	struct evsel *evsel;

	if (n->started || !n->session->evlist)
		return;
	n->started = true;
	n->e_machine = perf_session__e_machine(n->session, NULL);
	n->writer.flags = NAMES_USER | (sched_kallsyms__visible() ? NAMES_KERNEL : 0);

	evlist__for_each_entry(n->session->evlist, evsel) {
		if (evsel->core.ids)
			n->writer.id = evsel->core.id[0];
		if (evsel__has_stack_dumps(evsel) || evsel__has_branch_callstack(evsel))
			n->writer.flags &= ~NAMES_USER;
	}
}

/* These two return SEEN, perhaps with IN_FUTEX, or an error. */
static int write_kernel_address(struct namer *n, u64 addr)
{
	struct stack_entry *entry = stack_table__findnew(&n->kernel_addrs, &addr, sizeof(addr));
	const char *name;
	int err;

	if (!entry || entry->value)
		return entry ? (int)entry->value : -ENOMEM;

	err = sched_kallsyms__write(n->kallsyms, &n->writer, addr, &name);
	entry->value = SEEN | (strstr(name, "futex") ? IN_FUTEX : 0);
	return err ?: (int)entry->value;
}

static int write_kernel_chain(struct namer *n, const u64 *ips, size_t nr)
{
	struct stack_entry *entry;

	/* Without names, any call may be futex(2). */
	if (!(n->writer.flags & NAMES_KERNEL))
		return SEEN | IN_FUTEX;

	entry = stack_table__findnew(&n->kernel_chains, ips, nr * sizeof(*ips));
	if (!entry || entry->value)
		return entry ? (int)entry->value : -ENOMEM;

	for (size_t i = 0; i < nr; i++) {
		int ret = write_kernel_address(n, ips[i]);

		if (ret < 0)
			return ret;
		entry->value |= ret;
	}
	return entry->value;
}

static void add_address(struct namer *n, enum names_entry kind, u64 addr)
{
	n->addrs[n->nr++] = (struct sched_address){ addr, kind };
}

static void add_register(struct namer *n, struct perf_sample *sample, enum names_entry kind, int id)
{
	struct regs_dump *regs = perf_sample__user_regs(sample);
	u64 value;

	if (regs && regs->abi == PERF_SAMPLE_REGS_ABI_64 && !perf_reg_value(&value, regs, id))
		add_address(n, kind, value);
}

/* Writes the kernel's names for @sample, and lists its user addresses. */
static int read_sample(struct namer *n, struct perf_sample *sample, u8 cpumode)
{
	const struct ip_callchain *chain = sample->callchain;
	const int *futex_regs = sched_layout__futex_regs(sample->evsel, n->e_machine);
	u64 at = 0, nr = chain ? chain->nr : 0;
	bool user = n->writer.flags & NAMES_USER;
	int ret = 0;

	n->nr = 0;
	if (nr && chain->ips[0] == PERF_CONTEXT_KERNEL) {
		for (at = 1; at < nr && chain->ips[at] < PERF_CONTEXT_MAX;)
			at++;
		ret = write_kernel_chain(n, chain->ips + 1, at - 1);
	}
	if (ret > 0 && (ret & IN_FUTEX) && futex_regs)
		add_register(n, sample, NAMES_VARIABLE, futex_regs[0]);

	/* A chain begins with it, unless that part was left out. */
	if (ret >= 0 && at < 2 && cpumode == PERF_RECORD_MISC_KERNEL)
		ret = write_kernel_chain(n, &sample->ip, 1);
	if (user && cpumode == PERF_RECORD_MISC_USER && sample->ip) {
		add_address(n, NAMES_FRAME, sample->ip);
		add_address(n, NAMES_FILE, sample->ip);
	}

	/* A deferred chain has no mark of its context, and leaves a cookie in its place. */
	for (; user && at < nr && chain->ips[at] != PERF_CONTEXT_USER_DEFERRED; at++) {
		if (chain->ips[at] < PERF_CONTEXT_MAX)
			add_address(n, NAMES_FRAME, chain->ips[at]);
	}

	/* perf takes the caller of a leaf from there. */
	if (user && n->e_machine == EM_AARCH64 && futex_regs)
		add_register(n, sample, NAMES_FRAME, ARM64_LR);
	return min(ret, 0);
}

static int claim_sample(struct perf_session *session, union perf_event *event,
			u64 offset __maybe_unused, const char *path __maybe_unused)
{
	u8 cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct evsel *evsel = evlist__event2evsel(session->evlist, event);
	struct namer *n = namer_of(session->tool);

	start(n);
	if (cpumode != PERF_RECORD_MISC_KERNEL || !evsel || !sched_plain__fits(evsel) ||
	    !sched_plain__parse(evsel, event, &n->plain))
		return 0;
	return read_sample(n, &n->plain, cpumode) ?: !n->nr;
}

static int process_sample(const struct perf_tool *tool, union perf_event *event __maybe_unused,
			  struct perf_sample *sample, struct machine *machine)
{
	struct namer *n = namer_of(tool);
	int err = machine ? read_sample(n, sample, sample->cpumode) : 0;

	if (err || !machine || !n->nr)
		return err;
	return sched_spaces__write(&n->spaces, machine, sample, n->addrs, n->nr);
}
DEFINE_SAMPLE_OP(process_sample)

static int process_mmap(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine)
{
	int err;

	if (sample->cpumode != PERF_RECORD_MISC_USER)
		return 0;
	err = event->header.type == PERF_RECORD_MMAP ?
	      perf_event__process_mmap(tool, event, sample, machine) :
	      perf_event__process_mmap2(tool, event, sample, machine);
	return err ?: sched_spaces__mapped(&namer_of(tool)->spaces, machine, event);
}

static int process_fork_or_exit(const struct perf_tool *tool, union perf_event *event,
				struct perf_sample *sample, struct machine *machine)
{
	if (event->fork.pid == event->fork.tid)
		sched_spaces__forget(&namer_of(tool)->spaces, event->fork.pid);
	if (event->header.type == PERF_RECORD_FORK)
		return perf_event__process_fork(tool, event, sample, machine);
	return perf_event__process_exit(tool, event, sample, machine);
}

static int process_feature(const struct perf_tool *tool, struct perf_session *session,
			   union perf_event *event)
{
	if (event->feat.feat_id != HEADER_ARCH && event->feat.feat_id != HEADER_COMPRESSED)
		return 0;
	return perf_event__process_feature(tool, session, event);
}
DEFINE_SESSION_OP(process_feature)

static int send_names(struct namer *n)
{
	struct strbuf *records = &n->writer.records;
	int err;
	u64 len;

	start(n);
	err = names_writer__flush(&n->writer);
	len = records->len;
	if (!err &&
	    (writen(n->out, &len, sizeof(len)) < 0 || writen(n->out, records->buf, len) < 0))
		err = -errno;
	records->len = 0;
	n->kallsyms->stale = true;
	return err;
}

/* The session would keep all that it has unpacked. What waits in its queue is a copy. */
static void free_unpacked(struct decomp_data *data)
{
	while (data->decomp != data->decomp_last) {
		struct decomp *first = data->decomp;

		data->decomp = first->next;
		munmap(first, first->mmap_len);
	}
}

static int process_round(const struct perf_tool *tool, union perf_event *event,
			 struct ordered_events *oe)
{
	struct namer *n = namer_of(tool);
	int err = perf_event__process_finished_round(tool, event, oe);

	free_unpacked(&n->session->decomp_data);
	return err || n->out < 0 ? err : send_names(n);
}

static void init_tool(struct perf_tool *tool)
{
	perf_tool__init(tool, /*ordered_events=*/true);
	tool->no_warn		= true;
	tool->merge_deferred_callchains = false;
	tool->sched_batches	= SCHED_BATCHES_NAMES;
	tool->claim_sample	= claim_sample;
	tool->sample		= TOOL_OP(process_sample);
	tool->callchain_deferred = TOOL_OP(process_sample);
	tool->mmap		= process_mmap;
	tool->mmap2		= process_mmap;
	tool->fork		= process_fork_or_exit;
	tool->exit		= process_fork_or_exit;
	tool->finished_round	= process_round;
	tool->attr		= perf_event__process_attr;
	tool->tracing_data	= perf_event__process_tracing_data;
	tool->feature		= TOOL_OP(process_feature);
}

/* All or nothing, as a reader refuses names that are cut short. */
static int append_names(struct namer *n, int fd)
{
	s64 offset = perf_session__names_offset(n->session);
	const struct strbuf *records = &n->writer.records;
	int err = offset < 0 ? offset : names_writer__flush(&n->writer);

	if (!err && pwrite(fd, records->buf, records->len, offset) != (ssize_t)records->len)
		err = ftruncate(fd, n->session->data->file.size) ? -errno : -ENOSPC;
	return err;
}

static int name_recording(struct sched_kallsyms *kallsyms, struct perf_data *data, int out,
			  bool pipe)
{
	struct namer *n = zalloc(sizeof(*n));
	int err;

	if (!n)
		return -ENOMEM;
	n->kallsyms = kallsyms;
	n->out = pipe ? out : -1;
	sched_spaces__init(&n->spaces, &n->writer);
	init_tool(&n->tool);

	n->session = perf_session__new(data, &n->tool);
	if (IS_ERR(n->session)) {
		err = PTR_ERR(n->session);
	} else {
		ordered_events__set_copy_on_queue(&n->session->ordered_events, true);
		err = symbol__init(NULL) ? -EINVAL : perf_session__process_events(n->session);
		start(n);
		err = err ?: names_writer__flush(&n->writer);
		n->writer.flags |= NAMES_LAST;
		if (!err)
			err = pipe ? send_names(n) : append_names(n, out);
		perf_session__delete(n->session);
	}

	n->plain.evsel = NULL;	/* it holds no reference */
	perf_sample__exit(&n->plain);
	stack_table__exit(&n->kernel_addrs);
	stack_table__exit(&n->kernel_chains);
	sched_spaces__exit(&n->spaces);
	names_writer__exit(&n->writer);
	free(n);
	return err;
}

int sched_namer__file(struct sched_kallsyms *kallsyms, const char *path, int fd)
{
	struct perf_data data = { .path = path, .mode = PERF_DATA_MODE_READ, .force = true };

	return name_recording(kallsyms, &data, fd, /*pipe=*/false);
}

int sched_namer__pipe(struct sched_kallsyms *kallsyms, int in, int out)
{
	struct perf_data data = { .path = "-", .mode = PERF_DATA_MODE_READ, .file.fd = in };

	return name_recording(kallsyms, &data, out, /*pipe=*/true);
}
