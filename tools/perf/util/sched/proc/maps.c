// SPDX-License-Identifier: GPL-2.0
/* What a process has at an address: memory that it shares with another, or a variable. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/string.h>
#include "util/compat.h"
#include "util/event.h"
#include "util/machine.h"
#include "util/sample.h"
#include "util/sched/source/perf-data/data-symbol.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "look.h"

#define MAX_SCAN_EACH	(16 << 20)
#define MAX_SCAN	(64 << 20)

/* Reads the next line of a file of maps. */
static bool next_map(FILE *maps, struct perf_record_mmap2 *map)
{
	char line[PATH_MAX + 128], perms[5];
	u64 start, end, pgoff, ino;
	int path;

	if (!maps || !fgets(line, sizeof(line), maps) ||
	    sscanf(line, "%" SCNx64 "-%" SCNx64 " %4c %" SCNx64 " %x:%x %" SCNu64 " %n", &start,
		   &end, perms, &pgoff, &map->maj, &map->min, &ino, &path) != 7)
		return false;

	map->start = start;
	map->len = end - start;
	map->pgoff = pgoff;
	map->ino = ino;
	map->prot = PROT_READ | (perms[1] == 'w' ? PROT_WRITE : 0) |
		    (perms[2] == 'x' ? PROT_EXEC : 0);
	map->flags = perms[3] == 's' ? MAP_SHARED : MAP_PRIVATE;
	snprintf(map->filename, sizeof(map->filename), "%.*s", (int)strcspn(line + path, "\n"),
		 line + path);
	return true;
}

/* Whether @other has mapped the memory that @t has at @address. */
bool proc_task__shares(const struct proc_task *t, u64 address, const struct proc_task *other)
{
	FILE *maps = other->process->late ? NULL : proc_task__fopen(t, "maps");
	struct perf_record_mmap2 own, map;
	bool found = false;

	while (!found && next_map(maps, &own))
		found = address - own.start < own.len;
	if (maps)
		fclose(maps);
	if (!found || own.flags != MAP_SHARED)
		return false;

	maps = proc_task__fopen(other, "maps");
	for (found = false; !found && next_map(maps, &map);)
		found = map.flags == MAP_SHARED && map.ino == own.ino && map.maj == own.maj &&
			map.min == own.min && address - own.start + own.pgoff - map.pgoff < map.len;
	if (maps)
		fclose(maps);
	return found;
}

/* Reading a device's memory can have effects. */
static bool is_plain_memory(const struct perf_record_mmap2 *map)
{
	return map->prot & PROT_WRITE &&
	       (!map->ino || (map->flags == MAP_PRIVATE && !strstarts(map->filename, "/dev/")) ||
		strstarts(map->filename, "/dev/zero") || strstarts(map->filename, "/dev/shm/") ||
		strstarts(map->filename, "/memfd:") || strstarts(map->filename, "/SYSV"));
}

/* Shows @func the start of each writable mapping, from the lowest up, within a budget. */
void proc_task__scan(const struct proc_task *t,
		     void (*func)(void *arg, u64 at, const void *data, size_t size), void *arg)
{
	FILE *maps = t->process->late ? NULL : proc_task__fopen(t, "maps");
	void *data = malloc(MAX_SCAN_EACH);
	struct perf_record_mmap2 map;

	for (size_t done = 0; data && done < MAX_SCAN && next_map(maps, &map);) {
		size_t size = min_t(u64, map.len, MAX_SCAN_EACH);

		if (is_plain_memory(&map) && proc_task__peek(t, map.start, data, size)) {
			func(arg, map.start, data, size);
			done += size;
		}
	}
	free(data);
	if (maps)
		fclose(maps);
}

static void add_code(struct machine *machine, const struct proc_task *t)
{
	union perf_event event = {
		.mmap2 = {
			.header	= { PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, sizeof(event.mmap2) },
			.pid	= t->facts.pid,
			.tid	= t->facts.pid,
		},
	};
	struct perf_sample sample = { .cpumode = PERF_RECORD_MISC_USER };
	FILE *maps = proc_task__fopen(t, "maps");

	while (next_map(maps, &event.mmap2)) {
		if (event.mmap2.prot & PROT_EXEC && event.mmap2.ino)
			machine__process_mmap2_event(machine, &event, &sample);
	}
	if (maps)
		fclose(maps);
}

/* Its name lasts until the next call. Symbols stay loaded, as the worker soon ends. */
const char *proc_task__variable(const struct proc_task *t, u64 address)
{
	static struct machine machine;
	static struct thread *thread;
	static bool ready;
	static u64 named;
	static char *name;

	if (!ready && (symbol__init(NULL) || machine__init(&machine, "", HOST_KERNEL_ID)))
		return NULL;
	ready = true;

	if (!thread || thread__pid(thread) != t->facts.pid) {
		add_code(&machine, t);
		thread__put(thread);
		thread = machine__find_thread(&machine, t->facts.pid, t->facts.pid);
	} else if (address == named) {
		return name;
	}

	free(name);
	name = thread ? sched_data_symbol(thread, address) : NULL;
	named = address;
	return name;
}
