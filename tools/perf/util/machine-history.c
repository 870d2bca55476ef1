// SPDX-License-Identifier: GPL-2.0
/*
 * Threads, names and maps by time. The machine processes each record as it
 * always does, and what that changed is noted here afterwards.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/list.h>
#include <linux/rbtree.h>
#include <linux/zalloc.h>
#include <tools/libc_compat.h>
#include "comm.h"
#include "event.h"
#include "id-hashmap.h"
#include "machine.h"
#include "machine-history.h"
#include "map.h"
#include "partition-point.h"
#include "stacks/map-tree.h"
#include "mutex.h"
#include "sample.h"
#include "thread.h"
#include "tool.h"

struct timeline {
	struct change {
		u64 time;
		void *value;
	} *changes;
	size_t nr;
};

struct address_space {
	/* Held so that its address, which is the key, is not reused. */
	struct maps *maps;
	struct timeline trees;
};

struct thread_history {
	struct list_head node;
	struct thread *thread;
	struct timeline comms;
	struct comm *unnamed;
	struct address_space *space;
};

/* A thread that no record announced. */
struct stray {
	struct rb_node node;
	pid_t pid, tid;
	struct thread_history history;
};

struct machine_history {
	/* The time of the newest record. */
	u64 now;
	bool no_map_copies;
	/* tid -> struct timeline of threads */
	struct hashmap lives;
	/* struct maps -> struct address_space */
	struct hashmap spaces;
	struct list_head threads;
	struct timeline kernel_trees;
	struct map_tree_pool pool;
	struct mutex strays_lock;
	struct rb_root strays;
};

static int timeline__add(struct timeline *line, u64 time, void *value)
{
	/* The array is full whenever its length is a power of two. */
	if (!(line->nr & (line->nr - 1))) {
		struct change *changes;

		changes = reallocarray(line->changes, line->nr * 2 ?: 1, sizeof(*changes));
		if (!changes)
			return -ENOMEM;
		line->changes = changes;
	}
	line->changes[line->nr++] = (struct change) { time, value };
	return 0;
}

/* The value of the last change at or before @time, or NULL. */
static void *timeline__find(const struct timeline *line, u64 time)
{
	size_t low = partition_point(i, 0, line->nr, line->changes[i].time <= time);

	return low ? line->changes[low - 1].value : NULL;
}

static void *timeline__last(const struct timeline *line)
{
	return line->nr ? line->changes[line->nr - 1].value : NULL;
}

static struct thread *find_announced(struct machine_history *history, pid_t tid, u64 time)
{
	struct timeline *lives;

	return hashmap__find(&history->lives, tid, &lives) ? timeline__find(lives, time) : NULL;
}

static int note_life(struct machine_history *history, struct thread *thread, bool forked)
{
	struct thread_history *th;
	struct timeline *lives;

	if (!hashmap__find(&history->lives, thread__tid(thread), &lives)) {
		lives = zalloc(sizeof(*lives));
		if (!lives || hashmap__add(&history->lives, thread__tid(thread), lives)) {
			free(lives);
			return -ENOMEM;
		}
	}

	th = zalloc(sizeof(*th));
	if (!th)
		return -ENOMEM;
	th->thread = thread__get(thread);
	list_add(&th->node, &history->threads);
	thread__set_history(thread, th);

	/* Without a fork, the first we hear of a tid is not its beginning. */
	return timeline__add(lives, forked || lives->nr ? history->now : 0, th->thread);
}

static int note_comm(struct machine_history *history, struct thread_history *th)
{
	struct comm *comm = thread__comm(th->thread);

	return comm == timeline__last(&th->comms) ? 0 :
	       timeline__add(&th->comms, history->now, comm);
}

/* A thread's first name overwrites ":tid", which earlier samples still need. */
static int keep_unnamed(struct machine_history *history, struct thread_history *th)
{
	if (thread__comm_set(th->thread) || th->unnamed)
		return 0;

	th->unnamed = comm__new(thread__comm_str(th->thread), 0, false);
	if (!th->unnamed)
		return -ENOMEM;

	/* At time 0 the name was always there, but a caller may hold the old string. */
	if (history->now)
		th->comms.changes[0].value = th->unnamed;
	return 0;
}

