// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/kernel.h>
#include "util/event.h"
#include "util/id-hashmap.h"
#include "util/strbuf.h"
#include "sideband.h"

/* The ids, time, CPU and identifier of SCHED_BATCH_SAMPLE_TYPE, which end each record. */
#define SAMPLE_ID_SIZE	(4 * sizeof(u64))

#define MIN_LIMIT	4096
/* Beyond this many bytes of records, a process forgets its oldest maps. */
#define MAX_MAPS	(1 << 20)

/* A leader has the @maps, as records without an end, and counts the @others of its process. */
struct thread_facts {
	u32 pid, ppid;
	char comm[16];
	bool exited;
	u32 others;
	struct strbuf maps;
};

void sched_sideband__init(struct sched_sideband *sb)
{
	id_hashmap__init(&sb->threads);
	id_hashmap__init(&sb->cgroups);
	sb->max_threads = MIN_LIMIT;
	sb->max_cgroups = MIN_LIMIT;
}

void sched_sideband__exit(struct sched_sideband *sb)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&sb->threads), entry, bucket)
		strbuf_release(&((struct thread_facts *)entry->pvalue)->maps);
	id_hashmap__free_values(&sb->threads);
	id_hashmap__free_values(&sb->cgroups);
}

static bool is_map(const union perf_event *event)
{
	return event->header.type == PERF_RECORD_MMAP || event->header.type == PERF_RECORD_MMAP2;
}

bool sched_sideband__wants(const union perf_event *event)
{
	u16 cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	u32 type = event->header.type;

	if (is_map(event))
		return cpumode == PERF_RECORD_MISC_USER;
	return type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT || type == PERF_RECORD_COMM ||
	       type == PERF_RECORD_CGROUP;
}

static struct thread_facts *find(const struct sched_sideband *sb, u32 tid)
{
	struct thread_facts *t = NULL;

	hashmap__find(&sb->threads, tid, &t);
	return t;
}

static void forget(struct sched_sideband *sb, u32 tid)
{
	struct thread_facts *t, *leader;

	if (!hashmap__delete(&sb->threads, tid, NULL, &t))
		return;
	leader = find(sb, t->pid);
	if (leader && leader->others)
		leader->others--;
	strbuf_release(&t->maps);
	free(t);
}

/* An exit can be lost, and a thread that calls exec gives up its id without one. */
static void prune_threads(struct sched_sideband *sb)
{
	struct hashmap_entry *entry, *next;
	size_t bucket;

	hashmap__for_each_entry_safe((&sb->threads), entry, next, bucket) {
		if (kill(entry->key, 0) && errno == ESRCH)
			forget(sb, entry->key);
	}
	sb->max_threads = MIN_LIMIT + 2 * hashmap__size(&sb->threads);
}

static struct thread_facts *findnew(struct sched_sideband *sb, u32 pid, u32 tid)
{
	struct thread_facts *t = find(sb, tid), *leader;

	if (t)
		return t;
	if (hashmap__size(&sb->threads) >= sb->max_threads)
		prune_threads(sb);

	leader = find(sb, pid);
	if (leader)
		leader->others++;
	return id_hashmap__add_copy(&sb->threads, tid, &(struct thread_facts){ .pid = pid },
				    sizeof(*t));
}

static int add_fork(struct sched_sideband *sb, const struct perf_record_fork *fork)
{
	struct thread_facts *t, *parent;

	forget(sb, fork->tid);
	t = findnew(sb, fork->pid, fork->tid);
	if (!t)
		return -ENOMEM;
	t->ppid = fork->ppid;

	parent = find(sb, fork->ptid);
	if (parent && parent != t)
		memcpy(t->comm, parent->comm, sizeof(t->comm));
	parent = find(sb, fork->ppid);
	if (!parent || !parent->maps.len || fork->pid != fork->tid || parent == t ||
	    (fork->header.misc & PERF_RECORD_MISC_FORK_EXEC))
		return 0;
	return strbuf_add(&t->maps, parent->maps.buf, parent->maps.len);
}

static void add_exit(struct sched_sideband *sb, u32 pid, u32 tid)
{
	struct thread_facts *leader = find(sb, pid);

	if (pid != tid)
		forget(sb, tid);
	else if (leader)
		leader->exited = true;
	if (leader && leader->exited && !leader->others)
		forget(sb, pid);
}

static int add_comm(struct sched_sideband *sb, const struct perf_record_comm *comm)
{
	struct thread_facts *t = findnew(sb, comm->pid, comm->tid);

	if (!t)
		return -ENOMEM;
	scnprintf(t->comm, sizeof(t->comm), "%s", comm->comm);
	if (comm->header.misc & PERF_RECORD_MISC_COMM_EXEC) {
		t->maps.len = 0;
		t->exited = false;
		t->others = 0;
	}
	return 0;
}

/* The size of a record up to the end of its last member, which is the string @name. */
static size_t size_with(const void *event, const char *name)
{
	return PERF_ALIGN(name - (const char *)event + strlen(name) + 1, sizeof(u64));
}

