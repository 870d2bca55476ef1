// SPDX-License-Identifier: GPL-2.0
/*
 * Whatever is slow is left to a child, so that the recorder only drains buffers.
 *
 *   to a file:  recorder --- each finished file ---> child ---> a namer for each
 *   to a pipe:  recorder ------ its output --------> child <--> namer
 *                                                      '------> standard output
 *
 * perf record takes the end of any child for that of its command. So this one
 * lasts until it is told to end, whatever happens, and ignores the terminal's signals.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <linux/kernel.h>
#include "util/data.h"
#include "util/debug.h"
#include "util/sudo.h"
#include "kallsyms.h"
#include "last-look.h"
#include "namer.h"
#include "output.h"
#include "relay.h"
#include "rotation.h"

#define PIPE_SIZE (1 << 20)

/* What is written to @verdict. */
#define STARTED	'S'
#define FAILED	'F'

union fd_message {
	struct cmsghdr header;
	char buf[CMSG_SPACE(sizeof(int))];
};

static struct sched_rotation rotation;
static struct sched_kallsyms kallsyms;
static struct sched_last_look last_look;
static pid_t recorder, child;
static bool piped;
/* A socket to the child, which ends once that is shut down. */
static int files = -1;
/* A pipe to it. The command has this too, until its exec. */
static int verdict = -1;

bool sched_record_output__is_pipe(const char *path)
{
	struct stat st;

	return path ? !strcmp(path, "-") : !fstat(STDOUT_FILENO, &st) && S_ISFIFO(st.st_mode);
}

static void send_fd(int fd)
{
	union fd_message control = {
		.header = {
			.cmsg_len	= CMSG_LEN(sizeof(fd)),
			.cmsg_level	= SOL_SOCKET,
			.cmsg_type	= SCM_RIGHTS,
		},
	};
	struct iovec byte = { .iov_base = control.buf, .iov_len = 1 };
	struct msghdr msg = {
		.msg_iov	= &byte,
		.msg_iovlen	= 1,
		.msg_control	= &control,
		.msg_controllen	= sizeof(control),
	};

	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	if (sendmsg(files, &msg, MSG_NOSIGNAL) < 0)
		pr_warning("The recording will lack its names: %m\n");
}

/* Returns -1 once there are no more. */
static int receive_fd(void)
{
	union fd_message control;
	char unused;
	struct iovec byte = { .iov_base = &unused, .iov_len = 1 };
	struct msghdr msg = {
		.msg_iov	= &byte,
		.msg_iovlen	= 1,
		.msg_control	= &control,
		.msg_controllen	= sizeof(control),
	};
	int fd = -1;

	if (recvmsg(files, &msg, 0) > 0 && CMSG_FIRSTHDR(&msg))
		memcpy(&fd, CMSG_DATA(&control.header), sizeof(fd));
	return fd;
}

/* The recording is good without its names, so their lack is no failure. */
static bool wait_for_namer(pid_t namer)
{
	int status;

	if (namer >= 0 && waitpid(namer, &status, 0) >= 0 && !status)
		return true;
	pr_warning("Not all names of functions could be saved in the recording, so read it on this machine, before a reboot.\n");
	return false;
}

/* @fd is a file or a directory. A namer that crashes on some program takes nothing with it. */
static void name_file(int fd)
{
	int data = openat(fd, "data", O_WRONLY | O_NOFOLLOW), out = data < 0 ? fd : data;
	pid_t namer;

	sched_last_look__start(&last_look, out);
	namer = fork();
	if (!namer) {
		char path[32];

		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
		_exit(!!sched_namer__file(&kallsyms, path, out));
	}
	sched_last_look__finish(&last_look, wait_for_namer(namer) ? out : -1);
	close(data);
	close(fd);
}

static int serve_files(int from_recorder)
{
	char said = FAILED;
	bool started;
	int fd;

	/* The pipe ends once the recorder has started, and its command has had its exec. */
	while (read(from_recorder, &said, 1) == 1 && said == STARTED)
		;
	started = said == STARTED;
	if (started)
		sched_rotation__commit(&rotation);

	while ((fd = receive_fd()) >= 0)
		name_file(fd);
	if (!started)
		sched_rotation__undo(&rotation);
	return 0;
}

