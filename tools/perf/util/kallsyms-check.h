/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_KALLSYMS_CHECK_H
#define __PERF_KALLSYMS_CHECK_H

/* Returns -EINVAL, and says why, if @path is a pipe or is not plain text. Else 0. */
int kallsyms__check_file(const char *path);

#endif /* __PERF_KALLSYMS_CHECK_H */