static int note_space(struct machine_history *history, struct thread_history *th)
{
	struct maps *maps = thread__maps(th->thread);
	/* The same for every reference, even if those are being checked. */
	const void *key = maps__refcnt(maps);
	struct address_space *space;

	if (!hashmap__find(&history->spaces, key, &space)) {
		space = zalloc(sizeof(*space));
		if (!space || hashmap__add(&history->spaces, key, space)) {
			free(space);
			return -ENOMEM;
		}
		space->maps = maps__get(maps);
	}
	th->space = space;
	return 0;
}

static int note_thread(struct machine_history *history, struct thread *thread, bool forked)
{
	if (!thread__history(thread) && note_life(history, thread, forked))
		return -ENOMEM;

	return note_comm(history, thread__history(thread)) ?:
	       note_space(history, thread__history(thread));
}

/* Notes a thread, and the main thread that the machine creates along with it. */
static int note_task(struct machine *machine, struct thread *thread, bool forked)
{
	struct thread *leader;
	int err;

	if (!thread)
		return -ENOMEM;

	err = note_thread(machine->history, thread, forked);
	leader = thread__main_thread(machine, thread);
	if (!err && leader)
		err = note_thread(machine->history, leader, false);
	thread__put(leader);
	return err;
}

static int note_range(struct machine_history *history, struct timeline *trees,
		      u64 start, u64 end, struct map *map)
{
	const struct map_tree *tree = timeline__last(trees);

	return map_tree__assign(&tree, &history->pool, start, end, map) ?:
	       timeline__add(trees, history->now, (void *)tree);
}

/*
 * The machine keeps the kernel and its modules. All that is noted when they
 * change is a hole where nothing can be, which makes later views differ.
 */
static int note_kernel_change(struct machine_history *history)
{
	return note_range(history, &history->kernel_trees, 0, 1, NULL);
}

static int process_fork(struct machine *machine, union perf_event *event,
			struct perf_sample *sample)
{
	struct perf_record_fork *fork = &event->fork;
	bool spared = machine->history->no_map_copies && fork->pid != fork->ppid &&
		      !(fork->header.misc & PERF_RECORD_MISC_FORK_EXEC);
	struct timeline *from, *to;
	struct thread *parent, *child;
	union perf_event flagged;
	int err;

	/* The machine copies no maps for a fork that has this flag. */
	if (spared) {
		flagged.fork = *fork;
		flagged.header.misc |= PERF_RECORD_MISC_FORK_EXEC;
	}
	err = machine__process_event(machine, spared ? &flagged : event, sample);
	if (err)
		return err;

	child = machine__findnew_thread(machine, fork->pid, fork->tid);
	parent = machine__findnew_thread(machine, fork->ppid, fork->ptid);
	err = note_task(machine, child, true) ?: note_task(machine, parent, false);
	if (err)
		goto out;

	/* If the child has maps that we have not seen, they are its parent's. */
	from = &thread__history(parent)->space->trees;
	to = &thread__history(child)->space->trees;
	if (!to->nr && (spared || !maps__empty(thread__maps(child))))
		err = timeline__add(to, machine->history->now, timeline__last(from));
out:
	thread__put(parent);
	thread__put(child);
	return err;
}

static int process_thread_change(struct machine *machine, union perf_event *event,
				 struct perf_sample *sample, pid_t pid, pid_t tid)
{
	struct thread *thread = machine__findnew_thread(machine, pid, tid);
	int err = note_task(machine, thread, false);

	if (!err && event->header.type == PERF_RECORD_COMM)
		err = keep_unnamed(machine->history, thread__history(thread));
	if (!err)
		err = machine__process_event(machine, event, sample);
	if (!err)
		err = note_comm(machine->history, thread__history(thread));
	thread__put(thread);
	return err;
}

static int process_mmap(struct machine *machine, union perf_event *event,
			struct perf_sample *sample)
{
	/* MMAP and MMAP2 records begin alike. */
	struct perf_record_mmap *mmap = &event->mmap;
	struct machine_history *history = machine->history;
	struct thread *thread;
	struct map *map;
	int err;

	if (sample->cpumode == PERF_RECORD_MISC_KERNEL ||
	    sample->cpumode == PERF_RECORD_MISC_GUEST_KERNEL)
		return machine__process_event(machine, event, sample) ?:
		       note_kernel_change(history);

	err = process_thread_change(machine, event, sample, mmap->pid, mmap->tid);
	if (err)
		return err;

	thread = find_announced(history, mmap->tid, history->now);
	map = maps__find(thread__maps(thread), mmap->start);
	if (map) {
		err = note_range(history, &thread__history(thread)->space->trees,
				 map__start(map), map__end(map), map);
	}
	map__put(map);
	return err;
}

