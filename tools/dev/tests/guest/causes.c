// SPDX-License-Identifier: GPL-2.0
/*
 * causes SECONDS NAME[=PATH]...
 *
 * A process for each NAME that waits for that one thing, again and again. These
 * are the waits that "perf test -w waits" leaves out, as they take a kernel
 * with many options, or a file system to write to. A process that works under
 * PATH is called NAME-BASE, after PATH's last component.
 */
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <mqueue.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/msg.h>
#include <sys/prctl.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <linux/android/binder.h>
#include <linux/fuse.h>
#include <linux/io_uring.h>
#include <linux/kvm.h>
#include <linux/netlink.h>
#include <linux/userfaultfd.h>
#include <linux/vhost.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define TICK_US	100000
#define PAGE	4096
#define CHUNK	(16 * PAGE)
#define MB	(1024 * 1024)

static _Alignas(PAGE) char buf[CHUNK];
static int fd;

static long check(long ret, const char *what)
{
	if (ret < 0)
		err(1, "%s", what);
	return ret;
}

#define CHECK(call) check((long)(call), #call)

static char *map(size_t size, int flags, int file, off_t offset)
{
	char *mem = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, file, offset);

	check(mem == MAP_FAILED ? -1 : 0, "mmap");
	return mem;
}

static char *anonymous(size_t size)
{
	return map(size, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void put(const char *file, const char *text)
{
	int out = check(open(file, O_WRONLY), file);

	CHECK(write(out, text, strlen(text)));
	close(out);
}

static void *run_peer(void *step)
{
	prctl(PR_SET_NAME, "peer");
	for (;;) {
		usleep(TICK_US);
		((void (*)(void))step)();
	}
	return NULL;
}

/* Another thread ends the waits: it takes @step at each tick. */
static void peer(void (*step)(void))
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, run_peer, step);
	check(-errno, "pthread_create");
}

static void sem_up(void)
{
	CHECK(semop(fd, &(struct sembuf){ .sem_op = 1 }, 1));
}

static void wait_semop(void)
{
	fd = CHECK(semget(IPC_PRIVATE, 1, 0600));
	for (peer(sem_up);;)
		CHECK(semop(fd, &(struct sembuf){ .sem_op = -1 }, 1));
}

static void msg_send(void)
{
	static const long message[PAGE] = { 1 };

	CHECK(msgsnd(fd, message, PAGE, 0));
}

static void msg_receive(void)
{
	CHECK(msgrcv(fd, buf, PAGE, 0, 0));
}

static void wait_msgrcv(void)
{
	fd = CHECK(msgget(IPC_PRIVATE, 0600));
	for (peer(msg_send);;)
		msg_receive();
}

static void wait_msgsnd(void)
{
	fd = CHECK(msgget(IPC_PRIVATE, 0600));
	for (peer(msg_receive);;)
		msg_send();
}

static void queue_open(void)
{
	sprintf(buf, "/%d", getpid());
	fd = CHECK(mq_open(buf, O_RDWR | O_CREAT, 0600, NULL));
}

static void queue_send(void)
{
	CHECK(mq_send(fd, "", 1, 0));
}

static void queue_receive(void)
{
	CHECK(mq_receive(fd, buf, CHUNK, NULL));
}

static void wait_mq_receive(void)
{
	queue_open();
	for (peer(queue_send);;)
		queue_receive();
}

static void wait_mq_send(void)
{
	queue_open();
	for (peer(queue_receive);;)
		queue_send();
}

static void wait_mq_poll(void)
{
	queue_open();
	for (peer(queue_send);; queue_receive())
		CHECK(poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, -1));
}

static void wait_binder(void)
{
	struct binder_write_read request = {
		.write_size = sizeof(__u32), .write_buffer = (long)&(__u32){ BC_ENTER_LOOPER },
		.read_size = PAGE, .read_buffer = (long)buf,
	};

	for (fd = CHECK(open("/dev/binder", O_RDWR));; request.read_consumed = 0)
		CHECK(ioctl(fd, BINDER_WRITE_READ, &request));
}

static void touch_watched(void)
{
	close(CHECK(creat("/tmp/watched", 0600)));
}

