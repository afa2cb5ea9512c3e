/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_SELFTEST_CLIENT_H
#define PTO_SELFTEST_CLIENT_H

/* The ioctls, with no libpto between them and the test. */

#include <errno.h>
#include <fcntl.h>
#include <xf86drm.h>

#include "uapi/pto_accel.h"

#include "machine.h"
#include "programs.h"

#define PAGE		4096
#define LARGE		((size_t)DRM_PTO_LARGE_PAGE_SIZE)
#define RW		(DRM_PTO_MAP_READ | DRM_PTO_MAP_WRITE)

/* Device addresses: every client's programs, its data, and room for a test's own buffers. */
#define CODE		0x100000ULL
#define DATA		0x200000ULL
#define DATA_SIZE	(4 * PAGE)
#define SPARE		0x40000000ULL

/* The address of client.data[index]. The last two words are the gate's. */
#define WORD(index)	(DATA + 8 * (index))
#define GATE_WORD	(DATA_SIZE / 8 - 2)

/* Selectors. */
#define A0		2
#define A1		3

/* Makes a call from designated initialisers, and gives 0 or a negative errno. */
#define CALL(fd, name, type, ...) \
	call(fd, DRM_IOCTL_PTO_##name, &(struct drm_pto_##type){ __VA_ARGS__ })
#define ARRAY(first, n) ({							\
	__auto_type __first = (first);						\
	(struct drm_pto_array){ (uintptr_t)__first, (n), sizeof(*__first) };	\
})

struct buffer {
	uint32_t handle;
	uint64_t *words;
	size_t size;
};

/* An open file with the programs, some data, and a context pinned to core 0. */
struct client {
	int fd;
	uint32_t ctx;
	struct drm_pto_device_info info;
	struct buffer code;
	struct buffer buffer;
	uint64_t *data;
};

struct trap {
	struct drm_pto_trap head;
	struct drm_pto_pe_trap pe[DRM_PTO_NUM_PES];
};

int call(int fd, unsigned long request, void *args);
int query(int fd, uint32_t type, uint32_t index, void *answer, size_t size);
uint64_t reset_count(int fd);

int open_card(int card);
struct client client_open(int card);
void client_close(struct client *client);

struct buffer new_buffer(int fd, size_t size);
void free_buffer(int fd, struct buffer *buffer);
int map(int fd, uint32_t handle, uint64_t address, uint64_t size, uint32_t rights);
int unmap(int fd, uint64_t address, uint64_t size);

/* Gives the handle of a buffer of the caller's memory, or a negative errno. */
int userptr(int fd, const void *pointer, size_t size, uint32_t flags);
/* Private memory, aligned to a large page, with this advice for madvise(). */
uint64_t *host_memory(size_t size, int advice);
/* How many large pages the first card's mapping at @address has. It needs root's debugfs. */
long large_pages_at(uint64_t address);
bool has_large_pages(const struct client *client);

uint32_t ctx_create(int fd, uint32_t core, int priority);
struct drm_pto_ctx_info ctx_info(const struct client *client);
/* The same file and memory, with another context. */
struct client sibling(const struct client *client, uint32_t core, int priority);
/* The same, with a context that has only these DRM_PTO_CTX_* flags. */
struct client sibling_with(const struct client *client, uint32_t flags);
/* A client of another user, who is then the caller's user too. */
struct client client_of_user(uid_t uid);
struct drm_pto_sched_info sched_info(const struct client *client);
bool can_pause(const struct client *client);
bool has_slot(const struct client *client);
/* Runs new contexts of @other until @victim has been saved. */
void evict(const struct client *victim, const struct client *other);

/* All of these act on client->ctx. */
struct drm_pto_launch launch_of(enum program program, uint64_t a0, uint64_t a1);
struct drm_pto_submit submit_of(const struct client *client, const struct drm_pto_launch *launch);
/* These three give a job's number, or a negative errno. */
int64_t submit_launch(const struct client *client, const struct drm_pto_launch *launch,
		      struct drm_pto_array syncs);
int64_t submit(const struct client *client, enum program program, uint64_t a0, uint64_t a1);
int64_t resume(const struct client *client, uint64_t trap_seq, struct drm_pto_array writes);
struct drm_pto_job_status wait_until(const struct client *client, int64_t job, int64_t deadline);
struct drm_pto_job_status finish(const struct client *client, int64_t job);
/* These two give an outcome. */
int outcome(const struct client *client, int64_t job);
int run(const struct client *client, enum program program, uint64_t a0, uint64_t a1);
struct trap trap_get(const struct client *client);
/* Waits for a job that is to fault, and returns the kind of its trap. */
int fault_of(const struct client *client, int64_t job);
int discard(const struct client *client, uint64_t trap_seq);
int cancel(const struct client *client);
/* Returns the state image, to free(). */
void *read_state(const struct client *client, size_t *size);
/* Whether jobs write @words, at a word in each page of a sample, through @address. */
bool reaches(const struct client *client, uint64_t address, uint64_t *words, size_t size);
/* Whether a fresh value gets from a job to memory. */
bool works(const struct client *client);

/* Gives the context a Shared register that holds @mark, and says whether it still has. */
void mark_bank(const struct client *client, uint64_t mark);
bool bank_has(const struct client *client, uint64_t mark);

/* For long-running contexts. The first gives a job's number, and the next two 0, or -errno. */
int64_t submit_for(const struct client *client, const struct drm_pto_launch *launch,
		   uint64_t blocks);
int job_pause(const struct client *client, int64_t job);
int job_continue(const struct client *client, int64_t job, uint32_t flags, uint64_t blocks);
struct drm_pto_job_status wait_for_pause(const struct client *client, int64_t job);

/* Starts a job that holds its core until the gate is opened, and waits until it does. */
int64_t gate_shut(const struct client *client);
void gate_open(const struct client *client);

int job_export(const struct client *client, int64_t job);
/* Of a sync_file: 0 while pending, 1 for success, or a negative errno. */
int fence_status(int sync_file);
/* A new syncobj on @fd that holds the fence of a sync_file. */
uint32_t syncobj_from(int fd, int sync_file);
uint32_t syncobj_create(int fd);

#endif
