// SPDX-License-Identifier: GPL-2.0
/* Resolve the call chains of scheduler events, each distinct one once. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include "util/addr_location.h"
#include "util/callchain.h"
#include "util/compat.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/sample.h"
#include "util/stacks/frames.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "chains.h"
#include "data-symbol.h"

/* The tracepoint's own function is among this many innermost frames. */
#define TRACEPOINT_DEPTH 4

/* What follows each entry in the tables. */
struct chain {
	bool resolved;
	u64 generation;
	struct sched_chain result;
	const char *variable;
};

void sched_chains__init(struct sched_chains *chains, struct sched_source *src)
{
	*chains = (struct sched_chains){ .src = src };
	for (int kind = 0; kind < SCHED_NR_CHAIN_KINDS; kind++)
		chains->chains[kind].nr_private = DIV_ROUND_UP(sizeof(struct chain), sizeof(u64));
}

void sched_chains__exit(struct sched_chains *chains)
{
	for (int kind = 0; kind < SCHED_NR_CHAIN_KINDS; kind++)
		stack_table__exit(&chains->chains[kind]);
	stack_frames__delete(chains->stacks);
	names_reader__exit(&chains->names);
}

/* @pid says whose user frames it has, if any; it may be a NAMES_SPACE instead. */
static struct chain *findnew_chain(struct sched_chains *chains, enum sched_chain_kind kind, u32 pid,
				   const u64 *ips, size_t nr)
{
	struct stack_table *table = &chains->chains[kind];
	struct stack_entry *entry;

	if (nr >= ARRAY_SIZE(chains->key))
		return NULL;
	chains->key[0] = pid;
	memcpy(chains->key + 1, ips, nr * sizeof(*ips));
	entry = stack_table__findnew(table, chains->key, (nr + 1) * sizeof(*ips));
	return entry ? stack_table__private(table, entry) : NULL;
}

static int intern_name(struct sched_chains *chains, const char *name, const char **kept)
{
	*kept = name ? sched_source__intern(chains->src, name, strlen(name)) : NULL;
	return name && !*kept ? -ENOMEM : 0;
}

/*
 * How many of the innermost frames are there only for the tracing. On arm64, two lie
 * between a scheduler's tracepoint and our BPF program, unless one ends in a jump, so
 * the program cannot tell. And a tracepoint's own chain there has its first frame twice.
 */
static size_t nr_tracer_frames(const char **funcs, size_t nr)
{
	size_t i = 0;

	while (i < nr && funcs[i] &&
	       (strstarts(funcs[i], "bpf_") || strstarts(funcs[i], "__bpf_trace_")))
		i++;
	if (!i && nr > 1 && funcs[0] && funcs[1] && !strcmp(funcs[0], funcs[1]))
		i++;
	if (i == nr || !funcs[i])
		return 0;
	return strstr(funcs[i], "_sched") || strstr(funcs[i], "wake_up") ? i : 0;
}

static const struct sched_frames *intern_frames(struct sched_chains *chains, const char **names,
						size_t nr, size_t nr_kernel)
{
	size_t skip = nr_tracer_frames(names, nr_kernel);

	return sched_source__frames(chains->src, names + skip, nr - skip, nr_kernel - skip);
}

/* The symbols of another kernel would resolve too, and give wrong causes. */
static bool plausible(const char **funcs, size_t nr, enum sched_chain_kind kind)
{
	static const char *const signs[][2] = {
		[SCHED_CHAIN_SLEEP]	= { "schedule", "schedule" },
		[SCHED_CHAIN_WAKEUP]	= { "wake_up", "ttwu" },
		[SCHED_CHAIN_QUOTA]	= { "throttle", "throttle" },
	};
	size_t first = nr_tracer_frames(funcs, nr);

	for (size_t i = first; i < nr && i < first + TRACEPOINT_DEPTH; i++) {
		if (funcs[i] &&
		    (strstr(funcs[i], signs[kind][0]) || strstr(funcs[i], signs[kind][1])))
			return true;
	}
	return false;
}

/* Other calls that wait on a futex, such as futex_waitv(), have other arguments. */
static bool in_futex(const char **funcs, size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		const char *call = funcs[i] ? strstr(funcs[i], "sys_futex") : NULL;

		if (call)
			return !strcmp(call, "sys_futex");
		if (funcs[i] && (!strcmp(funcs[i], "do_futex") ||
				 !strcmp(funcs[i], "futex_wait_restart")))
			return true;
	}
	return false;
}

