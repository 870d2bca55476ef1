// SPDX-License-Identifier: GPL-2.0
/*
 * Threads that get stuck, and some that only seem to, until this process is killed.
 * Each scene named in the arguments gets a process of that name. Files are made in
 * the current directory. Without arguments, it plays those that need nothing else.
 */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <linux/compiler.h>
#include <linux/futex.h>
#include <linux/kernel.h>
#include "../tests.h"

#define NR_CROWD	10000
#define STACK_SIZE	(128 << 10)

static pthread_mutex_t hangs_first, hangs_second;
static pthread_rwlock_t hangs_table = PTHREAD_RWLOCK_INITIALIZER;
static int hangs_garbage[] = { 2, 0, 0, -1, 0x5a5a5a5a };
static pthread_barrier_t both;
static const char *scene;

static void __noreturn rest(void)
{
	for (;;)
		pause();
}

static void name(const char *role)
{
	char comm[32];

	snprintf(comm, sizeof(comm), "%s-%s", scene, role);
	prctl(PR_SET_NAME, comm);
}

/* Returns true in the child. */
static bool spawn(const char *role)
{
	pid_t parent = getpid();

	if (fork())
		return false;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(1);
	name(role);
	return true;
}

static pthread_t start(void *(*func)(void *), void *arg)
{
	pthread_attr_t attr;
	pthread_t thread;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, STACK_SIZE);
	if (pthread_create(&thread, &attr, func, arg))
		exit(1);
	return thread;
}

