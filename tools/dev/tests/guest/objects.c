// SPDX-License-Identifier: GPL-2.0
/*
 * objects FOLDER: a process for each way to wait for a file, a peer or a pipe. FOLDER is on
 * a disk. Prints "PROCESS CAUSE OBJECT" for each wait, from what the process itself knows.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

#define MUST(call) ({ long ret = (long)(call); if (ret < 0) err(1, "%s: " #call, scene); ret; })
#define EXPECT(cause, format, ...) dprintf(1, "%s " cause " " format "\n", scene, ##__VA_ARGS__)

static const char *scene = "objects", *folder;
static char byte;

/* Returns 1 in a child, once its parent has been asleep for a while. */
static int later(void)
{
	int parent = getpid();
	char path[64], text[256];

	snprintf(path, sizeof(path), "/proc/%d/stat", parent);
	if (MUST(fork()))
		return 0;
	prctl(PR_SET_NAME, "partner");
	for (int asleep = 0; asleep < 2; usleep(50000)) {
		int fd = MUST(open(path, O_RDONLY));

		text[MUST(read(fd, text, sizeof(text) - 1))] = '\0';
		asleep = strstr(text, ") S") ? asleep + 1 : 0;
		close(fd);
	}
	return 1;
}

static void write_later(int fd)
{
	if (later())
		_exit(write(fd, "", 1) != 1);
}

static unsigned long inode_of(int fd)
{
	struct stat st;

	MUST(fstat(fd, &st));
	return st.st_ino;
}

static int connect_to(int server, int type)
{
	struct sockaddr_storage address;
	socklen_t len = sizeof(address);
	int fd;

	MUST(getsockname(server, (struct sockaddr *)&address, &len));
	/* It adds a NUL even to a path that fills the struct. */
	if (len > sizeof(struct sockaddr_un))
		len = sizeof(struct sockaddr_un);
	fd = MUST(socket(address.ss_family, type, 0));
	MUST(connect(fd, (struct sockaddr *)&address, len));
	return fd;
}

static int serve(const void *address, socklen_t len, int type)
{
	int fd = MUST(socket(((const struct sockaddr *)address)->sa_family, type, 0));

	MUST(bind(fd, address, len));
	if (type == SOCK_STREAM)
		MUST(listen(fd, 1));
	return fd;
}

static int serve_ipv4(int port, int type)
{
	struct sockaddr_in address = { AF_INET, htons(port), { inet_addr("127.0.0.7") } };

	return serve(&address, sizeof(address), type);
}

/* A connection to @server, on which a byte will come. */
static int answered(int server)
{
	int fd = connect_to(server, SOCK_STREAM);

	write_later(MUST(accept(server, NULL, NULL)));
	return fd;
}

static void pipes(void)
{
	for (int i = 0; i < 2; i++) {
		int fds[2];

		MUST(pipe(fds));
		write_later(fds[1]);
		MUST(read(fds[0], &byte, 1));
		EXPECT("pipe", "pipe:[%lu]", inode_of(fds[0]));
		close(fds[0]);
		close(fds[1]);
	}
}

static void named_pipe(void)
{
	int fd;

	MUST(mkfifo("/tmp/fifo", 0600));
	fd = MUST(open("/tmp/fifo", O_RDWR));
	write_later(fd);
	MUST(read(fd, &byte, 1));
	EXPECT("pipe", "/tmp/fifo");
}

static void tcp(void)
{
	MUST(read(answered(serve_ipv4(5432, SOCK_STREAM)), &byte, 1));
	EXPECT("network", "tcp 127.0.0.7:5432");
}

static void listener(void)
{
	int fd = serve_ipv4(8000, SOCK_STREAM);

	if (later())
		_exit(connect_to(fd, SOCK_STREAM) < 0);
	MUST(accept(fd, NULL, NULL));
	EXPECT("network", "tcp 127.0.0.7:8000");
}

static void udp(void)
{
	int fd = serve_ipv4(53, SOCK_DGRAM);

	write_later(connect_to(fd, SOCK_DGRAM));
	MUST(recv(fd, &byte, 1, 0));
	EXPECT("network", "udp 127.0.0.7:53");
}

/* It has no port, though the kernel keeps its protocol where others have that. */
static void raw(void)
{
	struct sockaddr_in address = { AF_INET, 0, { inet_addr("127.0.0.8") } };
	int fd = MUST(socket(AF_INET, SOCK_RAW, IPPROTO_UDP)), server;

	MUST(bind(fd, (struct sockaddr *)&address, sizeof(address)));
	address.sin_port = htons(54);
	server = serve(&address, sizeof(address), SOCK_DGRAM);
	write_later(connect_to(server, SOCK_DGRAM));
	MUST(recv(fd, &byte, 1, 0));
	MUST(recv(server, &byte, 1, 0));
	write_later(connect_to(server, SOCK_DGRAM));
	MUST(recv(server, &byte, 1, 0));
	EXPECT("network", "udp 127.0.0.8:54");
}

