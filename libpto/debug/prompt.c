/* SPDX-License-Identifier: MIT */
#include "libpto/debug/prompt.h"

#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <pto/buffer.h>
#include <pto/context.h>
#include <pto/program.h>

#include "libpto/debug/wire.h"
#include "libpto/error.h"

/* Where the debugger finds its end of the socket. */
#define DEBUGGER_FD      3
#define DEBUGGER_FD_TEXT "3"

struct visit {
    struct pto_trap *trap;
    const struct pto_program *program;
    int fd;
    bool can_resume, resumed;
};

/* There is one terminal, so threads that trap together take turns. */
static pthread_mutex_t terminal = PTHREAD_MUTEX_INITIALIZER;

static void forget_turn(void)
{
    terminal = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_turn);
}

bool prompt_is_enabled(void)
{
    const char *value = secure_getenv("PTO_DEBUG");

    return value && !strcmp(value, "1");
}

/* The debugger gets the three standard descriptors and `fd`, and none of our signal settings. */
static int spawn_debugger(int fd, pid_t *child)
{
    static const char *const arguments[] = {"pto", "debug", "--attach", DEBUGGER_FD_TEXT, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    int error;

    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    error = posix_spawn_file_actions_adddup2(&actions, fd, DEBUGGER_FD)
                ?: posix_spawn_file_actions_addclosefrom_np(&actions, DEBUGGER_FD + 1)
                ?: posix_spawnp(child, "pto", &actions, &attributes, (char **)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    errno = error;
    return error ? pto_fail_errno("PTO_DEBUG cannot run pto from the PATH") : 0;
}

static int reply(const struct visit *visit, int error, const void *bytes, size_t size)
{
    if (error)
        return wire_send(visit->fd, error, pto_last_error(), strlen(pto_last_error()));
    return wire_send(visit->fd, 0, bytes, size);
}

static int send_state(const struct visit *visit)
{
    struct pto_state *state = NULL;
    size_t size = 0;
    int error = pto_context_read_state(pto_trap_get_context(visit->trap), &state);
    const void *image = error ? NULL : pto_state_get_image(state, &size);

    error = reply(visit, error, image, size);
    pto_state_free(state);
    return error;
}

static int send_program(const struct visit *visit)
{
    void *image = NULL;
    size_t size = 0;
    int error = visit->program ? pto_program_to_image(visit->program, &image, &size) : 0;

    error = reply(visit, error, image, size);
    free(image);
    return error;
}

static int greet(const struct visit *visit)
{
    const struct wire_greeting greeting = {WIRE_VERSION, visit->can_resume};
    const char *message = pto_trap_get_message(visit->trap);

    return reply(visit, 0, &greeting, sizeof(greeting))
               ?: reply(visit, 0, message, strlen(message))
               ?: send_state(visit)
               ?: send_program(visit);
}

static int send_memory(const struct visit *visit, uint64_t address, uint64_t size)
{
    struct pto_device *device = pto_context_get_device(pto_trap_get_context(visit->trap));
    void *bytes = size <= WIRE_READ_MAX ? malloc(size + 1) : NULL;
    int error = bytes ? pto_device_read(device, address, bytes, size) : pto_fail_memory();

    error = reply(visit, error, bytes, size);
    free(bytes);
    return error;
}

static int obey(struct visit *visit, const struct wire_request *request)
{
    if (!visit->can_resume)
        return pto_fail(-EINVAL, "only the application can resume a job that it submitted");
    switch (request->verb) {
    case WIRE_SET_GPR:
        return pto_trap_set_gpr(visit->trap, request->pe, request->where, request->value);
    case WIRE_SET_PC:
        return pto_trap_set_pc(visit->trap, request->pe, request->value);
    case WIRE_RESUME:
        visit->resumed = true;
        return 0;
    default:
        return pto_fail(-EPROTO, "the application's libpto is too old for that");
    }
}

static int answer(struct visit *visit)
{
    struct wire_request request = {UINT32_MAX};
    void *bytes;
    size_t size;
    int error = wire_receive(visit->fd, &bytes, &size);

    if (error)
        return error;
    if (size == sizeof(request))
        memcpy(&request, bytes, size);
    free(bytes);
    if (request.verb == WIRE_READ)
        return send_memory(visit, request.where, request.value);
    return reply(visit, obey(visit, &request), NULL, 0);
}

static int run_debugger(struct visit *visit)
{
    int ends[2], error;
    pid_t child;

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return pto_fail_errno("PTO_DEBUG cannot make a socket");
    visit->fd = ends[0];
    error = spawn_debugger(ends[1], &child);
    close(ends[1]);
    if (!error && !greet(visit))
        while (!answer(visit))
            ;
    close(ends[0]);
    /* The application may reap its children itself, so any error but a signal ends the wait. */
    while (!error && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        ;
    return error;
}

int prompt_open(struct pto_trap *trap, const struct pto_program *program, bool can_resume)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct visit visit = {trap, program, .can_resume = can_resume};
    struct sigaction before;
    int error;

    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&terminal);
    /* As system() does: a Ctrl-C at the prompt reaches the application too. */
    sigaction(SIGINT, &(struct sigaction){.sa_handler = SIG_IGN}, &before);
    error = run_debugger(&visit);
    sigaction(SIGINT, &before, NULL);
    pthread_mutex_unlock(&terminal);
    if (error || visit.resumed)
        return error;
    return pto_fail(-ECANCELED, "the debugger did not resume the trap");
}