static int serve_pipe(int from_recorder)
{
	int to_namer[2], from_namer[2], err;
	struct pollfd first = { .fd = from_recorder, .events = POLLIN };
	pid_t namer;

	/* A recorder that cannot start writes nothing. */
	if (poll(&first, 1, -1) > 0 && !(first.revents & POLLIN))
		return 0;

	sched_last_look__start_later(&last_look, files, from_recorder);
	err = pipe(to_namer) || pipe(from_namer) ? -errno : 0;
	if (err) {
		close(from_recorder);
	} else {
		fcntl(to_namer[1], F_SETPIPE_SZ, PIPE_SIZE);
		namer = fork();
		if (!namer) {
			close(from_recorder);
			close(to_namer[1]);
			close(from_namer[0]);
			dup2(STDERR_FILENO, STDOUT_FILENO);
			/* Its input can end anywhere, and the cause is not for it to tell. */
			if (verbose <= 0)
				perf_quiet_option();
			_exit(!!sched_namer__pipe(&kallsyms, to_namer[0], from_namer[1]));
		}
		close(to_namer[0]);
		close(from_namer[1]);
		err = sched_relay__run(from_recorder, dup(STDOUT_FILENO), to_namer[1],
				       from_namer[0]);
		if (!err)
			wait_for_namer(namer);
	}
	if (err && err != -EPIPE)
		pr_err("Cannot write the recording: %s\n", strerror(-err));

	receive_fd();
	sched_last_look__finish(&last_look, err ? -1 : STDOUT_FILENO);
	return err;
}

static void __noreturn serve(int from_recorder, bool system_wide)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGUSR2 };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		signal(signals[i], SIG_IGN);
	if (system_wide)
		sched_last_look__init(&last_look);
	_exit(!!(piped ? serve_pipe(from_recorder) : serve_files(from_recorder)));
}

static void say(char what)
{
	if (verdict < 0)
		return;
	if (write(verdict, &what, 1) < 0)
		pr_debug("Cannot tell whether the recording has started: %m\n");
	close(verdict);
	verdict = -1;
}

/* The command gets here too, if it cannot be run. */
int sched_record_output__end(void)
{
	int status = 0;

	say(FAILED);
	if (child <= 0 || getpid() != recorder)
		return 0;

	if (piped)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	shutdown(files, SHUT_WR);
	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		;
	child = 0;
	close(files);
	sched_kallsyms__exit(&kallsyms);
	return status ? -EIO : 0;
}

static void end_at_exit(void)
{
	sched_record_output__end();
}

int sched_record_output__begin(const char *path, bool system_wide)
{
	int sockets[2], ends[2];

	piped = sched_record_output__is_pipe(path);
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) ||
	    pipe2(ends, O_CLOEXEC)) {
		pr_err("Cannot make a pipe: %m\n");
		return -EIO;
	}
	if (!piped && sched_rotation__begin(&rotation, path ?: "perf.data"))
		return -EIO;

	sched_kallsyms__init(&kallsyms);
	recorder = getpid();
	child = fork();
	if (child < 0) {
		pr_err("Cannot fork: %m\n");
		if (!piped)
			sched_rotation__undo(&rotation);
		return -EIO;
	}

	files = sockets[!child];
	close(sockets[!!child]);
	close(ends[!child]);
	if (!child)
		serve(ends[0], system_wide);

	if (piped) {
		struct stat st;

		/* The shell made it, for all to read. */
		if (!fstat(STDOUT_FILENO, &st) && S_ISREG(st.st_mode))
			fchmod(STDOUT_FILENO, st.st_mode & 0700);
		fcntl(ends[1], F_SETPIPE_SZ, PIPE_SIZE);
		dup2(ends[1], STDOUT_FILENO);
		close(ends[1]);
	} else {
		verdict = ends[1];
	}
	atexit(end_at_exit);
	return 0;
}

/* An empty file that was there already keeps its owner. */
static void give_to_user(int fd)
{
	struct stat st;
	uid_t uid;
	gid_t gid;

	if (fstat(fd, &st) || !(S_ISREG(st.st_mode) || S_ISDIR(st.st_mode)))
		return;

	if (sched_rotation__is_earlier(&rotation, &st))
		fchmod(fd, st.st_mode & 0700);
	else if (sudo_user(&uid, &gid) && fchown(fd, uid, gid))
		pr_warning("Cannot give the recording to user %u: %m\n", uid);
}

void sched_record_output__started(struct perf_data *data)
{
	if (!piped)
		give_to_user(perf_data__fd(data));
	say(STARTED);
}

void sched_record_output__finished(struct perf_data *data)
{
	int fd = perf_data__fd(data);
	struct stat st;

	if (piped || fstat(fd, &st) || !S_ISREG(st.st_mode))
		return;

	give_to_user(fd);
	if (!perf_data__is_dir(data)) {
		send_fd(fd);
		return;
	}

	for (int i = 0; i < data->dir.nr; i++)
		give_to_user(data->dir.files[i].fd);
	fd = open(data->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0) {
		pr_warning("Cannot open %s again, so it will lack its names: %m\n", data->path);
		return;
	}
	give_to_user(fd);
	send_fd(fd);
	close(fd);
}