/*
 * The first lookup in a module fails if its file is not on this machine, though
 * the module has its symbols from kallsyms.
 */
static const char *kernel_function(struct machine *machine, u64 ip)
{
	struct symbol *sym = machine__find_kernel_symbol(machine, ip, NULL) ?:
			     machine__find_kernel_symbol(machine, ip, NULL);

	return sym ? sym->name : NULL;
}

static int resolve_kernel(struct sched_chains *chains, struct machine *machine, struct chain *chain,
			  enum sched_chain_kind kind, const u64 *ips, size_t nr)
{
	const char **funcs = calloc(nr, sizeof(*funcs));
	struct sched_chain *result = &chain->result;
	int err = funcs ? 0 : -ENOMEM;
	bool partial = false;

	kernel_check__end(&chains->check, chains->names.session);
	for (size_t i = 0; i < nr && !err; i++) {
		err = intern_name(chains, kernel_function(machine, ips[i]), &funcs[i]);
		partial |= !funcs[i];
	}

	chain->resolved = true;
	if (!err && kind == SCHED_CHAIN_DUMP) {
		result->frames = sched_source__frames(chains->src, funcs, nr, nr);
		err = result->frames ? 0 : -ENOMEM;
	} else if (!err && plausible(funcs, nr, kind)) {
		chains->nr_resolved[kind]++;
		if (kind == SCHED_CHAIN_SLEEP)
			result->clue = sched_clue__of_sleep(funcs, nr);
		else if (kind == SCHED_CHAIN_WAKEUP)
			result->clue = sched_clue__of_wakeup(funcs, nr);
		if (kind == SCHED_CHAIN_SLEEP && result->clue.cause == SCHED_CAUSE_OTHER)
			chains->nr_partial += partial;
		result->in_futex = in_futex(funcs, nr);
		result->frames = intern_frames(chains, funcs, nr, nr);
		err = result->frames ? 0 : -ENOMEM;
	}
	free(funcs);
	return err;
}

const struct sched_chain *sched_chains__kernel(struct sched_chains *chains, struct machine *machine,
					       const struct perf_sample *sample,
					       enum sched_chain_kind kind)
{
	const struct ip_callchain *raw = sample->callchain;
	struct stack_table *table = &chains->chains[kind];
	static const struct sched_chain none;
	struct chain *chain;
	size_t end = 1;

	if (!raw)
		return &none;

	/* A busy thread mostly repeats itself. */
	if (chains->latest[kind]) {
		struct stack_entry *entry = stack_table__entry(table, chains->latest[kind]);
		size_t next = 1 + entry->len / sizeof(u64);

		if ((next == raw->nr || (next < raw->nr && raw->ips[next] >= PERF_CONTEXT_MAX)) &&
		    raw->ips[0] == PERF_CONTEXT_KERNEL &&
		    !memcmp(entry->key, raw->ips + 1, entry->len))
			return &((struct chain *)stack_table__private(table, entry))->result;
	}

	while (end < raw->nr && raw->ips[end] < PERF_CONTEXT_MAX)
		end++;
	if (end == 1 || raw->ips[0] != PERF_CONTEXT_KERNEL) {
		chains->nr_empty += kind == SCHED_CHAIN_SLEEP &&
				    !sample->evsel->core.attr.exclude_callchain_kernel;
		return &none;
	}

	chains->latest[kind] = stack_table__add(table, raw->ips + 1, (end - 1) * sizeof(u64), 0);
	if (!chains->latest[kind])
		return NULL;
	chain = stack_table__private(table, stack_table__entry(table, chains->latest[kind]));
	if (!chain->resolved && resolve_kernel(chains, machine, chain, kind, raw->ips + 1, end - 1))
		return NULL;
	return &chain->result;
}

static int resolve_whole(struct sched_chains *chains, struct machine *machine,
			 struct perf_sample *sample, const struct sched_frames **frames)
{
	struct stack_names stack;
	const char **names;
	int err;

	kernel_check__end(&chains->check, chains->names.session);
	err = stack_frames__get(chains->stacks, machine, sample, &stack);
	if (err || !stack.nr)
		return err;

	names = calloc(stack.nr, sizeof(*names));
	err = names ? 0 : -ENOMEM;
	for (u32 i = 0; i < stack.nr && !err; i++)
		err = intern_name(chains, stack.name[i], &names[i]);
	*frames = err ? NULL : intern_frames(chains, names, stack.nr, stack.nr_kernel);
	free(names);
	return *frames ? 0 : -ENOMEM;
}