static int add_map(struct sched_sideband *sb, const union perf_event *event)
{
	size_t size = size_with(event, event->header.type == PERF_RECORD_MMAP ?
				       event->mmap.filename : event->mmap2.filename);
	struct thread_facts *t = findnew(sb, event->mmap.pid, event->mmap.pid);
	size_t kept = 0, from, len;

	if (!t)
		return -ENOMEM;

	from = t->maps.len > MAX_MAPS ? MAX_MAPS / 2 : 0;
	for (size_t at = 0; at < t->maps.len; at += len) {
		const struct perf_record_mmap *old = (void *)(t->maps.buf + at);

		len = old->header.size;
		if (at < from || (old->start >= event->mmap.start &&
				  old->start + old->len <= event->mmap.start + event->mmap.len))
			continue;
		if (kept != at)
			memmove(t->maps.buf + kept, old, len);
		kept += len;
	}

	t->maps.len = kept;
	if (strbuf_add(&t->maps, event, size))
		return -ENOMEM;
	((struct perf_event_header *)(t->maps.buf + kept))->size = size;
	return 0;
}

/* No record tells that one has been removed. */
static void prune_cgroups(struct sched_sideband *sb)
{
	struct hashmap_entry *entry, *next;
	char root[PATH_MAX] = "", path[2 * PATH_MAX];
	size_t bucket;

	cgroupfs_find_mountpoint(root, sizeof(root), "perf_event");
	hashmap__for_each_entry_safe((&sb->cgroups), entry, next, bucket) {
		struct perf_record_cgroup *cgroup = entry->pvalue;
		struct stat st;

		snprintf(path, sizeof(path), "%s%s", root, cgroup->path);
		if (stat(path, &st) || st.st_ino != (ino_t)cgroup->id) {
			hashmap__delete(&sb->cgroups, entry->key, NULL, NULL);
			free(cgroup);
		}
	}
	sb->max_cgroups = MIN_LIMIT + 2 * hashmap__size(&sb->cgroups);
}

static int add_cgroup(struct sched_sideband *sb, const struct perf_record_cgroup *cgroup)
{
	size_t size = size_with(cgroup, cgroup->path);
	struct perf_event_header *copy;

	if (hashmap__size(&sb->cgroups) >= sb->max_cgroups)
		prune_cgroups(sb);
	if (hashmap__find(&sb->cgroups, cgroup->id, &copy))
		return 0;

	copy = id_hashmap__add_copy(&sb->cgroups, cgroup->id, cgroup, size);
	if (copy)
		copy->size = size;
	return copy ? 0 : -ENOMEM;
}

int sched_sideband__add(struct sched_sideband *sb, const union perf_event *event)
{
	if (event->header.type == PERF_RECORD_CGROUP)
		return add_cgroup(sb, &event->cgroup);
	/* It is outside this pid namespace. */
	if ((int)event->comm.pid <= 0)
		return 0;

	if (is_map(event))
		return add_map(sb, event);
	if (event->header.type == PERF_RECORD_COMM)
		return add_comm(sb, &event->comm);
	if (event->header.type == PERF_RECORD_FORK)
		return add_fork(sb, &event->fork);
	add_exit(sb, event->fork.pid, event->fork.tid);
	return 0;
}

/* With no time, it counts as older than the recording. */
static void write_record(const struct perf_event_header *record, FILE *out)
{
	static const char sample_id[SAMPLE_ID_SIZE];
	struct perf_event_header header = *record;

	header.size += sizeof(sample_id);
	fwrite(&header, sizeof(header), 1, out);
	fwrite(record + 1, record->size - sizeof(header), 1, out);
	fwrite(sample_id, sizeof(sample_id), 1, out);
}

static void write_thread(const struct thread_facts *t, u32 tid, FILE *out)
{
	struct perf_record_fork fork = {
		.header = { PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC, sizeof(fork) },
		.pid = t->pid, .tid = tid, .ppid = t->ppid, .ptid = t->ppid,
	};
	struct perf_record_comm comm = {
		.header = { PERF_RECORD_COMM, 0, sizeof(comm) },
		.pid = t->pid, .tid = tid,
	};

	memcpy(comm.comm, t->comm, sizeof(comm.comm));
	write_record(&fork.header, out);
	if (*comm.comm)
		write_record(&comm.header, out);

	for (size_t at = 0; at < t->maps.len; ) {
		struct perf_record_mmap *map = (void *)(t->maps.buf + at);

		map->pid = tid;
		map->tid = tid;
		write_record(&map->header, out);
		at += map->header.size;
	}
}

void sched_sideband__write(const struct sched_sideband *sb, FILE *out)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry((&sb->cgroups), entry, bucket)
		write_record(entry->pvalue, out);

	for (int leaders = 1; leaders >= 0; leaders--) {
		hashmap__for_each_entry((&sb->threads), entry, bucket) {
			const struct thread_facts *t = entry->pvalue;

			if ((t->pid == entry->key) == leaders)
				write_thread(t, entry->key, out);
		}
	}
}
