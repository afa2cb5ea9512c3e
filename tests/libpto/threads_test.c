/* SPDX-License-Identifier: MIT */
/* Many threads on one device, which submit, trap, pause, cancel and unmap all at once. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/libpto/runtime.h"

#define ROUNDS 25
#define QUEUED 4

/* Each adds 1 to the word at a0. */
#define AMO "BSTART.STD\n addi zero, 1, ->t\n lw.add [a0], t#1, ->t\n"
#define ADD(attributes) \
    "BSTART.STD\n B.CATR " attributes "\n lwi [a0], ->t\n addi t#1, 1, ->t\n swi t#1, [a0]\n"
/* Sets the word at a1 in far blocks, for ever. */
#define SPIN "spin: BSTART.STD DIRECT, spin\n B.CATR far\n swi a2, [a1]\n BSTOP\n"

struct client;

struct role {
    const char *source;
    unsigned adds; /* in a round */
    /* One round, in a new context and with a new buffer in a1. cmocka cannot fail on a thread. */
    bool (*play)(struct client *client);
};

struct client {
    const struct role *role;
    const struct fixture *fixture;
    struct pto_launch launch;
    struct pto_context *context;
    struct pto_buffer *buffer;
    pthread_t thread;
    char failure[600];
};

static bool share_a_context(struct client *client)
{
    return !pto_context_run(client->fixture->context, &client->launch, NULL);
}

static bool queue_with(struct client *client, unsigned flags)
{
    struct pto_launch launch = client->launch;
    struct pto_job *job = NULL, *before;
    int error = 0, fd;

    launch.flags = flags;
    for (unsigned i = 0; i < QUEUED && !error; i++) {
        before = job;
        launch.after = &before;
        launch.after_count = i > 0;
        error =
            pto_context_submit(i % 2 ? client->context : client->fixture->context, &launch, &job);
        pto_job_free(before);
    }
    return !error && !pto_job_export(job, &fd) && readable(fd, 60000) && !close(fd) &&
           !finish_job(job);
}

static bool queue_and_poll(struct client *client)
{
    return queue_with(client, 0);
}

static bool hold_and_poll(struct client *client)
{
    return queue_with(client, PTO_LAUNCH_CANCEL_ON_FAILURE);
}

static enum pto_trap_action look_and_resume(struct pto_trap *trap, void *data)
{
    struct pto_state *saved;

    if (pto_context_read_state(pto_trap_get_context(trap), &saved))
        return PTO_TRAP_DISCARD;
    pto_state_free(saved);
    return PTO_TRAP_RESUME;
}

static bool trap_and_resume(struct client *client)
{
    pto_context_set_trap_handler(client->context, look_and_resume, NULL);
    return !pto_context_run(client->context, &client->launch, NULL);
}

static bool start_spinning(struct client *client, struct pto_job **job)
{
    const uint32_t *word = pto_buffer_get_data(client->buffer);

    if (pto_context_submit(client->context, &client->launch, job))
        return false;
    while (!__atomic_load_n(word, __ATOMIC_ACQUIRE)) {
        if (pto_job_wait(*job, MILLISECOND / 10) != -ETIME)
            return false;
    }
    return true;
}

static bool cancel_a_running_job(struct client *client)
{
    struct pto_job *job;

    return start_spinning(client, &job) && !pto_context_cancel(client->context) &&
           finish_job(job) == -ECANCELED;
}

static bool free_a_buffer_in_use(struct client *client)
{
    struct pto_job *job;

    if (!start_spinning(client, &job))
        return false;
    pto_buffer_free(client->buffer);
    client->buffer = NULL;
    return finish_job(job) == -ENOEXEC;
}

/* The cancel races with the relay, which sends the second job once the first has ended. */
static bool cancel_a_held_job(struct client *client)
{
    struct pto_launch launch = client->launch;
    struct pto_job *first, *second;

    launch.flags = PTO_LAUNCH_CANCEL_ON_FAILURE;
    launch.after = &first;
    launch.after_count = 1;
    launch.gpr[0][PTO_GPR_A2] = 1;
    client->launch.gpr[0][PTO_GPR_A2] = 0;
    return !pto_context_submit(client->context, &client->launch, &first) &&
           !pto_context_submit(client->context, &launch, &second) && !finish_job(first) &&
           !pto_context_cancel(client->context) && finish_job(second) == -ECANCELED;
}

