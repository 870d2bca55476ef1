// SPDX-License-Identifier: GPL-2.0
/*
 * Loads what naming a set of places needs. Each file goes to one thread, which
 * alone touches its dso and its debug information until all have finished.
 * Loading the kernel also changes the machine, so its modules must come later.
 */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include "ui/progress.h"
#include "util/compat.h"
#include "util/dso.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/mutex.h"
#include "util/namespaces.h"
#include "util/util.h"
#include "inlines.h"
#include "load.h"
#include "map-tree.h"
#include "places.h"
#include "symbols.h"
#include "wanted.h"

#ifdef HAVE_LIBBFD_SUPPORT
/* dso__load() then opens each file with libbfd too, which need not be thread-safe. */
#define MAX_THREADS 1
#else
/* Each holds files open, and one that cannot be opened would pass for missing. */
#define MAX_THREADS 8
#endif

/* The addresses that are needed of one dso. */
struct want {
	struct map *map;
	struct stack_inlines *inlines;
	u64 *addrs;
	size_t nr, max;
};

struct loader {
	/* The wants that any thread may take. */
	struct want **queue;
	struct mutex lock;
	size_t nr_queued, nr_taken;
	/* The addresses that the progress bar has yet to hear of. */
	size_t nr_loaded;
	int err;
};

/* Sets place->map to the one whose symbols have to be loaded for it, if any. */
static void find_wanted_map(struct machine *machine, struct stack_place *place)
{
	struct map *map;

	if (place->cpumode != PERF_RECORD_MISC_KERNEL || map_tree__find(place->kernel, place->addr))
		return;

	/* An entry trampoline is a second mapping of the kernel's text. */
	place->map = machine__kernel_map(machine);
	map = maps__find(machine__kernel_maps(machine), place->addr);
	if (map && place->map && RC_CHK_EQUAL(map__dso(map), map__dso(place->map)))
		place->addr = map__map_ip(map, place->addr);
	map__put(map);
}

static int add_want(struct stack_symbols *symbols, struct stack_table *wants,
		    const struct stack_place *place)
{
	const void *dso = RC_CHK_ACCESS(map__dso(place->map));
	struct stack_entry *entry = stack_table__findnew(wants, &dso, sizeof(dso));
	struct want *want = entry ? stack_table__private(wants, entry) : NULL;

	if (!want || realloc_array_as_needed(want->addrs, want->max, want->nr, NULL))
		return -ENOMEM;

	want->addrs[want->nr++] = place->addr;
	if (want->map)
		return 0;

	want->map = place->map;
	return stack_symbols__inlines(symbols, place->map, place->cpumode, &want->inlines);
}

static int load(struct want *want)
{
	int err = map__load_wanted(want->map, want->addrs, want->nr);

#ifdef HAVE_LIBDW_SUPPORT
	/* A lookup opens the debug information, and indexes the unit that it hits. */
	for (size_t i = 0; want->inlines && i < want->nr && !err; i++)
		err = stack_inlines__find(want->inlines, want->addrs[i], NULL, 0);
#endif
	return err;
}

static void load_queued(struct loader *loader, struct ui_progress *progress)
{
	mutex_lock(&loader->lock);
	while (loader->nr_taken < loader->nr_queued && !loader->err) {
		struct want *want = loader->queue[loader->nr_taken++];
		int err;

		mutex_unlock(&loader->lock);
		err = load(want);
		mutex_lock(&loader->lock);

		loader->err = loader->err ?: err;
		loader->nr_loaded += want->nr;
		if (progress) {
			ui_progress__update(progress, loader->nr_loaded);
			loader->nr_loaded = 0;
		}
	}
	mutex_unlock(&loader->lock);
}

static void *load_thread(void *loader)
{
	load_queued(loader, NULL);
	return NULL;
}

/* This thread is one of the @nr, and does the work of any that cannot start. */
static int run_threads(struct loader *loader, size_t nr, struct ui_progress *progress)
{
	pthread_t threads[MAX_THREADS];
	size_t started = 0;

	nr = min(nr, loader->nr_queued);
	nr = min_t(size_t, nr, MAX_THREADS);
	mutex_init(&loader->lock);
	while (started + 1 < nr && !pthread_create(&threads[started], NULL, load_thread, loader))
		started++;
	load_queued(loader, progress);
	while (started)
		pthread_join(threads[--started], NULL);
	mutex_destroy(&loader->lock);

	ui_progress__update(progress, loader->nr_loaded);
	return loader->err;
}

/* Only a lone main thread can enter it: the way back is taken from /proc/self. */
static bool in_other_namespace(struct dso *dso)
{
	return dso__nsinfo(dso) && nsinfo__need_setns(dso__nsinfo(dso));
}

static int load_all(struct stack_table *wants, size_t nr_threads, struct ui_progress *progress)
{
	struct loader loader = { .queue = calloc(wants->nr_entries + 1, sizeof(*loader.queue)) };
	int err = 0;

	if (!loader.queue)
		return -ENOMEM;

	stack_table__for_each_id(wants, id) {
		struct want *want = stack_table__private(wants, stack_table__entry(wants, id));

		if (in_other_namespace(map__dso(want->map))) {
			err = err ?: load(want);
			ui_progress__update(progress, want->nr);
		} else {
			loader.queue[loader.nr_queued++] = want;
		}
	}

	err = err ?: run_threads(&loader, nr_threads, progress);
	free(loader.queue);
	return err;
}

int stack_symbols__load_only(struct stack_symbols *symbols, struct machine *machine,
			     const struct stack_table *places, size_t nr_threads,
			     struct ui_progress *progress)
{
	struct stack_table wants = { .nr_private = DIV_ROUND_UP(sizeof(struct want), sizeof(u64)) };
	int err = 0;

	stack_table__for_each_id(places, id) {
		const u64 *key = (const u64 *)stack_table__entry(places, id)->key;
		struct stack_place place = stack_places__lookup(symbols->places, *key);

		find_wanted_map(machine, &place);
		if (place.map && !err)
			err = add_want(symbols, &wants, &place);
	}

	err = err ?: load_all(&wants, nr_threads, progress);

	stack_table__for_each_id(&wants, id) {
		struct want *want = stack_table__private(&wants, stack_table__entry(&wants, id));

		free(want->addrs);
	}
	stack_table__exit(&wants);
	return err;
}
