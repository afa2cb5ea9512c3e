/* SPDX-License-Identifier: MIT */
/* The core dump reader. Every string and state of a dump that it accepts must be whole. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <pto/pto.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct pto_dump_job_info *job;
    FILE *file = tmpfile();
    struct pto_dump *dump;
    char path[32];

    if (!file || fwrite(data, 1, size, file) != size || fflush(file))
        abort();
    snprintf(path, sizeof(path), "/dev/fd/%d", fileno(file));
    if (!pto_dump_from_file(path, &dump)) {
        if (strlen(pto_dump_get_info(dump)->bus_id) > size)
            abort();
        for (size_t i = 0; (job = pto_dump_get_job(dump, i)); i++) {
            if (strlen(job->command) > size || (job->state && job->state_error))
                abort();
        }
        pto_dump_free(dump);
    }
    fclose(file);
    return 0;
}
