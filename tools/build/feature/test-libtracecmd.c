// SPDX-License-Identifier: GPL-2.0
#include <trace-cmd.h>
#include "../../perf/util/sched/source/ftrace/trace-dat.h"

int main(void)
{
	struct tracecmd_input *file = tracecmd_open_head("", TRACECMD_FL_LOAD_NO_PLUGINS);

	tracecmd_set_loglevel(TEP_LOG_NONE);
	return !tracecmd_get_trace_clock(file) || !tracecmd_get_cpustats(file);
}