/* With DWARF and LBR, the user frames are not in the raw chain. */
bool sched_chains__must_unwind(const struct perf_sample *sample)
{
	return sample->user_stack.size || sample->branch_stack;
}

int sched_chains__whole(struct sched_chains *chains, struct machine *machine,
			struct perf_sample *sample, u64 generation,
			const struct sched_frames **frames)
{
	const struct ip_callchain *raw = sample->callchain;
	struct chain *chain;
	int err = 0;
	bool user;
	u64 nr;

	if (!raw)
		return 0;
	if (sched_chains__must_unwind(sample))
		return resolve_whole(chains, machine, sample, frames);

	/* A cookie is new each time, and no frame. The deferred part has no context marker. */
	nr = raw->nr - (sample->deferred_callchain && raw->nr);
	user = nr && raw->ips[0] < PERF_CONTEXT_MAX;
	for (u64 i = 0; i < nr; i++)
		user |= raw->ips[i] == PERF_CONTEXT_USER;
	if (!user)
		generation = 0;

	chain = findnew_chain(chains, SCHED_CHAIN_WHOLE, user ? sample->pid : 0, raw->ips, nr);
	if (!chain)
		return -ENOMEM;
	if (!chain->resolved || chain->generation != generation) {
		err = resolve_whole(chains, machine, sample, &chain->result.frames);
		chain->resolved = true;
		chain->generation = generation;
	} else {
		stack_frames__repeat(chains->stacks, sample);
	}
	*frames = chain->result.frames;
	return err;
}

int sched_chains__variable(struct sched_chains *chains, struct machine *machine,
			   struct perf_sample *sample, u64 generation, u64 address,
			   const char **name)
{
	struct chain *chain = findnew_chain(chains, SCHED_CHAIN_VARIABLE, sample->pid, &address, 1);
	struct thread *thread;
	char *found;
	int err = 0;

	if (!chain)
		return -ENOMEM;
	if (!chain->resolved || chain->generation != generation) {
		thread = machine__findnew_thread(machine, sample->pid, sample->tid);
		found = thread ? sched_data_symbol(thread, address) : NULL;
		err = intern_name(chains, found, &chain->variable);
		chain->resolved = true;
		chain->generation = generation;
		free(found);
		thread__put(thread);
	}
	*name = chain->variable;
	return err;
}

static int user_function(struct sched_chains *chains, struct machine *machine,
			 const struct perf_sample *sample, const char **name)
{
	struct names_reader *names = &chains->names;
	struct symbol *sym = NULL;
	struct addr_location al;
	struct thread *thread;
	char *file = NULL;
	int err;

	if (names->flags & NAMES_USER) {
		u32 space = names_reader__space(names, sample->pid, sample->time);
		const char *own = names_reader__find(names, NAMES_FRAME, space, sample->ip) ?:
				  names_reader__find(names, NAMES_VARIABLE, space, sample->ip);

		if (own)
			return intern_name(chains, own, name);
	}

	addr_location__init(&al);
	thread = machine__find_thread(machine, sample->pid, sample->tid);
	if (thread)
		sym = thread__find_symbol(thread, PERF_RECORD_MISC_USER, sample->ip, &al);
	if (thread && !sym)
		file = sched_stripped_file(thread, sample->ip);
	err = intern_name(chains, sym ? sym->name : file, name);
	free(file);
	addr_location__exit(&al);
	thread__put(thread);
	return err;
}

int sched_chains__leaf(struct sched_chains *chains, struct machine *machine,
		       const struct perf_sample *sample, const struct sched_frames **frames)
{
	bool kernel = sample->cpumode == PERF_RECORD_MISC_KERNEL;
	const char *name = NULL;
	int err = 0;

	if (kernel) {
		kernel_check__end(&chains->check, chains->names.session);
		err = intern_name(chains, kernel_function(machine, sample->ip), &name);
	} else if (sample->cpumode == PERF_RECORD_MISC_USER) {
		err = user_function(chains, machine, sample, &name);
	}
	*frames = err ? NULL : sched_source__frames(chains->src, &name, 1, kernel);
	return *frames ? 0 : -ENOMEM;
}

