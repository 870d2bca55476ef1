// SPDX-License-Identifier: GPL-2.0
/* For the samples that util/stacks cannot read: LBR, guests, source lines, other machines. */
#include <errno.h>
#include "util/addr_location.h"
#include "util/callchain.h"
#include "util/compat.h"
#include "util/event.h"
#include "util/hist.h"
#include "util/machine.h"
#include "util/sample.h"
#include "util/sort.h"
#include "util/stacks/symbols.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "filter.h"
#include "keys.h"
#include "line.h"
#include "opts.h"
#include "walk.h"

static bool has_parent(const struct fold_lines *lines, struct callchain_cursor *cursor)
{
	struct callchain_cursor_node *node;

	callchain_cursor_commit(cursor);
	for (; (node = callchain_cursor_current(cursor)); callchain_cursor_advance(cursor)) {
		if (node->ms.sym && fold_lines__is_parent(lines, node->ms.sym->name))
			return true;
	}
	return false;
}

static int push_cursor(struct fold_walk *walk, struct callchain_cursor *cursor)
{
	struct callchain_cursor_node *node;

	callchain_cursor_commit(cursor);
	for (; (node = callchain_cursor_current(cursor)); callchain_cursor_advance(cursor)) {
		const struct symbol *sym = node->ms.sym;
		u32 name = fold_lines__frame(walk->lines, sym ? sym->name : NULL,
					     sym && symbol__inlined(sym), node->srcline, node->ip);

		walk->symbols->kernel_unknown |= !sym && (s64)node->ip < 0;
		if (stack_lines__push_id(&walk->lines->lines, name) ||
		    (!sym && stack_symbols__note_unknown(walk->symbols, node->ms.map)))
			return -ENOMEM;
	}
	return 0;
}

static int fill_cursor(struct fold_walk *walk, struct perf_sample *sample, struct addr_location *al,
		       struct callchain_cursor *cursor)
{
	int max_stack = walk->chains->max_frames, err;
	struct symbol *parent = NULL;

	callchain_cursor_reset(cursor);
	stack_cuts__count(&walk->cuts, walk->chains, sample);
	if (!max_stack || !sample->callchain)
		return 0;

	if (walk->lines->opts->stitch_lbr)
		thread__set_lbr_stitch_enable(al->thread, true);

	/* All that was recorded, and as much unwinding as perf script does. */
	if (max_stack < 0)
		max_stack = max_t(int, sample->callchain->nr, walk->chains->unwind_depth);

	/* A chain that cannot be unwound to its end still counts. */
	err = thread__resolve_callchain(al->thread, cursor, sample, &parent, al, max_stack);
	return err == -ENOMEM ? err : 0;
}

static int add_resolved(struct fold_walk *walk, struct perf_sample *sample,
			struct addr_location *al)
{
	struct callchain_cursor *cursor = get_tls_callchain_cursor();
	u64 value = fold_filter__value(walk->filter, sample);
	const struct fold_source task = {
		.comm = thread__comm_str(al->thread),
		.tid = thread__tid(al->thread),
		.cpu = sample->cpu,
	};
	struct fold_lines *lines = walk->lines;
	struct fold_spot spot;

	if (fold_filter__hides(walk->filter, sample, al->thread, task.comm))
		al->filtered |= 1 << HIST_FILTER__THREAD;

	if (!cursor || fold_lines__describe(lines, al, sample->ip, &spot))
		return -ENOMEM;
	if (fold_lines__filter(lines, &spot, value))
		return 0;
	if (fill_cursor(walk, sample, al, cursor))
		return -ENOMEM;

	if (lines->has_parent && !has_parent(lines, cursor)) {
		lines->hidden += value;
		return 0;
	}

	/* --ignore-callees may have moved the sample to one of its callers. */
	if (have_ignore_callees && fold_lines__describe(lines, al, sample->ip, &spot))
		return -ENOMEM;

	return fold_lines__start(lines, &task, &spot) ?: push_cursor(walk, cursor) ?:
	       fold_lines__end(lines, &spot, value);
}

int fold_walk__add(struct fold_walk *walk, struct machine *machine, struct perf_sample *sample)
{
	struct addr_location al;
	u32 cpu = sample->cpu;
	int err;

	if (fold_filter__skips(walk->filter, sample))
		return 0;

	kernel_check__end(&walk->symbols->kernel, walk->chains->session);

	/* machine__resolve() would use it as an index, unchecked. */
	sample->cpu = -1;
	addr_location__init(&al);
	err = machine__resolve(machine, &al, sample) ? -ENOMEM : 0;
	sample->cpu = cpu;

	if (!err)
		err = add_resolved(walk, sample, &al);
	addr_location__exit(&al);
	return err;
}
