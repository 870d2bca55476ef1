// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/ctype.h>
#include "debug.h"
#include "kallsyms-check.h"

int kallsyms__check_file(const char *path)
{
	char head[256];
	struct stat st;
	ssize_t len;
	int fd;

	if (!stat(path, &st) && (S_ISFIFO(st.st_mode) || S_ISSOCK(st.st_mode))) {
		pr_err("%s is a pipe, but --kallsyms is read more than once. Save it as a file.\n",
		       path);
		return -EINVAL;
	}

	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;
	len = read(fd, head, sizeof(head));
	close(fd);
	while (len > 0 && (isprint(head[len - 1]) || isspace(head[len - 1])))
		len--;
	if (len <= 0)
		return 0;
	pr_err("%s is not the plain text that --kallsyms takes. If it is compressed, unpack it.\n",
	       path);
	return -EINVAL;
}
