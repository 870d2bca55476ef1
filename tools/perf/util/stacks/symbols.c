// SPDX-License-Identifier: GPL-2.0
/* From places to symbols and inlined functions. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include "util/addr_location.h"
#include "util/compat.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/hist.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/strbuf.h"
#include "util/symbol.h"
#include "inlines.h"
#include "map-tree.h"
#include "name.h"
#include "places.h"
#include "symbols.h"

#define MAX_LISTED 5

void stack_symbols__exit(struct stack_symbols *symbols)
{
#ifdef HAVE_LIBDW_SUPPORT
	stack_table__for_each_id(&symbols->inlines, id)
		stack_inlines__delete(stack_table__entry(&symbols->inlines, id)->ptr);
#endif
	stack_table__exit(&symbols->inlines);
	stack_table__exit(&symbols->demangled);
	stack_table__exit(&symbols->missing);
	string_pool__exit(&symbols->names);
}

int stack_symbols__note_unknown(struct stack_symbols *symbols, struct map *map)
{
	const struct dso *dso = map ? map__dso(map) : NULL;
	const char *path = dso ? dso__long_name(dso) : "";

	/* The recorder had the file, and found no name in it either. */
	if (dso && RC_CHK_ACCESS(dso)->own_names)
		return 0;
	if (*path != '/' || dso__symtab_type(dso) != DSO_BINARY_TYPE__NOT_FOUND ||
	    dso__kernel(dso) || is_perf_pid_map_name(path) || is_anon_memory(path))
		return 0;

	return stack_table__add(&symbols->missing, path, strlen(path), 0) ? 0 : -ENOMEM;
}

static struct map *find_kernel_map(struct machine *machine, const struct stack_place *place)
{
	const struct maps_view view = { .kernel = place->kernel };

	/* This moves kernel maps, and may be where modules get their symbols. */
	if (machine__kernel_map(machine) && !map_tree__find(place->kernel, place->addr))
		map__load(machine__kernel_map(machine));

	if (!machine->history)
		return maps__find(machine__kernel_maps(machine), place->addr);
	return machine__find_map_in_view(machine, &view, place->cpumode, place->addr);
}

int stack_symbols__resolve(struct stack_symbols *symbols, struct machine *machine, u64 place,
			   struct addr_location *al)
{
	struct stack_place where = stack_places__lookup(symbols->places, place);

	al->cpumode = where.cpumode;
	al->addr = where.addr;
	al->map = map__get(where.map);

	if (where.cpumode == PERF_RECORD_MISC_KERNEL) {
		al->map = find_kernel_map(machine, &where);
		if (al->map) {
			map__load(al->map);
			al->addr = map__map_ip(al->map, where.addr);
		}
	} else if (where.cpumode == PERF_RECORD_MISC_GUEST_KERNEL ||
		   where.cpumode == PERF_RECORD_MISC_GUEST_USER) {
		al->filtered = 1 << HIST_FILTER__GUEST;
	}

	addr_location__resolve_symbol(al);
	symbols->kernel_unknown |= !al->sym && where.cpumode == PERF_RECORD_MISC_KERNEL;
	return al->sym ? 0 : stack_symbols__note_unknown(symbols, al->map);
}

#ifdef HAVE_LIBDW_SUPPORT
static const char *demangle(struct stack_symbols *symbols, struct dso *dso, const char *name)
{
	struct stack_entry *entry = stack_table__findnew(&symbols->demangled, &name, sizeof(name));

	if (!entry)
		return NULL;

	if (!entry->ptr) {
		char *demangled = dso__demangle_sym(dso, /*kmodule=*/0, name);

		entry->ptr = (void *)string_pool__intern(&symbols->names, demangled ?: name);
		free(demangled);
	}
	return entry->ptr;
}

int stack_symbols__inlines(struct stack_symbols *symbols, struct map *map, u8 cpumode,
			   struct stack_inlines **inlines)
{
	const void *dso = RC_CHK_ACCESS(map__dso(map));
	struct stack_entry *entry;

	*inlines = NULL;
	if (!symbol_conf.inline_name || cpumode != PERF_RECORD_MISC_USER)
		return 0;

	entry = stack_table__findnew(&symbols->inlines, &dso, sizeof(dso));
	if (!entry)
		return -ENOMEM;
	if (!entry->ptr)
		entry->ptr = stack_inlines__new(map__dso(map));
	*inlines = entry->ptr;
	return *inlines ? 0 : -ENOMEM;
}

int stack_symbols__inlined(struct stack_symbols *symbols, const struct addr_location *al,
			   const char *names[STACK_MAX_INLINED])
{
	struct stack_inlines *inlines = NULL;
	int nr = al->sym ? stack_symbols__inlines(symbols, al->map, al->cpumode, &inlines) : 0;

	if (inlines)
		nr = stack_inlines__find(inlines, al->addr, names, STACK_MAX_INLINED);
	for (int i = 0; i < nr; i++) {
		names[i] = demangle(symbols, map__dso(al->map), names[i]);
		if (!names[i])
			return -ENOMEM;
	}
	return nr;
}
#else
int stack_symbols__inlines(struct stack_symbols *symbols __maybe_unused,
			   struct map *map __maybe_unused, u8 cpumode __maybe_unused,
			   struct stack_inlines **inlines)
{
	*inlines = NULL;
	return 0;
}

int stack_symbols__inlined(struct stack_symbols *symbols __maybe_unused,
			   const struct addr_location *al __maybe_unused,
			   const char *names[STACK_MAX_INLINED] __maybe_unused)
{
	return 0;
}
#endif

/* The least path after @prev, so that the list does not depend on the order of lookups. */
static const char *next_missing(const struct stack_table *missing, const char *prev)
{
	const char *next = NULL;

	stack_table__for_each_id(missing, id) {
		const char *path = stack_table__entry(missing, id)->key;

		if (strcmp(path, prev) > 0 && (!next || strcmp(path, next) < 0))
			next = path;
	}
	return next;
}

void stack_symbols__warn(const struct stack_symbols *symbols)
{
	size_t nr = symbols->missing.nr_entries;
	struct strbuf escaped = STRBUF_INIT;
	const char *path = "";

	if (!nr)
		return;

	pr_warning("Frames are %s in %zu file%s missing or changed since the recording:\n",
		   STACK_UNKNOWN, nr, nr > 1 ? "s" : "");
	for (size_t i = 0; i < nr && i < MAX_LISTED; i++) {
		path = next_missing(&symbols->missing, path);
		if (!stack_name__escape(&escaped, path, "\n", /*frame=*/false))
			pr_warning("  %s\n", escaped.buf);
	}
	if (nr > MAX_LISTED)
		pr_warning("  and %zu more\n", nr - MAX_LISTED);
	pr_warning("'perf archive' packs a recording's files on the machine that has them.\n");
	strbuf_release(&escaped);
}
