// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include <asm/bug.h>
#include <linux/ctype.h>
#include <linux/perf_event.h>
#include "data.h"
#include "pipe-text.h"

ssize_t perf_data__skip_text(struct perf_data *data, struct perf_event_header *header)
{
	u8 *bytes = (u8 *)header;
	size_t len = sizeof(*header);

	/* In either byte order, those of a record's type are zero. */
	if (!bytes[1] && !bytes[2])
		return len;
	for (size_t i = 0; i < len && bytes[i] != '\n'; i++) {
		if (!isprint(bytes[i]) && !isspace(bytes[i]))
			return len;
	}

	WARN_ONCE(1, "Warning: the recording has text among its records, which is skipped.\n"
		     "         Keep the standard error of perf record out of it.\n");
	for (;;) {
		u8 dropped = bytes[0];

		memmove(bytes, bytes + 1, --len);
		len += perf_data__read(data, bytes + len, 1) == 1;
		if (!len) {
			bytes[0] = 0xff;
			return 0;
		}
		if (!dropped || (dropped == '\n' && len > 2 && !bytes[1] && !bytes[2]))
			return len == sizeof(*header) ? len : 0;
	}
}
