// SPDX-License-Identifier: GPL-2.0
/* Names each sample's frames as it comes, and each place only once. */
#include <errno.h>
#include <stdlib.h>
#include <linux/zalloc.h>
#include "util/addr_location.h"
#include "util/callchain.h"
#include "util/compat.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/sample.h"
#include "util/strbuf.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "util/util.h"
#include "chain.h"
#include "frames.h"
#include "symbols.h"

struct name_list {
	const char **names;
	size_t nr, max;
};

/* The private word of a place: its names in the list of known ones. */
struct named {
	u32 first;
	u16 nr;
	bool kernel;
};

struct stack_frames {
	struct stack_chains chains;
	struct stack_reader reader;
	struct stack_symbols symbols;
	/* Without inlined functions, and with them. */
	struct stack_table named[2];
	struct name_list known;
	struct string_pool pool;
	struct strbuf text;

	/* Of the last sample. */
	struct name_list result;
	u32 nr_kernel;
	u64 places[STACK_MAX_FRAMES];
};

struct stack_frames *stack_frames__new(struct perf_session *session)
{
	struct stack_frames *sf = zalloc(sizeof(*sf));

	if (!sf)
		return NULL;

	sf->symbols.places = &sf->chains.places;
	sf->named[0].nr_private = 1;
	sf->named[1].nr_private = 1;
	stack_reader__init(&sf->reader, &sf->chains);
	if (stack_chains__init(&sf->chains, session, -1) || strbuf_init(&sf->text, 0)) {
		stack_frames__delete(sf);
		return NULL;
	}

	/* These tools have no --max-stack to go deeper with. */
	sf->chains.unwind_depth = STACK_MAX_FRAMES;
	return sf;
}

void stack_frames__delete(struct stack_frames *sf)
{
	if (!sf)
		return;

	free(sf->result.names);
	free(sf->known.names);
	strbuf_release(&sf->text);
	string_pool__exit(&sf->pool);
	stack_table__exit(&sf->named[0]);
	stack_table__exit(&sf->named[1]);
	stack_symbols__exit(&sf->symbols);
	stack_reader__exit(&sf->reader);
	stack_chains__exit(&sf->chains);
	free(sf);
}

static int append(struct name_list *list, const char *name)
{
	if (realloc_array_as_needed(list->names, list->max, list->nr, NULL))
		return -ENOMEM;

	list->names[list->nr++] = name;
	return 0;
}

/* A copy, since a BPF program's symbol goes when that is unloaded. */
static int append_copy(struct stack_frames *sf, struct name_list *list, const char *name,
		       bool inlined)
{
	if (!name)
		return append(list, NULL);

	if (strbuf_setlen(&sf->text, 0) ||
	    strbuf_addf(&sf->text, "%s%s", name, inlined ? STACK_INLINED : ""))
		return -ENOMEM;

	name = string_pool__intern(&sf->pool, sf->text.buf);
	return name ? append(list, name) : -ENOMEM;
}

static int name_place(struct stack_frames *sf, struct machine *machine, u64 place, bool inlines,
		      struct named *named)
{
	const char *inlined[STACK_MAX_INLINED];
	struct addr_location al;
	int nr = 0, err;

	addr_location__init(&al);
	err = stack_symbols__resolve(&sf->symbols, machine, place, &al);
	if (!err && inlines) {
		nr = stack_symbols__inlined(&sf->symbols, &al, inlined);
		err = min(nr, 0);
	}

	named->first = sf->known.nr;
	named->kernel = al.cpumode == PERF_RECORD_MISC_KERNEL;
	for (int i = 0; i < nr && !err; i++)
		err = append_copy(sf, &sf->known, inlined[i], /*inlined=*/true);
	if (!err)
		err = append_copy(sf, &sf->known, al.sym ? al.sym->name : NULL, /*inlined=*/false);
	named->nr = err ? 0 : nr + 1;
	addr_location__exit(&al);
	return err;
}

static int add_place(struct stack_frames *sf, struct machine *machine, u64 place, bool inlines)
{
	struct stack_table *table = &sf->named[inlines];
	struct stack_entry *entry = stack_table__findnew(table, &place, sizeof(place));
	struct named *named;
	int err;

	if (!entry)
		return -ENOMEM;

	named = stack_table__private(table, entry);
	err = named->nr ? 0 : name_place(sf, machine, place, inlines, named);
	if (named->kernel && sf->nr_kernel == sf->result.nr)
		sf->nr_kernel += named->nr;
	for (u32 i = 0; i < named->nr && !err; i++)
		err = append(&sf->result, sf->known.names[named->first + i]);
	return err;
}

static int read_places(struct stack_frames *sf, struct machine *machine, struct thread *thread,
		       struct perf_sample *sample)
{
	int nr, err = 0;

	stack_finder__use_maps(&sf->reader.finder, thread__maps(thread));
	nr = stack_reader__read(&sf->reader, sample, sf->places);
	for (int i = 0; i < nr && !err; i++)
		err = add_place(sf, machine, sf->places[i], evsel__has_stack_dumps(sample->evsel));
	return nr < 0 ? nr : err;
}

static int read_cursor(struct stack_frames *sf, struct thread *thread, struct perf_sample *sample)
{
	struct callchain_cursor *cursor = get_tls_callchain_cursor();
	enum chain_order order = callchain_param.order;
	struct callchain_cursor_node *node;
	int err = 0;

	if (!cursor)
		return -ENOMEM;

	/* A chain that cannot be resolved to its end keeps the frames it got. */
	callchain_param.order = ORDER_CALLEE;
	thread__resolve_callchain(thread, cursor, sample, NULL, NULL,
				  max_t(int, sample->callchain->nr, sf->chains.kernel_depth));
	callchain_param.order = order;
	stack_frames__repeat(sf, sample);

	callchain_cursor_commit(cursor);
	while (!err && (node = callchain_cursor_current(cursor))) {
		struct symbol *sym = node->ms.sym;

		if (node->ms.map && dso__kernel(map__dso(node->ms.map)))
			sf->nr_kernel = sf->result.nr + 1;
		err = sym ? append_copy(sf, &sf->result, sym->name, symbol__inlined(sym)) :
			    append(&sf->result, NULL) ?:
			    stack_symbols__note_unknown(&sf->symbols, node->ms.map);
		callchain_cursor_advance(cursor);
	}
	callchain_cursor_reset(cursor);
	return err;
}

int stack_frames__get(struct stack_frames *sf, struct machine *machine, struct perf_sample *sample,
		      struct stack_names *names)
{
	struct thread *thread;
	int err;

	*names = (struct stack_names) {};
	if (!sample->callchain)
		return 0;

	thread = machine__findnew_thread(machine, sample->pid, sample->tid);
	if (!thread)
		return -ENOMEM;

	sf->result.nr = 0;
	sf->nr_kernel = 0;
	if (machine__is_host(machine) && stack_chains__can_read(&sf->chains, sample->evsel))
		err = read_places(sf, machine, thread, sample);
	else
		err = read_cursor(sf, thread, sample);
	thread__put(thread);

	if (!err)
		*names = (struct stack_names) { sf->result.nr, sf->nr_kernel, sf->result.names };
	return err;
}

void stack_frames__repeat(struct stack_frames *sf, const struct perf_sample *sample)
{
	stack_cuts__count(&sf->reader.cuts, &sf->chains, sample);
}

void stack_frames__warn(struct stack_frames *sf)
{
	stack_symbols__warn(&sf->symbols);
	stack_cuts__warn(&sf->reader.cuts);
}
