/* SPDX-License-Identifier: MIT */
/*
 * Preloaded into a release's cmocka programs, which then run unchanged. It skips the cases that
 * $PTO_TEST_EXCUSED names, and fails unless the process's libpto is the file $PTO_TEST_LIBRARY.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <dlfcn.h>
#include <err.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void require_library(const char *expected)
{
    struct stat wanted, loaded;
    Dl_info library;

    if (!dladdr(dlsym(RTLD_DEFAULT, "pto_device_open"), &library))
        errx(EXIT_FAILURE, "this program loaded no shared libpto");
    if (stat(expected, &wanted) || stat(library.dli_fname, &loaded) ||
        wanted.st_dev != loaded.st_dev || wanted.st_ino != loaded.st_ino)
        errx(EXIT_FAILURE, "this program loaded %s, and not %s", library.dli_fname, expected);
    print_message("libpto is %s\n", library.dli_fname);
}

static bool is_excused(const char *name)
{
    for (const char *list = getenv("PTO_TEST_EXCUSED") ?: ""; *list; list += *list == ' ') {
        size_t length = strcspn(list, " ");

        if (length == strlen(name) && !strncmp(list, name, length))
            return true;
        list += length;
    }
    return false;
}

static void excuse(void **state)
{
    skip();
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): it is cmocka's name. */
int _cmocka_run_group_tests(const char *group_name, const struct CMUnitTest *const tests,
                            const size_t num_tests, CMFixtureFunction group_setup,
                            CMFixtureFunction group_teardown)
{
    typeof(_cmocka_run_group_tests) *run = dlsym(RTLD_NEXT, "_cmocka_run_group_tests");
    struct CMUnitTest *chosen = calloc(num_tests, sizeof(*chosen));
    bool any_runs = false;
    int failed;

    if (!run || !chosen)
        errx(EXIT_FAILURE, "cannot call cmocka");
    for (size_t i = 0; i < num_tests; i++) {
        bool excused = is_excused(tests[i].name);

        chosen[i] = excused ? (struct CMUnitTest){tests[i].name, excuse} : tests[i];
        any_runs |= !excused;
    }
    if (any_runs)
        require_library(getenv("PTO_TEST_LIBRARY") ?: "");
    failed = run(group_name, chosen, num_tests, group_setup, group_teardown);
    free(chosen);
    return failed;
}
