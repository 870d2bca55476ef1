// SPDX-License-Identifier: GPL-2.0
/*
 * locks SECONDS SCENE...: play each scene, in a process of its name, for that long.
 *
 *   ledger     four threads queue for a mutex, and sleep while they hold it
 *   shared     two processes do so, each with the mutex at another address
 *   rwlock     readers and writers of a lock on the heap
 *   mmap       page faults against munmap()
 *   signalled  the waiter for a mutex is sent signals by a thread that never holds it
 *   waitv      futex_waitv() on two words, of which only the second is woken
 *   barrier    four threads meet again and again
 *   pool       workers take jobs from a queue, and now and then add one themselves
 *   deadlock   two threads take two mutexes in opposite orders
 */
#define _GNU_SOURCE
#include <err.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define MS 1000

static pthread_mutex_t ledger_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t left_fork = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t right_fork = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t queue_ready = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t meeting;
static uint32_t never_rung, doorbell;
static int jobs;

struct role {
	const char *name;
	void (*step)(void *arg);
	void *arg;
};

static void *repeat(void *arg)
{
	const struct role *role = arg;

	prctl(PR_SET_NAME, role->name);
	for (;;)
		role->step(role->arg);
	return NULL;
}

/* Returns the last of @nr threads. */
static pthread_t start(int nr, const char *name, void (*step)(void *arg), void *arg)
{
	struct role *role = malloc(sizeof(*role));
	pthread_t thread = 0;

	if (!role)
		err(1, "malloc");
	*role = (struct role){ name, step, arg };
	while (nr--) {
		if (pthread_create(&thread, NULL, repeat, role))
			errx(1, "cannot create a thread");
	}
	return thread;
}

static void compute(long ms)
{
	struct timespec from, now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &from);
	do {
		for (int i = 0; i < 10000; i++)
			__asm__ __volatile__("");
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	} while ((now.tv_sec - from.tv_sec) * 1000 + (now.tv_nsec - from.tv_nsec) / 1000000 < ms);
}

static void hold(void *mutex)
{
	pthread_mutex_lock(mutex);
	usleep(40 * MS);
	pthread_mutex_unlock(mutex);
	usleep(10 * MS);
}

static void hand_over(void)
{
	for (char name[] = "ledger-0"; name[7] < '4'; name[7]++)
		start(1, strdup(name), hold, &ledger_lock);
}

static void shared(void)
{
	int fd = memfd_create("shared", 0);
	pthread_mutexattr_t attr;
	void *first, *second;

	if (ftruncate(fd, 4096))
		err(1, "memfd");
	first = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	second = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	pthread_mutexattr_init(&attr);
	pthread_mutexattr_setpshared(&attr, PTHREAD_PROCESS_SHARED);
	pthread_mutex_init(first, &attr);
	start(1, "sharer", hold, fork() ? first : second);
}

static void read_locked(void *lock)
{
	pthread_rwlock_rdlock(lock);
	usleep(20 * MS);
	pthread_rwlock_unlock(lock);
	usleep(40 * MS);
}

static void write_locked(void *lock)
{
	pthread_rwlock_wrlock(lock);
	usleep(30 * MS);
	pthread_rwlock_unlock(lock);
	usleep(40 * MS);
}

static void rwlock(void)
{
	pthread_rwlock_t *lock = malloc(sizeof(*lock));

	pthread_rwlock_init(lock, NULL);
	start(2, "reader", read_locked, lock);
	start(2, "writer", write_locked, lock);
}

static void map_and_unmap(void *arg)
{
	size_t size = 8 << 20;

	munmap(mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
	       size);
}

/* The first fault in a mapping takes mmap_lock, even where there are per-VMA locks. */
static void fault(void *arg)
{
	char *page = mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	usleep(MS);
	*page = 1;
	usleep(MS);
	munmap(page, 4096);
}

