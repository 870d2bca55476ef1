/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
#ifndef __PERF_SCHED_DISKS_BPF_H
#define __PERF_SCHED_DISKS_BPF_H

/*
 * Whose bytes each disk has read and written.
 *
 *   writeback_dirty_folio   who dirtied a file         --> sched_dirtiers
 *   block_getrq             who asks, or else that     --> sched_requests
 *   block_rq_complete       adds its bytes to theirs   --> &sched_ring.disks
 *
 * The last may run with interrupts on, so it leaves the ring alone, and the CPU's next
 * event tells what has been added. What a kernel thread does for nobody in particular,
 * such as a journal's commit, is not told.
 */

#include "sched_objects.bpf.h"

#define REQ_OP_MASK	0xff
#define REQ_OP_WRITE	1
#define REQ_META	(1 << 12)

/* Bytes that are told later than this could be put down to the wrong waits. */
#define MAX_DISK_DELAY	50000000

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct address_space___files {
	void *host;
};

struct folio___files {
	void *mapping;
};

struct blkcg___files {
	struct cgroup_subsys_state css;
};

struct blkcg_gq___files {
	struct blkcg___files *blkcg;
};

struct bio___files {
	struct block_device___files *bi_bdev;
	u32 bi_opf;
	struct { u64 bi_sector; } bi_iter;
	struct blkcg_gq___files *bi_blkg;
	void *bi_io_vec;
};

struct request_queue___files {
	void *disk;
};

struct request___files {
	struct request_queue___files *q;
	struct bio___files *bio;
};

#pragma clang attribute pop

/* An address, and what tells its users apart. */
struct disk_key {
	u64 address;
	u64 use;
};

#define OWNERS(name, nr)				\
	struct {					\
		__uint(type, BPF_MAP_TYPE_LRU_HASH);	\
		__type(key, struct disk_key);		\
		__type(value, struct sched_disk_user);	\
		__uint(max_entries, nr);		\
	} name SEC(".maps")

OWNERS(sched_dirtiers, 16384);
OWNERS(sched_requests, 16384);

static __always_inline bool in_interrupt(struct task_struct *current)
{
	u32 count = preempt_count(current);

	return count & hardirq_mask || in_serving_softirq(current, count);
}

static __always_inline bool is_kthread(struct task_struct *task)
{
	return ((struct task_struct___files *)task)->flags & PF_KTHREAD;
}

static __always_inline void describe_user(struct sched_disk_user *user, struct task_struct *task)
{
	user->cgroup = cgroup_of(task);
	BPF_CORE_READ_INTO(&user->comm, task, group_leader, comm);
	user->pid = task->tgid;
}

static __always_inline bool are_namesakes(const struct sched_disk_user *a,
					  const struct sched_disk_user *b)
{
	return a->cgroup == b->cgroup && a->comm[0] == b->comm[0] && a->comm[1] == b->comm[1];
}

static __always_inline bool get_file_key(struct disk_key *key, u64 mapping)
{
	u64 inode = PEEK(mapping, address_space, host);

	key->address = mapping;
	key->use = PEEK(inode, inode, i_generation) << 32 ^ PEEK(inode, inode, i_ino);
	return (PEEK(inode, inode, i_mode) & S_IFMT) == S_IFREG;
}

SEC("?tp_btf/writeback_dirty_folio")
int waits_dirty(u64 *ctx)
{
	struct task_struct *current = get_current();
	struct sched_disk_user user = {}, *known;
	struct disk_key key;
	u64 mapping;

	bpf_probe_read_kernel(&mapping, sizeof(mapping), &ctx[1]);
	if (is_kthread(current) || in_interrupt(current) || !get_file_key(&key, mapping))
		return 0;

	describe_user(&user, current);
	known = bpf_map_lookup_elem(&sched_dirtiers, &key);
	if (!known)
		bpf_map_update_elem(&sched_dirtiers, &key, &user, BPF_ANY);
	else if (are_namesakes(known, &user))
		known->pid = user.pid;
	else
		*known = (struct sched_disk_user){
			.cgroup = known->cgroup == user.cgroup ? user.cgroup : 0,
		};
	return 0;
}

/* Whom a kernel thread's write serves. A bio_vec begins with its page. */
static __always_inline void find_dirtier(struct sched_disk_user *user, struct bio___files *bio)
{
	u64 page = peek((u64)BPF_CORE_READ(bio, bi_io_vec));
	struct sched_disk_user *known = NULL;
	struct disk_key key;

	if (get_file_key(&key, PEEK(page, folio, mapping)))
		known = bpf_map_lookup_elem(&sched_dirtiers, &key);
	if (known)
		*user = *known;
	if (!user->cgroup && cgroups && bpf_core_field_exists(bio->bi_blkg))
		user->cgroup = bio->bi_blkg->blkcg->css.cgroup->kn->id;
}

