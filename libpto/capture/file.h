/* SPDX-License-Identifier: MIT */
/*
 * The process's one capture file. After the first failure nothing more is written, so no caller
 * has an error to handle. Its lock comes after all of a device's.
 */
#ifndef LIBPTO_CAPTURE_FILE_H
#define LIBPTO_CAPTURE_FILE_H

#include "libpto/capture/format.h"

/* Opens the file that the environment names, if any, and leaves what it holds for now. */
int capture_file_open(void);
bool capture_file_is_on(void);

void capture_file_lock(void);
void capture_file_unlock(void);

/* The rest are called with the lock held. */

/* `error` is a negative errno value. */
void capture_file_stop(int error);
void capture_file_put(enum capture_type type, uint32_t object, const void *payload, size_t size);
/* The same for a record that makes an object. Returns the object's number. */
uint32_t capture_file_put_object(enum capture_type type, uint32_t device, const void *payload,
                                 size_t size);
/* The same for a job. Returns the job's number. */
uint64_t capture_file_put_job(enum capture_type type, uint32_t context, const void *payload,
                              size_t size);

/*
 * Records a page of a memory, unless `*digest` shows that it is as it was recorded last. A digest
 * that is all zero stands for a page of zeroes. The page may be changing.
 */
void capture_file_put_page(uint32_t memory, uint64_t offset, const void *page,
                           XXH128_hash_t *digest);

#endif
