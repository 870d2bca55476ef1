// SPDX-License-Identifier: GPL-2.0
/* server WHAT COUNT: call one of these functions so many times, and print a checksum. */
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include "library.h"

#define WHOLE __attribute__((noipa))

static jmp_buf escape;
static int count;
static _Atomic long sum;

/* One in a hundred reads a slow pipe, for under a tenth of the time that all sleep. */
WHOLE int handle(int i, int fd)
{
	char c = 0;

	usleep(10000);
	if (i % 100 == 50 && (write(fd + 3, &c, 1) != 1 || read(fd, &c, 1) != 1))
		exit(1);
	return i;
}

WHOLE void *backend(void *arg)
{
	int fd = (long)arg;
	char c;

	pthread_setname_np(pthread_self(), "backend");
	while (read(fd + 2, &c, 1) == 1 && !usleep(90000) && write(fd + 1, &c, 1) == 1)
		sum++;
	return NULL;
}

WHOLE int recurse(int depth)
{
	int below = depth ? recurse(depth - 1) : 0;

	/* This keeps the compiler from making a loop of it. */
	usleep(below);
	return below + 1;
}

WHOLE int nap(int us)
{
	return usleep(us) + 1;
}

/* The compiler makes jumps of the next four calls. */
WHOLE int last_here(int i)
{
	return nap(20000 + i);
}

WHOLE int last_in_libc(int i)
{
	return usleep(20000 + i);
}

WHOLE int by_pointer(int i)
{
	return usleep(30000 + i);
}

WHOLE int call(int (*function)(int), int i)
{
	return function(i);
}

WHOLE int never_called(const char *text)
{
	return puts(text);
}

WHOLE int jump_out(int i)
{
	if (i % 2)
		longjmp(escape, 1);
	return i;
}

WHOLE void catch_jump(int i)
{
	if (!setjmp(escape))
		sum += jump_out(i);
}

WHOLE void begin(void)
{
	sum++;
}

WHOLE void end(void)
{
	sum += 2;
}

static void *work(void *what)
{
	for (int i = 0; i < count; i++) {
		if (!strcmp(what, "recurse")) {
			sum += recurse(4);
		} else if (!strcmp(what, "last")) {
			sum += last_here(i) + last_in_libc(i) + nap(1) + call(by_pointer, i);
		} else if (!strcmp(what, "library")) {
			sum += in_library(i);
		} else if (!strcmp(what, "longjmp")) {
			catch_jump(i);
		} else {
			begin();
			if (!fork())
				_exit(0);
			wait(NULL);
			end();
		}
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[3];
	int fds[4];

	if (argc != 3)
		return 2;
	count = atoi(argv[2]);

	if (!strcmp(argv[1], "handle")) {
		if (pipe(fds) || pipe(fds + 2) || fds[3] != fds[0] + 3)
			return 1;
		pthread_create(threads, NULL, backend, (void *)(long)fds[0]);
		for (int i = 0; i < count; i++)
			sum += handle(i, fds[0]);
	} else if (!strcmp(argv[1], "pair")) {
		for (int i = 0; i < 3; i++)
			pthread_create(&threads[i], NULL, work, argv[1]);
		for (int i = 0; i < 3; i++)
			pthread_join(threads[i], NULL);
	} else {
		work(argv[1]);
	}
	printf("%ld\n", sum);
	return 0;
}