static __always_inline struct disk_key key_of_bio(struct bio___files *bio)
{
	return (struct disk_key){ (u64)bio, bio->bi_iter.bi_sector };
}

SEC("?tp_btf/block_getrq")
int BPF_PROG(waits_request, struct bio___files *bio)
{
	struct task_struct *current = get_current();
	struct disk_key key = key_of_bio(bio);
	struct sched_disk_user user = {};
	u32 flags = bio->bi_opf;

	if ((flags & REQ_OP_MASK) > REQ_OP_WRITE || in_interrupt(current))
		return 0;
	if (!is_kthread(current))
		describe_user(&user, current);
	else if ((flags & (REQ_OP_MASK | REQ_META)) == REQ_OP_WRITE)
		find_dirtier(&user, bio);

	/* The root cgroup has the id 1. */
	if (user.pid || user.cgroup > 1)
		bpf_map_update_elem(&sched_requests, &key, &user, BPF_ANY);
	return 0;
}

/* This is not nested in itself. tell_disks() can interrupt it, and only changes @told. */
__noinline int sched_add_bytes(struct sched_ring *ring, struct sched_disk_user *user, u32 device,
			       u32 bytes)
{
	if (!ring || !user)
		return 0;

	for (int i = 0; i < SCHED_RING_DISK_USES; i++) {
		struct sched_ring_disk_use *use = &ring->disks.uses[i];

		if (use->bytes == *(volatile u32 *)&use->told) {
			use->user = *user;
			use->device = device;
			use->since = now();
		} else if (use->device != device || use->user.pid != user->pid ||
			   !are_namesakes(&use->user, user)) {
			continue;
		}
		asm volatile("" ::: "memory");
		*(volatile u32 *)&use->bytes = use->bytes + bytes;
		break;
	}
	return 0;
}

SEC("?tp_btf/block_rq_complete")
int BPF_PROG(waits_complete, struct request___files *rq, u8 error, unsigned int bytes)
{
	u64 disk = (u64)BPF_CORE_READ(rq->q, disk);
	struct sched_ring *ring = this_ring();
	struct disk_key key = key_of_bio(rq->bio);
	struct sched_disk_user *user;

	if (!ring || !disk)
		return 0;
	user = bpf_map_lookup_elem(&sched_requests, &key);
	if (user) {
		sched_add_bytes(ring, user, disk_number(disk), bytes);
		bpf_map_delete_elem(&sched_requests, &key);
	}
	ring->disks.latest = disk;
	return 0;
}

__noinline int sched_tell_use(u64 i, u64 time)
{
	struct sched_ring *ring = this_ring();
	struct sched_ring_disk_use *use;
	struct sched_rec_disk *rec;
	u32 bytes;

	if (!ring)
		return 0;
	use = &ring->disks.uses[i % SCHED_RING_DISK_USES];
	bytes = use->bytes - use->told;
	use->told += bytes;
	if (!bytes || time - use->since > MAX_DISK_DELAY || !has_spare_room(ring))
		return 0;

	rec = ADD_EVENT(ring, sched_rec_disk, SCHED_REC_DISK, 0, time);
	rec->device = use->device;
	rec->bytes = bytes;
	rec->user = use->user;
	return 0;
}

__noinline int sched_tell_uses(struct sched_ring *ring, u64 time)
{
	for (int i = 0; ring && i < SCHED_RING_DISK_USES; i++) {
		if (ring->disks.uses[i].bytes != ring->disks.uses[i].told)
			sched_tell_use(i, time);
	}
	return 0;
}

/* Before the notes of an event. If that is a switch, no completion is under way. */
static __always_inline void tell_disks(struct sched_ring *ring, u64 time, bool in_switch)
{
	if (!ring->disks.latest)
		return;
	sched_tell_uses(ring, time);
	if (in_switch)
		ring->disks.latest = 0;
}

/* For a wakeup by an interrupt. Only its frames can tell whether the disk made it. */
__noinline int sched_tell_latest_disk(struct sched_ring *ring)
{
	u64 disk, name;
	u32 device;

	if (!ring || !ring->disks.latest)
		return 0;
	disk = ring->disks.latest;
	device = disk_number(disk);
	name = disk + OFFSET(gendisk, disk_name);
	return tell_object(ring, stir(stir(device, 0), peek(name)), SCHED_OBJECT_DISK, name,
			   DISK_NAME_LEN, device);
}

static __always_inline u32 tell_wakeup_object(struct sched_ring *ring, struct task_struct *task,
					      bool interrupt)
{
	u32 slot = tell_polled(ring, task);

	return slot || !interrupt ? slot : sched_tell_latest_disk(ring);
}

#endif /* __PERF_SCHED_DISKS_BPF_H */
