// SPDX-License-Identifier: GPL-2.0
/*
 * A profile hits a few hundred of a program's or a kernel's 100,000 symbols.
 * Copying, demangling, sorting and freeing the others is most of the time that
 * naming takes, so a tool that knows its addresses can have them left out.
 */
#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include "util/dso.h"
#include "util/map.h"
#include "util/partition-point.h"
#include "util/symbol.h"
#include "wanted.h"

/* Set while a map is being loaded. */
static __thread struct wanted *loading;

struct wanted *dso__wanted(struct dso *dso)
{
	return loading && RC_CHK_EQUAL(map__dso(loading->map), dso) ? loading : NULL;
}

/* A byte at a time, as qsort() would take longer than loading the symbols. */
static void sort_addrs(u64 *addrs, size_t nr, u64 *scratch)
{
	u64 differ = 0;

	for (size_t i = 1; i < nr; i++)
		differ |= addrs[i] ^ addrs[0];

	for (int shift = 0; shift < 64 && differ >> shift; shift += 8) {
		size_t next[256 + 1] = {};

		for (size_t i = 0; i < nr; i++)
			next[(u8)(addrs[i] >> shift) + 1]++;
		for (int byte = 0; byte < 256; byte++)
			next[byte + 1] += next[byte];
		for (size_t i = 0; i < nr; i++)
			scratch[next[(u8)(addrs[i] >> shift)]++] = addrs[i];
		memcpy(addrs, scratch, nr * sizeof(*addrs));
	}
}

int map__load_wanted(struct map *map, u64 *addrs, size_t nr)
{
	struct wanted wanted = { map, addrs, nr, calloc(nr + 1, sizeof(u64)), {} };

	if (!wanted.skipped)
		return -ENOMEM;

	sort_addrs(addrs, nr, wanted.skipped);
	memset(wanted.skipped, 0, nr * sizeof(u64));

	loading = &wanted;
	map__load(map);
	loading = NULL;
	stack_table__exit(&wanted.ifuncs);
	free(wanted.skipped);
	return 0;
}

#ifdef HAVE_LIBELF_SUPPORT
/* The index of the first address from @start on, or their number. */
static size_t first_from(const struct wanted *wanted, u64 start)
{
	return partition_point(i, 0, wanted->nr, wanted->addrs[i] < start);
}

/* Entries of the PLT are named after indirect functions, or after their aliases. */
void dso__want_ifuncs(struct dso *dso, const Elf_Data *syms)
{
	struct wanted *wanted = dso__wanted(dso);
	GElf_Sym sym;

	for (int i = 0; wanted && gelf_getsym((Elf_Data *)syms, i, &sym); i++) {
		if (GELF_ST_TYPE(sym.st_info) == STT_GNU_IFUNC)
			stack_table__add(&wanted->ifuncs, &sym.st_value, sizeof(sym.st_value), 0);
	}
}

bool dso__skips_symbol(struct dso *dso, int idx, u64 start, const Elf_Data *syms)
{
	struct wanted *wanted = dso__wanted(dso);
	GElf_Sym sym;
	size_t i;

	if (!wanted || dso__kernel(dso) || !gelf_getsym((Elf_Data *)syms, idx, &sym) ||
	    !sym.st_size || stack_table__find(&wanted->ifuncs, &sym.st_value, sizeof(sym.st_value)))
		return false;

	i = first_from(wanted, start);
	if (i < wanted->nr && wanted->addrs[i] - start < sym.st_size)
		return false;

	wanted->skipped[i] = max(wanted->skipped[i], start);
	return true;
}

/*
 * A symbol without a size reaches up to the next, also if that was skipped. One
 * inside a function would overlap it, and win or not by the shape of the tree.
 */
void dso__end_unsized_symbols(struct dso *dso)
{
	const struct wanted *wanted = dso__kernel(dso) ? NULL : dso__wanted(dso);
	struct symbol *sym, *next, *sized = NULL;

	for (sym = wanted ? dso__first_symbol(dso) : NULL; sym; sym = next) {
		next = dso__next_symbol(sym);
		if (sym->end != sym->start) {
			sized = sym;
			continue;
		}
		if (sized && sym->start > sized->start && sym->start < sized->end) {
			dso__delete_symbol(dso, sym);
			continue;
		}

		for (size_t i = first_from(wanted, sym->start);
		     i < wanted->nr && (!next || wanted->addrs[i] < next->start); i++) {
			if (wanted->skipped[i] > sym->start) {
				sym->end = wanted->skipped[i];
				break;
			}
		}
	}
}
#endif /* HAVE_LIBELF_SUPPORT */
