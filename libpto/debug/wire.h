/* SPDX-License-Identifier: MIT */
/*
 * What an application and its `pto debug` say on their socket. The application sends a greeting,
 * and then answers each request with one packet, until the debugger closes its end.
 */
#ifndef LIBPTO_DEBUG_WIRE_H
#define LIBPTO_DEBUG_WIRE_H

#include <stddef.h>
#include <stdint.h>

#define WIRE_VERSION    UINT32_C(0x50544401)
#define WIRE_READ_MAX   (1u << 20)
#define WIRE_PACKET_MAX (1u << 30)

/* The first packet. The next three are the trap's message, the state and the program's image. */
struct wire_greeting {
    uint32_t version, can_resume;
};

enum wire_verb {
    WIRE_READ,    /* `value` bytes at address `where` */
    WIRE_SET_GPR, /* GPR `where` */
    WIRE_SET_PC,
    WIRE_RESUME,
};

struct wire_request {
    uint32_t verb, pe;
    uint64_t where, value;
};

/* Sends a packet. With an error, its bytes are the sentence. */
int wire_send(int fd, int error, const void *bytes, size_t size);

/* Gives a packet's bytes and a NUL, to free(). One with an error fails with that and its sentence.
 */
int wire_receive(int fd, void **bytes, size_t *size);

#endif