static void unix_sockets(void)
{
	struct sockaddr_un path = { AF_UNIX, "/tmp/socket" }, abstract = { AF_UNIX, "\0bus" };
	int fds[2];

	MUST(read(answered(serve(&path, sizeof(path), SOCK_STREAM)), &byte, 1));
	EXPECT("unix", "/tmp/socket");
	MUST(read(answered(serve(&abstract, offsetof(struct sockaddr_un, sun_path) + 4,
				 SOCK_STREAM)), &byte, 1));
	EXPECT("unix", "@bus");
	memset(path.sun_path + strlen(path.sun_path), 's',
	       sizeof(path.sun_path) - strlen(path.sun_path));
	MUST(read(answered(serve(&path, sizeof(path), SOCK_STREAM)), &byte, 1));
	EXPECT("unix", "%.108s", path.sun_path);
	MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, fds));
	write_later(fds[1]);
	MUST(read(fds[0], &byte, 1));
	EXPECT("unix", "socket:[%lu]", inode_of(fds[0]));
}

/* In each of the next three, other sockets stay silent. */
static void in_epoll(void)
{
	struct sockaddr_in6 address = { AF_INET6, htons(80), 0, IN6ADDR_LOOPBACK_INIT, 0 };
	int server = serve(&address, sizeof(address), SOCK_STREAM), ep = MUST(epoll_create1(0));
	struct epoll_event event = { .events = EPOLLIN };

	MUST(epoll_ctl(ep, EPOLL_CTL_ADD, serve_ipv4(81, SOCK_STREAM), &event));
	MUST(epoll_wait(ep, &event, 1, 100));
	MUST(epoll_ctl(ep, EPOLL_CTL_ADD, answered(server), &event));
	MUST(epoll_wait(ep, &event, 1, -1));
	EXPECT("network", "tcp [::1]:80");
}

/* The kernel keeps the first few on the stack, and the rest in pages. */
static void in_poll(void)
{
	struct pollfd fds[100];

	for (int i = 0; i < 100; i++)
		fds[i] = (struct pollfd){ serve_ipv4(2000 + i, SOCK_DGRAM), POLLIN, 0 };
	MUST(poll(fds, 100, 100));
	for (int i = 1; i < 100; i += 30) {
		write_later(connect_to(fds[i].fd, SOCK_DGRAM));
		MUST(poll(fds, 100, -1));
		MUST(read(fds[i].fd, &byte, 1));
		EXPECT("network", "udp 127.0.0.7:%d", 2000 + i);
	}
}

static void in_select(void)
{
	int fds[2], silent = serve_ipv4(82, SOCK_STREAM);
	fd_set set;

	FD_ZERO(&set);
	FD_SET(silent, &set);
	MUST(pipe(fds));
	FD_SET(fds[0], &set);
	write_later(fds[1]);
	MUST(select(FD_SETSIZE, &set, NULL, NULL, NULL));
	EXPECT("pipe", "pipe:[%lu]", inode_of(fds[0]));
}

static int create(const char *path)
{
	return MUST(open(path, O_RDWR | O_CREAT, 0600));
}

static void wait_for_lock(int fd)
{
	char path[64];
	int other;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	other = MUST(open(path, O_RDONLY));
	MUST(flock(other, LOCK_EX));
	if (later())
		_exit(flock(other, LOCK_UN));
	MUST(flock(fd, LOCK_EX));
	MUST(flock(fd, LOCK_UN));
	close(other);
}

/* The last has the descriptor of the first, and on ext4 its inode. */
static void renamed(void)
{
	int fd;

	MUST(mkdir("old", 0700));
	fd = create("old/a");
	wait_for_lock(fd);
	EXPECT("flock", "%s/old/a", folder);
	MUST(rename("old", "new"));
	wait_for_lock(fd);
	EXPECT("flock", "%s/new/a", folder);
	MUST(unlink("new/a"));
	wait_for_lock(fd);
	EXPECT("flock", "%s/new/a (deleted)", folder);
	close(fd);
	wait_for_lock(create("new/b \033[\"\\"));
	EXPECT("flock", "%s/new/b \033[\"\\", folder);
}

/* Their names differ only in the inode's number, and they can have the same dentry. */
static void temporary(void)
{
	cpu_set_t cpus = {};

	CPU_SET(0, &cpus);
	MUST(sched_setaffinity(0, sizeof(cpus), &cpus));
	for (int i = 0; i < 12; i++) {
		int fd = MUST(open("/tmp", O_TMPFILE | O_RDWR, 0600));

		wait_for_lock(fd);
		EXPECT("flock", "/tmp/#%lu (deleted)", inode_of(fd));
		wait(NULL);
		close(fd);
	}
}