static int process_ksymbol(struct machine *machine, union perf_event *event,
			   struct perf_sample *sample)
{
	struct machine_history *history = machine->history;
	struct timeline *trees = &history->kernel_trees;
	struct maps *kmaps = machine__kernel_maps(machine);
	u64 addr = event->ksymbol.addr;
	struct map *before, *after;
	int err;

	before = maps__find(kmaps, addr);
	err = machine__process_event(machine, event, sample);
	after = maps__find(kmaps, addr);
	if (err)
		goto out;

	if (after && !before)
		err = note_range(history, trees, map__start(after), map__end(after), after);
	else if (before && !after)
		err = note_range(history, trees, map__start(before), map__end(before), NULL);
	else
		err = note_kernel_change(history);
out:
	map__put(before);
	map__put(after);
	return err;
}

static int process_record(const struct perf_tool *tool __maybe_unused, union perf_event *event,
			  struct perf_sample *sample, struct machine *machine)
{
	struct machine_history *history = machine->history;

	if (!history)
		return machine__process_event(machine, event, sample);

	if (sample->time != -1ULL)
		history->now = max(history->now, sample->time);

	switch (event->header.type) {
	case PERF_RECORD_FORK:
		return process_fork(machine, event, sample);
	case PERF_RECORD_COMM:
		return process_thread_change(machine, event, sample,
					     event->comm.pid, event->comm.tid);
	case PERF_RECORD_NAMESPACES:
		return process_thread_change(machine, event, sample,
					     event->namespaces.pid, event->namespaces.tid);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return process_mmap(machine, event, sample);
	case PERF_RECORD_KSYMBOL:
		return process_ksymbol(machine, event, sample);
	default:
		return machine__process_event(machine, event, sample);
	}
}

void perf_tool__keep_history(struct perf_tool *tool)
{
	tool->fork = process_record;
	tool->exit = process_record;
	tool->comm = process_record;
	tool->namespaces = process_record;
	tool->mmap = process_record;
	tool->mmap2 = process_record;
	tool->ksymbol = process_record;
}

static int note_existing_thread(struct thread *thread, void *history)
{
	return note_thread(history, thread, false);
}

int machine__keep_history(struct machine *machine)
{
	struct machine_history *history;

	if (machine->history)
		return 0;

	history = zalloc(sizeof(*history));
	if (!history)
		return -ENOMEM;

	id_hashmap__init(&history->lives);
	id_hashmap__init(&history->spaces);
	INIT_LIST_HEAD(&history->threads);
	mutex_init(&history->strays_lock);
	machine->history = history;

	return machine__for_each_thread(machine, note_existing_thread, history);
}

void machine__fork_maps_in_history_only(struct machine *machine)
{
	if (machine->history)
		machine->history->no_map_copies = true;
}

static void thread_history__exit(struct thread_history *th)
{
	if (th->unnamed)
		comm__free(th->unnamed);
	free(th->comms.changes);
	thread__set_history(th->thread, NULL);
	thread__put(th->thread);
}

void machine__exit_history(struct machine *machine)
{
	struct machine_history *history = machine->history;
	struct thread_history *th, *next_th;
	struct stray *stray, *next_stray;
	struct hashmap_entry *entry;
	size_t bkt;

	if (!history)
		return;

	rbtree_postorder_for_each_entry_safe(stray, next_stray, &history->strays, node) {
		thread_history__exit(&stray->history);
		free(stray);
	}
	list_for_each_entry_safe(th, next_th, &history->threads, node) {
		thread_history__exit(th);
		free(th);
	}
	hashmap__for_each_entry((&history->lives), entry, bkt) {
		struct timeline *lives = entry->pvalue;

		free(lives->changes);
		free(lives);
	}
	hashmap__for_each_entry((&history->spaces), entry, bkt) {
		struct address_space *space = entry->pvalue;

		maps__put(space->maps);
		free(space->trees.changes);
		free(space);
	}
	hashmap__clear(&history->lives);
	hashmap__clear(&history->spaces);
	free(history->kernel_trees.changes);
	map_tree_pool__exit(&history->pool);
	mutex_destroy(&history->strays_lock);
	zfree(&machine->history);
}

static struct stray *stray__new(struct machine *machine, pid_t pid, pid_t tid,
				struct address_space *space)
{
	struct stray *stray = zalloc(sizeof(*stray));
	struct thread *thread = thread__new(pid, tid);

