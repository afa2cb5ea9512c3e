/* SPDX-License-Identifier: MIT */
#include "libpto/capture/file.h"

#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "isa/arch.h"
#include "libpto/descriptor.h"
#include "libpto/error.h"

/* The file holds the application's data, so it is as private as a core file. */
#define FILE_MODE 0600

struct stored_page {
    XXH128_hash_t digest;
    uint64_t number;
};

/* Pages and writes that wait to be put as one record each. */
struct batch {
    uint32_t memory;
    size_t page_count, write_count;
    struct capture_write writes[CAPTURE_BATCH];
    uint8_t pages[CAPTURE_BATCH][PTO_CAPTURE_PAGE];
};

static struct {
    pthread_mutex_t lock;
    atomic_bool on;
    int fd, error;
    char *path;  /* NULL until it has been opened */
    bool forked; /* from a process that had the file open */
    bool begun;  /* the file is this process's, and has its header */
    uint32_t objects;
    uint64_t jobs, pages;
    void *stored; /* of tsearch() */
    XXH128_hash_t hash_of_zeroes;
    struct batch *batch;
} file = {PTHREAD_MUTEX_INITIALIZER, .fd = -1};

bool capture_file_is_on(void)
{
    return file.on;
}

void capture_file_lock(void)
{
    pthread_mutex_lock(&file.lock);
}

void capture_file_unlock(void)
{
    pthread_mutex_unlock(&file.lock);
}