static void wait_inotify(void)
{
	touch_watched();
	fd = CHECK(inotify_init());
	CHECK(inotify_add_watch(fd, "/tmp/watched", IN_CLOSE_WRITE));
	for (peer(touch_watched);;)
		CHECK(read(fd, buf, PAGE));
}

/* A file system that greets the kernel, and then fails every request. */
static void serve_fuse(void)
{
	const struct fuse_in_header *in = (void *)buf;
	struct {
		struct fuse_out_header header;
		struct fuse_init_out init;
	} out = { .init = { .major = FUSE_KERNEL_VERSION, .minor = FUSE_KERNEL_MINOR_VERSION } };

	CHECK(read(fd, buf, CHUNK));
	out.header.unique = in->unique;
	out.header.error = in->opcode == FUSE_INIT ? 0 : -ENOENT;
	out.header.len = out.header.error ? sizeof(out.header) : sizeof(out);
	CHECK(write(fd, &out, out.header.len));
}

static void wait_fuse(void)
{
	fd = CHECK(open("/dev/fuse", O_RDWR));
	sprintf(buf, "fd=%d,rootmode=40000,user_id=0,group_id=0", fd);
	CHECK(mkdir("/tmp/fuse", 0700));
	CHECK(mount("none", "/tmp/fuse", "fuse", 0, buf));
	for (peer(serve_fuse);;)
		access("/tmp/fuse/file", F_OK);
}

static void serve_fault(void)
{
	struct uffdio_zeropage zero = { .range.len = PAGE };
	struct uffd_msg message;

	CHECK(read(fd, &message, sizeof(message)));
	zero.range.start = message.arg.pagefault.address;
	CHECK(ioctl(fd, UFFDIO_ZEROPAGE, &zero));
}

/* The fault is taken inside a write to a pipe, which is innocent. */
static void wait_userfault(void)
{
	char *page = anonymous(PAGE);
	struct uffdio_register range = {
		.range = { (long)page, PAGE }, .mode = UFFDIO_REGISTER_MODE_MISSING,
	};
	int ends[2];

	fd = CHECK(syscall(SYS_userfaultfd, 0));
	CHECK(ioctl(fd, UFFDIO_API, &(struct uffdio_api){ .api = UFFD_API }));
	CHECK(ioctl(fd, UFFDIO_REGISTER, &range));
	CHECK(pipe(ends));
	for (peer(serve_fault);; CHECK(madvise(page, PAGE, MADV_DONTNEED)))
		CHECK(write(ends[1], page, 1));
}

static pthread_mutex_t mutex;

static void pass_mutex(void)
{
	pthread_mutex_unlock(&mutex);
	pthread_mutex_lock(&mutex);
}

static void wait_pi_futex(void)
{
	pthread_mutexattr_t attr;

	pthread_mutexattr_init(&attr);
	pthread_mutexattr_setprotocol(&attr, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&mutex, &attr);
	for (peer(pass_mutex);;)
		pass_mutex();
}

static void wait_frozen(void)
{
	put("cgroup.procs", "0");
	put("cgroup.freeze", "1");
}

/* No rule knows netlink, so only the expiry of schedule_timeout() can tell. */
static void wait_jiffies(void)
{
	struct timeval timeout = { .tv_usec = TICK_US };

	fd = CHECK(socket(AF_NETLINK, SOCK_DGRAM, NETLINK_USERSOCK));
	CHECK(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout)));
	for (;;)
		recv(fd, buf, 1, 0);
}

static void repeat_in_uring(struct io_uring_sqe request, int pause_us)
{
	struct io_uring_params p = {};
	char *ring;

	fd = CHECK(syscall(SYS_io_uring_setup, 1, &p));
	ring = map(PAGE, MAP_SHARED, fd, IORING_OFF_SQ_RING);
	memcpy(map(PAGE, MAP_SHARED, fd, IORING_OFF_SQES), &request, sizeof(request));
	for (;; usleep(pause_us)) {
		++*(__u32 *)(ring + p.sq_off.tail);
		syscall(SYS_io_uring_enter, fd, 1, 1, IORING_ENTER_GETEVENTS, NULL, 0);
		*(__u32 *)(ring + p.cq_off.head) = *(__u32 *)(ring + p.cq_off.tail);
	}
}

