// SPDX-License-Identifier: GPL-2.0
/*
 * Spends some time in each state that changes what an address or a tid means:
 * renamed, forked, exec'ed, and in code that is later replaced. It leaves a
 * /tmp/perf-PID.map behind. With an argument it only runs an inlined function:
 * with "leaderless" until it is killed, and after its main thread has exited.
 */
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <linux/compiler.h>
#include <linux/time64.h>
#include "../tests.h"

#define SPIN_NS		(100 * NSEC_PER_MSEC)
#define CODE_SIZE	256
#define JIT_SIZE	(3 * CODE_SIZE)

typedef void (*spin_fn)(int n);

/* These two refer to nothing, so that they can run at any address. */
static noinline __aligned(4096) void lifecycle_first(int n)
{
	while (n--)
		barrier();
}

static noinline __aligned(4096) void lifecycle_second(int n)
{
	while (n-- > 1)
		barrier();
}

static unsigned long long cpu_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (unsigned long long)now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static noinline void lifecycle_spin(spin_fn fn)
{
	unsigned long long end = cpu_time() + SPIN_NS;

	while (cpu_time() < end)
		fn(100000);
}

static __always_inline void lifecycle_inlined(void)
{
	lifecycle_spin(lifecycle_first);
}

/* Turns an address in the executable, which comes first, into a file offset. */
static int to_offset(struct dl_phdr_info *info, size_t size __maybe_unused, void *data)
{
	unsigned long *addr = data;

	for (int i = 0; i < info->dlpi_phnum; i++) {
		unsigned long offset = *addr - info->dlpi_addr - info->dlpi_phdr[i].p_vaddr;

		if (info->dlpi_phdr[i].p_type == PT_LOAD && offset < info->dlpi_phdr[i].p_filesz) {
			*addr = info->dlpi_phdr[i].p_offset + offset;
			break;
		}
	}
	return 1;
}

/* As dlclose() and dlopen() may, puts the file's copy of @fn where @page was. */
static int run_from_file(char *page, spin_fn fn)
{
	unsigned long offset = (unsigned long)fn, size = getpagesize();
	int fd = open("/proc/self/exe", O_RDONLY);

	dl_iterate_phdr(to_offset, &offset);
	page = mmap(page, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, fd,
		    offset - offset % size);
	close(fd);
	if (page == MAP_FAILED)
		return -1;

	lifecycle_spin((spin_fn)(page + offset % size));
	return 0;
}

/*
 * Runs three copies of a function. The name of all three has a separator, five
 * thousand more bytes, and a number at its end. A later symbol covers the second.
 */
static int run_jitted(char *page)
{
	unsigned long code = (unsigned long)lifecycle_first, start = code & ~4095UL;
	char path[32];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	if (!map)
		return -1;
	fprintf(map, "%lx %x jit<[u8; 4], %05000d> 7\n", (unsigned long)page, JIT_SIZE, 0);
	fprintf(map, "%lx %x nested\n", (unsigned long)page + CODE_SIZE, CODE_SIZE);
	fclose(map);

	for (int at = 0; at < JIT_SIZE; at += CODE_SIZE)
		memcpy(page + at, (void *)start, CODE_SIZE);
	__builtin___clear_cache(page, page + JIT_SIZE);
	if (mprotect(page, JIT_SIZE, PROT_READ | PROT_EXEC))
		return -1;

	for (int at = 0; at < JIT_SIZE; at += CODE_SIZE)
		lifecycle_spin((spin_fn)(page + at + (code - start)));
	return 0;
}

static void *outlive_leader(void *arg)
{
	while (!arg)
		lifecycle_inlined();
	return arg;
}

static int lifecycle(int argc, const char **argv)
{
	pthread_t thread;
	int status;
	char *page;

	if (argc && !strcmp(argv[0], "leaderless")) {
		if (pthread_create(&thread, NULL, outlive_leader, NULL))
			return 1;
		pthread_exit(NULL);
	}
	if (argc) {
		lifecycle_inlined();
		return 0;
	}

	page = mmap(NULL, JIT_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (page == MAP_FAILED)
		return 1;

	prctl(PR_SET_NAME, "jit;ted");
	if (run_jitted(page))
		return 1;

	prctl(PR_SET_NAME, "first");
	if (run_from_file(page, lifecycle_first))
		return 1;

	if (!fork()) {
		prctl(PR_SET_NAME, "child");
		lifecycle_spin(lifecycle_second);
		execl("/proc/self/exe", "perf", "test", "-w", "lifecycle", "inline", NULL);
		_exit(1);
	}

	prctl(PR_SET_NAME, "second");
	if (run_from_file(page, lifecycle_second))
		return 1;

	return wait(&status) < 0 || status;
}

DEFINE_WORKLOAD(lifecycle);
