// SPDX-License-Identifier: GPL-2.0
/*
 * perf's own loader serves only the modules that a recording began with, and only
 * once. This names an address as that does, from /proc/kallsyms as it is now.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <symbol/kallsyms.h>
#include "util/dso.h"
#include "util/event.h"
#include "util/stacks/names-writer.h"
#include "util/symbol.h"
#include "util/util.h"
#include "kallsyms.h"

#define KALLSYMS	"/proc/kallsyms"
#define MIN_PAGE	4096

struct sched_module {
	char name[64];		/* in brackets */
	u64 start, size;
};

struct sched_kallsym {
	u64 start;
	u32 name, module;	/* in the text; the kernel's own have "" */
	bool function;
};

bool sched_kallsyms__visible(void)
{
	u64 addr = 0;

	return !kallsyms__get_function_start(KALLSYMS, "_stext", &addr) && addr;
}

static int add_module(void *arg, const char *name, u64 start, u64 size)
{
	struct sched_modules *modules = arg;
	struct sched_module module = { .start = start, .size = size };

	if (realloc_array_as_needed(modules->list, modules->max, modules->nr, NULL))
		return -ENOMEM;
	scnprintf(module.name, sizeof(module.name), "%s", name);
	modules->list[modules->nr++] = module;
	return 0;
}

static struct sched_modules read_modules(void)
{
	struct sched_modules modules = {};

	/* A kernel without modules has no such file. */
	modules__parse("/proc/modules", &modules, add_module);
	return modules;
}

static const struct sched_module *find_module(const struct sched_modules *modules, const char *name)
{
	for (size_t i = 0; i < modules->nr; i++) {
		if (!strcmp(modules->list[i].name, name))
			return &modules->list[i];
	}
	return NULL;
}

static bool has_module(const struct sched_modules *modules, const struct sched_module *module)
{
	const struct sched_module *found = find_module(modules, module->name);

	return found && found->start == module->start;
}

void sched_kallsyms__init(struct sched_kallsyms *kallsyms)
{
	kallsyms->first = read_modules();
	kallsyms->stale = true;
}

void sched_kallsyms__exit(struct sched_kallsyms *kallsyms)
{
	free(kallsyms->first.list);
	free(kallsyms->now.list);
	free(kallsyms->symbols);
	strbuf_release(&kallsyms->text);
}

static int add_symbol(void *arg, const char *name, char type, u64 start)
{
	struct sched_kallsyms *kallsyms = arg;
	size_t at = kallsyms->text.len, len = strcspn(name, "\t");

	/* These are the assembler's labels. */
	if (*name == '$' || *name == '.')
		return 0;
	if (realloc_array_as_needed(kallsyms->symbols, kallsyms->max, kallsyms->nr, NULL) ||
	    strbuf_add(&kallsyms->text, name, strlen(name) + 1))
		return -ENOMEM;

	kallsyms->text.buf[at + len] = '\0';
	kallsyms->symbols[kallsyms->nr++] = (struct sched_kallsym){
		.start		= start,
		.name		= at,
		.module		= at + len + !!name[len],
		.function	= kallsyms__is_function(type),
	};
	return 0;
}

/* Of several names for one address, perf takes the last. */
static int cmp_symbols(const void *pa, const void *pb)
{
	const struct sched_kallsym *a = pa, *b = pb;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (a->function != b->function)
		return a->function - b->function;
	return a->name < b->name ? -1 : 1;
}

/* Since Linux 6.4 a size counts parts that lie elsewhere, so take the nearest start. */
static const struct sched_module *module_at(const struct sched_modules *modules, u64 addr)
{
	const struct sched_module *found = NULL;

	for (size_t i = 0; i < modules->nr; i++) {
		const struct sched_module *module = &modules->list[i];

		if (addr - module->start < module->size && (!found || module->start > found->start))
			found = module;
	}
	return found;
}

