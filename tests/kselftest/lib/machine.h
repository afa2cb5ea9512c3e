/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_SELFTEST_MACHINE_H
#define PTO_SELFTEST_MACHINE_H

/* The machine around the driver: sysfs, privileges, and QEMU's monitor. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#define MS		1000000LL
#define SECOND		(1000 * MS)

/* Long enough for anything that should happen soon, even on a debug kernel under TCG. */
#define PATIENCE	(30 * SECOND)

#define NOBODY		65534

/* For what a test needs but is not about: fails the test, from any process or thread. */
#define must(condition)	((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))
void give_up(const char *file, int line, const char *condition) __attribute__((noreturn));

/* Polls until the condition holds, and says whether it came to. */
#define eventually(condition) ({						\
	int64_t __deadline = now() + PATIENCE;					\
	bool __holds;								\
	while (!(__holds = (condition)) && now() < __deadline)			\
		usleep(2000);							\
	__holds;								\
})

int64_t now(void);
uint64_t next_random(uint64_t *state);
bool readable(int fd, int64_t timeout);

/* Both give a result that lasts for the next few calls. read_text() gives "" on failure. */
const char *path_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *read_text(const char *path);
bool write_text(const char *path, const char *text);
long number_after(const char *text, const char *key);

/*
 * Becomes an ordinary user in all but access to files, so that no ioctl sees a
 * capability while the node and sysfs stay open. Does nothing unless root ran us.
 */
void become_user(uid_t uid);
bool become_root(void);
bool started_as_root(void);

/* Cards, in the order of their PCI addresses. NULL if there is none such. */
const char *card_address(int card);
const char *card_node(const char *address);
const char *card_debugfs(int card, const char *file);
/* A file of the first card's PCI function in sysfs. */
const char *card_sysfs(const char *file);
bool card_bind(const char *address, const char *bind_or_unbind);
bool card_is_unused(int card);
/* A number from the first card's line for that queue in debugfs, or -1. */
long queue_counter(int queue, const char *name);

/* Of the first card's runtime PM. The second waits for D3hot, and says whether it came. */
bool set_doze_delay(long ms);
bool card_dozes(void);

long get_parameter(const char *name);
bool set_parameter(const char *name, long value);

bool have_monitor(void);
bool monitor(const char *command, const char *arguments);
bool inject_fault(const char *fault, const char *value);

/* Waits for a core dump, and returns a copy to free(). Both remove what they find. */
void *take_core_dump(size_t *size);
void drop_core_dumps(void);

#endif