	if (thread)
		thread__set_maps(thread, space ? maps__get(space->maps) : maps__new(machine));
	if (!stray || !thread || !thread__maps(thread)) {
		thread__put(thread);
		free(stray);
		return NULL;
	}

	stray->pid = pid;
	stray->tid = tid;
	stray->history.thread = thread;
	stray->history.space = space;
	thread__set_history(thread, &stray->history);
	return stray;
}

static int stray__cmp(const struct stray *stray, pid_t pid, pid_t tid,
		      const struct address_space *space)
{
	if (tid != stray->tid)
		return tid < stray->tid ? -1 : 1;
	if (pid != stray->pid)
		return pid < stray->pid ? -1 : 1;
	if (space != stray->history.space)
		return (uintptr_t)space < (uintptr_t)stray->history.space ? -1 : 1;
	return 0;
}

/*
 * There is a stray for each process that a tid turns up in, so that the answer
 * does not depend on which lookup came first.
 */
static struct thread *find_stray(struct machine *machine, pid_t pid, pid_t tid, u64 time,
				 bool create)
{
	struct machine_history *history = machine->history;
	struct thread *leader = pid == -1 ? NULL : find_announced(history, pid, time);
	struct address_space *space = leader ? thread__history(leader)->space : NULL;
	struct rb_node **link = &history->strays.rb_node, *parent = NULL;
	struct stray *stray;

	mutex_lock(&history->strays_lock);
	while (*link) {
		int cmp;

		parent = *link;
		stray = rb_entry(parent, struct stray, node);
		cmp = stray__cmp(stray, pid, tid, space);
		if (!cmp)
			goto out;
		link = cmp < 0 ? &parent->rb_left : &parent->rb_right;
	}

	stray = create ? stray__new(machine, pid, tid, space) : NULL;
	if (stray) {
		rb_link_node(&stray->node, parent, link);
		rb_insert_color(&stray->node, &history->strays);
	}
out:
	mutex_unlock(&history->strays_lock);
	return stray ? stray->history.thread : NULL;
}

struct thread *machine__find_thread_by_time(struct machine *machine, pid_t pid, pid_t tid,
					    u64 time)
{
	if (!machine->history)
		return NULL;

	return find_announced(machine->history, tid, time) ?:
	       find_stray(machine, pid, tid, time, /*create=*/false);
}

struct thread *machine__findnew_thread_by_time(struct machine *machine, pid_t pid, pid_t tid,
					       u64 time)
{
	if (!machine->history)
		return NULL;

	return find_announced(machine->history, tid, time) ?:
	       find_stray(machine, pid, tid, time, /*create=*/true);
}

struct comm *thread__find_comm_by_time(struct thread *thread, u64 time)
{
	struct thread_history *th = thread__history(thread);
	struct list_head *comms = thread__comm_list(thread);
	struct comm *comm;

	if (th && th->comms.nr)
		return timeline__find(&th->comms, time) ?: th->comms.changes[0].value;

	list_for_each_entry(comm, comms, list) {
		if (comm->start <= time)
			return comm;
	}
	return list_last_entry(comms, struct comm, list);
}

struct maps_view thread__find_maps_by_time(struct thread *thread, u64 time)
{
	struct thread_history *th = thread__history(thread);
	struct maps_view view = {};

	if (th) {
		struct machine *machine = maps__machine(thread__maps(thread));

		view.user = th->space ? timeline__find(&th->space->trees, time) : NULL;
		view.kernel = timeline__find(&machine->history->kernel_trees, time);
	}
	return view;
}

struct map *machine__find_map_in_view(struct machine *machine, const struct maps_view *view,
				      u8 cpumode, u64 addr)
{
	struct map *map;

	if (cpumode == PERF_RECORD_MISC_USER || cpumode == PERF_RECORD_MISC_GUEST_USER)
		return map__get(map_tree__find(view->user, addr));

	if (cpumode != PERF_RECORD_MISC_KERNEL && cpumode != PERF_RECORD_MISC_GUEST_KERNEL)
		return NULL;

	map = map_tree__find(view->kernel, addr);
	if (map)
		return map__get(map);

	/* What the machine has there now came after the view. */
	if (map_tree__find(timeline__last(&machine->history->kernel_trees), addr))
		return NULL;

	return maps__find(machine__kernel_maps(machine), addr);
}
