/* SPDX-License-Identifier: MIT */
#include "tools/output.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/commands.h"

void output_abandon(struct output *output)
{
    if (output->stream)
        fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
    free(output->target);
    *output = (struct output){0};
}

static bool give_up(struct output *output)
{
    fail("%s: %m", output->path);
    output_abandon(output);
    return false;
}

bool output_open(struct output *output, const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    char *temporary;

    *output = (struct output){.path = path};
    if (exists && !S_ISREG(status.st_mode)) {
        output->stream = fopen(path, "wb");
        return output->stream || give_up(output);
    }
    /* Through a link, it is the file that is replaced. */
    output->target = exists ? realpath(path, NULL) : strdup(path);
    if (!output->target || asprintf(&temporary, "%s.%d.part", output->target, getpid()) < 0)
        return give_up(output);
    output->stream = fopen(temporary, "wbx");
    if (!output->stream) {
        free(temporary);
        return give_up(output);
    }
    output->temporary = temporary;
    return !exists || fchmod(fileno(output->stream), status.st_mode & 0777) == 0 || give_up(output);
}

bool output_commit(struct output *output)
{
    bool failed = ferror(output->stream);

    failed |= fclose(output->stream) != 0;
    output->stream = NULL;
    if (failed || (output->temporary && rename(output->temporary, output->target)))
        return give_up(output);
    free(output->temporary);
    free(output->target);
    return true;
}
