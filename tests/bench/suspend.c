/* SPDX-License-Identifier: MIT */
/* Suspends the machine's devices, and reads the driver's time from the kernel's trace. */
#include <errno.h>
#include <error.h>
#include <stdlib.h>
#include <string.h>

#include "tests/bench/bench.h"

#define TRACING "/sys/kernel/tracing/"

static void set(const char *path, const char *value)
{
    FILE *file = fopen(path, "we");

    if (!file || fputs(value, file) < 0 || fclose(file))
        error(EXIT_FAILURE, errno, "cannot write '%s' to %s", value, path);
}

static void trace_callbacks(const char *enable)
{
    set(TRACING "events/power/device_pm_callback_start/enable", enable);
    set(TRACING "events/power/device_pm_callback_end/enable", enable);
}

/* Sums the card's callbacks up to the first of the resume. A line has "SECONDS: EVENT: ...". */
static double read_trace(const char *bus_id)
{
    FILE *trace = fopen(TRACING "trace", "re");
    char line[512];
    double total = 0;

    while (trace && fgets(line, sizeof(line), trace) && !strstr(line, "[resume]")) {
        char *event = strstr(line, ": device_pm_callback_"), *driver = strstr(line, ": pto ");

        if (event && driver && strstr(driver, bus_id))
            total +=
                (strstr(event, "_start") ? -1 : 1) * strtod(memrchr(line, ' ', event - line), NULL);
    }
    if (!trace || fclose(trace) || total <= 0)
        error(EXIT_FAILURE, 0, "the trace does not show the card's suspend");
    return total;
}

double time_suspend(const struct bench *bench)
{
    set(TRACING "trace", "");
    trace_callbacks("1");
    /* If a device hangs, the console must be able to say which. */
    set("/sys/module/printk/parameters/console_suspend", "N");
    /* It turns back at once, after the stage that has the driver's only callback. */
    set("/sys/module/suspend/parameters/pm_test_delay", "0");
    set("/sys/power/pm_test", "devices");
    set("/sys/power/state", "freeze");
    set("/sys/power/pm_test", "none");
    trace_callbacks("0");
    return read_trace(pto_device_get_info(bench->device)->bus_id);
}