static void mmap_lock(void)
{
	start(1, "mapper", map_and_unmap, NULL);
	start(3, "faulter", fault, NULL);
}

static void ignore(int sig)
{
}

static void send_signal(void *thread)
{
	usleep(15 * MS);
	pthread_kill((pthread_t)thread, SIGUSR1);
}

static void signalled(void)
{
	signal(SIGUSR1, ignore);
	start(1, "owner", hold, &ledger_lock);
	start(1, "sender", send_signal, (void *)start(1, "target", hold, &ledger_lock));
}

static void wait_for_either(void *arg)
{
	struct futex_waitv words[] = {
		{ .uaddr = (uintptr_t)&never_rung, .flags = FUTEX_32 | FUTEX_PRIVATE_FLAG },
		{ .uaddr = (uintptr_t)&doorbell, .flags = FUTEX_32 | FUTEX_PRIVATE_FLAG },
	};

	if (syscall(SYS_futex_waitv, words, ARRAY_SIZE(words), 0, NULL, 0) < 0)
		err(1, "futex_waitv");
}

static void ring(void *arg)
{
	usleep(50 * MS);
	syscall(SYS_futex, &doorbell, FUTEX_WAKE_PRIVATE, 1);
}

static void waitv(void)
{
	start(1, "porter", wait_for_either, NULL);
	start(1, "visitor", ring, NULL);
}

static void meet(void *arg)
{
	compute(5 + random() % 20);
	pthread_barrier_wait(&meeting);
}

static void barrier(void)
{
	pthread_barrier_init(&meeting, NULL, 4);
	start(4, "member", meet, NULL);
}

static void add_job(void)
{
	pthread_mutex_lock(&queue_lock);
	jobs++;
	pthread_mutex_unlock(&queue_lock);
	pthread_cond_signal(&queue_ready);
}

static void work(void *arg)
{
	pthread_mutex_lock(&queue_lock);
	while (!jobs)
		pthread_cond_wait(&queue_ready, &queue_lock);
	jobs--;
	pthread_mutex_unlock(&queue_lock);

	compute(3);
	if (random() % 2)
		add_job();
}

static void dispatch(void *arg)
{
	usleep(60 * MS);
	add_job();
}

static void pool(void)
{
	start(6, "worker", work, NULL);
	start(1, "dispatcher", dispatch, NULL);
}

/* After some rounds in the same order, one of them turns around. */
static void dine(void *turns)
{
	static __thread int round;
	int swap = turns && ++round > 8;
	pthread_mutex_t *first = swap ? &right_fork : &left_fork;
	pthread_mutex_t *second = swap ? &left_fork : &right_fork;

	pthread_mutex_lock(first);
	usleep(20 * MS);
	pthread_mutex_lock(second);
	pthread_mutex_unlock(second);
	pthread_mutex_unlock(first);
	usleep(5 * MS);
}

static void deadlock(void)
{
	start(1, "plato", dine, NULL);
	start(1, "kant", dine, "turns");
}

static const struct {
	const char *name;
	void (*play)(void);
} scenes[] = {
	{ "ledger", hand_over }, { "shared", shared }, { "rwlock", rwlock }, { "mmap", mmap_lock },
	{ "signalled", signalled }, { "waitv", waitv }, { "barrier", barrier }, { "pool", pool },
	{ "deadlock", deadlock },
};

int main(int argc, char **argv)
{
	int status, failed = 0;

	for (int i = 2; i < argc; i++) {
		size_t at = 0;

		while (strcmp(argv[i], scenes[at].name)) {
			if (++at == ARRAY_SIZE(scenes))
				errx(2, "there is no scene '%s'", argv[i]);
		}
		if (!fork()) {
			prctl(PR_SET_NAME, argv[i]);
			scenes[at].play();
			sleep(atoi(argv[1]));
			_exit(0);
		}
	}
	while (wait(&status) > 0)
		failed |= status;
	return argc < 3 || failed;
}
