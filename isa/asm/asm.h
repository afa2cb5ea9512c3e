/* SPDX-License-Identifier: MIT */
/* The assembler and the disassembler. docs/assembly.md describes the language. */
#ifndef ISA_ASM_ASM_H
#define ISA_ASM_ASM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The most bytes of source, and of code. */
#define ISA_ASM_MAX (64u << 20)
/* The assembler stops after this many errors. */
#define ISA_ASM_ERRORS_MAX 50
/* The label of the entry point. Without one, a program starts at its first byte. */
#define ISA_ASM_ENTRY "_start"

enum isa_asm_status {
    ISA_ASM_OK,
    ISA_ASM_INVALID,   /* every cause has been reported */
    ISA_ASM_TOO_LARGE, /* the input is over ISA_ASM_MAX; nothing has been reported */
    ISA_ASM_NO_MEMORY,
    ISA_ASM_STOPPED, /* by the caller's write function */
};

/* Line and column count from 1, the column in bytes. The message is printable ASCII. */
typedef void isa_asm_report(void *context, unsigned line, unsigned column, const char *message);

/* The bytes from `offset` up to the next entry's come from `line`. */
struct isa_asm_line {
    uint32_t offset, line;
};

struct isa_asm_symbol {
    const char *name;
    uint64_t value;
    uint32_t line;
    bool is_address; /* the value is an offset in the code, and not a plain number */
};

struct isa_assembly {
    uint8_t *code;
    size_t size, entry;
    struct isa_asm_line *lines; /* by rising offset */
    size_t line_count;
    /* The file of each of `lines`: 0 for the source itself, and after a .loc, n for files[n - 1].
     */
    uint32_t *line_files;
    char **files; /* as .file names them */
    size_t file_count;
    struct isa_asm_symbol *symbols; /* in the order of the source */
    size_t symbol_count;
    char *names; /* the storage of the symbols' names */
};

/*
 * Assembles `size` bytes of text, which need no terminator. Errors go to `report`, which may be
 * NULL, in the order of the source. On any failure `*assembly` is left empty.
 */
enum isa_asm_status isa_assemble(const char *text, size_t size, isa_asm_report *report,
                                 void *context, struct isa_assembly *assembly);

/* Each array is its own malloc() block: to keep one, take it and leave NULL in its place. */
void isa_assembly_free(struct isa_assembly *assembly);

/* The longest text of one instruction, with its terminator. */
#define ISA_ASM_TEXT_MAX 128

/*
 * Spells the instruction at `offset`, which is below `size`, and returns its length. An address
 * is spelt from the instruction's own, as in `.+8`. What is no instruction comes out as data.
 */
size_t isa_disassemble_one(const uint8_t *code, size_t size, size_t offset,
                           char text[ISA_ASM_TEXT_MAX]);

/* Ends each line with a comment that gives its offset and its bits. */
#define ISA_DISASSEMBLE_OFFSETS 0x1

/* Takes one line, with its newline and a terminator. Returning false stops the listing. */
typedef bool isa_asm_write(void *context, const char *line, size_t length);

/* Writes a listing with labels, which assembles to the same bytes and entry, whatever they are. */
enum isa_asm_status isa_disassemble(const uint8_t *code, size_t size, size_t entry, unsigned flags,
                                    isa_asm_write *write, void *context);

#define ISA_ASM_NOTE_MAX 32

/*
 * Is called before the item at `offset` is written, and at the end of the code. It may write lines
 * of its own, and give statements to follow the item on its line.
 */
typedef void isa_asm_annotate(void *context, size_t offset, char note[ISA_ASM_NOTE_MAX]);

/* As isa_disassemble(). `annotate` may be NULL. */
enum isa_asm_status isa_disassemble_annotated(const uint8_t *code, size_t size, size_t entry,
                                              unsigned flags, isa_asm_write *write,
                                              isa_asm_annotate *annotate, void *context);

#endif
