/* SPDX-License-Identifier: MIT */
#include "tools/debug/source.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/debug/expression.h"
#include "tools/debug/place.h"
#include "tools/state.h"

#define LIST_LINES 10

/* An image names any file that it likes, so this opens no device or pipe. */
static FILE *open_regular(const char *path)
{
    struct stat status;

    if (stat(path, &status) || !S_ISREG(status.st_mode) || status.st_size > PTO_PROGRAM_MAX)
        return NULL;
    return fopen(path, "re");
}

/* A source that is not where it was may be beside the program. */
static FILE *open_source(const struct session *session, const char *file)
{
    const char *slash = session->path ? strrchr(session->path, '/') : NULL;
    FILE *stream = file ? open_regular(file) : NULL;
    char beside[PATH_MAX];

    if (stream || !file)
        return stream;
    snprintf(beside, sizeof(beside), "%.*s%s", slash ? (int)(slash + 1 - session->path) : 0,
             slash ? session->path : "", basename(file));
    return open_regular(beside);
}

/* Takes a line that ends as the assembler's do, and prints it if `shown`. */
static void copy_line(FILE *stream, bool shown)
{
    int c;

    while ((c = getc(stream)) != EOF && c != '\n' && c != '\r') {
        if (shown)
            putchar((c < ' ' && c != '\t') || c == '\x7f' ? '?' : c);
    }
    if (c == '\r' && (c = getc(stream)) != '\n')
        ungetc(c, stream);
    if (shown)
        putchar('\n');
}

/* Returns how many lines it printed, or -1 if the file cannot be read. */
static long print_lines(const struct session *session, const char *file, uint64_t first,
                        uint64_t last, unsigned marked)
{
    FILE *stream = open_source(session, file);
    char start[sizeof(UTF8_BOM)] = "";
    long printed = 0;

    if (!stream)
        return -1;
    if (!fread(start, strlen(UTF8_BOM), 1, stream) || strcmp(start, UTF8_BOM) != 0)
        fseek(stream, 0, SEEK_SET);
    for (unsigned line = 1; line <= last && ungetc(getc(stream), stream) != EOF; line++) {
        if (line >= first)
            printf("%s %4u  ", line == marked ? "=>" : "  ", line);
        copy_line(stream, line >= first);
        printed += line >= first;
    }
    fclose(stream);
    return printed;
}

void source_show_line(const struct session *session, uint64_t offset)
{
    const struct pto_program *program = session->listing.program;
    unsigned line = program ? pto_program_get_line(program, offset) : 0;

    if (!line || print_lines(session, pto_program_get_file(program, offset), line, line, line) < 1)
        listing_print(stdout, &session->listing, offset, offset + 1, offset);
}

void source_show_pe(const struct session *session, unsigned pe)
{
    const struct pto_trap_record *record = pto_state_get_record(session->state, pe);
    uint64_t offset = place_of_pe(session, pe);

    printf("PE%u ", pe);
    if (record->state == PTO_PE_FINISHED) {
        puts("has finished");
        return;
    }
    if (session->listing.program && offset == session->listing.size) {
        puts("is at the end of the code");
        return;
    }
    if (record->state == PTO_PE_TRAPPED && !session->moved[pe])
        printf("has trapped (%s) in ", pto_trap_kind_name(record->kind));
    else if (record->state == PTO_PE_WAITING && !session->moved[pe])
        printf("waits for others in ");
    else
        printf(session->registers[pe].block ? "is in " : "is before ");
    place_print(session, offset);
    putchar('\n');
}

void source_show_current(const struct session *session)
{
    const struct pto_trap_record *record = pto_state_get_record(session->state, session->pe);

    source_show_pe(session, session->pe);
    if (record->state == PTO_PE_TRAPPED && !session->moved[session->pe])
        listing_print_trap(stdout, &session->listing, record, session->code_address);
    else if (record->state != PTO_PE_FINISHED)
        source_show_line(session, place_of_pe(session, session->pe));
}

bool do_where(struct session *session, const char *text)
{
    if (!expect_end(&text) || !session_has_state(session))
        return false;
    source_show_current(session);
    return true;
}

/* The current PE's place, or the last instruction's once it has left the code. */
static uint64_t shown_place(const struct session *session)
{
    uint64_t offset = place_of_pe(session, session->pe), size = session->listing.size;

    return offset < size || !size ? offset : size - 1;
}

static bool take_place(const struct session *session, const char **text, uint64_t *offset)
{
    struct places places;

    if (!take_places(session, text, &places))
        return false;
    *offset = places.offsets[0];
    free(places.offsets);
    return true;
}

struct span {
    const char *file;
    uint64_t first, last;
};

static struct span around(const char *file, uint64_t line)
{
    uint64_t first = line > LIST_LINES / 2 ? line - LIST_LINES / 2 : 1;

    return (struct span){file, first, first + LIST_LINES - 1};
}

/* `span` comes in as what `list` alone would show. */
static bool take_span(const struct session *session, const char **text, struct span *span)
{
    const struct pto_program *program = session->listing.program;
    uint64_t number;

    if (!isdigit((unsigned char)**text) || strchr(*text, ':')) {
        if (!take_place(session, text, &number))
            return false;
        *span =
            around(pto_program_get_file(program, number), pto_program_get_line(program, number));
        return true;
    }
    if (!take_number(session, text, "a line", 1, UINT_MAX, &number))
        return false;
    *span = around(span->file, number);
    if (!accept_text(text, ","))
        return true;
    span->first = number;
    span->last = number + LIST_LINES - 1;
    return at_end(text) ||
           take_number(session, text, "the last line", number, UINT_MAX, &span->last);
}

bool do_list(struct session *session, const char *text)
{
    const struct pto_program *program = session->listing.program;

    if (!session_has_code(session))
        return false;

    uint64_t offset = shown_place(session);
    const char *file = pto_program_get_file(program, offset);
    unsigned line = pto_program_get_line(program, offset);
    struct span span = around(file, line);

    if (session->list_file)
        span = (struct span){session->list_file, session->list_line,
                             (uint64_t)session->list_line + LIST_LINES - 1};
    if (!session->repeating && !at_end(&text) &&
        !(take_span(session, &text, &span) && expect_end(&text)))
        return false;
    if (span.file == file && !line)
        return refuse("the program has no source line here; `disassemble` shows its code");

    bool here = session->state && span.file == file && offset == place_of_pe(session, session->pe);
    long printed = print_lines(session, span.file, span.first, span.last, here ? line : 0);

    if (printed < 0)
        return refuse("cannot read %s; `disassemble` shows the code", span.file ?: "the source");
    if (!printed)
        return refuse("%s ends before line %u", span.file, (unsigned)span.first);
    session->list_file = span.file;
    session->list_line = span.first + printed;
    return true;
}

bool do_disassemble(struct session *session, const char *text)
{
    uint64_t here = place_of_pe(session, session->pe), start = here, end = session->listing.size;
    struct pto_block_info block;

    if (!session_has_code(session))
        return false;
    if (accept_word(&text, "all"))
        start = 0;
    else if (!at_end(&text) && !take_place(session, &text, &start))
        return false;
    else if (start >= end)
        return refuse("PE%u is outside the code; `disassemble all` shows it", session->pe);
    else
        end = start + (place_decode(session, start, &block) ? block.size : 1);
    if (!expect_end(&text))
        return false;
    listing_print(stdout, &session->listing, start, end, session->state ? here : UINT64_MAX);
    return true;
}
