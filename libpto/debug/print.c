/* SPDX-License-Identifier: MIT */
#include "libpto/debug/print.h"

#include <stdlib.h>
#include <string.h>

#include "isa/form.h"

bool print_is_requested(const struct pto_state *state, unsigned pe)
{
    const struct pto_trap_record *record = pto_state_get_record(state, pe);
    uint64_t service = pto_state_get_registers(state, pe)->gpr[PTO_GPR_X1];

    return record->state == PTO_PE_TRAPPED && record->kind == PTO_TRAP_SERVICE &&
           record->cause == PRINT_REQUEST &&
           (service == PTO_SERVICE_PRINT_TILE || service == PTO_SERVICE_PRINT_SCALAR);
}

/* From the code between two offsets. `caption` is all zero, and keeps its last byte so. */
static void read_caption(const struct pto_program *program, size_t at, size_t end,
                         char caption[PTO_CAPTION_MAX + 1])
{
    size_t size, length = 0;
    const uint8_t *code = pto_program_get_code(program, &size);
    struct isa_insn insn;

    for (; at < end && at < size && isa_decode(code + at, size - at, &insn) == ISA_DECODE_OK;
         at += insn.length) {
        uint32_t letters = isa_field(&insn, ISA_F_IMM);

        if (insn.form != ISA_FORM_HL_LIU || isa_field(&insn, ISA_F_DST) != PTO_GPR_ZERO ||
            length + sizeof(letters) > PTO_CAPTION_MAX)
            continue;
        memcpy(caption + length, &letters, sizeof(letters));
        length += sizeof(letters);
    }
}

static void write_value(FILE *stream, const struct pto_print *print)
{
    const struct pto_tile_info *tile = print->tile;
    char number[PTO_VALUE_TEXT_MAX], *rows;

    if (!tile) {
        fputs(pto_dtype_format(print->dtype, print->bits, number), stream);
        return;
    }
    fprintf(stream, "%s %ux%u",
            tile->flags & PTO_TILE_PREDICATE ? "predicate" : pto_dtype_name(tile->dtype),
            tile->valid_rows, tile->valid_columns);
    if (!pto_elements_format(tile, 0, 0, tile->valid_rows, tile->valid_columns, &rows)) {
        fprintf(stream, "\n%s", rows);
        free(rows);
    }
}

static void word_and_deliver(struct pto_print print, pto_print_handler handler, void *data)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);

    if (stream) {
        if (print.file)
            fprintf(stream, "%s:%u: ", print.file, print.line);
        fprintf(stream, "PE%u: %s%s", print.pe, print.caption, *print.caption ? " = " : "");
        write_value(stream, &print);
        fclose(stream);
    }
    print.text = text ?: "out of memory for a kernel's print";
    handler(&print, data);
    free(text);
}

void print_deliver(const struct pto_state *state, unsigned pe, const struct pto_program *program,
                   pto_print_handler handler, void *data)
{
    const struct pto_trap_record *record = pto_state_get_record(state, pe);
    const uint64_t *gpr = pto_state_get_registers(state, pe)->gpr;
    uint64_t base = pto_state_get_code_address(state, NULL);
    char caption[PTO_CAPTION_MAX + 1] = "";
    struct pto_print print = {sizeof(print), .caption = caption, .pe = pe};

    if (!(gpr[PTO_GPR_X0] & PTO_PE(pe)))
        return;
    if (gpr[PTO_GPR_X1] == PTO_SERVICE_PRINT_SCALAR) {
        print.bits = gpr[PTO_GPR_X2];
        print.dtype = pto_dtype_name(gpr[PTO_GPR_X3]) ? gpr[PTO_GPR_X3] : PTO_S64;
    } else {
        print.tile = pto_state_select(state, pe, gpr[PTO_GPR_X2]);
        if (!print.tile || !print.tile->data)
            return;
        print.dtype = pto_element_dtype(print.tile);
    }
    if (program) {
        read_caption(program, record->block - base, record->pc - base, caption);
        print.line = pto_program_get_line(program, record->block - base);
        print.file = print.line ? pto_program_get_file(program, record->block - base) : NULL;
    }
    word_and_deliver(print, handler, data);
}
