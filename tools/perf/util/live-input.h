/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_LIVE_INPUT_H
#define __PERF_LIVE_INPUT_H

#include <stdbool.h>

bool live_input__setup(const char *path);

#endif /* __PERF_LIVE_INPUT_H */
