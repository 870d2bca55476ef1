/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_PIPE_TEXT_H
#define __PERF_PIPE_TEXT_H

#include <sys/types.h>

struct perf_data;
struct perf_event_header;

/*
 * If @header is the start of a line of text, read on to the next record. Returns
 * as perf_data__read() does, and at the end of the input leaves 0xff in its first byte.
 */
ssize_t perf_data__skip_text(struct perf_data *data, struct perf_event_header *header);

#endif /* __PERF_PIPE_TEXT_H */
