/* SPDX-License-Identifier: MIT */
#include "libpto/debug/wire.h"

#include <stdbool.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "libpto/error.h"

struct packet {
    int32_t error;
    uint32_t size;
};

static int transfer(int fd, char *bytes, size_t size, bool sending)
{
    while (size) {
        ssize_t moved = sending ? send(fd, bytes, size, MSG_NOSIGNAL) : recv(fd, bytes, size, 0);

        if (moved < 0 && errno == EINTR)
            continue;
        if (!moved)
            errno = EPIPE;
        if (moved <= 0)
            return pto_fail_errno("the link between the application and its debugger");
        bytes += moved;
        size -= moved;
    }
    return 0;
}

int wire_send(int fd, int error, const void *bytes, size_t size)
{
    struct packet packet = {error, size};

    return transfer(fd, (char *)&packet, sizeof(packet), true)
               ?: transfer(fd, (char *)bytes, size, true);
}

int wire_receive(int fd, void **bytes, size_t *size)
{
    struct packet packet;
    int error = transfer(fd, (char *)&packet, sizeof(packet), false);
    char *received;

    if (error)
        return error;
    if (packet.size > WIRE_PACKET_MAX || packet.error > 0)
        return pto_fail(-EPROTO, "the other end of the descriptor is not libpto");
    received = calloc(packet.size + 1, 1);
    if (!received)
        return pto_fail_memory();
    error = transfer(fd, received, packet.size, false);
    if (!error && packet.error)
        error = pto_fail(packet.error, "%s", received);
    if (error) {
        free(received);
        return error;
    }
    *bytes = received;
    *size = packet.size;
    return 0;
}
