/* SPDX-License-Identifier: MIT */
/* A card is unplugged while threads wait for its jobs. It is plugged in again afterwards. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/libpto/runtime.h"

static char node[80], remove_path[80];

static void write_one(const char *path)
{
    int fd = open(path, O_WRONLY);

    assert_int_equal(write(fd, "1", 1), 1);
    close(fd);
}

static void every_wait_says_that_the_card_is_gone(void **state)
{
    const struct fixture *f = *state;
    const struct pto_device_info *info = pto_device_get_info(f->device);
    struct waiter waiters[2];
    struct pto_job *unseen;

    if (info->embedded || !getenv("PTO_TEST_REMOVAL"))
        skip_because("only the test bed's guest has a card that a test may remove");
    for (size_t i = 0; i < COUNT(waiters); i++)
        start_waiter(&waiters[i], submit(f, f->context, GATE, NULL));
    unseen = submit(f, f->context, INCREMENT, NULL);
    await_gate(f);
    usleep(100 * 1000);
    assert_ok(pto_device_check(f->device));

    snprintf(node, sizeof(node), "%s", info->name);
    snprintf(remove_path, sizeof(remove_path), "/sys/bus/pci/devices/%s/remove", info->bus_id);
    write_one(remove_path);
    for (size_t i = 0; i < COUNT(waiters); i++) {
        assert_int_equal(join_waiter(&waiters[i]), -ENODEV);
        assert_fails(finish_job(waiters[i].job), -ENODEV, "is gone");
    }
    assert_fails(finish_job(unseen), -ENODEV, "is gone");
    assert_fails(run(f, INCREMENT, NULL, NULL), -ENODEV, "is gone");
    assert_fails(pto_device_check(f->device), -ENODEV, "is gone");
}

/* Later tests need the card's old node, which the driver frees a moment after the close. */
static int plug_in(void **state)
{
    fixture_close(state);
    for (int waited = 0; node[0] && waited < PATIENCE_MS; waited += 1000) {
        write_one("/sys/bus/pci/rescan");
        if (!access(node, F_OK))
            return 0;
        write_one(remove_path);
        sleep(1);
    }
    return node[0] ? -1 : 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(every_wait_says_that_the_card_is_gone, runtime_open,
                                        plug_in),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
