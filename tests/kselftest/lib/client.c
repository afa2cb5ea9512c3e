// SPDX-License-Identifier: GPL-2.0-only

#include <linux/sync_file.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "client.h"

int call(int fd, unsigned long request, void *args)
{
	return drmIoctl(fd, request, args) ? -errno : 0;
}

int query(int fd, uint32_t type, uint32_t index, void *answer, size_t size)
{
	return CALL(fd, QUERY, query, .type = type, .index = index, .pointer = (uintptr_t)answer,
		    .size = size);
}

uint64_t reset_count(int fd)
{
	struct drm_pto_device_info info;

	must(!query(fd, DRM_PTO_QUERY_DEVICE, 0, &info, sizeof(info)));
	return info.resets;
}

int open_card(int card)
{
	const char *node = card_node(card_address(card));
	int fd = node ? open(node, O_RDWR | O_CLOEXEC) : -1;

	must(fd >= 0);
	return fd;
}

struct client client_open(int card)
{
	struct client client = { .fd = open_card(card) };

	must(!query(client.fd, DRM_PTO_QUERY_DEVICE, 0, &client.info, sizeof(client.info)));
	client.code = new_buffer(client.fd, PROGRAMS_SIZE);
	client.buffer = new_buffer(client.fd, DATA_SIZE);
	client.data = client.buffer.words;
	memcpy(client.code.words, program_code, PROGRAMS_SIZE);
	must(!map(client.fd, client.code.handle, CODE, PROGRAMS_SIZE, DRM_PTO_MAP_EXEC));
	must(!map(client.fd, client.buffer.handle, DATA, DATA_SIZE, RW));
	client.ctx = ctx_create(client.fd, 0, DRM_PTO_PRIORITY_NORMAL);
	return client;
}

void client_close(struct client *client)
{
	munmap(client->code.words, client->code.size);
	munmap(client->buffer.words, client->buffer.size);
	close(client->fd);
}

struct buffer new_buffer(int fd, size_t size)
{
	struct drm_pto_bo_create args = { .size = size };
	void *words;

	must(!call(fd, DRM_IOCTL_PTO_BO_CREATE, &args));
	words = mmap(NULL, args.size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, args.mmap_offset);
	must(words != MAP_FAILED);
	return (struct buffer){ .handle = args.handle, .words = words, .size = args.size };
}

void free_buffer(int fd, struct buffer *buffer)
{
	must(!munmap(buffer->words, buffer->size) && !drmCloseBufferHandle(fd, buffer->handle));
}

int map(int fd, uint32_t handle, uint64_t address, uint64_t size, uint32_t rights)
{
	return CALL(fd, VM_MAP, vm_map, .handle = handle, .flags = rights, .address = address,
		    .size = size);
}

int unmap(int fd, uint64_t address, uint64_t size)
{
	return CALL(fd, VM_UNMAP, vm_unmap, .address = address, .size = size);
}

int userptr(int fd, const void *pointer, size_t size, uint32_t flags)
{
	struct drm_pto_bo_userptr args = { (uintptr_t)pointer, size, flags };

	return call(fd, DRM_IOCTL_PTO_BO_USERPTR, &args) ?: args.handle;
}

uint64_t *host_memory(size_t size, int advice)
{
	void *memory = mmap(NULL, size + LARGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON,
			    -1, 0);

	must(memory != MAP_FAILED);
	memory += -(uintptr_t)memory % LARGE;
	madvise(memory, size, advice);
	return memory;
}

long large_pages_at(uint64_t address)
{
	const char *text = read_text(card_debugfs(0, "mappings"));
	const char *line = strstr(text, path_of(" %012llx-", (unsigned long long)address));
	const char *count;

	must(line);
	count = memmem(line, strcspn(line, "\n"), " large ", 7);
	return count ? atol(count + 7) : 0;
}

bool has_large_pages(const struct client *client)
{
	return client->info.features & DRM_PTO_FEATURE_LARGE_PAGES;
}

uint32_t ctx_create(int fd, uint32_t core, int priority)
{
	struct drm_pto_ctx_create args = {
		.flags = DRM_PTO_CTX_PIN_CORE,
		.core = core,
		.priority = priority,
	};

	must(!call(fd, DRM_IOCTL_PTO_CTX_CREATE, &args));
	return args.ctx;
}

struct drm_pto_ctx_info ctx_info(const struct client *client)
{
	struct drm_pto_ctx_info info;

	must(!query(client->fd, DRM_PTO_QUERY_CTX, client->ctx, &info, sizeof(info)));
	return info;
}

struct client sibling(const struct client *client, uint32_t core, int priority)
{
	struct client other = *client;

	other.ctx = ctx_create(client->fd, core, priority);
	return other;
}

