// SPDX-License-Identifier: GPL-2.0
/*
 * nappers THREADS NAPS: each thread sleeps so often, for 5 ms. Prints the nanoseconds
 * of the one CPU that this took, interrupts included: all that a spinner did not get.
 */
#define _GNU_SOURCE
#include <err.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define TRIAL_SPINS 1000

static pthread_barrier_t ready;
static atomic_int busy;
static long naps;

static long long now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1000000000LL + ts.tv_nsec;
}

static void *nap(void *arg)
{
	pthread_barrier_wait(&ready);
	/* Or their timers would fire together. */
	usleep((long)arg);
	for (long i = 0; i < naps; i++)
		usleep(5000);
	busy--;
	pause();
	return NULL;
}

static long spin(long most)
{
	long spins = 0;

	while (spins < most && busy) {
		for (int i = 0; i < 100; i++)
			asm volatile("");
		spins++;
	}
	return spins;
}

int main(int argc, char **argv)
{
	long long start, least = 0;
	struct sched_param param = {};
	pthread_t thread;
	long nr, spins;

	if (argc != 3)
		errx(2, "usage: nappers THREADS NAPS");
	busy = nr = atol(argv[1]);
	naps = atol(argv[2]);

	pthread_barrier_init(&ready, NULL, nr + 1);
	for (long i = 0; i < nr; i++) {
		if (pthread_create(&thread, NULL, nap, (void *)(5000 * i / nr)))
			errx(1, "cannot make a thread");
	}
	for (int i = 0; i < 20; i++) {
		start = now();
		spin(TRIAL_SPINS);
		start = now() - start;
		least = least && least < start ? least : start;
	}
	if (sched_setscheduler(0, SCHED_IDLE, &param))
		err(1, "SCHED_IDLE");

	start = now();
	pthread_barrier_wait(&ready);
	spins = spin(__LONG_MAX__);
	printf("%lld\n", now() - start - spins * least / TRIAL_SPINS);
	return 0;
}
