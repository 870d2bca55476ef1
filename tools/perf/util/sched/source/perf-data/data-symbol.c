// SPDX-License-Identifier: GPL-2.0
/*
 * Name a variable, though only code mappings were recorded.
 *
 * A file's segments keep their distances when it is loaded, and its variables
 * follow its code. So the last code mapping below an address tells which file
 * it can belong to, and that file's program headers tell whether it does.
 */
#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include "util/dso.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "util/compat.h"
#include "data-symbol.h"

struct search {
	u64 addr;
	struct map *code;
};

static int closer_code(struct map *map, void *arg)
{
	struct search *search = arg;

	if ((map__prot(map) & PROT_EXEC) && map__end(map) <= search->addr &&
	    (!search->code || map__start(map) > map__start(search->code))) {
		map__put(search->code);
		search->code = map__get(map);
	}
	return 0;
}

static bool read_at(struct dso *dso, struct machine *machine, u64 offset, void *buf, ssize_t size)
{
	return dso__data_read_offset(dso, machine, offset, buf, size) == size;
}

/* perf keeps symbols by their offset in the file, even those that take no room there. */
static bool offset_of(struct dso *dso, struct machine *machine, u64 vaddr, u64 *offset)
{
	Elf64_Ehdr ehdr;
	Elf64_Phdr phdr;

	/* The size of an entry also rules out the other byte order. */
	if (!read_at(dso, machine, 0, &ehdr, sizeof(ehdr)) ||
	    ehdr.e_ident[EI_CLASS] != ELFCLASS64 || ehdr.e_phentsize != sizeof(phdr))
		return false;

	for (int i = 0; i < ehdr.e_phnum; i++) {
		if (!read_at(dso, machine, ehdr.e_phoff + i * sizeof(phdr), &phdr, sizeof(phdr)))
			return false;
		if (phdr.p_type == PT_LOAD && (phdr.p_flags & PF_W) &&
		    vaddr - phdr.p_vaddr < phdr.p_memsz) {
			*offset = vaddr - phdr.p_vaddr + phdr.p_offset;
			return true;
		}
	}
	return false;
}

char *sched_data_symbol(struct thread *thread, u64 addr)
{
	struct maps *maps = thread__maps(thread);
	struct search search = { .addr = addr };
	struct symbol *sym = NULL;
	char *name = NULL;
	u64 offset = 0;

	if (maps)
		maps__for_each_map(maps, closer_code, &search);

	if (search.code && !map__load(search.code)) {
		u64 vaddr = map__rip_2objdump(search.code, map__map_ip(search.code, addr));

		if (offset_of(map__dso(search.code), maps__machine(maps), vaddr, &offset))
			sym = map__find_symbol(search.code, offset);
	}

	if (sym && symbol__type(sym) == STT_OBJECT) {
		if (offset == sym->start)
			name = strdup(sym->name);
		else if (asprintf(&name, "%s+%#" PRIx64, sym->name, offset - sym->start) < 0)
			name = NULL;
	}
	map__put(search.code);
	return name;
}

char *sched_stripped_file(struct thread *thread, u64 addr)
{
	struct map *map = thread__maps(thread) ? maps__find(thread__maps(thread), addr) : NULL;
	char *name = NULL;

	if (map && !map__find_symbol(map, map__map_ip(map, addr))) {
		const char *file = dso__short_name(map__dso(map));

		if (asprintf(&name, *file == '[' ? "%s" : "[%s]", file) < 0)
			name = NULL;
	}
	map__put(map);
	return name;
}
