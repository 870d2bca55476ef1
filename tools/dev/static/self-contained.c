// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps a static perf from loading the libraries of the machine that it is copied to.
 * Each would bring in that machine's C library, which only works if it is the very one
 * that perf was linked with. libtraceevent looks for plugins, libdw for debuginfod, and
 * getpwnam() for whatever nsswitch.conf names.
 */
#include <nss.h>
#include <stddef.h>

void *__wrap_dlopen(const char *path, int flags)
{
	return NULL;
}

const char *__wrap_dlerror(void)
{
	return "this perf is linked statically";
}

__attribute__((constructor)) static void use_only_files(void)
{
	__nss_configure_lookup("passwd", "files");
	__nss_configure_lookup("group", "files");
}
