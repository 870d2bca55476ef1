/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_LIVE_THREAD_H
#define __PERF_LIVE_THREAD_H

#include <sys/types.h>

/* A thread of @pid that has its address space: the main one, unless that has exited. */
pid_t find_live_thread(const char *root_dir, pid_t pid);

#endif /* __PERF_LIVE_THREAD_H */
