/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HEADER_CHECK_H
#define __PERF_HEADER_CHECK_H

#include <errno.h>

struct perf_data;
struct perf_file_header;
struct perf_header;
struct perf_pipe_file_header;

/* The input is unusable, and the user has been told why. */
#define PERF_DATA_REFUSED (-ENODATA)

/* Each of these returns 0 or PERF_DATA_REFUSED, and leaves the file position alone. */

/* Does the file start like a perf.data, and hold a whole header? */
int perf_data__check_start(struct perf_data *data);

/* Was the file finished, and does it hold all that its header points to? */
int perf_data__check_sections(struct perf_data *data, const struct perf_file_header *header,
			      const struct perf_header *ph);

/* Say why @header, zeroed and then read as far as it went, does not start a pipe. */
int perf_pipe_header__refuse(const struct perf_pipe_file_header *header);

#endif /* __PERF_HEADER_CHECK_H */