static bool pause_and_move(struct client *client)
{
    struct pto_job *job;
    int error;

    if (!can_pause(client->fixture))
        return share_a_context(client);
    if (pto_context_submit(client->context, &client->launch, &job))
        return false;
    error = pto_job_pause(job);
    while (!error && (error = pto_job_wait_pause(job, PTO_FOREVER)) == -EINPROGRESS)
        error = pto_job_continue(job, PTO_CONTINUE_MOVE | PTO_CONTINUE_PAUSE, 1);
    pto_job_free(job);
    return !error;
}

static const struct role roles[] = {
    {ADD("atomic") ADD("far, atomic") "BSTOP", 2, share_a_context},
    {AMO "BSTOP", QUEUED, queue_and_poll},
    {ADD("atomic, trap") ADD("far, atomic, trap") AMO "BSTOP", 3, trap_and_resume},
    {AMO "BSTOP", QUEUED, hold_and_poll},
    {"spin: BSTART.STD COND, spin\n setc.ne a2, zero\n BSTOP", 0, cancel_a_held_job},
    {ADD("atomic") ADD("far, atomic") AMO "BSTOP", 3, pause_and_move},
    {AMO SPIN, 1, cancel_a_running_job},
    {ADD("atomic") SPIN, 1, free_a_buffer_in_use},
};

static bool play_round(struct client *client)
{
    struct pto_device *device = client->fixture->device;
    const struct pto_mapping mapping = {sizeof(mapping), PTO_MAP_FIXED | PTO_MAP_WRITE,
                                        client->launch.gpr[0][PTO_GPR_A1]};
    bool pauses = client->role->play == pause_and_move && can_pause(client->fixture), good;
    const struct pto_context_params params = {sizeof(params),
                                              pauses ? PTO_CONTEXT_LONG_RUNNING : 0};

    if (pto_context_new(device, &params, &client->context) ||
        pto_buffer_new(device, sizeof(uint32_t), PTO_BUFFER_UNMAPPED, &client->buffer) ||
        pto_buffer_map(client->buffer, &mapping, NULL))
        return false;
    good = client->role->play(client);
    pto_context_free(client->context);
    pto_buffer_free(client->buffer);
    return good;
}

static void *client_main(void *argument)
{
    struct client *client = argument;

    for (unsigned round = 0; round < ROUNDS && !client->failure[0]; round++) {
        if (!play_round(client))
            snprintf(client->failure, sizeof(client->failure), "role %td, round %u: %s",
                     client->role - roles, round, pto_last_error());
    }
    return NULL;
}

static void threads_share_a_device_and_lose_no_update(void **state)
{
    const struct fixture *f = *state;
    struct pto_program *programs[COUNT(roles)];
    struct client clients[2 * COUNT(roles)];
    unsigned adds = 0;

    for (size_t i = 0; i < COUNT(roles); i++)
        programs[i] = assemble(roles[i].source);
    for (size_t i = 0; i < COUNT(clients); i++) {
        clients[i] = (struct client){&roles[i / 2], f, launch_on(f)};
        clients[i].launch.program = programs[i / 2];
        pto_launch_set_gpr(&clients[i].launch, PTO_GPR_A1, (i + 1) << 20);
        pto_launch_set_gpr(&clients[i].launch, PTO_GPR_A2, 1);
        adds += ROUNDS * roles[i / 2].adds;
        assert_int_equal(pthread_create(&clients[i].thread, NULL, client_main, &clients[i]), 0);
    }
    for (size_t i = 0; i < COUNT(clients); i++)
        pthread_join(clients[i].thread, NULL);
    for (size_t i = 0; i < COUNT(clients); i++)
        assert_string_equal(clients[i].failure, "");
    assert_int_equal(f->words[0], adds);
    for (size_t i = 0; i < COUNT(roles); i++)
        pto_program_unref(programs[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RUNTIME_TEST(threads_share_a_device_and_lose_no_update),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
