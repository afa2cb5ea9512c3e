/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Programs: position-independent code with an entry point. A program is immutable and
 * reference-counted, so any number of jobs and devices may use one at once.
 */
#ifndef PTO_PROGRAM_H
#define PTO_PROGRAM_H

#include <stdio.h>

#include <pto/base.h>

PTO_BEGIN_DECLS

/** The most bytes of a program's code, and of its source. More gives -EFBIG. */
#define PTO_PROGRAM_MAX (64u << 20)

enum pto_severity {
    PTO_SEVERITY_ERROR,
    PTO_SEVERITY_WARNING
};

/** One finding of the assembler or the validator. It lasts until its handler returns. */
struct pto_diagnostic {
    size_t struct_size;
    uint32_t severity;   /**< An enum pto_severity. */
    uint32_t rule;       /**< The id of the rule that is broken (pto/isa.h), or 0. */
    uint32_t line;       /**< In the source, from 1, or 0. */
    uint32_t column;     /**< In bytes, from 1, or 0. */
    uint64_t offset;     /**< Of the instruction in the code; 0 from the assembler. */
    const char *message; /**< A plain sentence, with the Decision behind it. */
    const char *text;    /**< One line, as a compiler prints it: the place, severity and message. */
};

/** Runs on the calling thread. @p data is what the caller passed beside the handler. */
typedef void (*pto_diagnostic_handler)(const struct pto_diagnostic *diagnostic, void *data);

/**
 * Makes a program from a copy of `size` bytes of code, which are not examined.
 * @param entry The offset of the first instruction to run; at most `size`.
 */
int pto_program_from_code(const void *code, size_t size, size_t entry,
                          struct pto_program **program);

/**
 * Assembles source text, which needs no terminator. The entry point is the label `_start`, or else
 * the first byte.
 *
 * @param name    For messages, such as the file's name. May be NULL.
 * @param handler Is given each error, in the order of the source. May be NULL.
 * @return 0; -EINVAL, with the first error in pto_last_error(); or -EFBIG.
 */
int pto_program_from_source(const char *text, size_t size, const char *name,
                            pto_diagnostic_handler handler, void *data,
                            struct pto_program **program);

/**
 * Reads an ELF image.
 *
 * @param name For messages. May be NULL.
 * @return 0; -ENOEXEC for an image that is damaged, or is for another machine or ISA release; or
 *         -EFBIG.
 */
int pto_program_from_image(const void *image, size_t size, const char *name,
                           struct pto_program **program);

/**
 * Lays the code of @p count programs end to end. Each keeps its source lines, but not its labels.
 *
 * @param entry As for pto_program_from_code().
 */
int pto_program_join(struct pto_program *const *parts, size_t count, size_t entry,
                     struct pto_program **program);

/** What a file holds. */
enum pto_format {
    PTO_FORMAT_AUTO, /**< An image if it starts as one, and otherwise source. */
    PTO_FORMAT_SOURCE,
    PTO_FORMAT_IMAGE,
    PTO_FORMAT_CODE /**< Bare code, which is entered at its first byte. */
};

/** Reads a file, and does as one of the three functions above. @p handler may be NULL. */
int pto_program_from_file(const char *path, enum pto_format format, pto_diagnostic_handler handler,
                          void *data, struct pto_program **program);

/** Gives the program, its lines and its labels as an ELF image, which the caller passes to free().
 */
int pto_program_to_image(const struct pto_program *program, void **image, size_t *size);

/** End each line with a comment that has its offset and its bits. */
#define PTO_DISASSEMBLE_OFFSETS (1u << 0)
/** Also write its labels, and its source lines as `.file` and `.loc`. */
#define PTO_DISASSEMBLE_ORIGINS (1u << 1)

/**
 * Writes source that assembles to the same code and entry point, whatever the code is.
 *
 * @param flags PTO_DISASSEMBLE_* flags, or 0.
 * @return 0, or the error of a failed write.
 */
int pto_program_disassemble(const struct pto_program *program, unsigned flags, FILE *stream);

/** Room for the text of any one instruction. */
#define PTO_INSTRUCTION_TEXT_MAX 256

/**
 * Spells the instruction at @p offset in @p size bytes of code. What is not an instruction comes
 * out as data.
 *
 * @return Its length in bytes, or 0 if @p offset is not inside the code.
 */
size_t pto_disassemble_instruction(const void *code, size_t size, size_t offset,
                                   char text[PTO_INSTRUCTION_TEXT_MAX]);

/** What an instruction does to the open block. */
enum pto_boundary {
    PTO_BOUNDARY_NONE,  /**< It is a part of it, or is not an instruction. */
    PTO_BOUNDARY_START, /**< It commits it and begins the next, as a BSTART does. */
    PTO_BOUNDARY_STOP   /**< It only commits it: a BSTOP. */
};

/** Tells whether the instruction at @p offset in @p size bytes of code is a terminator. */
enum pto_boundary pto_instruction_get_boundary(const void *code, size_t size, size_t offset);

/** Takes another reference, and returns `program`. */
struct pto_program *pto_program_ref(struct pto_program *program);

/** Drops a reference. `program` may be NULL. */
void pto_program_unref(struct pto_program *program);

/** The code, which lasts as long as the program, and its size in bytes. */
const void *pto_program_get_code(const struct pto_program *program, size_t *size);

/** The offset in the code of the first instruction to run. */
size_t pto_program_get_entry(const struct pto_program *program);

/** The source line, from 1, that gave the byte at `offset`; 0 where there is none. */
unsigned pto_program_get_line(const struct pto_program *program, size_t offset);

/** The file that has that line, or with no line the program's name. */
const char *pto_program_get_file(const struct pto_program *program, size_t offset);

/** A label of the assembly source and its offset, from index 0 by rising offset; NULL past the
 * last. */
const char *pto_program_get_label(const struct pto_program *program, size_t index, size_t *offset);

/** The name under which the program's source or image was read, its first file, or NULL. */
const char *pto_program_get_name(const struct pto_program *program);

PTO_END_DECLS

#endif
