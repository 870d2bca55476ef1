// SPDX-License-Identifier: GPL-2.0
/*
 * A process keeps its NAMES_SPACE until an address that has occurred in it comes
 * to mean something else, as after an exec. Most mmap records change none.
 */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <linux/zalloc.h>
#include "util/compat.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/id-hashmap.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/sample.h"
#include "util/sched/source/perf-data/data-symbol.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "spaces.h"

struct process {
	/* struct sched_address -> its meaning; the private word is the generation of that */
	struct stack_table addrs;
	/* Changes with its maps, and is never 0. */
	u64 generation;
	u32 space;
};

void sched_spaces__init(struct sched_spaces *spaces, struct names_writer *writer)
{
	spaces->writer = writer;
	id_hashmap__init(&spaces->by_pid);
}

static void process__delete(struct process *process)
{
	stack_table__exit(&process->addrs);
	free(process);
}

void sched_spaces__exit(struct sched_spaces *spaces)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&spaces->by_pid), entry, bucket)
		process__delete(entry->pvalue);
	hashmap__clear(&spaces->by_pid);
	stack_table__exit(&spaces->keys);
	string_pool__exit(&spaces->strings);
}

void sched_spaces__forget(struct sched_spaces *spaces, u32 pid)
{
	struct process *process;

	if (hashmap__delete(&spaces->by_pid, pid, NULL, &process))
		process__delete(process);
}

/* The machine keeps a dso to its end, so the address will do for a key. */
static struct stack_entry *key_of(struct sched_spaces *spaces, struct dso *dso)
{
	const void *address = RC_CHK_ACCESS(dso);

	return stack_table__findnew(&spaces->keys, &address, sizeof(address));
}

int sched_spaces__mapped(struct sched_spaces *spaces, struct machine *machine,
			 const union perf_event *event)
{
	struct stack_entry *entry;
	struct process *process;
	struct dso *dso;
	char *key = names_file__key(machine, event, &dso);

	if (hashmap__find(&spaces->by_pid, event->mmap.pid, &process))
		process->generation++;
	if (!key)
		return 0;

	entry = key_of(spaces, dso);
	if (entry && !entry->ptr)
		entry->ptr = (void *)string_pool__intern(&spaces->strings, key);
	dso__put(dso);
	free(key);
	return entry && entry->ptr ? 0 : -ENOMEM;
}

/* A meaning is 0 for none, one more than a symbol's number, or a variable's pooled name. */
static int frame_meaning(struct sched_spaces *spaces, struct thread *thread, u64 addr, u64 *meaning)
{
	struct map *map = thread__maps(thread) ? maps__find(thread__maps(thread), addr) : NULL;
	struct symbol *sym = map ? map__find_symbol(map, map__map_ip(map, addr)) : NULL;
	struct stack_entry *key = sym ? key_of(spaces, map__dso(map)) : NULL;
	struct names_writer *writer = spaces->writer;

	if (key && key->ptr)
		*meaning = 1 + names_writer__symbol(writer, names_writer__file(writer, key->ptr),
						    sym->start, sym->end, sym->name);
	map__put(map);
	return sym && !key ? -ENOMEM : 0;
}

static int variable_meaning(struct sched_spaces *spaces, struct thread *thread,
			    const struct sched_address *at, u64 *meaning)
{
	char *name = at->kind == NAMES_FILE ? sched_stripped_file(thread, at->addr) :
					      sched_data_symbol(thread, at->addr);
	const char *kept;

	if (!name)
		return 0;
	kept = string_pool__intern(&spaces->strings, name);
	*meaning = (uintptr_t)kept;
	free(name);
	return kept ? 0 : -ENOMEM;
}

/* Returns 1 if the address had another meaning in the process's space. */
static int write_address(struct sched_spaces *spaces, struct machine *machine,
			 const struct perf_sample *sample, struct process *process,
			 const struct sched_address *at)
{
	struct stack_entry *entry = stack_table__findnew(&process->addrs, at, sizeof(*at));
	u64 *generation = entry ? stack_table__private(&process->addrs, entry) : NULL;
	struct thread *thread;
	u64 meaning = 0;
	int err;

	if (!entry || *generation == process->generation)
		return entry ? 0 : -ENOMEM;

	thread = machine__findnew_thread(machine, sample->pid, sample->tid);
	if (!thread)
		return -ENOMEM;
	err = at->kind == NAMES_FRAME ? frame_meaning(spaces, thread, at->addr, &meaning) :
					variable_meaning(spaces, thread, at, &meaning);
	thread__put(thread);
	if (err || (*generation && entry->value != meaning))
		return err ?: 1;

	if (!*generation && meaning && at->kind == NAMES_FRAME)
		names_writer__frame(spaces->writer, process->space, at->addr, meaning - 1);
	else if (!*generation && meaning)
		names_writer__variable(spaces->writer, process->space, at->addr,
				       (const char *)(uintptr_t)meaning);
	entry->value = meaning;
	*generation = process->generation;
	return 0;
}

int sched_spaces__write(struct sched_spaces *spaces, struct machine *machine,
			const struct perf_sample *sample, const struct sched_address *addrs,
			size_t nr)
{
	struct process *process;
	int ret = 0;

	if (!hashmap__find(&spaces->by_pid, sample->pid, &process)) {
		process = zalloc(sizeof(*process));
		if (!process || hashmap__add(&spaces->by_pid, sample->pid, process)) {
			free(process);
			return -ENOMEM;
		}
		process->addrs.nr_private = 1;
		process->generation = 1;
		process->space = names_writer__space(spaces->writer, sample->pid, sample->time);
	}

	for (size_t i = 0; i < nr && !ret; i++)
		ret = write_address(spaces, machine, sample, process, &addrs[i]);
	if (ret <= 0)
		return ret ?: spaces->writer->err;

	sched_spaces__forget(spaces, sample->pid);
	return sched_spaces__write(spaces, machine, sample, addrs, nr);
}
