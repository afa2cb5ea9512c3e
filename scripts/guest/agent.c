// SPDX-License-Identifier: MIT
/*
 * The guest's process 1 once it has booted. It runs one command and carries its output, its exit
 * status and a heartbeat to scripts/vm/session.py, which speaks the other half of the protocol.
 *
 * Usage: agent CONTROL-PORT INPUT-PORT pipes|terminal FOLDER [NAME=VALUE]... -- CMD [ARG]...
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utmp.h>

enum {
    /* To the host. The value of the first three is the length of the bytes that follow. */
    MESSAGE_STDOUT = 1,
    MESSAGE_STDERR = 2,
    MESSAGE_TAINT = 3,
    MESSAGE_ALIVE = 4,
    MESSAGE_EXIT = 5,
    /* From the host. */
    MESSAGE_SIGNAL = 6,
    MESSAGE_WINDOW = 7, /* rows << 16 | columns */
};

#define HEARTBEAT_MS 1000
/* The most that the command can have left in a pipe or a terminal, in chunks. */
#define CHUNK_BYTES   32768
#define BACKLOG_READS 64

struct message {
    uint32_t kind;
    uint32_t value;
};

/* Each array is indexed by the command's file descriptor. */
struct streams {
    int ours[3];
    int theirs[3];
    bool terminal;
};

static int control;

static int must(int result, const char *what)
{
    if (result < 0)
        err(EXIT_FAILURE, "%s", what);
    return result;
}

static bool write_all(int fd, const void *data, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = write(fd, (const char *)data + done, length - done);

        if (count < 0)
            return false;
        done += count;
    }
    return true;
}

static void tell_host(uint32_t kind, uint32_t value)
{
    struct message message = {kind, value};

    if (!write_all(control, &message, sizeof(message)))
        err(EXIT_FAILURE, "control port");
}

/* Sends one chunk of the file to the host. Returns false at its end. */
static bool forward(int fd, uint32_t kind)
{
    static struct {
        struct message message;
        char bytes[CHUNK_BYTES];
    } packet;
    ssize_t length = read(fd, packet.bytes, sizeof(packet.bytes));

    if (length <= 0)
        return false;
    packet.message = (struct message){kind, length};
    return write_all(control, &packet, sizeof(packet.message) + length);
}

static struct streams open_streams(bool terminal)
{
    struct streams streams = {.terminal = terminal};

    if (terminal) {
        must(openpty(&streams.ours[0], &streams.theirs[0], NULL, NULL, NULL), "openpty");
        streams.ours[1] = streams.ours[0];
        streams.ours[2] = streams.theirs[1] = streams.theirs[2] = -1;
        return streams;
    }
    for (int fd = 0; fd < 3; fd++) {
        int ends[2];

        must(pipe(ends), "pipe");
        streams.ours[fd] = ends[fd == STDIN_FILENO];
        streams.theirs[fd] = ends[fd != STDIN_FILENO];
    }
    return streams;
}

static _Noreturn void run_command(const struct streams *streams, char **words)
{
    const char *folder = *words++;
    sigset_t none;

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (streams->terminal) {
        must(login_tty(streams->theirs[0]), "login_tty");
    } else {
        setsid();
        for (int fd = 0; fd < 3; fd++)
            dup2(streams->theirs[fd], fd);
    }
    closefrom(3);

    clearenv();
    while (strcmp(*words, "--") != 0)
        putenv(*words++);
    words++;
    if (chdir(folder) < 0)
        err(126, "%s", folder);
    execvp(words[0], words);
    program_invocation_short_name = (char *)"dev";
    err(errno == ENOENT ? 127 : 126, "%s", words[0]);
}

/* A process of its own, so that a command that does not read holds nothing else up. */
static _Noreturn void copy_input(const char *port, int destination)
{
    static char bytes[CHUNK_BYTES];
    ssize_t length;

    dup2(destination, STDOUT_FILENO);
    closefrom(3);
    int source = must(open(port, O_RDONLY), port);

    do
        length = read(source, bytes, sizeof(bytes));
    while (length > 0 && write_all(STDOUT_FILENO, bytes, length));
    _exit(EXIT_SUCCESS);
}

static void obey_host(const struct streams *streams, pid_t command)
{
    struct message message;

    if (read(control, &message, sizeof(message)) != sizeof(message))
        errx(EXIT_FAILURE, "short message from the host");
    if (message.kind == MESSAGE_SIGNAL) {
        /* Just after the fork, the command has no group yet. */
        if (kill(-command, (int)message.value) < 0)
            kill(command, (int)message.value);
    } else if (message.kind == MESSAGE_WINDOW) {
        struct winsize size = {.ws_row = message.value >> 16, .ws_col = message.value & 0xffff};

        ioctl(streams->ours[0], TIOCSWINSZ, &size);
    }
}

/* Reaps orphans too. Returns the command's status as a shell gives it, or -1 while it runs. */
static int reap(int signals, pid_t command)
{
    struct signalfd_siginfo info;
    int status;
    pid_t pid;

    must((int)read(signals, &info, sizeof(info)), "signalfd");
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid == command)
            return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return -1;
}

static int serve(const struct streams *streams, int signals, pid_t command)
{
    struct pollfd files[] = {
        {.fd = control, .events = POLLIN},
        [MESSAGE_STDOUT] = {.fd = streams->ours[1], .events = POLLIN},
        [MESSAGE_STDERR] = {.fd = streams->ours[2], .events = POLLIN},
        {.fd = signals, .events = POLLIN},
    };
    int status = -1;

    /* What the command left running may write for ever, so its end is not waited for. */
    for (int reads_left = BACKLOG_READS; reads_left; reads_left -= status >= 0) {
        if (must(poll(files, 4, status < 0 ? HEARTBEAT_MS : 0), "poll") == 0) {
            if (status >= 0)
                break;
            tell_host(MESSAGE_ALIVE, 0);
        }
        if (files[0].revents)
            obey_host(streams, command);
        for (int kind = MESSAGE_STDOUT; kind <= MESSAGE_STDERR; kind++) {
            if (files[kind].revents && !forward(files[kind].fd, kind))
                files[kind].fd = -1;
        }
        if (files[3].revents && (status = reap(signals, command)) >= 0)
            files[3].fd = -1;
    }
    return status;
}

int main(int argc, char **argv)
{
    sigset_t children;

    if (argc < 7)
        errx(EXIT_FAILURE, "too few arguments");
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, NULL);
    int signals = must(signalfd(-1, &children, 0), "signalfd");
    struct streams streams = open_streams(strcmp(argv[3], "terminal") == 0);

    control = must(open(argv[1], O_RDWR), argv[1]);
    /* The host answers the first heartbeat with the terminal's size. */
    tell_host(MESSAGE_ALIVE, 0);
    if (streams.terminal)
        obey_host(&streams, 0);

    pid_t command = must(fork(), "fork");

    if (command == 0)
        run_command(&streams, argv + 4);
    if (must(fork(), "fork") == 0)
        copy_input(argv[2], streams.ours[0]);
    for (int fd = 0; fd < 3; fd++)
        close(streams.theirs[fd]);
    if (!streams.terminal)
        close(streams.ours[0]);

    int status = serve(&streams, signals, command);

    /* What is still running lets go of the card now, while a warning can still fail the run. */
    kill(-1, SIGKILL);
    while (wait(NULL) > 0)
        continue;
    sync();
    forward(must(open("/proc/sys/kernel/tainted", O_RDONLY), "tainted"), MESSAGE_TAINT);
    tell_host(MESSAGE_EXIT, status);
    for (;;)
        pause();
}
