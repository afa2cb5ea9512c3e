// SPDX-License-Identifier: MIT
/* The two passes over a source. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "isa/asm/parser.h"

struct assembler {
    struct isa_parser parser;
    struct isa_mnemonics mnemonics;
    struct isa_assembly *assembly;
    size_t line_capacity;
    const char *line_start;
    unsigned errors;
    isa_asm_report *report;
    void *context;
};

static void report_error(struct assembler *assembler, const char *at, const char *message)
{
    assembler->errors++;
    if (assembler->report)
        assembler->report(assembler->context, assembler->parser.line,
                          (unsigned)(at - assembler->line_start) + 1, message);
}

static bool parse_statement(struct assembler *assembler)
{
    struct isa_parser *parser = &assembler->parser;

    parser->here = (int64_t)parser->size;
    while (!isa_at_end(parser)) {
        if (isa_accept_numeric_label(parser))
            continue;

        struct isa_word name = isa_take_name(parser);

        if (!name.length)
            return isa_fail_expected(parser, name.text, "an instruction, a directive or a label");
        if (isa_accept(parser, "="))
            return isa_parse_constant(parser, name) && isa_expect_end(parser);
        if (!isa_accept(parser, ":"))
            return *name.text == '.' ? isa_parse_directive(parser, name)
                                     : isa_parse_instruction(parser, &assembler->mnemonics, name);
        if (!isa_define(parser, name, (struct isa_value){parser->here, 1}))
            return false;
    }
    return true;
}

/* The first pass counts the entries, and the final one has room for them. */
static void note_line(struct assembler *assembler, size_t offset)
{
    const struct isa_origin *origin = &assembler->parser.origin;
    struct isa_assembly *assembly = assembler->assembly;

    if (assembly->line_count < assembler->line_capacity) {
        assembly->lines[assembly->line_count] = (struct isa_asm_line){
            (uint32_t)offset, origin->file ? origin->line : assembler->parser.line};
        assembly->line_files[assembly->line_count] = origin->file;
    }
    assembly->line_count++;
}

static bool can_go_on(const struct assembler *assembler)
{
    return !assembler->parser.out_of_memory && !assembler->parser.out_of_room &&
           assembler->errors < ISA_ASM_ERRORS_MAX;
}

/* Two slips of the text derail the parser in ways that its own message does not name. */
static void report_statement(struct assembler *assembler, const char *statement)
{
    struct isa_parser *parser = &assembler->parser;
    const char *stray = statement;
    char message[ISA_MESSAGE_MAX + 64];

    while (*stray >= ' ' && *stray <= '~' && *stray != '"')
        stray++;
    if (*stray && !strchr("\n\"", *stray) && *stray != ISA_SEPARATOR &&
        stray != parser->failed_at) {
        parser->failed_at = NULL;
        isa_fail_expected(parser, stray, "plain text");
    }
    snprintf(message, sizeof(message), "%s%s", parser->message,
             statement == assembler->line_start ? ""
                                                : " (';' begins a statement, and '#' a comment)");
    report_error(assembler, parser->failed_at, message);
}

/* Leaves the parser at the line's newline, or at the end of the text. */
static void assemble_line(struct assembler *assembler)
{
    struct isa_parser *parser = &assembler->parser;
    size_t offset = parser->size;

    assembler->line_start = parser->at;
    for (;; parser->at++) {
        const char *statement = parser->at;

        parser->failed_at = NULL;
        if (!parse_statement(assembler) && parser->failed_at &&
            (parser->final_pass || parser->out_of_room)) {
            report_statement(assembler, statement);
            /* What follows a semicolon was most likely meant as a comment. */
            parser->at += strcspn(parser->at, "\n");
        }
        isa_skip_statement(parser);
        if (*parser->at != ISA_SEPARATOR || !can_go_on(assembler))
            break;
    }
    if (parser->size > offset)
        note_line(assembler, offset);
}

static void run_pass(struct assembler *assembler, const char *text)
{
    struct isa_parser *parser = &assembler->parser;

    parser->at = text;
    parser->size = 0;
    parser->page_origin = -1;
    parser->in_note = false;
    assembler->assembly->line_count = 0;
    for (parser->line = 1; can_go_on(assembler); parser->line++, parser->at++) {
        assemble_line(assembler);
        if (!*parser->at)
            break;
    }
}

static enum isa_asm_status run_passes(struct assembler *assembler, const char *text)
{
    struct isa_parser *parser = &assembler->parser;
    struct isa_assembly *assembly = assembler->assembly;

    isa_mnemonics_init(&assembler->mnemonics);
    run_pass(assembler, text);
    if (parser->out_of_room)
        return ISA_ASM_INVALID;
    parser->capacity = parser->size;
    assembler->line_capacity = assembly->line_count;
    parser->code = assembly->code = malloc(parser->capacity + 1);
    assembly->lines = calloc(assembler->line_capacity + 1, sizeof(*assembly->lines));
    assembly->line_files = calloc(assembler->line_capacity + 1, sizeof(*assembly->line_files));
    if (parser->out_of_memory || !assembly->code || !assembly->lines || !assembly->line_files)
        return ISA_ASM_NO_MEMORY;
    parser->final_pass = true;
    run_pass(assembler, text);
    assembly->files = parser->origin.files;
    assembly->file_count = parser->origin.file_count;
    if (assembler->errors)
        return ISA_ASM_INVALID;
    assembly->size = parser->size;
    assembly->entry = parser->entry;
    return !parser->out_of_memory && isa_symbols_export(&parser->symbols, assembly)
               ? ISA_ASM_OK
               : ISA_ASM_NO_MEMORY;
}

/* Reports a fault of the text itself, at the point where its prepared copy ends. */
static enum isa_asm_status refuse_text(struct assembler *assembler, const char *at,
                                       const char *message)
{
    assembler->parser.line = 1;
    for (assembler->line_start = at; *at; at++) {
        if (*at == '\n') {
            assembler->parser.line++;
            assembler->line_start = at + 1;
        }
    }
    report_error(assembler, at, message);
    return ISA_ASM_INVALID;
}

enum isa_asm_status isa_assemble(const char *text, size_t size, isa_asm_report *report,
                                 void *context, struct isa_assembly *assembly)
{
    enum isa_asm_status status = ISA_ASM_NO_MEMORY;
    struct assembler *assembler;
    char *prepared;

    *assembly = (struct isa_assembly){0};
    if (size > ISA_ASM_MAX)
        return ISA_ASM_TOO_LARGE;
    assembler = calloc(1, sizeof(*assembler));
    prepared = malloc(size + 1);
    if (assembler && prepared) {
        const char *fault = isa_source_prepare(size ? text : "", size, prepared);

        assembler->assembly = assembly;
        assembler->report = report;
        assembler->context = context;
        status = fault ? refuse_text(assembler, prepared, fault) : run_passes(assembler, prepared);
        isa_symbols_free(&assembler->parser.symbols);
        isa_numbered_free(&assembler->parser.numbered);
    }
    free(prepared);
    free(assembler);
    if (status != ISA_ASM_OK)
        isa_assembly_free(assembly);
    return status;
}

void isa_assembly_free(struct isa_assembly *assembly)
{
    free(assembly->code);
    free(assembly->lines);
    free(assembly->line_files);
    for (size_t i = 0; i < assembly->file_count; i++)
        free(assembly->files[i]);
    free(assembly->files);
    free(assembly->symbols);
    free(assembly->names);
    *assembly = (struct isa_assembly){0};
}
