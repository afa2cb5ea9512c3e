/* SPDX-License-Identifier: MIT */
/*
 * Inside the assembler. A function that parses returns false once it has described what is wrong.
 * The first pass finds each label's offset and reports nothing; the final one writes the code.
 */
#ifndef ISA_ASM_PARSER_H
#define ISA_ASM_PARSER_H

#include "isa/asm/symbols.h"

/* Stands in the prepared text for a semicolon that ends a statement. */
#define ISA_SEPARATOR   '\f'
#define ISA_MESSAGE_MAX 256

/* The definitions of numeric labels, in the order of the source. */
struct isa_numbered {
    struct isa_symbols labels;
    struct isa_numbered_place {
        const char *at;
        int64_t offset;
        uint32_t next; /* of the same label, from 1; 0 for none */
    } * place;
    size_t count, capacity;
};

#define ISA_FILES_MAX 4096

/* What .file and .loc have said, in the final pass. */
struct isa_origin {
    char **files;
    size_t file_count;
    uint16_t file_of_number[ISA_FILES_MAX]; /* from 1; 0 for a number that no .file has given */
    uint32_t file, line;                    /* of the last .loc; file 0 before the first */
};

struct isa_parser {
    const char *at; /* in the prepared text, which has no comments and ends with a NUL */
    uint32_t line;
    bool final_pass;

    const char *failed_at; /* NULL while the statement has not failed */
    char message[ISA_MESSAGE_MAX];
    bool out_of_memory, out_of_room; /* both end the assembly */

    struct isa_symbols symbols;
    struct isa_numbered numbered;
    struct isa_origin origin;
    bool in_note; /* in a section that is for a linker, and holds nothing */
    uint8_t *code;
    size_t size, capacity; /* the first pass only counts */
    size_t entry;
    int64_t here;        /* the statement's offset */
    int64_t page_origin; /* that of the latest %tpcrel_hi, or -1 */
};

/* source.c */

/*
 * Copies text as people save it into `prepared`, of size + 1 bytes, keeping lines and columns.
 * Returns NULL, or what is wrong at the point where `prepared` then ends.
 */
const char *isa_source_prepare(const char *text, size_t size, char *prepared);

/* All these skip blanks first. */
char isa_peek(struct isa_parser *parser);
const char *isa_position(struct isa_parser *parser);
bool isa_at_end(struct isa_parser *parser);
bool isa_accept(struct isa_parser *parser, const char *punctuation);
bool isa_expect(struct isa_parser *parser, const char *punctuation);
bool isa_expect_end(struct isa_parser *parser);
/* Letters, digits and underscores; may be empty. */
struct isa_word isa_take_word(struct isa_parser *parser);
/* The same with dots and dollar signs, and not starting with a digit. */
struct isa_word isa_take_name(struct isa_parser *parser);
bool isa_accept_word(struct isa_parser *parser, const char *word);

void isa_skip_statement(struct isa_parser *parser);

/* Of several failures in one statement, the one that got furthest is reported. */
__attribute__((format(printf, 3, 4))) bool isa_fail(struct isa_parser *parser, const char *at,
                                                    const char *format, ...);
/* Fails with "expected WHAT, found ...", quoting the source at `at`. */
bool isa_fail_expected(struct isa_parser *parser, const char *at, const char *what);

/* The arguments of "%.*s" for a word, cut to a length that suits a message. */
#define ISA_QUOTE(word) (int)((word).length < 48 ? (word).length : 48), (word).text

static inline bool isa_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* 16 for what is no digit in any base. */
static inline unsigned isa_digit_value(char c)
{
    if (isa_is_digit(c))
        return (unsigned)(c - '0');
    return isa_lower(c) >= 'a' && isa_lower(c) <= 'f' ? (unsigned)(isa_lower(c) - 'a' + 10) : 16;
}

/* expression.c */

bool isa_parse_expression(struct isa_parser *parser, struct isa_value *value);
/* An expression that is not an address. */
bool isa_parse_number(struct isa_parser *parser, struct isa_value *value);
/* The same, but stopping before a `<<` or anything that binds less tightly. */
bool isa_parse_sum(struct isa_parser *parser, struct isa_value *value);

/* numbered.c */

/* Takes and defines a label such as `1:`, if one comes next. */
bool isa_accept_numeric_label(struct isa_parser *parser);
/* Such as `1b` or `2f`. */
bool isa_is_numeric_reference(struct isa_word word);
bool isa_resolve_numeric(struct isa_parser *parser, struct isa_word word, struct isa_value *value);
void isa_numbered_free(struct isa_numbered *numbered);

/* directive.c */

/* Appends `count` bytes: a copy of `bytes`, or else each `fill`. */
bool isa_emit(struct isa_parser *parser, const uint8_t *bytes, uint8_t fill, uint64_t count);
bool isa_define(struct isa_parser *parser, struct isa_word name, struct isa_value value);
/* Parses an expression, and defines the name as it. */
bool isa_parse_constant(struct isa_parser *parser, struct isa_word name);
bool isa_parse_directive(struct isa_parser *parser, struct isa_word name);

/* operand.c */

/* An instruction's operands so far. */
struct isa_draft {
    enum isa_form_id form;
    struct isa_field_value values[ISA_MAX_SLOTS];
    size_t count;
};

/* NULL if the field has not been given. */
const int64_t *isa_draft_get(const struct isa_draft *draft, enum isa_field field);
/* Gives a field of the draft's form a value, which the source from `at` on has spelt. */
bool isa_draft_set(struct isa_parser *parser, struct isa_draft *draft, enum isa_field field,
                   int64_t value, const char *at);
bool isa_parse_field(struct isa_parser *parser, struct isa_draft *draft, enum isa_field field);

/* syntax.c */

/* Parses by the format's syntax. `suffix` is what followed the form's mnemonic and a dot. */
bool isa_parse_syntax(struct isa_parser *parser, struct isa_draft *draft, struct isa_word suffix);

/* header.c */

/* Fails at a word that is no mnemonic, with the right spelling if it names a tile operation. */
bool isa_fail_unknown(struct isa_parser *parser, struct isa_word name);

/* Parses any form's operands, in the several spellings that commands have. May change the form. */
bool isa_parse_operands(struct isa_parser *parser, struct isa_draft *draft,
                        struct isa_word mnemonic, struct isa_word suffix);

/* instruction.c */

#define ISA_MNEMONIC_TABLE 2048

struct isa_mnemonics {
    struct isa_mnemonic {
        const char *name;
        enum isa_form_id form;
    } entry[ISA_MNEMONIC_TABLE];
};

/* `mnemonics` must be zeroed. */
void isa_mnemonics_init(struct isa_mnemonics *mnemonics);
bool isa_parse_instruction(struct isa_parser *parser, const struct isa_mnemonics *mnemonics,
                           struct isa_word name);

#endif