struct client sibling_with(const struct client *client, uint32_t flags)
{
	struct drm_pto_ctx_create args = { .flags = flags };
	struct client other = *client;

	must(!call(client->fd, DRM_IOCTL_PTO_CTX_CREATE, &args));
	other.ctx = args.ctx;
	return other;
}

struct client client_of_user(uid_t uid)
{
	become_user(uid);
	return client_open(0);
}

struct drm_pto_sched_info sched_info(const struct client *client)
{
	struct drm_pto_sched_info info;

	must(!query(client->fd, DRM_PTO_QUERY_SCHED, client->ctx, &info, sizeof(info)));
	return info;
}

bool can_pause(const struct client *client)
{
	return client->info.features & DRM_PTO_FEATURE_PAUSE;
}

bool has_slot(const struct client *client)
{
	return sched_info(client).slot != DRM_PTO_NO_SLOT;
}

void evict(const struct client *victim, const struct client *other)
{
	while (has_slot(victim)) {
		struct client fresh = sibling_with(other, 0);

		must(works(&fresh));
	}
}

struct drm_pto_launch launch_of(enum program program, uint64_t a0, uint64_t a1)
{
	struct drm_pto_launch launch = {
		.code_address = CODE + program * PROGRAM_STRIDE,
		.code_size = program_size[program],
		.entry = CODE + program * PROGRAM_STRIDE,
		.pe_mask = program >= TILES_IN ? DRM_PTO_PE_ALL : DRM_PTO_PE_BIT(0),
	};

	for (int pe = 0; pe < DRM_PTO_NUM_PES; pe++) {
		launch.gpr[pe][A0] = a0;
		launch.gpr[pe][A1] = a1;
	}
	return launch;
}

struct drm_pto_submit submit_of(const struct client *client, const struct drm_pto_launch *launch)
{
	return (struct drm_pto_submit){
		.ctx = client->ctx,
		.launch = (uintptr_t)launch,
		.launch_size = sizeof(*launch),
	};
}

int64_t submit_launch(const struct client *client, const struct drm_pto_launch *launch,
		      struct drm_pto_array syncs)
{
	struct drm_pto_submit args = submit_of(client, launch);

	args.syncs = syncs;
	return call(client->fd, DRM_IOCTL_PTO_SUBMIT, &args) ?: (int64_t)args.job;
}

int64_t submit(const struct client *client, enum program program, uint64_t a0, uint64_t a1)
{
	struct drm_pto_launch launch = launch_of(program, a0, a1);

	return submit_launch(client, &launch, (struct drm_pto_array){});
}

int64_t resume(const struct client *client, uint64_t trap_seq, struct drm_pto_array writes)
{
	struct drm_pto_resume args = { .ctx = client->ctx, .trap_seq = trap_seq, .writes = writes };

	return call(client->fd, DRM_IOCTL_PTO_RESUME, &args) ?: (int64_t)args.job;
}

struct drm_pto_job_status wait_until(const struct client *client, int64_t job, int64_t deadline)
{
	struct drm_pto_job_status status;

	must(job > 0);
	must(!CALL(client->fd, JOB_WAIT, job_wait, .ctx = client->ctx, .job = job,
		   .deadline_ns = deadline, .status = (uintptr_t)&status,
		   .status_size = sizeof(status)));
	return status;
}

struct drm_pto_job_status finish(const struct client *client, int64_t job)
{
	return wait_until(client, job, now() + PATIENCE);
}

int outcome(const struct client *client, int64_t job)
{
	return finish(client, job).outcome;
}

int run(const struct client *client, enum program program, uint64_t a0, uint64_t a1)
{
	return outcome(client, submit(client, program, a0, a1));
}

struct trap trap_get(const struct client *client)
{
	struct trap trap = { .head = { .ctx = client->ctx, .pe_stride = sizeof(trap.pe[0]) } };

	trap.head.pes = (uintptr_t)trap.pe;
	must(!call(client->fd, DRM_IOCTL_PTO_TRAP_GET, &trap.head));
	return trap;
}

int fault_of(const struct client *client, int64_t job)
{
	struct trap trap;

	if (outcome(client, job) != DRM_PTO_JOB_TRAPPED)
		return DRM_PTO_TRAP_NONE;

	trap = trap_get(client);
	must(!discard(client, trap.head.seq));
	return trap.pe[0].kind;
}

int discard(const struct client *client, uint64_t trap_seq)
{
	return CALL(client->fd, TRAP_DISCARD, trap_discard, .ctx = client->ctx,
		    .trap_seq = trap_seq);
}

int cancel(const struct client *client)
{
	return CALL(client->fd, CTX_CANCEL, ctx_op, .ctx = client->ctx);
}

