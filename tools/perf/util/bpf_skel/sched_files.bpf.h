/* SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause) */
#ifndef __PERF_SCHED_FILES_BPF_H
#define __PERF_SCHED_FILES_BPF_H

/*
 * From a struct file to the slot of a SCHED_REC_OBJECT, which is sent unless it has been.
 *
 * An object is known by a hash of what its name is made of, taken anew for each wait. So
 * nothing has to be told of a rename, or of an inode or a descriptor that is reused.
 *
 * No lock is held, and no reference. The kernel's addresses are plain numbers here.
 */

#include <bpf/bpf_endian.h>
#include "sched_ring.bpf.h"

#define S_IFMT		0170000
#define S_IFSOCK	0140000
#define S_IFREG		0100000
#define S_IFIFO		0010000
#define PIPEFS_MAGIC	0x50495045
#define MNT_NS_INTERNAL	((u64)-22)
#define MINORBITS	20
#define NAME_MAX	255
#define DISK_NAME_LEN	32

/* It has been each of these. */
#define FMODE_BACKING	(1 << 24 | 1 << 25)

#define AF_UNIX		1
#define AF_INET		2
#define AF_INET6	10
#define PROTO_TCP	6
#define PROTO_UDP	17
#define PROTO_MPTCP	262
#define STATE_LISTEN	10
#define SOCK_RAW	3

/* A sun_path can have a NUL after its 108 bytes. */
#define UNIX_NAME_MAX	112

#define MAX_PATH_STEPS	64

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct path___files {
	void *mnt, *dentry;
};

struct file___files {
	u32 f_mode;
	struct path___files f_path;
	void *f_inode, *private_data;
	struct { s64 counter; } f_count;	/* in older kernels */
	struct { struct { s64 counter; } refcnt; } f_ref;
};

struct backing_file___files {
	struct path___files user_path;
};

struct inode___files {
	u16 i_mode;
	void *i_sb;
	u64 i_ino;
	u32 i_generation;
};

struct super_block___files {
	u64 s_magic;
	void *s_bdev;
};

struct block_device___files {
	void *bd_disk;
};

struct gendisk___files {
	int major, first_minor;
	char disk_name[DISK_NAME_LEN];
};

struct dentry___files {
	struct { struct { u32 sequence; } seqcount; } d_seq;
	struct { void *pprev; } d_hash;
	void *d_parent;
	struct { u64 hash_len; void *name; } d_name;
};

struct mount___files {
	void *mnt_parent, *mnt_mountpoint, *mnt_ns;
	struct { void *mnt_root; } mnt;
};

struct fs_struct___files {
	struct path___files root;
};

struct task_struct___files {
	u32 flags;
	void *fs, *files, *mm;
	struct { u32 status; } thread_info;
	struct {
		u64 sp;
		struct { u64 sp; } cpu_context;
	} thread;
};

struct socket___files {
	void *sk;
};

struct sock___files {
	struct {
		u32 skc_daddr, skc_rcv_saddr;
		u16 skc_dport, skc_num, skc_family;
		u8 skc_state;
		struct { u8 any; } skc_v6_daddr, skc_v6_rcv_saddr;
	} __sk_common;
	u16 sk_type, sk_protocol;
};

struct unix_sock___files {
	void *addr, *peer;
};

struct unix_address___files {
	int len;
	struct { char sun_path[UNIX_NAME_MAX]; } name[];
};

#pragma clang attribute pop

#define HAS(type, member)	bpf_core_field_exists(struct type##___files, member)
#define OFFSET(type, member)	bpf_core_field_offset(struct type##___files, member)

static __always_inline u64 first_bytes(u64 word, u64 nr)
{
	if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
		return word >> (64 - 8 * nr);
	return word & -1ULL >> (64 - 8 * nr);
}

