// SPDX-License-Identifier: GPL-2.0
/* Who holds a thread id, and what it is called. See threads.h. */
#include <errno.h>
#include <stdlib.h>
#include <linux/ctype.h>
#include <linux/zalloc.h>
#include "util/id-hashmap.h"
#include "threads.h"

#define KTHREADD_TID	2

/* How far back to look for a name that a thread has had before. */
#define MAX_LOOKBACK	64

static size_t name_hash(long key, void *ctx __maybe_unused)
{
	return str_hash((const char *)key);
}

static bool name_equal(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

void sched_threads__init(struct sched_threads *threads, size_t size)
{
	memset(threads, 0, sizeof(*threads));
	threads->size = size;
	INIT_LIST_HEAD(&threads->list);
	id_hashmap__init(&threads->by_tid);
	hashmap__init(&threads->names, name_hash, name_equal, NULL);
}

void sched_threads__exit(struct sched_threads *threads)
{
	struct sched_thread *t, *next;
	struct hashmap_entry *entry;
	size_t bucket;

	list_for_each_entry_safe(t, next, &threads->list, node) {
		free(t->old_names);
		free(t);
	}
	hashmap__for_each_entry((&threads->names), entry, bucket)
		free(entry->pvalue);
	hashmap__clear(&threads->names);
	hashmap__clear(&threads->by_tid);
}

static struct sched_thread **cache_slot(struct sched_threads *threads, int key)
{
	return &threads->recent[(u32)key % ARRAY_SIZE(threads->recent)];
}

static int set_key(struct sched_threads *threads, struct sched_thread *t, int key)
{
	if (hashmap__set(&threads->by_tid, key, t, NULL, NULL))
		return -ENOMEM;
	if (*cache_slot(threads, t->key) == t)
		*cache_slot(threads, t->key) = NULL;
	*cache_slot(threads, key) = t;
	t->key = key;
	return 0;
}

struct sched_thread *sched_threads__add(struct sched_threads *threads, int tid)
{
	bool recycled = sched_threads__find(threads, tid);
	const char *comm = sched_threads__intern(threads, "", 0);
	struct sched_thread *t = zalloc(threads->size);

	if (!t || !comm || set_key(threads, t, tid)) {
		free(t);
		return NULL;
	}
	t->serial = threads->nr++;
	t->tid = tid;
	t->pid = -1;
	t->comm = comm;
	t->recycled = recycled;
	t->kthread = tid == KTHREADD_TID;
	list_add_tail(&t->node, &threads->list);
	return t;
}

void sched_threads__remove(struct sched_threads *threads, struct sched_thread *t)
{
	if (sched_threads__find(threads, t->key) == t) {
		hashmap__delete(&threads->by_tid, t->key, NULL, NULL);
		*cache_slot(threads, t->key) = NULL;
	}
	list_del(&t->node);
	free(t->old_names);
	free(t);
}

bool sched_threads__took_over(struct sched_threads *threads, const struct sched_thread *t, int tid)
{
	const struct sched_thread *leader;

	if (t->pid != tid || t->key == tid)
		return false;
	leader = sched_threads__find(threads, tid);
	return !leader || leader->exiting;
}

struct sched_thread *sched_threads__take_over(struct sched_threads *threads,
					      struct sched_thread *t)
{
	struct sched_thread *leader = sched_threads__find(threads, t->pid);
	struct sched_thread *heir = sched_threads__add(threads, t->pid);

	/* The leader may have a last switch to make, under the id that it gets in return. */
	if (!heir || (leader && !leader->dead && set_key(threads, leader, t->key)))
		return NULL;

	heir->pid = t->pid;
	heir->comm = t->comm;
	heir->cgroup = t->cgroup;
	heir->command = t->command;
	heir->traced = t->traced;
	memcpy(heir->raw, t->raw, sizeof(heir->raw));
	t->dead = true;
	return heir;
}

const char *sched_threads__intern(struct sched_threads *threads, const char *name, size_t len)
{
	char *copy = strndup(name, len), *kept;

	if (!copy)
		return NULL;
	if (hashmap__find(&threads->names, copy, &kept)) {
		free(copy);
		return kept;
	}
	if (hashmap__add(&threads->names, copy, copy))
		zfree(&copy);
	return copy;
}

bool sched_name__mask(const char *name, char *mask, size_t size)
{
	for (; *name && size > 1; name++) {
		if (!isdigit(name[0]) || !isdigit(name[1])) {
			*mask++ = isdigit(*name) ? '*' : *name;
			size--;
		}
	}
	*mask = '\0';
	return !*name;
}

static int remember_name(struct sched_thread *t)
{
	u32 nr = t->nr_old_names;
	const char **names;

	for (u32 i = nr; i && nr - i < MAX_LOOKBACK; i--) {
		if (t->old_names[i - 1] == t->comm)
			return 0;
	}

	/* The array is full when its length is a power of two. */
	if (!(nr & (nr - 1))) {
		names = reallocarray(t->old_names, 2 * nr ?: 1, sizeof(*names));
		if (!names)
			return -ENOMEM;
		t->old_names = names;
	}
	t->old_names[t->nr_old_names++] = t->comm;
	return 0;
}

int sched_threads__rename(struct sched_threads *threads, struct sched_thread *t,
			  const char *name, size_t len)
{
	const char *comm = sched_threads__intern(threads, name, len);

	if (!comm || (comm != t->comm && *t->comm && remember_name(t)))
		return -ENOMEM;

	t->comm = comm;
	memset(t->raw, 0, sizeof(t->raw));
	memcpy(t->raw, name, min(len, sizeof(t->raw)));
	return 0;
}
