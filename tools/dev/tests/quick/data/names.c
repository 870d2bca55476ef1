// SPDX-License-Identifier: GPL-2.0
/*
 * What names.data.xz and names-pipe.data.xz record, on Debian's 6.12, with ext4
 * loaded after the start:
 *
 *   cc -O0 -pthread -o /tmp/names names.c
 *   perf sched record --waits -g [-o -] -- sh -c 'mount /dev/vda /mnt; /tmp/names'
 *
 * names-none.data.xz has no names, and names-none.kallsyms the few lines that it needs:
 *
 *   perf record -B -g -e sched:sched_switch --switch-events -- /tmp/names
 *
 * The first thread syncs a file and sleeps, holding a mutex that the second wants.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

static pthread_mutex_t ledger = PTHREAD_MUTEX_INITIALIZER;

static void *g(void *arg)
{
	prctl(PR_SET_NAME, "waiter");
	pthread_mutex_lock(&ledger);
	pthread_mutex_unlock(&ledger);
	return arg;
}

static int save(void)
{
	int fd = open("/mnt/file", O_WRONLY | O_CREAT, 0600);

	return write(fd, "x", 1) != 1 || fdatasync(fd);
}

int main(void)
{
	pthread_t waiter;
	int err;

	pthread_mutex_lock(&ledger);
	pthread_create(&waiter, NULL, g, NULL);
	err = save();
	usleep(200000);
	pthread_mutex_unlock(&ledger);
	pthread_join(waiter, NULL);
	return err;
}
