/* SPDX-License-Identifier: MIT */
#include "tools/debug/inspect.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "tools/debug/expression.h"
#include "tools/debug/source.h"
#include "tools/state.h"

static uint64_t element(const struct slice *slice, size_t index)
{
    return pto_element_bits(slice->tile, slice->row + index / slice->columns,
                            slice->column + index % slice->columns);
}

static bool print_rows(const struct slice *slice, struct format format)
{
    char value[PTO_VALUE_TEXT_MAX], *rows;

    if (format.hex) {
        for (size_t i = 0; i < (size_t)slice->rows * slice->columns; i++)
            printf("%s%c", format_value(format, element(slice, i), value),
                   (i + 1) % slice->columns ? ' ' : '\n');
        return true;
    }
    if (pto_elements_format(slice->tile, slice->row, slice->column, slice->rows, slice->columns,
                            &rows))
        return !fail_pto();
    puts(rows);
    free(rows);
    return true;
}

static bool print_tile(const struct session *session, const char *text, struct format format)
{
    char name[PTO_SELECTOR_TEXT_MAX], value[PTO_VALUE_TEXT_MAX];
    struct slice slice;

    if (!take_slice(session, &text, &slice) || !expect_end(&text))
        return false;
    if (format.dtype != PTO_DTYPE_NONE && !format.hex)
        return refuse("a tile is shown in its own type, or with /x as bits");
    format.dtype = pto_element_dtype(slice.tile);
    fputs(pto_selector_name(slice.selector, name), stdout);
    if (slice.one_element) {
        printf("[%u, %u] = %s\n", slice.row, slice.column,
               format_value(format, element(&slice, 0), value));
        return true;
    }
    if (!slice.whole)
        printf("[%u:%u, %u:%u]", slice.row, slice.row + slice.rows, slice.column,
               slice.column + slice.columns);
    fputs(" = ", stdout);
    state_print_descriptor(stdout, slice.tile);
    putchar('\n');
    return print_rows(&slice, format);
}

bool do_print(struct session *session, const char *text)
{
    char formatted[PTO_VALUE_TEXT_MAX];
    struct format format;
    const char *words;
    uint64_t value;

    /* A bare /f means FP32, as the builder's scalars are. */
    if (!take_format(&text, strncmp(text, "/f ", 3) ? 64 : 32, &format))
        return false;
    if (format.count)
        return refuse("a count is for `x`; a part of a tile is written T#1[2:4, 0:8]");
    if (at_end(&text))
        return refuse("print what? Give a tile such as T#1 or S3, or a register such as a0");
    if (is_tile(text))
        return print_tile(session, text, format);
    words = text;
    if (!take_expression(session, session->pe, &text, &value) || !expect_end(&text))
        return false;
    if (format.dtype == PTO_DTYPE_NONE)
        printf("%s = %" PRId64 " (0x%" PRIx64 ")\n", words, (int64_t)value, value);
    else
        printf("%s = %s\n", words, format_value(format, value, formatted));
    return true;
}

/* A type that NumPy lacks becomes the next that holds all its values. */
static struct npy_array array_for(const struct slice *slice)
{
    enum pto_dtype dtype = slice->tile->dtype;
    struct npy_array array = {
        .kind = (char)(dtype >= PTO_U64   ? 'u'
                       : dtype >= PTO_S64 ? 'i'
                                          : 'f'),
        .item_size = (pto_dtype_bits(dtype) + 7) / 8,
        .rank = 2,
        .shape = {slice->rows, slice->columns},
        .count = (size_t)slice->rows * slice->columns,
    };

    if (slice->tile->flags & PTO_TILE_PREDICATE) {
        array.kind = 'b';
        array.item_size = 1;
    } else if (array.kind == 'f' && dtype != PTO_FP64 && dtype != PTO_FP16) {
        array.item_size = sizeof(float);
    }
    return array;
}

static void write_elements(FILE *stream, const struct slice *slice, const struct npy_array *array,
                           char *data)
{
    enum pto_dtype dtype = pto_element_dtype(slice->tile);

    for (size_t i = 0; i < array->count; i++) {
        uint64_t bits = element(slice, i);
        float widened = (float)pto_dtype_value(dtype, bits);

        if (dtype == PTO_S4X2)
            bits = (int64_t)widened;
        else if (array->kind == 'f' && array->item_size == sizeof(float) && dtype != PTO_FP32)
            memcpy(&bits, &widened, sizeof(widened));
        memcpy(data + i * array->item_size, &bits, array->item_size);
    }
    npy_write(stream, array, data);
}

