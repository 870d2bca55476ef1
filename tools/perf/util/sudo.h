/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_SUDO_H
#define __PERF_SUDO_H

#include <stdbool.h>
#include <stdlib.h>
#include <sys/types.h>
#include <unistd.h>

static inline bool sudo_id(const char *variable, unsigned long *id)
{
	const char *value = getenv(variable);
	char *end;

	if (geteuid() || !value || *value < '0' || *value > '9')
		return false;
	*id = strtoul(value, &end, 10);
	return !*end && *id < (uid_t)-1;
}

/* Whether perf is root on behalf of a user, and of which. */
static inline bool sudo_user(uid_t *uid, gid_t *gid)
{
	unsigned long id;

	*gid = sudo_id("SUDO_GID", &id) ? (gid_t)id : (gid_t)-1;
	*uid = sudo_id("SUDO_UID", &id) ? (uid_t)id : (uid_t)-1;
	return *uid != (uid_t)-1;
}

static inline bool is_sudo_user(uid_t uid)
{
	unsigned long id;

	return sudo_id("SUDO_UID", &id) && id == uid;
}

#endif /* __PERF_SUDO_H */
