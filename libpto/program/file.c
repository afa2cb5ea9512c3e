/* SPDX-License-Identifier: MIT */
/* Programs from files, which may be pipes. */
#include <elf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "libpto/error.h"
#include "libpto/program/program.h"

#define FILE_MAX   (PTO_PROGRAM_MAX + PROGRAM_IMAGE_OVERHEAD)
#define FIRST_READ 65536

struct contents {
    char *bytes;
    size_t size;
};

static int read_all(FILE *file, const char *path, struct contents *contents)
{
    struct stat status;

    if (fstat(fileno(file), &status))
        return pto_fail_errno(path);
    if (status.st_size > FILE_MAX)
        return program_check_size(path, status.st_size);
    for (size_t room = status.st_size + FIRST_READ; !feof(file); room *= 2) {
        if (room > FILE_MAX)
            room = FILE_MAX + 1;

        char *bytes = realloc(contents->bytes, room);

        if (!bytes)
            return pto_fail_memory();
        contents->bytes = bytes;
        contents->size += fread(bytes + contents->size, 1, room - contents->size, file);
        if (ferror(file))
            return pto_fail_errno(path);
        if (contents->size > FILE_MAX)
            return program_check_size(path, contents->size);
    }
    return 0;
}

static int parse(const struct contents *contents, const char *path, enum pto_format format,
                 pto_diagnostic_handler handler, void *data, struct pto_program **program)
{
    bool is_elf = contents->size >= SELFMAG && !memcmp(contents->bytes, ELFMAG, SELFMAG);

    if (format == PTO_FORMAT_CODE)
        return program_new(contents->bytes, contents->size, 0, path, program);
    if (format == PTO_FORMAT_IMAGE || (format == PTO_FORMAT_AUTO && is_elf))
        return pto_program_from_image(contents->bytes, contents->size, path, program);
    if (is_elf)
        return pto_fail(-EINVAL, "%s is an ELF image, and not source", path);
    return pto_program_from_source(contents->bytes, contents->size, path, handler, data, program);
}

int pto_program_from_file(const char *path, enum pto_format format, pto_diagnostic_handler handler,
                          void *data, struct pto_program **program)
{
    if ((unsigned)format > PTO_FORMAT_CODE)
        return pto_fail(-EINVAL, "%d is not a format of programs", (int)format);

    struct contents contents = {0};
    FILE *file = fopen(path, "rbe");

    if (!file)
        return pto_fail_errno(path);

    int error = read_all(file, path, &contents);

    fclose(file);
    if (!error)
        error = parse(&contents, path, format, handler, data, program);
    free(contents.bytes);
    return error;
}
