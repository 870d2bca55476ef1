// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>
#include "library.h"

int in_library(int i)
{
	if (i == 3)
		usleep(100000);
	return i;
}