static void wait_uring_timeout(void)
{
	struct __kernel_timespec tick = { .tv_nsec = TICK_US * 1000 };

	repeat_in_uring((struct io_uring_sqe){
		.opcode = IORING_OP_TIMEOUT, .addr = (long)&tick, .len = 1
	}, 0);
}

static void start_uring_worker(void)
{
	repeat_in_uring((struct io_uring_sqe){ .opcode = IORING_OP_NOP, .flags = IOSQE_ASYNC },
			TICK_US);
}

static void start_vhost_worker(void)
{
	CHECK(ioctl(CHECK(open("/dev/vhost-net", O_RDWR)), VHOST_SET_OWNER));
	pause();
}

/* A virtual CPU whose first instruction, at the reset vector, is HLT. */
static void wait_vcpu(void)
{
	int vm = CHECK(ioctl(CHECK(open("/dev/kvm", O_RDWR)), KVM_CREATE_VM, 0));
	struct kvm_userspace_memory_region rom = {
		.guest_phys_addr = 0xfffff000, .memory_size = PAGE, .userspace_addr = (long)buf,
	};

	memset(buf, 0xf4, PAGE);
	CHECK(ioctl(vm, KVM_CREATE_IRQCHIP, 0));
	CHECK(ioctl(vm, KVM_SET_USER_MEMORY_REGION, &rom));
	for (fd = CHECK(ioctl(vm, KVM_CREATE_VCPU, 0));;)
		ioctl(fd, KVM_RUN, 0);
}

static void on_child(int sig)
{
	wait(NULL);
}

/* As make and dash do: hold SIGCHLD back, start a job, and let it in to wait. */
static sigset_t *start_job(void)
{
	static sigset_t none, child;

	sigaddset(&child, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child, NULL);
	signal(SIGCHLD, on_child);
	if (!CHECK(fork())) {
		prctl(PR_SET_NAME, "peer");
		usleep(3 * TICK_US);
		_exit(0);
	}
	return &none;
}

static void wait_pselect(void)
{
	for (;;)
		pselect(0, NULL, NULL, NULL, NULL, start_job());
}

static void wait_sigsuspend(void)
{
	for (;;)
		sigsuspend(start_job());
}

static void create(int flags)
{
	char name[16];

	sprintf(name, "%d", getpid());
	unlink(name);
	fd = CHECK(open(name, O_RDWR | O_CREAT | flags, 0600));
	CHECK(write(fd, buf, CHUNK));
}

static void wait_fsync(void)
{
	for (;; close(fd)) {
		create(0);
		CHECK(fsync(fd));
	}
}

static void wait_syncfs(void)
{
	for (;; close(fd)) {
		create(0);
		CHECK(syncfs(fd));
	}
}

static void wait_direct(void)
{
	for (create(O_DIRECT);;) {
		CHECK(pwrite(fd, buf, CHUNK, 0));
		CHECK(pread(fd, buf, CHUNK, 0));
	}
}

static void drop_cached(void)
{
	CHECK(fdatasync(fd));
	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
}

static void wait_read(void)
{
	for (create(0);; CHECK(pread(fd, buf, CHUNK, 0)))
		drop_cached();
}

static void wait_fault(void)
{
	create(0);
	for (;;) {
		char *mem;

		drop_cached();
		mem = map(CHUNK, MAP_PRIVATE, fd, 0);
		buf[0] = mem[0];
		munmap(mem, CHUNK);
	}
}

static void *rewrite_page(void *unused)
{
	prctl(PR_SET_NAME, "peer");
	for (;;)
		CHECK(pwrite(fd, buf, PAGE, 0));
	return unused;
}

/* A page of tmpfs is locked while it is written, and a fault waits for that in io_schedule(). */
static void wait_shmem(void)
{
	pthread_t thread;
	char *mem;

	fd = CHECK(memfd_create("shmem", 0));
	CHECK(ftruncate(fd, PAGE));
	mem = map(PAGE, MAP_SHARED, fd, 0);
	errno = pthread_create(&thread, NULL, rewrite_page, NULL);
	check(-errno, "pthread_create");
	for (;;) {
		mem[0] = 1;
		CHECK(madvise(mem, PAGE, MADV_DONTNEED));
	}
}

static void open_disk(void)
{
	fd = CHECK(open("/dev/vda", O_RDONLY));
	posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
}