void *read_state(const struct client *client, size_t *size)
{
	void *image = malloc(client->info.max_state_size);
	struct drm_pto_ctx_read_state args = {
		.ctx = client->ctx,
		.pointer = (uintptr_t)image,
		.size = client->info.max_state_size,
	};

	must(image && !call(client->fd, DRM_IOCTL_PTO_CTX_READ_STATE, &args));
	*size = args.image_size;
	return image;
}

bool reaches(const struct client *client, uint64_t address, uint64_t *words, size_t size)
{
	static uint64_t value = 1;

	/* Both sides of each edge where pages of two sizes may meet, and a word between. */
	for (size_t start = 0, end; start < size; start = end) {
		end = start + LARGE - (address + start) % LARGE;
		end = end < size ? end : size;

		const size_t places[] = { start, (start + end) / 16 * 8, end - 8 };

		for (int i = 0; i < 3; i++) {
			if (run(client, STORE, address + places[i], ++value) != DRM_PTO_JOB_DONE ||
			    words[places[i] / 8] != value)
				return false;
		}
	}
	return true;
}

bool works(const struct client *client)
{
	uint64_t value = now();

	return run(client, STORE, WORD(GATE_WORD - 1), value) == DRM_PTO_JOB_DONE &&
	       client->data[GATE_WORD - 1] == value;
}

/* The third page of the data, which the tests leave alone. */
#define BANK_WORD	(2 * PAGE / 8)

void mark_bank(const struct client *client, uint64_t mark)
{
	for (int i = 0; i < TILE_SIZE / 8; i++)
		client->data[BANK_WORD + i] = mark + i;
	must(run(client, TILES_IN, WORD(BANK_WORD), 0) == DRM_PTO_JOB_DONE);
}

bool bank_has(const struct client *client, uint64_t mark)
{
	bool same;

	memset(&client->data[BANK_WORD], 0, TILE_SIZE);
	same = run(client, SHARED_OUT, WORD(BANK_WORD), 0) == DRM_PTO_JOB_DONE;
	for (int i = 0; i < TILE_SIZE / 8; i++)
		same &= client->data[BANK_WORD + i] == mark + i;
	return same;
}

int64_t submit_for(const struct client *client, const struct drm_pto_launch *launch,
		   uint64_t blocks)
{
	struct drm_pto_submit args = submit_of(client, launch);

	args.flags = DRM_PTO_RUN_PAUSE_AFTER;
	args.pause_after = blocks;
	return call(client->fd, DRM_IOCTL_PTO_SUBMIT, &args) ?: (int64_t)args.job;
}

int job_pause(const struct client *client, int64_t job)
{
	return CALL(client->fd, JOB_PAUSE, job_pause, .ctx = client->ctx, .job = job);
}

int job_continue(const struct client *client, int64_t job, uint32_t flags, uint64_t blocks)
{
	return CALL(client->fd, JOB_CONTINUE, job_continue, .ctx = client->ctx, .job = job,
		    .flags = flags, .pause_after = blocks);
}

struct drm_pto_job_status wait_for_pause(const struct client *client, int64_t job)
{
	struct drm_pto_job_status status;

	must(!CALL(client->fd, JOB_WAIT, job_wait, .ctx = client->ctx, .job = job,
		   .flags = DRM_PTO_WAIT_PAUSE, .deadline_ns = now() + PATIENCE,
		   .status = (uintptr_t)&status, .status_size = sizeof(status)));
	return status;
}

int64_t gate_shut(const struct client *client)
{
	int64_t job;

	client->data[GATE_WORD] = 0;
	client->data[GATE_WORD + 1] = 0;
	job = submit(client, GATE, WORD(GATE_WORD), 0);
	must(job > 0 && eventually(client->data[GATE_WORD + 1]));
	return job;
}

void gate_open(const struct client *client)
{
	__atomic_store_n(&client->data[GATE_WORD], 1, __ATOMIC_SEQ_CST);
}

int job_export(const struct client *client, int64_t job)
{
	struct drm_pto_job_export args = { .ctx = client->ctx, .job = job };

	must(!call(client->fd, DRM_IOCTL_PTO_JOB_EXPORT, &args));
	return args.fd;
}

/* Asks for the fence's names too, which is what would follow a stale pointer. */
int fence_status(int sync_file)
{
	struct sync_fence_info fence;
	struct sync_file_info info = { .num_fences = 1, .sync_fence_info = (uintptr_t)&fence };

	must(!call(sync_file, SYNC_IOC_FILE_INFO, &info));
	return fence.status;
}

uint32_t syncobj_create(int fd)
{
	uint32_t handle;

	must(!drmSyncobjCreate(fd, 0, &handle));
	return handle;
}

uint32_t syncobj_from(int fd, int sync_file)
{
	uint32_t handle = syncobj_create(fd);

	must(!drmSyncobjImportSyncFile(fd, handle, sync_file));
	return handle;
}