bool do_save(struct session *session, const char *text)
{
    struct output output;
    struct slice slice;
    char path[PATH_MAX];

    if (!take_slice(session, &text, &slice) || !take_path(&text, path, sizeof(path)))
        return false;
    if (output_is_standard(path))
        return refuse("standard output is the debugger's own; name a file");
    if (!output_paths_differ((const char *[]){session->path, session->dump_path, path}, 3))
        return false;

    const struct npy_array array = array_for(&slice);
    char *data = calloc(array.count, array.item_size);
    bool saved = data ? output_open(&output, path) : refuse("out of memory");

    if (saved) {
        write_elements(output.stream, &slice, &array, data);
        saved = output_commit(&output);
    }
    if (saved)
        printf("Saved %ux%u %s in %s\n", slice.rows, slice.columns, npy_type_name(&array), path);
    free(data);
    return saved;
}

bool do_set(struct session *session, const char *text)
{
    uint64_t value;
    unsigned reg;

    if (!accept_word(&text, "var"))
        accept_word(&text, "variable");
    if (is_tile(text))
        return refuse("a tile cannot be changed; `set` takes a register, as in set a0 = 5");
    if (!accept_register(&text, &reg))
        return refuse("`set` takes a GPR or pc, as in set a0 = 5");
    accept_text(&text, "=");
    return take_expression(session, session->pe, &text, &value) && expect_end(&text) &&
           session_write_register(session, reg, value);
}

bool do_pe(struct session *session, const char *text)
{
    uint64_t pe = session->pe;

    if (!at_end(&text) &&
        !(take_number(session, &text, "a PE", 0, PTO_PES - 1, &pe) && expect_end(&text)))
        return false;
    if (session->dump && !session_has_state(session))
        return false;
    if (session_pe_state(session, pe) == PTO_PE_IDLE)
        return refuse("PE%" PRIu64 " is not in the launch%s", pe,
                      session->process ? "; --pes chooses the PEs" : "");
    session->pe = pe;
    session->list_file = NULL;
    if (session->state)
        source_show_current(session);
    else
        printf("PE%u has not started\n", session->pe);
    return true;
}

bool do_info_tiles(struct session *session, const char *text)
{
    bool any = false;

    if (!expect_end(&text) || !session_has_state(session))
        return false;
    for (unsigned i = 0; i < PTO_SELECTOR_SHARED + PTO_SHARED_REGISTERS; i++)
        any |= pto_state_select(session->state, session->pe, i) != NULL;
    if (!any)
        printf("PE%u has no tiles\n", session->pe);
    state_print_tiles(stdout, session->state, session->pe);
    state_print_shared(stdout, session->state);
    return true;
}

bool do_info_registers(struct session *session, const char *text)
{
    if (!session_has_state(session))
        return false;
    if (!at_end(&text))
        return do_print(session, text);
    printf("  pc   %016" PRIx64 "  code %016" PRIx64 "\n", session->registers[session->pe].pc,
           session->code_address);
    state_print_registers(stdout, &session->registers[session->pe]);
    return true;
}

bool do_info_pes(struct session *session, const char *text)
{
    if (!expect_end(&text) || !session_has_state(session))
        return false;
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        if (session_pe_state(session, pe) == PTO_PE_IDLE)
            continue;
        fputs(pe == session->pe ? "* " : "  ", stdout);
        source_show_pe(session, pe);
    }
    return true;
}

static void print_job(const struct pto_dump_job_info *job, size_t index)
{
    printf("Job %zu held core %u for process %u (", index, job->core, job->pid);
    state_print_name(stdout, job->command);
    printf(")%s%s\n", job->state ? "" : ": ",
           job->state ? "" : job->state_error ?: "its state was not saved");
}

void inspect_job(struct session *session, size_t index)
{
    const struct pto_dump_job_info *job = pto_dump_get_job(session->dump, index);

    session->job = index;
    session_set_state(session, job->state);
    session_choose_pe(session);
    print_job(job, index);
    if (job->state)
        source_show_current(session);
}

static bool has_jobs(const struct session *session)
{
    if (!session->dump)
        return refuse("only a core dump has jobs to choose from");
    return pto_dump_get_job(session->dump, 0) || refuse("no job held a core");
}

bool do_job(struct session *session, const char *text)
{
    uint64_t index = session->job, last = 0;

    if (!has_jobs(session))
        return false;
    while (pto_dump_get_job(session->dump, last + 1))
        last++;
    if (!at_end(&text) &&
        !(take_number(session, &text, "a job", 0, last, &index) && expect_end(&text)))
        return false;
    inspect_job(session, index);
    return true;
}

bool do_info_jobs(struct session *session, const char *text)
{
    const struct pto_dump_job_info *job;

    if (!expect_end(&text) || !has_jobs(session))
        return false;
    for (size_t i = 0; (job = pto_dump_get_job(session->dump, i)); i++) {
        fputs(i == session->job ? "* " : "  ", stdout);
        print_job(job, i);
    }
    return true;
}
