// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <linux/build_bug.h>
#include <linux/kernel.h>
#include "bpf_sched_waits.h"
#include "cpumap.h"
#include "debug.h"
#include "strbuf.h"

#include "bpf_skel/sched_waits.skel.h"

#define PROC_PID_INIT_INO	0xeffffffcU

/* It can take 33 frames to tell a loopback sender from an interrupt. */
#define KERNEL_FRAMES		(48 + SCHED_RING_OWN_FRAMES)

/* However little happens, it reaches the file or the pipe within so many seconds. */
#define DRAIN_PERIOD		1

/* A reader holds two rounds of events, each twenty times as large as it is here. */
#define DRAIN_SIZE		(128 * 1024)

#define DUMP_CHUNK		(64 * 1024)

static int print_libbpf(enum libbpf_print_level level, const char *format, va_list args)
{
	return veprintf(level == LIBBPF_DEBUG ? 3 : 1, verbose, format, args);
}

static bool has(const struct btf *btf, const char *name, u32 kind)
{
	return btf__find_by_name_kind(btf, name, kind) > 0;
}

static u32 own_pid_namespace(void)
{
	struct stat st;

	return stat("/proc/self/ns/pid", &st) || st.st_ino == PROC_PID_INIT_INO ? 0 : st.st_ino;
}

static void set_constants(struct sched_programs *p, const struct btf *btf)
{
	typeof(p->skel->rodata) constants = p->skel->rodata;
	int max_stack = SCHED_REC_MAX_FRAMES;

	/* The unwinder stops there, and a stack that it cut must not pass for a whole one. */
	sysctl__read_int("kernel/perf_event_max_stack", &max_stack);
	constants->max_frames =
		min(max_stack, p->user_frames ? SCHED_REC_MAX_FRAMES : KERNEL_FRAMES);
	constants->user_frames = p->user_frames;
	constants->ring_size = p->ring_size;
	constants->ring_mark = min_t(size_t, p->ring_size / 4, DRAIN_SIZE);
	constants->boot_clock = p->clock == CLOCK_BOOTTIME;
	constants->cgroups = p->cgroups;
	constants->pid_ns = own_pid_namespace();
	constants->can_cast = has(btf, "bpf_rdonly_cast", BTF_KIND_FUNC);
	/* The bits moved up, to make room for a count of local_interrupt_disable(). */
	constants->hardirq_mask = has(btf, "local_interrupt_disable_state", BTF_KIND_VAR) ?
				  0x7f000000 : 0x00ff0000;
}

static void choose_quotas(struct sched_programs *p, const struct btf *btf)
{
	bool traced = has(btf, "btf_trace_sched_cfs_throttle", BTF_KIND_TYPEDEF);
	typeof(p->skel->progs) *progs = &p->skel->progs;

	bpf_program__set_autoload(progs->waits_throttle, p->quotas && traced);
	bpf_program__set_autoload(progs->waits_unthrottle, p->quotas && traced);
	bpf_program__set_autoload(progs->waits_may_stop, p->quotas && !traced);
	bpf_program__set_autoload(progs->waits_may_free, p->quotas && !traced);
	bpf_program__set_autoload(progs->waits_stops, p->quotas && !traced);
	bpf_program__set_autoload(progs->waits_frees, p->quotas && !traced);
}

static void choose_interrupts(struct sched_programs *p)
{
	typeof(p->skel->progs) *progs = &p->skel->progs;
	struct bpf_program *all[] = {
		progs->waits_irq, progs->waits_vector, progs->waits_irq_exit, progs->waits_timer,
		progs->waits_timer_exit,
	};

	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		bpf_program__set_autoload(all[i], p->interrupts);
	bpf_program__set_autoload(progs->waits_irq_done, p->softirqs);
	p->skel->rodata->times_softirqs = p->softirqs;
}

/* One program serves many tracepoints, of which a kernel has only some. */
static int attach_interrupts(struct sched_programs *p, const struct btf *btf)
{
	static const char * const tracepoints[] = {
		"irq_handler_exit",
		"local_timer_exit", "local_timer_entry",
		"call_function_exit", "call_function_entry",
		"call_function_single_exit", "call_function_single_entry",
		"irq_work_exit", "irq_work_entry",
	};

	BUILD_BUG_ON(ARRAY_SIZE(tracepoints) > ARRAY_SIZE(p->irq_links));
	for (size_t i = 0; p->interrupts && i < ARRAY_SIZE(tracepoints); i++) {
		const char *name = tracepoints[i];
		char type[64];

		snprintf(type, sizeof(type), "btf_trace_%s", name);
		if (!has(btf, type, BTF_KIND_TYPEDEF))
			continue;
		p->irq_links[i] = bpf_program__attach_raw_tracepoint(strstr(name, "_exit") ?
			p->skel->progs.waits_irq_exit : p->skel->progs.waits_vector, name);
		if (!p->irq_links[i])
			return -errno;
	}
	return 0;
}

static void choose_disks(struct sched_programs *p, const struct btf *btf)
{
	p->disks = has(btf, "btf_trace_block_getrq", BTF_KIND_TYPEDEF) &&
		   has(btf, "btf_trace_writeback_dirty_folio", BTF_KIND_TYPEDEF);
	bpf_program__set_autoload(p->skel->progs.waits_dirty, p->disks);
	bpf_program__set_autoload(p->skel->progs.waits_request, p->disks);
	bpf_program__set_autoload(p->skel->progs.waits_complete, p->disks);
}

