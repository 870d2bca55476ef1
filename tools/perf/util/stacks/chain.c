// SPDX-License-Identifier: GPL-2.0
/* From a sample's call chain and stack dump to places. */
#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include "util/callchain.h"
#include "util/compat.h"
#include "util/debug.h"
#include "util/evsel.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/util.h"
#include "chain.h"
#ifdef HAVE_LIBDW_SUPPORT
#include "cfi.h"
#include "unwind.h"
#endif

/* The kernel shortens a dump that is larger than this, to fit it in a record. */
#define LARGE_DUMP (56 * 1024)

int stack_chains__init(struct stack_chains *chains, struct perf_session *session, int max_frames)
{
	*chains = (struct stack_chains) {
		.session = session,
		.max_frames = max_frames,
		.kernel_depth = sysctl__max_stack(),
	};
	chains->unwind_depth = chains->kernel_depth;
	stack_places__init(&chains->places);
#ifdef HAVE_LIBDW_SUPPORT
	chains->rules = cfi_rules__new(&chains->places);
	if (!chains->rules)
		return -ENOMEM;
#endif
	return 0;
}

void stack_chains__exit(struct stack_chains *chains)
{
#ifdef HAVE_LIBDW_SUPPORT
	cfi_rules__delete(chains->rules);
#endif
	stack_places__exit(&chains->places);
}

bool evsel__has_stack_dumps(const struct evsel *evsel)
{
	u64 both = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;

	return (evsel->core.attr.sample_type & both) == both;
}

bool stack_chains__can_read(struct stack_chains *chains, struct evsel *evsel)
{
#ifdef HAVE_SKIP_CALLCHAIN_IDX
	return false;
#endif
	if (evsel__has_branch_callstack(evsel))
		return false;
	if (!(evsel->core.attr.sample_type & PERF_SAMPLE_REGS_USER))
		return true;

	/* A pipe has told by now. */
	if (!chains->machine)
		chains->machine = perf_session__e_machine(chains->session, NULL);

	/* With frame pointers, the caller of a leaf is unwound from the link register. */
	if (!evsel__has_stack_dumps(evsel))
		return chains->machine != EM_AARCH64;

	return chains->rules && !evsel->needs_swap &&
	       (chains->machine == EM_X86_64 || chains->machine == EM_AARCH64);
}

void stack_reader__init(struct stack_reader *reader, struct stack_chains *chains)
{
	reader->chains = chains;
	reader->finder.places = &chains->places;
}

void stack_reader__exit(struct stack_reader *reader)
{
#ifdef HAVE_LIBDW_SUPPORT
	stack_unwinder__delete(reader->unwinder);
#endif
	stack_finder__exit(&reader->finder);
}

/* A deferred chain that never came leaves its cookie behind. */
static u64 chain_length(const struct perf_sample *sample)
{
	const struct ip_callchain *chain = sample->callchain;

	if (chain->nr > 1 && chain->ips[chain->nr - 2] == PERF_CONTEXT_USER_DEFERRED &&
	    chain->ips[chain->nr - 1] == sample->deferred_cookie)
		return chain->nr - 2;
	return chain->nr;
}

static bool at_kernel_limit(const struct stack_chains *chains, const struct perf_sample *sample)
{
	u64 limit = sample->evsel->core.attr.sample_max_stack, nr = 0;
	const struct ip_callchain *chain = sample->callchain;
	u64 here = chains->kernel_depth;

	if (!chain || chain->nr <= (limit ?: min_t(u64, here, PERF_MAX_STACK_DEPTH)))
		return false;

	for (u64 i = 0; i < chain->nr; i++)
		nr += chain->ips[i] < PERF_CONTEXT_MAX;

	/* The sysctl is not in the recording, so try the default and this machine's. */
	return limit ? nr == limit : nr == PERF_MAX_STACK_DEPTH || nr == here;
}

void stack_cuts__count(struct stack_cuts *cuts, const struct stack_chains *chains,
		       const struct perf_sample *sample)
{
	cuts->nr++;
	cuts->by_kernel += chains->max_frames < 0 && at_kernel_limit(chains, sample);
}