/*
 * A module that is loaded while ftrace is in use, as it is for our probes, keeps its init
 * functions listed after they are freed. Drop those that lie in another's text by now.
 */
static void drop_overwritten(struct sched_kallsyms *kallsyms)
{
	struct sched_kallsym *symbols = kallsyms->symbols;
	const struct sched_module *within = NULL;
	size_t first = kallsyms->nr;

	/* Backwards, since a module's text ends with its last function. */
	for (size_t i = kallsyms->nr; i--;) {
		const char *name = kallsyms->text.buf + symbols[i].module;
		const struct sched_module *module = NULL;

		if (*name && symbols[i].function)
			module = module_at(&kallsyms->now, symbols[i].start);
		if (module && !strcmp(module->name, name))
			within = module;
		else if (module && module == within && find_module(&kallsyms->now, name))
			continue;
		symbols[--first] = symbols[i];
	}
	kallsyms->nr -= first;
	memmove(symbols, symbols + first, kallsyms->nr * sizeof(*symbols));
}

static int refresh(struct sched_kallsyms *kallsyms)
{
	struct sched_modules now = read_modules();
	bool same = kallsyms->nr && now.nr == kallsyms->now.nr &&
		    (!now.nr || !memcmp(now.list, kallsyms->now.list, now.nr * sizeof(*now.list)));

	free(kallsyms->now.list);
	kallsyms->now = now;
	kallsyms->stale = false;
	if (same)
		return 0;

	kallsyms->nr = 0;
	kallsyms->text.len = 0;
	if (kallsyms__parse(KALLSYMS, kallsyms, add_symbol) || !kallsyms->nr)
		return -EIO;
	qsort(kallsyms->symbols, kallsyms->nr, sizeof(*kallsyms->symbols), cmp_symbols);
	drop_overwritten(kallsyms);
	return 0;
}

/* Whether @addr, which is now in @module, may have been in another that has gone. */
static bool changed_hands(const struct sched_kallsyms *kallsyms, const struct sched_module *module,
			  u64 addr)
{
	if (has_module(&kallsyms->first, module))
		return false;

	for (size_t i = 0; i < kallsyms->first.nr; i++) {
		const struct sched_module *old = &kallsyms->first.list[i];

		if (addr - old->start < old->size && !has_module(&kallsyms->now, old))
			return true;
	}
	return false;
}

int sched_kallsyms__write(struct sched_kallsyms *kallsyms, struct names_writer *writer, u64 addr,
			  const char **name)
{
	int err = kallsyms->stale ? refresh(kallsyms) : 0;
	const struct sched_module *module = NULL;
	size_t low = 0, high = kallsyms->nr;
	const struct sched_kallsym *sym;
	const char *text = kallsyms->text.buf;
	u32 file;
	u64 end;

	while (!err && low < high) {
		size_t mid = low + (high - low) / 2;

		if (kallsyms->symbols[mid].start <= addr)
			low = mid + 1;
		else
			high = mid;
	}
	*name = "";
	if (!low)
		return err;

	/* Nothing gives the size of a module's last function, so allow it a page or two. */
	sym = &kallsyms->symbols[low - 1];
	end = low < kallsyms->nr ? sym[1].start : UINT64_MAX;
	if (low == kallsyms->nr || strcmp(text + sym->module, text + sym[1].module))
		end = min_t(u64, end, roundup(sym->start + MIN_PAGE, MIN_PAGE));
	if (!sym->function || addr >= end)
		return 0;

	/* BPF programs are listed like modules, but have records of their own. */
	if (text[sym->module]) {
		module = find_module(&kallsyms->now, text + sym->module);
		if (!module || changed_hands(kallsyms, module, addr))
			return 0;
	}

	*name = text + sym->name;
	if (!writer)
		return 0;
	file = module ? names_writer__module(writer, module->name, module->start) :
			names_writer__module(writer, DSO__NAME_KALLSYMS, 0);
	names_writer__symbol(writer, file, sym->start, end, *name);
	return writer->err;
}
