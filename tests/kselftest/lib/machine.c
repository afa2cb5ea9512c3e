// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <time.h>

#include "machine.h"

#define KEPT_RESULTS	16
#define DUMP_LIMIT	(16 << 20)

void give_up(const char *file, int line, const char *condition)
{
	fprintf(stderr, "# %s:%d: not so: %s (errno: %m)\n", file, line, condition);
	_exit(1);
}

int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * SECOND + time.tv_nsec;
}

/* SplitMix64. */
uint64_t next_random(uint64_t *state)
{
	uint64_t value = *state += 0x9e3779b97f4a7c15;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return value ^ value >> 31;
}

bool readable(int fd, int64_t timeout)
{
	struct pollfd entry = { .fd = fd, .events = POLLIN };

	return poll(&entry, 1, timeout / MS) == 1 && entry.revents & POLLIN;
}

static const char *keep(char *text)
{
	static __thread char *kept[KEPT_RESULTS];
	static __thread unsigned int next;

	free(kept[next]);
	kept[next] = text;
	next = (next + 1) % KEPT_RESULTS;
	return text;
}

const char *path_of(const char *format, ...)
{
	va_list args;
	char *path;

	va_start(args, format);
	must(vasprintf(&path, format, args) >= 0);
	va_end(args);
	return keep(path);
}

const char *read_text(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t room = 0;
	bool any;

	if (!file)
		return "";

	any = getdelim(&text, &room, '\0', file) > 0;
	fclose(file);
	keep(text);
	return any ? text : "";
}

bool write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
	bool written = fd >= 0 && write(fd, text, strlen(text)) == (ssize_t)strlen(text);

	close(fd);
	return written;
}

long number_after(const char *text, const char *key)
{
	const char *at = strstr(text, key);

	return at ? strtol(at + strlen(key), NULL, 10) : -1;
}

bool started_as_root(void)
{
	uid_t real, effective, saved;

	return !getresuid(&real, &effective, &saved) && !saved;
}

bool become_root(void)
{
	return !setresuid(0, 0, 0);
}

void become_user(uid_t uid)
{
	if (!become_root())
		return;

	must(!setresuid(uid, uid, 0));
	setfsuid(0);
}

/* The last part of the nth path that matches. */
static const char *nth_match(const char *pattern, size_t n)
{
	const char *name = NULL;
	glob_t found;

	if (glob(pattern, 0, NULL, &found))
		return NULL;
	if (n < found.gl_pathc)
		name = path_of("%s", strrchr(found.gl_pathv[n], '/') + 1);
	globfree(&found);
	return name;
}

const char *card_address(int card)
{
	return nth_match("/sys/bus/pci/drivers/pto/*:*", card);
}

const char *card_node(const char *address)
{
	const char *name = NULL;

	if (address)
		name = nth_match(path_of("/sys/bus/pci/devices/%s/accel/accel*", address), 0);
	return name ? path_of("/dev/accel/%s", name) : NULL;
}

const char *card_debugfs(int card, const char *file)
{
	return path_of("/sys/kernel/debug/accel/%s/%s", card_address(card), file);
}

const char *card_sysfs(const char *file)
{
	return path_of("/sys/bus/pci/devices/%s/%s", card_address(0), file);
}

bool card_bind(const char *address, const char *bind_or_unbind)
{
	return write_text(path_of("/sys/bus/pci/drivers/pto/%s", bind_or_unbind), address);
}

/* Whether the driver holds no context and no address space. */
bool card_is_unused(int card)
{
	return *read_text(card_debugfs(card, "queues")) &&
	       !*read_text(card_debugfs(card, "contexts")) &&
	       !*read_text(card_debugfs(card, "mappings"));
}

long queue_counter(int queue, const char *name)
{
	const char *text = read_text(card_debugfs(0, "queues"));

	return number_after(strstr(text, path_of("queue %d:", queue)) ?: "", name);
}

bool set_doze_delay(long ms)
{
	return write_text(card_sysfs("power/autosuspend_delay_ms"), path_of("%ld", ms));
}

bool card_dozes(void)
{
	return eventually(!strcmp(read_text(card_sysfs("power/runtime_status")), "suspended\n")) &&
	       !strcmp(read_text(card_sysfs("power_state")), "D3hot\n");
}

long get_parameter(const char *name)
{
	return atol(read_text(path_of("/sys/module/pto/parameters/%s", name)));
}

bool set_parameter(const char *name, long value)
{
	return write_text(path_of("/sys/module/pto/parameters/%s", name), path_of("%ld", value));
}

bool have_monitor(void)
{
	return getenv("PTO_QMP") && !access(getenv("PTO_QMP"), F_OK) && started_as_root();
}

/* Runs a QMP command on the QEMU that we are the guest of. */
bool monitor(const char *command, const char *arguments)
{
	int fd = open(getenv("PTO_QMP"), O_RDWR | O_CLOEXEC);
	const char *id = path_of("\"%lld\"", (long long)now());
	char line[1024] = "";
	FILE *replies;

	must(fd >= 0);
	dprintf(fd, "{\"execute\": \"%s\", \"arguments\": {%s}, \"id\": %s}\n", command, arguments,
		id);

	/* Events may come first. */
	replies = fdopen(fd, "r");
	while (!strstr(line, id))
		must(fgets(line, sizeof(line), replies));
	fclose(replies);

	if (!strstr(line, "\"return\""))
		fprintf(stderr, "# %s: %s", command, line);
	return strstr(line, "\"return\"");
}

/* Acts on the first card. */
bool inject_fault(const char *fault, const char *value)
{
	return monitor("qom-set",
		       path_of("\"path\": \"pto0\", \"property\": \"inject-%s\", \"value\": %s",
			       fault, value));
}

static const char *core_dump_path(void)
{
	const char *path = card_sysfs("devcoredump/data");

	return access(path, F_OK) ? NULL : path;
}

void *take_core_dump(size_t *size)
{
	char *dump = malloc(DUMP_LIMIT);
	FILE *file;

	must(dump && eventually(core_dump_path()));
	file = fopen(core_dump_path(), "re");
	must(file);
	*size = fread(dump, 1, DUMP_LIMIT, file);
	fclose(file);
	drop_core_dumps();
	return dump;
}

void drop_core_dumps(void)
{
	const char *path;

	while ((path = core_dump_path()) && write_text(path, "1"))
		usleep(2000);
}