/* Of five names of 200 bytes, the last four fit. */
static void long_path(void)
{
	char name[201] = "";

	memset(name, 'n', sizeof(name) - 1);
	MUST(chdir("/tmp"));
	for (int i = 0; i < 4; i++) {
		MUST(mkdir(name, 0700));
		MUST(chdir(name));
	}
	wait_for_lock(create(name));
	EXPECT("flock", ".../%s/%s/%s/%s", name, name, name, name);
}

static void contained(void)
{
	MUST(unshare(CLONE_NEWNS));
	MUST(mkdir("volume", 0700));
	MUST(mkdir("/tmp/root", 0700));
	MUST(mkdir("/tmp/root/data", 0700));
	MUST(mkdir("/tmp/root/proc", 0700));
	MUST(mount("volume", "/tmp/root/data", NULL, MS_BIND, NULL));
	MUST(mount("/proc", "/tmp/root/proc", NULL, MS_BIND, NULL));
	MUST(chroot("/tmp/root"));
	wait_for_lock(create("/data/db"));
	EXPECT("flock", "/data/db");
}

/* The caller has opened it, before the recording. */
static void synced(void)
{
	for (int i = 0; i < 3; i++) {
		MUST(write(9, "", 1));
		MUST(fsync(9));
	}
	EXPECT("disk", "%s/log", folder);
}

static long nr_sleeps(void)
{
	struct rusage usage;

	MUST(getrusage(RUSAGE_SELF, &usage));
	return usage.ru_nvcsw;
}

/* The caller has made it. A read can be over before the thread gets to sleep. */
static void faulted(void)
{
	int fd = create("mapped");
	char *pages = (char *)MUST(mmap(NULL, 1 << 16, PROT_READ, MAP_SHARED, fd, 0));

	for (long enough = nr_sleeps() + 3; nr_sleeps() < enough;) {
		MUST(madvise(pages, 1 << 16, MADV_DONTNEED));
		posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
		byte = __atomic_load_n(pages, __ATOMIC_RELAXED);
	}
	EXPECT("disk", "%s/mapped", folder);
}

/*
 * A write to one pipe raises a signal, and the core then fills another, which nobody reads.
 * The registers are still those of the write.
 */
static void dumped(void)
{
	const struct rlimit any = { RLIM_INFINITY, RLIM_INFINITY };
	int fds[2];

	MUST(dprintf(create("/proc/sys/kernel/core_pattern"), "|/usr/bin/sleep 1000"));
	MUST(pipe(fds));
	write_later(fds[1]);
	MUST(read(fds[0], &byte, 1));
	EXPECT("pipe", "pipe:[%lu]", inode_of(fds[0]));
	if (MUST(fork())) {
		while (wait(NULL) > 0)
			;
		return;
	}
	if (later())
		_exit(kill(getppid(), SIGKILL));
	MUST(setrlimit(RLIMIT_CORE, &any));
	MUST(pipe(fds));
	MUST(fcntl(fds[0], F_SETOWN, getpid()));
	MUST(fcntl(fds[0], F_SETSIG, SIGABRT));
	MUST(fcntl(fds[0], F_SETFL, O_ASYNC));
	MUST(write(fds[1], "", 1));
}

/* Another scene's commit can end each wait of sync(). The disk itself ends that of ioctl(). */
static void no_file(void)
{
	uint64_t beyond_the_file_system[] = { 512 << 20, 4096 };

	MUST(write(create("dirty"), "", 1));
	sync();
	for (int i = 0; i < 20; i++)
		MUST(ioctl(MUST(open("/dev/vda", O_WRONLY)), BLKZEROOUT, beyond_the_file_system));
	EXPECT("disk", "/dev/vda");
}

int main(int argc, char **argv)
{
#define SCENE(name) { #name, name }
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		SCENE(pipes), SCENE(named_pipe), SCENE(tcp), SCENE(listener), SCENE(udp),
		SCENE(unix_sockets), SCENE(in_epoll), SCENE(in_poll), SCENE(in_select),
		SCENE(renamed), SCENE(long_path), SCENE(contained), SCENE(synced), SCENE(faulted),
		SCENE(no_file), SCENE(raw), SCENE(temporary), SCENE(dumped),
	};
	int status, failed = 0;

	if (argc != 2)
		errx(2, "usage: objects FOLDER");
	folder = argv[1];
	MUST(chdir(folder));
	for (size_t i = 0; i < ARRAY_SIZE(scenes); i++) {
		if (!MUST(fork())) {
			scene = scenes[i].name;
			prctl(PR_SET_NAME, scene);
			scenes[i].play();
			return 0;
		}
	}
	while (wait(&status) > 0)
		failed |= status;
	return !!failed;
}