static void *map_shared(size_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

static void init_mutex(pthread_mutex_t *mutex)
{
	pthread_mutexattr_t attr;

	pthread_mutexattr_init(&attr);
	if (!strcmp(scene, "inherit"))
		pthread_mutexattr_setprotocol(&attr, PTHREAD_PRIO_INHERIT);
	else if (!strcmp(scene, "robust"))
		pthread_mutexattr_setrobust(&attr, PTHREAD_MUTEX_ROBUST);
	else if (!strcmp(scene, "recursive"))
		pthread_mutexattr_settype(&attr, PTHREAD_MUTEX_RECURSIVE);
	else if (mutex != &hangs_first && mutex != &hangs_second)
		pthread_mutexattr_setpshared(&attr, PTHREAD_PROCESS_SHARED);
	pthread_mutex_init(mutex, &attr);
}

static void *lock_both(void *first)
{
	const struct timespec never = { .tv_sec = time(NULL) + 86400 };
	bool is_a = first == &hangs_first;

	name(is_a ? "a" : "b");
	pthread_mutex_lock(first);
	pthread_barrier_wait(&both);
	if (is_a && !strcmp(scene, "timed"))
		pthread_mutex_timedlock(&hangs_second, &never);
	else
		pthread_mutex_lock(is_a ? &hangs_second : &hangs_first);
	return NULL;
}

static void two_mutexes(void)
{
	init_mutex(&hangs_first);
	init_mutex(&hangs_second);
	pthread_barrier_init(&both, NULL, 2);
	start(lock_both, &hangs_first);
	pthread_join(start(lock_both, &hangs_second), NULL);
}

static void lock_file(int how)
{
	struct flock lock = { .l_type = F_WRLCK };
	int fd = open(scene, O_RDWR | O_CREAT, 0600);

	if (how == LOCK_EX)
		flock(fd, how);
	else
		fcntl(fd, how, &lock);
}

/* One process has a mutex and wants a file. The other has that, and wants the mutex. */
static void mixed(void)
{
	pthread_mutex_t *mutex = map_shared(sizeof(*mutex));
	sem_t *ready = map_shared(sizeof(*ready));

	init_mutex(mutex);
	sem_init(ready, 1, 0);
	pthread_mutex_lock(mutex);
	if (spawn("b")) {
		lock_file(LOCK_EX);
		sem_post(ready);
		pthread_mutex_lock(mutex);
	}
	sem_wait(ready);
	lock_file(LOCK_EX);
}

/* Each opens the file for itself. */
static void file_lock(void)
{
	int how = !strcmp(scene, "posix") ? F_SETLKW :
		  !strcmp(scene, "ofd") ? F_OFD_SETLKW : LOCK_EX;
	sem_t *ready = map_shared(sizeof(*ready));

	sem_init(ready, 1, 0);
	if (spawn("b")) {
		lock_file(how);
		sem_post(ready);
		if (!strcmp(scene, "stopped"))
			raise(SIGSTOP);
		sleep(86400);
	}
	sem_wait(ready);
	lock_file(how);
}

/* A parent that waits for its child before it reads its output. */
static void full_pipe(void)
{
	int ends[2];

	if (pipe(ends))
		exit(1);
	if (spawn("b")) {
		close(ends[0]);
		while (write(ends[1], scene, strlen(scene)) > 0)
			;
	}
	close(ends[1]);
	wait(NULL);
}

static void *read_table(void *arg)
{
	name("a");
	pthread_rwlock_rdlock(&hangs_table);
	return arg;
}

static void *write_table(void *arg)
{
	name("b");
	pthread_rwlock_wrlock(&hangs_table);
	return arg;
}

static void rwlock(void)
{
	pthread_rwlock_wrlock(&hangs_table);
	start(read_table, NULL);
	start(write_table, NULL);
}

static void *lock_first(void *role)
{
	name(role);
	pthread_mutex_lock(&hangs_first);
	return NULL;
}

static void owner_gone(void)
{
	pthread_join(start(lock_first, (void *)"b"), NULL);
	pthread_mutex_lock(&hangs_first);
}

/* Another library's lock, with a live thread's id where glibc has the owner. */
static void garbage(void)
{
	hangs_garbage[2] = getpid();
	syscall(SYS_futex, hangs_garbage, FUTEX_WAIT_PRIVATE, 2, NULL);
}

static void *take_turns(void *arg)
{
	name("a");
	while (!pthread_mutex_lock(&hangs_first)) {
		usleep(5000);
		pthread_mutex_unlock(&hangs_first);
	}
	return arg;
}

static void busy(void)
{
	for (int i = 0; i < 4; i++)
		start(take_turns, NULL);
}

static void *await_work(void *arg)
{
	static pthread_cond_t work = PTHREAD_COND_INITIALIZER;

	pthread_mutex_lock(&hangs_second);
	while (!pthread_cond_wait(&work, &hangs_second))
		;
	return arg;
}

static void *await_post(void *arg)
{
	sem_t sem;

	sem_init(&sem, 0, 0);
	sem_wait(&sem);
	return arg;
}

static void *await_signal(void *arg)
{
	int ends[2];

	return pipe(ends) || read(ends[0], ends, 1) ? arg : NULL;
}

static void idle(void)
{
	start(await_post, NULL);
	start(await_signal, NULL);
	pthread_join(start(await_work, NULL), NULL);
}

static void crowd(void)
{
	pthread_mutex_lock(&hangs_first);
	for (int i = 0; i < NR_CROWD; i++)
		start(i % 2 ? await_work : lock_first, (void *)"a");
}

static void *touch(void *page)
{
	name("b");
	WRITE_ONCE(*(char *)page, 1);
	return NULL;
}

/* The file "mmap" is on a frozen file system by the time that standard input ends. */
static void mmap_lock(void)
{
	char *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, open(scene, O_RDWR), 0);
	char unused;

	pthread_mutex_lock(&hangs_first);
	start(lock_first, (void *)"a");
	if (read(STDIN_FILENO, &unused, 1))
		exit(1);
	start(touch, page);
	if (open("touched", O_RDONLY) >= 0)
		munmap(page, 1);
}

static const struct scene {
	const char *name;
	void (*play)(void);
} scenes[] = {
	{ "plain", two_mutexes },	{ "recursive", two_mutexes },
	{ "inherit", two_mutexes },	{ "robust", two_mutexes },
	{ "timed", two_mutexes },	{ "mixed", mixed },
	{ "flock", file_lock },		{ "posix", file_lock },
	{ "ofd", file_lock },		{ "stopped", file_lock },
	{ "pipe", full_pipe },		{ "rwlock", rwlock },
	{ "gone", owner_gone },		{ "garbage", garbage },
	{ "busy", busy },		{ "idle", idle },
	{ "crowd", crowd },		{ "mmap", mmap_lock },
};

static int hangs(int argc, const char **argv)
{
	for (const struct scene *s = scenes; s < scenes + ARRAY_SIZE(scenes); s++) {
		bool wanted = !argc && s->play != crowd && s->play != mmap_lock;

		for (int i = 0; i < argc; i++)
			wanted |= !strcmp(argv[i], s->name);
		scene = s->name;
		if (wanted && spawn("main")) {
			s->play();
			rest();
		}
	}
	rest();
}

DEFINE_WORKLOAD(hangs);