/* Reads a chain as thread__resolve_callchain() does. Sets @user if it has such frames. */
static int read_recorded(struct stack_finder *finder, const struct perf_sample *sample,
			 u64 *places, int max, bool *user)
{
	const u64 *ips = sample->callchain->ips, *end = ips + chain_length(sample);
	u8 cpumode = PERF_RECORD_MISC_USER;
	int nr = 0;

	while (ips < end && nr < max) {
		u64 ip = *ips++;

		if (likely(ip < PERF_CONTEXT_MAX)) {
			places[nr] = stack_finder__place(finder, cpumode, ip);
			if (!places[nr++])
				return -ENOMEM;
		} else if (ip == PERF_CONTEXT_USER || ip == PERF_CONTEXT_USER_DEFERRED) {
			cpumode = PERF_RECORD_MISC_USER;
			*user = ips < end;
		} else if (ip == PERF_CONTEXT_KERNEL) {
			cpumode = PERF_RECORD_MISC_KERNEL;
		} else if (ip == PERF_CONTEXT_HV) {
			cpumode = PERF_RECORD_MISC_HYPERVISOR;
		} else {
			/* Corrupt, so none of it can be trusted. */
			return 0;
		}
	}
	return nr;
}

#ifdef HAVE_LIBDW_SUPPORT
static int read_dump(struct stack_reader *reader, struct perf_sample *sample, u64 *places,
		     int room)
{
	u64 full_size = min_t(u64, sample->evsel->core.attr.sample_stack_user, LARGE_DUMP);
	const struct stack_chains *chains = reader->chains;
	const struct regs_dump *regs = perf_sample__user_regs(sample);
	enum unwind_end end;
	int nr;

	if (!regs || !regs->regs)
		return 0;

	if (!reader->unwinder)
		reader->unwinder = stack_unwinder__new(chains->rules, &reader->finder);
	if (!reader->unwinder)
		return -ENOMEM;

	if (chains->max_frames < 0)
		room = min(room, chains->unwind_depth);

	nr = stack_unwinder__unwind(reader->unwinder, chains->machine, regs, &sample->user_stack,
				    places, room, &end);
	reader->cuts.by_dump += end == UNWIND_END_OF_DUMP && sample->user_stack.size >= full_size;
	reader->cuts.by_depth += end == UNWIND_NO_ROOM && chains->max_frames < 0;
	return nr;
}
#else
static int read_dump(struct stack_reader *reader __maybe_unused,
		     struct perf_sample *sample __maybe_unused, u64 *places __maybe_unused,
		     int room __maybe_unused)
{
	return 0;
}
#endif

int stack_reader__read(struct stack_reader *reader, struct perf_sample *sample, u64 *places)
{
	int max = min_t(unsigned int, reader->chains->max_frames, STACK_MAX_FRAMES);
	bool has_user = false;
	int nr, unwound;

	stack_cuts__count(&reader->cuts, reader->chains, sample);
	if (!sample->callchain)
		return 0;

	nr = read_recorded(&reader->finder, sample, places, max, &has_user);
	if (nr < 0 || nr == max || has_user || !sample->user_stack.size)
		return nr;

	unwound = read_dump(reader, sample, places + nr, max - nr);
	return unwound < 0 ? unwound : nr + unwound;
}

void stack_cuts__add(struct stack_cuts *sum, const struct stack_cuts *cuts)
{
	sum->nr += cuts->nr;
	sum->by_dump += cuts->by_dump;
	sum->by_kernel += cuts->by_kernel;
	sum->by_depth += cuts->by_depth;
}

static void warn_cut(u64 nr, u64 total, const char *why, const char *remedy)
{
	if (nr) {
		pr_warning("%" PRIu64 " of %" PRIu64 " stacks (%.1f%%) %s. Raise %s.\n", nr, total,
			   100.0 * nr / total, why, remedy);
	}
}

void stack_cuts__warn(const struct stack_cuts *cuts)
{
	warn_cut(cuts->by_dump, cuts->nr, "are cut where the stack dump ends",
		 "its size with 'perf record --call-graph dwarf,SIZE', up to 65528");
	warn_cut(cuts->by_kernel, cuts->nr, "are cut at the kernel's limit on frames",
		 "kernel.perf_event_max_stack, and 'perf record --call-graph fp,DEPTH'");
	warn_cut(cuts->by_depth, cuts->nr, "are cut at the limit on unwinding", "--max-stack");
}