static int ignore_bell(void *ctx __maybe_unused, void *data __maybe_unused,
		       size_t size __maybe_unused)
{
	return 0;
}

static int open_doorbell(struct sched_programs *p)
{
	const struct itimerspec period = { { DRAIN_PERIOD, 0 }, { DRAIN_PERIOD, 0 } };
	int bell = bpf_map__fd(p->skel->maps.sched_doorbell);
	struct epoll_event readable = { .events = EPOLLIN };

	p->bell = ring_buffer__new(bell, ignore_bell, NULL, NULL);
	p->doorbell = epoll_create1(EPOLL_CLOEXEC);
	p->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (!p->bell || p->doorbell < 0 || p->timer < 0 ||
	    timerfd_settime(p->timer, 0, &period, NULL) ||
	    epoll_ctl(p->doorbell, EPOLL_CTL_ADD, p->timer, &readable) ||
	    epoll_ctl(p->doorbell, EPOLL_CTL_ADD, bell, &readable))
		return -errno;
	return 0;
}

static int map_rings(struct sched_programs *p)
{
	void *rings = mmap(NULL, p->nr_rings * p->stride, PROT_READ | PROT_WRITE, MAP_SHARED,
			   bpf_map__fd(p->skel->maps.sched_rings), 0);

	if (rings == MAP_FAILED)
		return -errno;
	p->rings = rings;
	return 0;
}

static int try_load(struct sched_programs *p, const struct btf *btf)
{
	int err;

	p->doorbell = -1;
	p->timer = -1;
	p->skel = sched_waits_bpf__open();
	if (!p->skel)
		return -errno;

	set_constants(p, btf);
	choose_disks(p, btf);
	choose_quotas(p, btf);
	bpf_program__set_autoload(p->skel->progs.waits_moved, p->cgroups);
	choose_interrupts(p);
	err = bpf_map__set_value_size(p->skel->maps.sched_rings, p->stride) ?:
	      bpf_map__set_max_entries(p->skel->maps.sched_rings, p->nr_rings) ?:
	      sched_waits_bpf__load(p->skel) ?: sched_waits_bpf__attach(p->skel) ?:
	      attach_interrupts(p, btf) ?: map_rings(p) ?: open_doorbell(p);
	if (err)
		sched_programs__unload(p);
	return err;
}

const char *sched_programs__load(struct sched_programs *p)
{
	static char why[128];
	bool quotas = p->quotas;
	int err = -ENOENT;
	struct btf *btf;

	libbpf_set_print(print_libbpf);
	btf = btf__parse_raw("/sys/kernel/btf/vmlinux");
	if (!btf)
		return "the kernel has no BTF";

	p->nr_rings = cpu__max_present_cpu().cpu;
	p->stride = sizeof(struct sched_ring) + p->ring_size + SCHED_RING_SLACK;

	/* Not every kernel can attach to the entry of a function, or tell where a variable is. */
	for (int attempt = 0; attempt < 6 && err && err != -EPERM; attempt++) {
		p->quotas = quotas && attempt % 2 == 0;
		p->softirqs = attempt < 2;
		p->interrupts = attempt < 4;
		if (quotas || attempt % 2 == 0)
			err = try_load(p, btf);
	}
	btf__free(btf);

	if (err == -EPERM)
		return "loading programs is not permitted";
	snprintf(why, sizeof(why), "the programs cannot be loaded (%s; -v says more)",
		 strerror(-err));
	return err ? why : NULL;
}

void sched_programs__unload(struct sched_programs *p)
{
	if (!p->skel)
		return;
	if (p->rings)
		munmap(p->rings, p->nr_rings * p->stride);
	if (p->timer >= 0)
		close(p->timer);
	if (p->doorbell >= 0)
		close(p->doorbell);
	for (size_t i = 0; i < ARRAY_SIZE(p->irq_links); i++) {
		bpf_link__destroy(p->irq_links[i]);
		p->irq_links[i] = NULL;
	}
	ring_buffer__free(p->bell);
	sched_waits_bpf__destroy(p->skel);
	p->rings = NULL;
	p->bell = NULL;
	p->skel = NULL;
}

void sched_programs__set_mode(struct sched_programs *p, enum sched_ring_mode mode)
{
	WRITE_ONCE(p->skel->bss->mode, mode);
}

void sched_programs__answer(struct sched_programs *p)
{
	u64 expirations;

	ring_buffer__consume(p->bell);
	if (read(p->timer, &expirations, sizeof(expirations)) < 0 && errno != EAGAIN)
		pr_debug("Cannot read the timer: %m\n");
}

int sched_programs__dump(struct sched_programs *p, struct strbuf *records)
{
	int fd = bpf_iter_create(bpf_link__fd(p->skel->links.waits_dump));
	int err = min(fd, 0);

	while (!err) {
		ssize_t len;

		err = strbuf_grow(records, DUMP_CHUNK);
		len = err ? 0 : read(fd, records->buf + records->len, DUMP_CHUNK);
		if (!len)
			break;
		if (len > 0)
			records->len += len;
		else if (errno != EAGAIN && errno != EINTR)
			err = -errno;
	}
	if (fd >= 0)
		close(fd);
	return err;
}

u64 sched_programs__nr_ringless(const struct sched_programs *p)
{
	return READ_ONCE(p->skel->bss->nr_ringless);
}