/* A member of the struct at @address. */
#define PEEK(address, type, member)								\
	first_bytes(peek(add_to(bpf_core_field_offset(struct type##___files, member), address)), \
		    sizeof(((struct type##___files *)0)->member))

static __always_inline u64 stir(u64 hash, u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

static __always_inline u64 object_slot(u64 hash)
{
	return hash % SCHED_RING_OBJECTS + 1;
}

static __always_inline bool is_sent(struct sched_ring *ring, u64 hash)
{
	return ring->objects.hashes[hash % SCHED_RING_OBJECTS] == hash;
}

/* Leaves SCHED_RING_RESERVE to the rest of the event. */
static __always_inline bool has_spare_room(struct sched_ring *ring)
{
	return ring->pos - *(volatile u64 *)&ring->tail <=
	       ring_size - SCHED_RING_RESERVE - SCHED_REC_MAX_SIZE;
}

/* Makes a record of what begins at next_record(), and has @len bytes of data. */
static __always_inline int add_object(struct sched_ring *ring, u64 hash, u32 form, u32 len,
				      u32 device)
{
	struct sched_rec_object *rec = next_record(ring);

	rec->device = device;
	rec->form = form;
	rec->len = len;
	add_record(ring, SCHED_REC_OBJECT, (sizeof(*rec) + len + 3) & ~3, object_slot(hash));
	ring->objects.hashes[hash % SCHED_RING_OBJECTS] = hash;
	return object_slot(hash);
}

/* For an object whose data are the @len bytes at @address. Returns its slot, or 0. */
__noinline int sched_send_object(u64 hash, u64 form, u64 address, u64 len, u64 device)
{
	struct sched_ring *ring = this_ring();
	struct sched_rec_object *rec;

	if (!ring || len > UNIX_NAME_MAX || !has_spare_room(ring))
		return 0;
	rec = next_record(ring);
	if (bpf_probe_read_kernel(rec->data, len, (void *)address))
		return 0;
	return add_object(ring, hash, form, len, device);
}

static __always_inline int tell_object(struct sched_ring *ring, u64 hash, u32 form, u64 address,
				       u64 len, u32 device)
{
	hash = stir(hash, form);
	if (is_sent(ring, hash))
		return object_slot(hash);
	return sched_send_object(hash, form, address, len, device);
}

static __always_inline u32 disk_number(u64 disk)
{
	return PEEK(disk, gendisk, major) << MINORBITS | PEEK(disk, gendisk, first_minor);
}

/*
 * Takes @ring->objects.walk one step towards the root. If that passes a name, it is left
 * in the walk. Returns 0 at the end.
 */
__noinline int sched_path_step(struct sched_ring *ring)
{
	struct sched_ring_path *walk;
	u64 dentry, mount, parent;

	if (!ring)
		return 0;
	walk = &ring->objects.walk;
	dentry = walk->dentry;
	mount = walk->mount;
	walk->len = 0;

	if (dentry == walk->root_dentry && mount == walk->root_mount) {
		walk->whole = true;
		return 0;
	}
	if (dentry == PEEK(mount, mount, mnt.mnt_root)) {
		u64 ns = PEEK(mount, mount, mnt_ns);

		walk->mount = PEEK(mount, mount, mnt_parent);
		walk->dentry = PEEK(mount, mount, mnt_mountpoint);
		if (walk->mount != mount)
			return 1;
		/* It is outside the task's root, which /proc does not show either. */
		walk->whole = ns && ns != MNT_NS_INTERNAL;
		return 0;
	}

	parent = PEEK(dentry, dentry, d_parent);
	if (parent == dentry || !parent)
		return 0;
	walk->dentry = parent;
	walk->named = dentry;
	walk->name = PEEK(dentry, dentry, d_name.name);
	walk->len = PEEK(dentry, dentry, d_name.hash_len);
	walk->hash = stir(stir(walk->hash, dentry), walk->len);
	walk->len >>= 32;
	return 1;
}

/* BPF has no barrier for loads, but an exchange orders all. x86 keeps loads in order. */
static __always_inline void read_barrier(struct sched_ring *ring)
{
	asm volatile("" ::: "memory");
	if (!is_x86())
		__sync_lock_test_and_set(&ring->scalar, 0);
}

/* Adds the walk's name to the record that is being made. Returns 0 if that cannot be done. */
__noinline int sched_path_copy(void)
{
	struct sched_ring *ring = this_ring();
	struct sched_rec_object *rec;
	u64 at, len;

	if (!ring)
		return 0;
	at = ring->objects.walk.size;
	len = ring->objects.walk.len;
	barrier_var(at);
	barrier_var(len);
	if (len > NAME_MAX || at > SCHED_OBJECT_MAX_DATA - NAME_MAX - 1)
		return 0;

	rec = next_record(ring);
	if (bpf_probe_read_kernel(rec->data + at, len, (void *)ring->objects.walk.name))
		return 0;

	/* A rename that was under way either still is, or shows in the next walk's hash. */
	read_barrier(ring);
	if (PEEK(ring->objects.walk.named, dentry, d_seq.seqcount.sequence) & 1)
		ring->objects.walk.hash++;
	read_barrier(ring);

	rec->data[at + len] = '/';
	ring->objects.walk.size += len + 1;
	return 1;
}

/* Hashes @path, and with @copy, makes the data of its record too. */
__noinline int sched_path_walk(struct sched_ring *ring, u64 path, u64 copy)
{
	struct sched_ring_path *walk;

	if (!ring)
		return 0;
	walk = &ring->objects.walk;
	walk->mount = peek(path) - OFFSET(mount, mnt);
	walk->dentry = peek(path + sizeof(u64));
	walk->hash = 0;
	walk->whole = false;
	walk->full = !copy;

	for (int i = 0; i < MAX_PATH_STEPS && sched_path_step(ring); i++) {
		if (!walk->full && walk->len && !sched_path_copy())
			walk->full = true;
	}
	return 0;
}

/* A mapped file of overlayfs is the one below, which remembers what it was opened as. */
static __always_inline u64 user_path(u64 file)
{
	u64 path = file + OFFSET(file, f_path);

	if (HAS(backing_file, user_path) && PEEK(file, file, f_mode) & FMODE_BACKING &&
	    PEEK(peek(path) - OFFSET(mount, mnt), mount, mnt_ns) == MNT_NS_INTERNAL)
		return file + OFFSET(backing_file, user_path);
	return path;
}

/* @file as @task sees it. */
__noinline int sched_tell_path(u64 task, u64 file, u64 form)
{
	u64 root = PEEK(task, task_struct, fs) + OFFSET(fs_struct, root), path = user_path(file);
	u64 dentry = peek(path + sizeof(u64)), inode = PEEK(file, file, f_inode);
	u64 walked, hash, bdev;
	struct sched_ring *ring = this_ring();
	struct sched_ring_path *walk;
	u32 device = 0;

	if (!ring)
		return 0;
	walk = &ring->objects.walk;
	walk->root_mount = peek(root) - OFFSET(mount, mnt);
	walk->root_dentry = peek(root + sizeof(u64));
	sched_path_walk(ring, path, false);
	walked = walk->hash;
	if (!walked && !walk->whole)
		return 0;

	bdev = PEEK(PEEK(inode, inode, i_sb), super_block, s_bdev);
	if (bdev)
		device = disk_number(PEEK(bdev, block_device, bd_disk));
	if (!PEEK(dentry, dentry, d_hash.pprev) && PEEK(dentry, dentry, d_parent) != dentry)
		form |= SCHED_OBJECT_DELETED;
	if (!walk->whole)
		form |= SCHED_OBJECT_CUT;

	/* All the names that O_TMPFILE makes from the inode's number have one hash. */
	hash = stir(stir(walked, PEEK(inode, inode, i_ino)), form << 32 | device);
	if (is_sent(ring, hash))
		return object_slot(hash);
	if (!has_spare_room(ring))
		return 0;

	walk->size = 0;
	sched_path_walk(ring, path, true);
	if (walk->full)
		form |= SCHED_OBJECT_CUT;

	/* Another CPU may have renamed a part of it meanwhile. */
	if (walk->hash != walked)
		return 0;
	sched_path_walk(ring, path, false);
	return walk->hash == walked ? add_object(ring, hash, form, walk->size, device) : 0;
}

static __always_inline int tell_inode(struct sched_ring *ring, u64 inode, u32 form,
				      const bool can_cast)
{
	return tell_object(ring, PEEK(inode, inode, i_ino) << 16, form,
			   inode + OFFSET(inode, i_ino), sizeof(u64), 0);
}

/* An accepted socket has the address of its listener, and a client finds it at its peer. */
__noinline int sched_tell_unix(struct sched_ring *ring, u64 sk, u64 inode)
{
	u64 addr, name, len, hash;

	if (!ring || !HAS(unix_sock, addr))
		return 0;
	addr = PEEK(sk, unix_sock, addr) ?: PEEK(PEEK(sk, unix_sock, peer), unix_sock, addr);
	if (!addr)
		return tell_inode(ring, inode, SCHED_OBJECT_SOCKET, can_cast);

	name = addr + OFFSET(unix_address, name) + sizeof(u16);
	len = PEEK(addr, unix_address, len) - sizeof(u16);
	hash = stir(len, 0);
	for (u64 at = 0; at < len && at < UNIX_NAME_MAX; at += sizeof(u64))
		hash = stir(hash, first_bytes(peek(name + at), at_most(len - at, 8)));
	return tell_object(ring, hash, SCHED_OBJECT_UNIX, name, len, 0);
}

/* @high and @low are the address, and @port has the form above its 16 bits. */
__noinline int sched_send_peer(u64 hash, u64 high, u64 low, u64 port)
{
	struct sched_ring *ring = this_ring();
	struct sched_rec_peer *peer;

	if (!ring || !has_spare_room(ring))
		return 0;
	peer = (void *)((struct sched_rec_object *)next_record(ring))->data;
	peer->address[0] = high;
	peer->address[1] = low;
	peer->port = bpf_ntohs((u16)port);
	return add_object(ring, hash, port >> 16, sizeof(*peer), 0);
}

static __always_inline int tell_peer(struct sched_ring *ring, u64 high, u64 low, u64 port)
{
	u64 hash = stir(stir(stir(high, 0), low), port);

	return is_sent(ring, hash) ? object_slot(hash) : sched_send_peer(hash, high, low, port);
}

/* The port of a socket without a peer, if others can send to it; else 0. */
static __always_inline u64 own_port(u64 sk, u64 protocol, const bool can_cast)
{
	if (protocol == PROTO_UDP ? PEEK(sk, sock, sk_type) == SOCK_RAW :
				    PEEK(sk, sock, __sk_common.skc_state) != STATE_LISTEN)
		return 0;
	return bpf_htons((u16)PEEK(sk, sock, __sk_common.skc_num));
}

static __always_inline int tell_socket(struct sched_ring *ring, u64 file, u64 inode,
				       const bool can_cast)
{
	u64 sk = PEEK(PEEK(file, file, private_data), socket, sk), at, port, protocol;
	u64 family = PEEK(sk, sock, __sk_common.skc_family);
	bool connected;

	if (family == AF_UNIX)
		return sched_tell_unix(ring, sk, inode);

	protocol = PEEK(sk, sock, sk_protocol);
	if (protocol != PROTO_TCP && protocol != PROTO_MPTCP && protocol != PROTO_UDP)
		return 0;
	port = PEEK(sk, sock, __sk_common.skc_dport);
	connected = port;
	port = port ?: own_port(sk, protocol, can_cast);
	if (!port)
		return 0;
	port |= (protocol == PROTO_UDP ? SCHED_OBJECT_UDP : SCHED_OBJECT_TCP) << 16;

	if (family == AF_INET) {
		u64 address = connected ? PEEK(sk, sock, __sk_common.skc_daddr) :
					  PEEK(sk, sock, __sk_common.skc_rcv_saddr);

		return tell_peer(ring, 0, address << 32 | 0xffff0000, port);
	}
	if (family != AF_INET6 || !HAS(sock, __sk_common.skc_v6_daddr))
		return 0;
	at = sk + (connected ? OFFSET(sock, __sk_common.skc_v6_daddr) :
			       OFFSET(sock, __sk_common.skc_v6_rcv_saddr));
	return tell_peer(ring, peek(at), peek(at + sizeof(u64)), port);
}

/* Returns the slot of @file, which @task has open, or 0. */
static __always_inline int tell_file(struct sched_ring *ring, u64 task, u64 file,
				     const bool can_cast)
{
	u64 inode = PEEK(file, file, f_inode), type = PEEK(inode, inode, i_mode) & S_IFMT, sb;

	if (type == S_IFSOCK)
		return tell_socket(ring, file, inode, can_cast);
	if (type != S_IFIFO)
		return type ? sched_tell_path(task, file, SCHED_OBJECT_FILE) : 0;

	sb = PEEK(inode, inode, i_sb);
	if (sb != ring->objects.pipefs) {
		if (PEEK(sb, super_block, s_magic) != PIPEFS_MAGIC)
			return sched_tell_path(task, file, SCHED_OBJECT_FIFO);
		ring->objects.pipefs = sb;
	}
	return tell_inode(ring, inode, SCHED_OBJECT_PIPE, can_cast);
}

#endif /* __PERF_SCHED_FILES_BPF_H */
