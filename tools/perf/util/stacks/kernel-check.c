// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <string.h>
#include <sys/utsname.h>
#include "util/compat.h"
#include "util/dso.h"
#include "util/env.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/session.h"
#include "util/symbol.h"
#include "kernel-check.h"

/* A module's code starts on a page, and no page is smaller. */
#define MIN_PAGE 4096

static bool differs(const char *recorded, const char *here)
{
	return recorded && strcmp(recorded, here);
}

/* A build id is checked by perf, and a file that the user names is taken on trust. */
void kernel_check__begin(struct kernel_check *check, struct perf_session *session)
{
	struct map *kernel = machine__kernel_map(&session->machines.host);
	const struct perf_env *env = perf_session__env(session);
	struct utsname here;

	if (check->began || !kernel)
		return;
	check->began = true;

	if (dso__has_build_id(map__dso(kernel)) || symbol_conf.kallsyms_name ||
	    symbol_conf.vmlinux_name || *symbol_conf.symfs || uname(&here))
		return;

	if (differs(env->os_release, here.release) || differs(env->arch, here.machine)) {
		dso__set_loaded(map__dso(kernel));
		check->why = "the recording is from another kernel than this machine's";
	}
}

/* perf moves the kernel's own symbols to where they were, but not a module's. */
static int check_module(struct map *map, void *arg)
{
	struct dso *dso = map__dso(map);
	struct kernel_check *check = arg;
	s64 first = INT64_MAX;

	if (dso__loaded(dso) || map__mapping_type(map) == MAPPING_TYPE__IDENTITY ||
	    !(dso__is_kmod(dso) || dso__kernel(dso)))
		return 0;

	for (struct symbol *sym = dso__first_symbol(dso); sym; sym = dso__next_symbol(sym)) {
		if (symbol__type(sym) == STT_FUNC)
			first = min(first, (s64)sym->start);
	}
	if (first != INT64_MAX && (first < 0 || first >= MIN_PAGE)) {
		symbols__delete(dso__symbols(dso));
		check->why = "the symbols of the kernel's modules are from another boot";
	}
	return 0;
}

void kernel_check__end(struct kernel_check *check, struct perf_session *session)
{
	struct machine *machine = &session->machines.host;

	if (check->ended || !machine__kernel_map(machine))
		return;
	check->ended = true;

	kernel_check__begin(check, session);
	map__load(machine__kernel_map(machine));
	maps__for_each_map(machine__kernel_maps(machine), check_module, check);
}

/* A module that a frame was looked up in. */
static int is_unnamed(struct map *map, void *arg __maybe_unused)
{
	return dso__loaded(map__dso(map)) && !dso__has_symbols(map__dso(map));
}

const char *kernel_check__why(const struct kernel_check *check, struct perf_session *session)
{
	struct map *kernel = machine__kernel_map(&session->machines.host);

	if (check->why)
		return check->why;
	if (!kernel || !map__start(kernel))
		return "the kernel's addresses were hidden from the recorder";
	if (!dso__has_symbols(map__dso(kernel)))
		return "the recorded kernel's symbols are hidden or missing here";
	if (maps__for_each_map(machine__kernel_maps(&session->machines.host), is_unnamed, NULL))
		return "the kernel's symbols lack a module that was loaded";
	return NULL;
}