/* Reclaim takes a page that is in use, and the next read waits to get it back. */
static void wait_refault(void)
{
	char *mem;

	open_disk();
	mem = map(PAGE, MAP_PRIVATE, fd, 0);
	for (;;) {
		CHECK(pread(fd, buf, PAGE, 0));
		CHECK(pread(fd, buf, PAGE, 0));
		buf[0] = mem[0];
		CHECK(madvise(mem, PAGE, MADV_PAGEOUT));
	}
}

/* The same call chain, for a page that was given up freely */
static void wait_reread(void)
{
	for (open_disk();; CHECK(pread(fd, buf, PAGE, 16 * MB)))
		posix_fadvise(fd, 16 * MB, PAGE, POSIX_FADV_DONTNEED);
}

/* With no swap there is nothing to reclaim, so the cgroup's penalty is a sleep. */
static void wait_memory_high(void)
{
	cpu_set_t cpu = {};

	/* memory.pressure averages over the CPUs that the cgroup uses. */
	CPU_SET(0, &cpu);
	CHECK(sched_setaffinity(0, sizeof(cpu), &cpu));
	put("cgroup.procs", "0");
	for (;;) {
		char *mem = anonymous(10 * MB);

		memset(mem, 1, 10 * MB);
		munmap(mem, 10 * MB);
	}
}

static void wait_swap(void)
{
	char *mem = anonymous(4 * MB);

	put("cgroup.procs", "0");
	for (int i = 0;; i = (i + PAGE) % (4 * MB))
		mem[i]++;
}

/* Writes to swap cannot be held back, so the I/O controller delays their cause. */
static void wait_io_debt(void)
{
	put("cgroup.procs", "0");
	for (;;) {
		char *mem = anonymous(CHUNK);

		memset(mem, 1, CHUNK);
		CHECK(madvise(mem, CHUNK, MADV_PAGEOUT));
		munmap(mem, CHUNK);
	}
}

static const struct {
	const char *name;
	void (*run)(void);
} waits[] = {
	{ "semop", wait_semop },		{ "msgrcv", wait_msgrcv },
	{ "msgsnd", wait_msgsnd },		{ "mq-receive", wait_mq_receive },
	{ "mq-send", wait_mq_send },		{ "mq-poll", wait_mq_poll },
	{ "binder", wait_binder },		{ "inotify", wait_inotify },
	{ "fuse", wait_fuse },			{ "userfault", wait_userfault },
	{ "pi-futex", wait_pi_futex },		{ "frozen", wait_frozen },
	{ "jiffies", wait_jiffies },		{ "uring-timeout", wait_uring_timeout },
	{ "uring", start_uring_worker },	{ "vhost", start_vhost_worker },
	{ "vcpu", wait_vcpu },			{ "pselect", wait_pselect },
	{ "sigsuspend", wait_sigsuspend },	{ "fsync", wait_fsync },
	{ "syncfs", wait_syncfs },		{ "direct", wait_direct },
	{ "read", wait_read },			{ "fault", wait_fault },
	{ "high", wait_memory_high },		{ "swap", wait_swap },
	{ "debt", wait_io_debt },		{ "refault", wait_refault },
	{ "reread", wait_reread },		{ "shmem", wait_shmem },
};

static void run(char *path)
{
	const char *name = strsep(&path, "=");
	char comm[16];

	snprintf(comm, sizeof(comm), "%s%s%s", name, path ? "-" : "", path ? basename(path) : "");
	prctl(PR_SET_NAME, comm);
	program_invocation_short_name = comm;
	if (path)
		CHECK(chdir(path));

	for (size_t i = 0; i < ARRAY_SIZE(waits); i++) {
		if (!strcmp(waits[i].name, name))
			waits[i].run();
	}
	errx(1, "no such wait, or it ended");
}

int main(int argc, char **argv)
{
	int status, failed = 0;
	pid_t pids[argc];

	if (argc < 3)
		errx(2, "usage: causes SECONDS NAME[=PATH]...");
	for (int i = 2; i < argc; i++) {
		pids[i] = CHECK(fork());
		if (!pids[i])
			run(argv[i]);
	}
	sleep(atoi(argv[1]));
	for (int i = 2; i < argc; i++)
		kill(pids[i], SIGKILL);
	while (wait(&status) > 0)
		failed |= !WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL;
	return failed;
}