bool sched_chains__has_own_frames(const struct sched_chains *chains,
				  const struct perf_sample *sample)
{
	return chains->src->own_names && (chains->names.flags & NAMES_USER) && sample->callchain &&
	       !sample->evsel->core.attr.exclude_callchain_user;
}

static int resolve_own(struct sched_chains *chains, struct machine *machine, struct chain *chain,
		       u32 space, const struct ip_callchain *raw)
{
	const char **names = calloc(raw->nr, sizeof(*names));
	int err = names ? 0 : -ENOMEM;
	u32 nr = 0, nr_kernel = 0;
	bool kernel = false;

	for (size_t i = 0; i < raw->nr && !err; i++) {
		u64 ip = raw->ips[i];
		const char *name;

		if (ip >= PERF_CONTEXT_MAX) {
			kernel = ip == PERF_CONTEXT_KERNEL && !nr;
			continue;
		}
		name = kernel ? kernel_function(machine, ip) :
				names_reader__find(&chains->names, NAMES_FRAME, space, ip);
		err = intern_name(chains, name, &names[nr++]);
		nr_kernel += kernel;
	}

	chain->resolved = true;
	if (!err && nr > nr_kernel) {
		chain->result.frames = intern_frames(chains, names, nr, nr_kernel);
		err = chain->result.frames ? 0 : -ENOMEM;
	}
	free(names);
	return err;
}

/* Leaves @frames alone if there are no user frames. */
int sched_chains__own(struct sched_chains *chains, struct machine *machine,
		      const struct perf_sample *sample, const struct sched_frames **frames)
{
	const struct ip_callchain *raw = sample->callchain;
	struct chain *chain;
	u32 space;

	if (!raw || !raw->nr || sample->deferred_callchain)
		return 0;

	space = names_reader__space(&chains->names, sample->pid, sample->time);
	chain = findnew_chain(chains, SCHED_CHAIN_OWN, space, raw->ips, raw->nr);
	if (!chain || (!chain->resolved && resolve_own(chains, machine, chain, space, raw)))
		return -ENOMEM;
	*frames = chain->result.frames ?: *frames;
	return 0;
}

int sched_chains__own_variable(struct sched_chains *chains, const struct perf_sample *sample,
			       u64 address, const char **name)
{
	u32 space = names_reader__space(&chains->names, sample->pid, sample->time);
	const char *found = names_reader__find(&chains->names, NAMES_VARIABLE, space, address);

	return intern_name(chains, found, name);
}

/* A symbol table that was cut short can serve the wakeups and not the sleeps. */
static bool lacks_symbols(const struct sched_chains *chains, enum sched_chain_kind kind)
{
	return chains->nr_resolved[kind] * 2 < chains->chains[kind].nr_entries;
}

const char *sched_chains__unnamed(const struct sched_chains *chains)
{
	if (!chains->nr_partial && !lacks_symbols(chains, SCHED_CHAIN_SLEEP) &&
	    !lacks_symbols(chains, SCHED_CHAIN_WAKEUP))
		return NULL;
	if (chains->names.flags & NAMES_KERNEL)
		return "a module was unloaded before the recording ended";
	return kernel_check__why(&chains->check, chains->names.session) ?:
	       "the kernel's symbols do not fit the recording";
}

void sched_chains__warn(const struct sched_chains *chains)
{
	const char *unnamed = sched_chains__unnamed(chains);

	if (!chains->chains[SCHED_CHAIN_SLEEP].nr_entries &&
	    !chains->chains[SCHED_CHAIN_WAKEUP].nr_entries)
		pr_warning("Warning: there are no kernel call chains, so most causes show as 'other'.\n"
			   "         Record with 'perf sched record --waits', or with -g.\n");
	else if (unnamed)
		pr_warning("Warning: kernel symbols are hidden, missing or do not match, so causes are unreliable:\n"
			   "         %s.\n", unnamed);
	if (unnamed && !(chains->names.flags & NAMES_KERNEL))
		pr_warning("         Check the sysctl kernel.kptr_restrict, or use --kallsyms or --vmlinux.\n");

	if (chains->nr_empty)
		pr_warning("Warning: %" PRIu64
			   " sleep%s an empty call chain, so only a wakeup can tell the cause.\n"
			   "         The kernel gives none for a thread that is running a KVM guest.\n",
			   chains->nr_empty, chains->nr_empty > 1 ? "s have" : " has");
	if (chains->stacks)
		stack_frames__warn(chains->stacks);
}
