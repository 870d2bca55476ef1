/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interfaces of perf 7.3, for files that must also build in 6.12.
 *
 * Some names here take other arguments than 6.12's own functions of that name.
 * So include this from .c files only, and never from one that 6.12 has itself.
 *
 * The series for 7.3 has neither this header nor the lines that include it.
 */
#ifndef __PERF_COMPAT_H
#define __PERF_COMPAT_H

#include <elf.h>
#include <string.h>
#include <linux/compiler.h>

#include "callchain.h"
#include "env.h"
#include "evlist.h"
#include "evsel.h"
#include "header.h"
#include "machine.h"
#include "sample.h"
#include "session.h"
#include "symbol.h"
#include "tool.h"

#ifndef PERF_API_6_12
#error "Later kernels do without this header."
#endif

/*
 * Two kinds of perf_tool callback have changed their arguments.  Write them as
 * in 7.3, and then:
 *
 *	DEFINE_SAMPLE_OP(process_sample)	an event_sample
 *	DEFINE_SESSION_OP(process_feature)	an event_op2
 *
 *	tool.sample = TOOL_OP(process_sample);
 *	tool.feature = TOOL_OP(process_feature);
 *
 * perf's own callbacks are assigned as they are.
 */
#define DEFINE_SAMPLE_OP(fn)								\
static int fn##_op(const struct perf_tool *tool, union perf_event *event,		\
		   struct perf_sample *sample, struct evsel *evsel,			\
		   struct machine *machine)						\
{											\
	sample->evsel = evsel;								\
	return fn(tool, event, sample, machine);					\
}

#define DEFINE_SESSION_OP(fn)								\
static int fn##_op(struct perf_session *session, union perf_event *event)		\
{											\
	return fn(session->tool, session, event);					\
}

#define TOOL_OP(fn) fn##_op

#define perf_event__process_feature(tool, session, event) \
	((void)(tool), perf_event__process_feature(session, event))

#define thread__resolve_callchain(thread, cursor, sample, ...) \
	thread__resolve_callchain(thread, cursor, (sample)->evsel, sample, __VA_ARGS__)

#define __thread__resolve_callchain(thread, cursor, sample, ...) \
	__thread__resolve_callchain(thread, cursor, (sample)->evsel, sample, __VA_ARGS__)

#define callchain_param_setup(sample_type, e_machine) \
	callchain_param_setup(sample_type, (e_machine) == EM_AARCH64 ? "arm64" : "")

#define __symbols__insert(symbols, sym) __symbols__insert(symbols, sym, /*kernel=*/false)

#define perf_sample__rawptr(sample, name)	evsel__rawptr((sample)->evsel, sample, name)
#define perf_sample__strval(sample, name)	evsel__strval((sample)->evsel, sample, name)
#define perf_sample__intval(sample, name)	evsel__intval((sample)->evsel, sample, name)
#define perf_sample__intval_common(sample, name) evsel__intval_common((sample)->evsel, sample, name)
#define perf_sample__taskstate(sample, name)	evsel__taskstate((sample)->evsel, sample, name)

#define evlist__core(evlist)			(&(evlist)->core)
#define evlist__nr_entries(evlist)		((evlist)->core.nr_entries)
#define evlist__enabled(evlist)			((evlist)->enabled)
#define evlist__stats(evlist)			(&(evlist)->stats)
#define evlist__first_sample_time(evlist)	((evlist)->first_sample_time)
#define evlist__last_sample_time(evlist)	((evlist)->last_sample_time)
#define evlist__set_first_sample_time(evlist, time) ((evlist)->first_sample_time = (time))
#define evlist__set_last_sample_time(evlist, time) ((evlist)->last_sample_time = (time))
#define evlist__put(evlist)			evlist__delete(evlist)

#define symbol__type(sym)			((sym)->type)
#define symbol__binding(sym)			((sym)->binding)
#define symbol__ignore(sym)			((sym)->ignore)
#define symbol__inlined(sym)			((sym)->inlined)
#define symbol__set_inlined(sym, value)		((sym)->inlined = (value))

/* Until a late 6.12.y, which added sample.c, a sample's registers were part of it. */
#if !__has_include("sample.c")
static inline void perf_sample__init(struct perf_sample *sample, bool all)
{
	if (all)
		memset(sample, 0, sizeof(*sample));
}

#define perf_sample__exit(sample)		((void)(sample))
#define perf_sample__user_regs(sample)		(&(sample)->user_regs)
#endif

static inline struct perf_env *perf_session__env(struct perf_session *session)
{
	return &session->header.env;
}

/* Only the 64-bit machines whose registers or call chains need special care. */
static inline uint16_t perf_session__e_machine(struct perf_session *session,
					       uint32_t *e_flags __maybe_unused)
{
	const char *arch = perf_session__env(session)->arch ?: "";

	if (!strcmp(arch, "aarch64") || !strcmp(arch, "arm64"))
		return EM_AARCH64;
	return strcmp(arch, "x86_64") ? EM_NONE : EM_X86_64;
}

#ifdef HAVE_DWARF_SUPPORT
#define HAVE_LIBDW_SUPPORT
#endif

/* The first of the flags that 6.12 reserves. */
#define attr__defer_callchain(attr) ((attr)->__reserved_1 & 1)
#define symbol_conf__uses_parallelism() false

/* The decoder is built only with AUX area tracing. Without it, nothing decodes. */
#ifndef HAVE_AUXTRACE_SUPPORT
#include "intel-pt-decoder/intel-pt-insn-decoder.h"
#define intel_pt_get_insn(buf, len, ...) ((void)(buf), (void)(len), -1)
#endif

#endif /* __PERF_COMPAT_H */
