// SPDX-License-Identifier: GPL-2.0
/*
 * running stall MS HZ COMMAND...   while that runs, CPU 0 has timer interrupts of MS each
 * running loop MS [PRIORITY]       spin, and print how many ns went to gaps of 1 ms or more
 * running send N                   send itself so many datagrams
 * running work MS                  spend three times that in heavy(), sleep, and that in light()
 */
#include <err.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#define MS		1000000LL
#define SCRATCH		16384
#define MAX_ROUNDS	8000

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

#define INSN(op, dst, src, offset, value) \
	{ .code = op, .dst_reg = dst, .src_reg = src, .off = offset, .imm = value }

#define SET(reg, value)	INSN(BPF_ALU64 | BPF_MOV | BPF_K, reg, 0, 0, value)
#define ADD(reg, value)	INSN(BPF_ALU64 | BPF_ADD | BPF_K, reg, 0, 0, value)
#define CALL(helper)	INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_##helper)
#define EXIT		INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0)

static int bpf(int command, union bpf_attr *attr)
{
	int ret = syscall(SYS_bpf, command, attr, sizeof(*attr));

	if (ret < 0)
		err(1, "BPF command %d", command);
	return ret;
}

/* The verifier follows each round, so a round is made long: a read that fails clears its buffer. */
static int load_spinner(int scratch, int ns)
{
	struct bpf_insn program[] = {
		CALL(ktime_get_ns),
		INSN(BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_6, BPF_REG_0, 0, 0),
		ADD(BPF_REG_6, ns), SET(BPF_REG_7, 0),

		INSN(BPF_LD | BPF_DW | BPF_IMM, BPF_REG_1, BPF_PSEUDO_MAP_VALUE, 0, scratch),
		INSN(0, 0, 0, 0, 0),
		SET(BPF_REG_2, SCRATCH), SET(BPF_REG_3, 0), CALL(probe_read_kernel),
		CALL(ktime_get_ns),
		INSN(BPF_JMP | BPF_JLT | BPF_X, BPF_REG_0, BPF_REG_6, 2, 0),
		SET(BPF_REG_0, 0), EXIT,
		ADD(BPF_REG_7, 1),
		INSN(BPF_JMP | BPF_JLT | BPF_K, BPF_REG_7, 0, -11, MAX_ROUNDS),
		SET(BPF_REG_0, 0), EXIT,
	};
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_PERF_EVENT;
	attr.insns = (uintptr_t)program;
	attr.insn_cnt = ARRAY_SIZE(program);
	attr.license = (uintptr_t)"GPL";
	return bpf(BPF_PROG_LOAD, &attr);
}

/* The command inherits the event. */
static void stall(int ms, int hz, char **command)
{
	struct perf_event_attr clock = {
		.size		= sizeof(clock),
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_CPU_CLOCK,
		.sample_period	= 1000 * MS / hz,
	};
	union bpf_attr map;
	int program, fd;

	memset(&map, 0, sizeof(map));
	map.map_type = BPF_MAP_TYPE_ARRAY;
	map.key_size = sizeof(uint32_t);
	map.value_size = SCRATCH;
	map.max_entries = 1;
	program = load_spinner(bpf(BPF_MAP_CREATE, &map), ms * MS);

	fd = syscall(SYS_perf_event_open, &clock, -1, 0, -1, 0);
	if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_BPF, program))
		err(1, "cpu-clock");
	execvp(*command, command);
	err(1, "%s", *command);
}

static long long now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000 * MS + time.tv_nsec;
}

static void set_priority(int priority)
{
	struct sched_param param = { .sched_priority = priority };

	if (sched_setscheduler(0, priority ? SCHED_FIFO : SCHED_OTHER, &param))
		err(1, "priority %d", priority);
}

static void loop(int ms, int priority)
{
	long long last = now(CLOCK_MONOTONIC), end = last + ms * MS, lost = 0;

	set_priority(priority);
	while (last < end) {
		long long time = now(CLOCK_MONOTONIC);

		lost += time - last >= MS ? time - last : 0;
		last = time;
	}
	set_priority(0);
	printf("%lld\n", lost);
}

static void send_to_self(int nr)
{
	struct sockaddr_in self = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	socklen_t len = sizeof(self);
	char byte = 0;

	if (bind(fd, (void *)&self, len) || getsockname(fd, (void *)&self, &len))
		err(1, "socket");
	while (nr--) {
		if (sendto(fd, &byte, 1, 0, (void *)&self, len) < 0 || recv(fd, &byte, 1, 0) < 0)
			err(1, "datagram");
	}
}

#define BURNER(name)								\
	static __attribute__((__noipa__)) void name(int ms)			\
	{									\
		long long end = now(CLOCK_THREAD_CPUTIME_ID) + ms * MS;		\
										\
		while (now(CLOCK_THREAD_CPUTIME_ID) < end) {			\
			for (int i = 0; i < 100000; i++)			\
				asm volatile("");				\
		}								\
	}

BURNER(heavy)
BURNER(light)

int main(int argc, char **argv)
{
	int ms = argc > 2 ? atoi(argv[2]) : 0;

	if (ms > 0 && argc > 4 && !strcmp(argv[1], "stall") && atoi(argv[3]) > 0) {
		stall(ms, atoi(argv[3]), argv + 4);
	} else if (ms > 0 && !strcmp(argv[1], "loop")) {
		loop(ms, argc > 3 ? atoi(argv[3]) : 0);
	} else if (ms > 0 && !strcmp(argv[1], "send")) {
		send_to_self(ms);
	} else if (ms > 0 && !strcmp(argv[1], "work")) {
		heavy(3 * ms);
		usleep(ms * 1000);
		light(ms);
	} else {
		errx(2, "usage: running {stall|loop|send|work} NUMBER...");
	}
	return 0;
}
