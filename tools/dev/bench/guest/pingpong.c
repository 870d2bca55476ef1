// SPDX-License-Identifier: GPL-2.0
/*
 * pingpong SWITCHES: two SCHED_FIFO processes hand a byte to and fro through
 * pipes. Prints the nanoseconds that it took, which under "vm -i" are
 * instructions. With "alone" after the number, it calls getppid() so often instead.
 */
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static long long now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1000000000LL + ts.tv_nsec;
}

int main(int argc, char **argv)
{
	struct sched_param param = { .sched_priority = 1 };
	int ping[2], pong[2];
	long long start = 0;
	char byte = 0;

	if (argc != 2 && argc != 3)
		errx(2, "usage: pingpong SWITCHES [alone]");
	if (sched_setscheduler(0, SCHED_FIFO, &param) || pipe(ping) || pipe(pong))
		err(1, "set-up");

	if (argc == 3) {
		start = now();
		for (long i = atol(argv[1]); i; i--)
			getppid();
		printf("%lld\n", now() - start);
		return 0;
	}

	if (!fork()) {
		close(ping[1]);
		while (read(ping[0], &byte, 1) == 1 && write(pong[1], &byte, 1) == 1)
			;
		return 0;
	}

	/* The first rounds take the page faults. */
	for (long i = -10, rounds = atol(argv[1]) / 2; i < rounds; i++) {
		if (!i)
			start = now();
		if (write(ping[1], &byte, 1) != 1 || read(pong[0], &byte, 1) != 1)
			err(1, "pipe");
	}
	printf("%lld\n", now() - start);
	return 0;
}
