// SPDX-License-Identifier: GPL-2.0
/* Keep whose bytes each disk has read and written, and add them up. See disks.h. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>
#include "util/partition-point.h"
#include "util/util.h"
#include "bandwidth.h"
#include "disks.h"
#include "model.h"

#define MAX_MARKS	8192
#define SMALL_PART	64

/* No process has this id. */
#define WRITEBACK_PID	INT_MAX

static const char * const writeback = "[writeback]";

/* The disk had done @bytes before what it finished at @time. */
struct mark {
	u64 time;
	u64 bytes;
};

struct disk {
	struct sched_holders holders;
	struct mark *marks;
	size_t nr, max;
};

static struct disk *findnew_disk(struct sched_disks *disks, u32 device)
{
	struct stack_entry *entry;

	entry = stack_table__findnew(&disks->by_device, &device, sizeof(device));
	if (entry && !entry->ptr)
		entry->ptr = zalloc(sizeof(struct disk));
	return entry ? entry->ptr : NULL;
}

/* No gap grows beyond a small part of all that came after it. That leaves a few thousand. */
static void thin_out(struct disk *disk)
{
	struct mark *marks = disk->marks;
	size_t nr = 1;

	for (size_t i = 1; i + 1 < disk->nr; i++) {
		u64 next = marks[i + 1].bytes;

		if (next - marks[nr - 1].bytes > (disk->holders.end - next) / SMALL_PART)
			marks[nr++] = marks[i];
	}
	marks[nr++] = marks[disk->nr - 1];
	disk->nr = nr;
}

void sched_disks__take(struct sched_model *m, struct sched_task *curr __maybe_unused,
		       const struct sched_event *e)
{
	const struct sched_disk_use *use = &e->disk;
	struct disk *disk = findnew_disk(&m->rec->store.disks, use->device);
	struct sched_culprit who = {
		.comm	= use->pid ? use->comm : writeback,
		.cgroup	= use->cgroup ? sched_bandwidth__cgroup(m, use->cgroup) : NULL,
		.ns	= use->bytes,
		.tid	= use->pid ?: WRITEBACK_PID,
	};

	if (!disk || realloc_array_as_needed(disk->marks, disk->max, disk->nr, NULL)) {
		m->err = -ENOMEM;
		return;
	}
	disk->marks[disk->nr++] = (struct mark){ m->now, disk->holders.end };
	disk->holders.keep_all = m->rec->keep;
	if (sched_holders__add(&disk->holders, disk->holders.end, &who))
		m->err = -ENOMEM;
	if (!m->rec->keep && disk->nr == MAX_MARKS)
		thin_out(disk);
}

void sched_disks__exit(struct sched_disks *disks)
{
	stack_table__for_each_id(&disks->by_device, id) {
		struct disk *disk = stack_table__entry(&disks->by_device, id)->ptr;

		if (disk) {
			sched_holders__exit(&disk->holders);
			free(disk->marks);
			free(disk);
		}
	}
	stack_table__exit(&disks->by_device);
}

static u64 bytes_until(const struct disk *disk, u64 time)
{
	size_t low = partition_point(i, 0, disk->nr, disk->marks[i].time <= time);

	return low < disk->nr ? disk->marks[low].bytes : disk->holders.end;
}

/* The io controller may be off below @outer, which then has the writeback of all there. */
static bool may_contain(const struct sched_cgroup *outer, const struct sched_cgroup *inner)
{
	size_t len;

	if (!outer || !inner || !outer->path || !inner->path || sched_cgroup__is_root(outer))
		return true;
	len = strlen(outer->path);
	return !strncmp(inner->path, outer->path, len) &&
	       (!inner->path[len] || inner->path[len] == '/');
}

static bool may_be_own(const struct sched_culprit *who, const struct sched_interval *iv)
{
	if (who->comm == writeback || !who->comm)
		return may_contain(who->cgroup, iv->cgroup);
	if (who->tid == SCHED_CROWD)
		return who->cgroup == iv->cgroup && !strcmp(who->comm, iv->comm);
	return who->tid == iv->thread->pid || who->tid == iv->thread->tid;
}

void sched_disks__count(const struct sched_disks *disks, const struct sched_interval *iv,
			struct sched_disk_users *users)
{
	struct sched_shares *others = &users->others;
	const struct disk *disk = NULL;
	u64 from;
	int nr;

	users->bytes = 0;
	if (iv->state == SCHED_BLOCKED && iv->cause == SCHED_CAUSE_DISK && iv->device)
		disk = stack_table__lookup(&disks->by_device, &iv->device, sizeof(iv->device));
	if (!disk)
		return;

	from = bytes_until(disk, iv->start);
	users->bytes = bytes_until(disk, iv->end) - from;
	if (!users->bytes)
		return;

	sched_shares__init(others);
	sched_holders__count(&disk->holders, from, from + users->bytes, others);
	nr = others->nr;
	others->nr = 0;
	for (int i = 0; i < nr; i++) {
		if (others->list[i].ns && !may_be_own(&others->list[i], iv))
			others->list[others->nr++] = others->list[i];
	}
}