/* A size limit or a closed pipe also raises a signal, which would end the application. */
static int write_quietly(const void *data, size_t size)
{
    sigset_t quiet, before, pending;
    int error = 0;

    sigemptyset(&quiet);
    sigaddset(&quiet, SIGXFSZ);
    sigaddset(&quiet, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &quiet, &before);
    sigpending(&pending);
    for (size_t done = 0; done < size && !error;) {
        ssize_t count = TEMP_FAILURE_RETRY(write(file.fd, (const char *)data + done, size - done));

        if (count < 0)
            error = -errno;
        else
            done += (size_t)count;
    }
    if (error == -EFBIG || error == -EPIPE) {
        int raised = error == -EFBIG ? SIGXFSZ : SIGPIPE;

        sigemptyset(&quiet);
        sigaddset(&quiet, raised);
        if (!sigismember(&pending, raised))
            sigtimedwait(&quiet, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

static int put_header(int error)
{
    struct capture_header header = {CAPTURE_MAGIC, CAPTURE_VERSION, ISA_RELEASE, (uint32_t)-error};

    header.check = CAPTURE_CHECK(&header);
    return write_quietly(&header, sizeof(header));
}

/* The descriptor stays open, since its lock keeps other processes from taking the file. */
void capture_file_stop(int error)
{
    if (!file.on)
        return;
    file.on = false;
    file.error = error;
    tdestroy(file.stored, free);
    file.stored = NULL;
    /* Even a full disk has room for bytes that the file has already. */
    if (file.begun && lseek(file.fd, 0, SEEK_SET) == 0)
        put_header(error);
}

static int open_path(void)
{
    return descriptor_take(open(file.path, O_WRONLY | O_CREAT | O_CLOEXEC, FILE_MODE), &file.fd);
}

static int open_own_path(void)
{
    char *own;

    if (asprintf(&own, "%s.%d", file.path, getpid()) < 0)
        return -ENOMEM;
    free(file.path);
    file.path = own;
    descriptor_close(file.fd);
    file.fd = -1;
    return open_path();
}

/* Empties a file that may have been there before. A pipe or a device is left as it is. */
static int take_over(void)
{
    struct stat status;

    if (fstat(file.fd, &status))
        return -errno;
    if (!S_ISREG(status.st_mode))
        return 0;
    /* This fails on a file system with no modes, and for a file that another user has lent. */
    fchmod(file.fd, FILE_MODE);
    return ftruncate(file.fd, 0) ? -errno : 0;
}

/* Waits for the first job, so that a process which only looks at a device replaces no capture. */
static int begin(void)
{
    bool taken = file.forked || (flock(file.fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK);
    int error = (taken ? open_own_path() : 0) ?: take_over();

    if (error)
        return error;
    file.begun = true;
    return put_header(0);
}

/* Another thread may have held the lock, and left the tree half changed. */
static void forget_in_child(void)
{
    descriptor_close(file.fd);
    file = (typeof(file)){PTHREAD_MUTEX_INITIALIZER, .fd = -1, .forked = file.forked || file.path};
}

static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, forget_in_child);
}

static int open_locked(const char *path)
{
    int error;

    file.path = strdup(path);
    file.batch = calloc(1, sizeof(*file.batch));
    error = !file.path || !file.batch ? -ENOMEM : file.forked ? 0 : open_path();
    /* A name that is wrong is the user's to mend, and a disk that is full is no reason to fail. */
    if (error && error != -ENOSPC && error != -EDQUOT) {
        free(file.path);
        free(file.batch);
        file.path = NULL;
        errno = -error;
        return pto_fail(error, "PTO_CAPTURE: cannot write %s: %m", path);
    }
    file.hash_of_zeroes = XXH3_128bits(file.batch->pages[0], PTO_CAPTURE_PAGE);
    file.error = error;
    file.on = !error;
    return 0;
}

int capture_file_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const char *path = secure_getenv("PTO_CAPTURE");
    int error;

    if (!path || !*path)
        return 0;
    pthread_once(&once, watch_for_forks);
    capture_file_lock();
    error = file.path ? 0 : open_locked(path);
    capture_file_unlock();
    return error;
}

int pto_capture_check(void)
{
    int error;

    capture_file_lock();
    error = file.error;
    errno = -error;
    if (error)
        pto_set_error("the capture %s has stopped: %m", file.path);
    capture_file_unlock();
    return error;
}

static void put_record(enum capture_type type, uint32_t object, const void *payload, size_t size)
{
    struct capture_record record = {type, object, XXH3_64bits(payload, size), (uint32_t)size};
    int error;

    if (!file.on)
        return;
    record.check = CAPTURE_CHECK(&record);
    error = (file.begun ? 0 : begin())
                ?: write_quietly(&record, sizeof(record)) ?: write_quietly(payload, size);
    if (error)
        capture_file_stop(error);
}

static void put_batch(void)
{
    struct batch *batch = file.batch;

    if (batch->page_count)
        put_record(CAPTURE_PAGES, 0, batch->pages, batch->page_count * PTO_CAPTURE_PAGE);
    if (batch->write_count)
        put_record(CAPTURE_WRITE, batch->memory, batch->writes,
                   batch->write_count * sizeof(batch->writes[0]));
    batch->page_count = batch->write_count = 0;
}

void capture_file_put(enum capture_type type, uint32_t object, const void *payload, size_t size)
{
    put_batch();
    put_record(type, object, payload, size);
}

uint32_t capture_file_put_object(enum capture_type type, uint32_t device, const void *payload,
                                 size_t size)
{
    if (file.objects == UINT32_MAX)
        capture_file_stop(-EOVERFLOW);
    capture_file_put(type, device, payload, size);
    return ++file.objects;
}

uint64_t capture_file_put_job(enum capture_type type, uint32_t context, const void *payload,
                              size_t size)
{
    capture_file_put(type, context, payload, size);
    return ++file.jobs;
}

static XXH128_hash_t digest_of(const void *page)
{
    XXH128_hash_t hash = XXH3_128bits(page, PTO_CAPTURE_PAGE);

    return (XXH128_hash_t){hash.low64 ^ file.hash_of_zeroes.low64,
                           hash.high64 ^ file.hash_of_zeroes.high64};
}

static int compare_digests(const void *a, const void *b)
{
    return XXH128_cmp(a, b);
}

/* The number of the batch's next page, which stays in the batch only if the file lacks it. */
static uint64_t keep_page(XXH128_hash_t digest)
{
    struct stored_page *page, **found;

    if (!digest.low64 && !digest.high64)
        return 0;
    found = tfind(&digest, &file.stored, compare_digests);
    if (found)
        return (*found)->number;
    page = malloc(sizeof(*page));
    if (page)
        *page = (struct stored_page){digest, file.pages + 1};
    if (!page || !tsearch(page, &file.stored, compare_digests)) {
        free(page);
        capture_file_stop(-ENOMEM);
    }
    file.batch->page_count++;
    return ++file.pages;
}

void capture_file_put_page(uint32_t memory, uint64_t offset, const void *page,
                           XXH128_hash_t *digest)
{
    struct batch *batch = file.batch;

    if (!file.on || XXH128_isEqual(digest_of(page), *digest))
        return;
    if (batch->memory != memory || batch->write_count == CAPTURE_BATCH)
        put_batch();
    /* The digest must be that of the bytes that are stored, so it is taken again from the copy. */
    *digest = digest_of(memcpy(batch->pages[batch->page_count], page, PTO_CAPTURE_PAGE));
    batch->memory = memory;
    batch->writes[batch->write_count++] = (struct capture_write){offset, keep_page(*digest)};
}
