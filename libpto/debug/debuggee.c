/* SPDX-License-Identifier: MIT */
/* The debugger's end of PTO_DEBUG. prompt.c is the application's. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include <pto/debug.h>
#include <pto/program.h>

#include "libpto/debug/wire.h"
#include "libpto/error.h"

struct pto_debuggee {
    int fd;
    struct pto_debuggee_info info;
    void *message;
    struct pto_state *state;
};

static int take_greeting(struct pto_debuggee *debuggee, const void *bytes, size_t size)
{
    const struct wire_greeting *greeting = bytes;

    if (size != sizeof(*greeting) || greeting->version != WIRE_VERSION)
        return pto_fail(-EPROTO, "the application's libpto is of another release than pto's");
    debuggee->info.can_resume = greeting->can_resume;
    return 0;
}

static int take_state(struct pto_debuggee *debuggee, const void *bytes, size_t size)
{
    return pto_state_from_image(bytes, size, &debuggee->state);
}

static int take_program(struct pto_debuggee *debuggee, const void *bytes, size_t size)
{
    return size ? pto_program_from_image(bytes, size, NULL, &debuggee->info.program) : 0;
}

static int receive(struct pto_debuggee *debuggee,
                   int (*take)(struct pto_debuggee *debuggee, const void *bytes, size_t size))
{
    void *bytes = NULL;
    size_t size;
    int error = wire_receive(debuggee->fd, &bytes, &size) ?: take(debuggee, bytes, size);

    free(bytes);
    return error;
}

int pto_debuggee_open(int fd, struct pto_debuggee **debuggee)
{
    struct pto_debuggee *made = calloc(1, sizeof(*made));
    size_t size;
    int error;

    if (!made)
        return pto_fail_memory();
    made->fd = fd;
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    error = receive(made, take_greeting) ?: wire_receive(fd, &made->message, &size)
                                         ?: receive(made, take_state)
                                         ?: receive(made, take_program);
    if (error) {
        pto_debuggee_close(made);
        return error;
    }
    made->info.struct_size = sizeof(made->info);
    made->info.message = made->message;
    made->info.state = made->state;
    *debuggee = made;
    return 0;
}

void pto_debuggee_close(struct pto_debuggee *debuggee)
{
    if (!debuggee)
        return;
    close(debuggee->fd);
    pto_program_unref(debuggee->info.program);
    pto_state_free(debuggee->state);
    free(debuggee->message);
    free(debuggee);
}

const struct pto_debuggee_info *pto_debuggee_get_info(const struct pto_debuggee *debuggee)
{
    return &debuggee->info;
}

/* The answer must be `size` bytes, which go to `answer`. */
static int ask(struct pto_debuggee *debuggee, struct wire_request request, void *answer,
               size_t size)
{
    void *bytes = NULL;
    size_t found = 0;
    int error = wire_send(debuggee->fd, 0, &request, sizeof(request))
                    ?: wire_receive(debuggee->fd, &bytes, &found);

    if (!error && found != size)
        error = pto_fail(-EPROTO, "the application's answer has the wrong size");
    if (!error && size)
        memcpy(answer, bytes, size);
    free(bytes);
    return error;
}

int pto_debuggee_read(struct pto_debuggee *debuggee, uint64_t address, void *data, size_t size)
{
    int error = 0;

    for (size_t done = 0; done < size && !error; done += WIRE_READ_MAX) {
        size_t part = MIN(size - done, WIRE_READ_MAX);

        error = ask(debuggee, (struct wire_request){WIRE_READ, 0, address + done, part},
                    (char *)data + done, part);
    }
    return error;
}

int pto_debuggee_set_gpr(struct pto_debuggee *debuggee, unsigned pe, enum pto_gpr gpr,
                         uint64_t value)
{
    return ask(debuggee, (struct wire_request){WIRE_SET_GPR, pe, gpr, value}, NULL, 0);
}

int pto_debuggee_set_pc(struct pto_debuggee *debuggee, unsigned pe, uint64_t pc)
{
    return ask(debuggee, (struct wire_request){WIRE_SET_PC, pe, 0, pc}, NULL, 0);
}

int pto_debuggee_resume(struct pto_debuggee *debuggee)
{
    return ask(debuggee, (struct wire_request){WIRE_RESUME}, NULL, 0);
}
