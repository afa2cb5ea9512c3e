/* SPDX-License-Identifier: MIT */
/* The rows of the Python package, which python_rows.py measures. */
#include <error.h>
#include <stdlib.h>

#include "tests/bench/bench.h"

void ask_python(const char *script, const char *arguments, double *numbers, size_t count)
{
    char line[128], *next = line;

    setenv("PYTHONPATH", BUILD_ROOT "/python:" SOURCE_ROOT "/examples/python", true);
    setenv("SOURCE_ROOT", SOURCE_ROOT, true);
    setenv("SCRIPT", script, true);
    setenv("ARGUMENTS", arguments, true);

    /* NOLINTNEXTLINE(cert-env33-c): the command is a constant */
    FILE *child = popen(
        "OPENBLAS_NUM_THREADS=1 /usr/bin/python3 -B \"$SOURCE_ROOT/$SCRIPT\" $ARGUMENTS", "r");

    if (!child || !fgets(line, sizeof(line), child) || pclose(child))
        error(EXIT_FAILURE, 0, "%s failed", script);
    for (size_t i = 0; i < count; i++)
        numbers[i] = strtod(next, &next);
}

static struct figures python_row(const char *name)
{
    double numbers[2];

    ask_python("tests/bench/python_rows.py", name, numbers, 2);
    return (struct figures){numbers[0], numbers[1]};
}

struct figures bench_python_matmul(const struct bench *bench, int variant)
{
    return python_row("matmul");
}

struct figures bench_python_queue(const struct bench *bench, int variant)
{
    return python_row("queue");
}
