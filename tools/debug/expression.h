/* SPDX-License-Identifier: MIT */
/* The operands of commands. Each function skips blanks, and moves `*text` past what it takes. */
#ifndef TOOLS_DEBUG_EXPRESSION_H
#define TOOLS_DEBUG_EXPRESSION_H

#include "tools/debug/session.h"

#define WORD_MAX 256
#define QUOTES   "\"'"
#define UTF8_BOM "\xef\xbb\xbf"

/* These fail silently, and then take nothing. */
bool accept_text(const char **text, const char *punctuation);
bool accept_word(const char **text, const char *word);
/* Letters, digits and `_.$`. Longer ones are cut. */
bool accept_name(const char **text, char word[WORD_MAX]);
/* A GPR or SESSION_PC. */
bool accept_register(const char **text, unsigned *reg);
bool at_end(const char **text);

bool expect_end(const char **text);

/* The rest of the line, with or without quotes around it, in `path`. */
bool take_path(const char **text, char *path, size_t size);

/* Numbers and a PE's registers, with C's arithmetic and comparisons on signed 64-bit values. */
bool take_expression(const struct session *session, unsigned pe, const char **text,
                     uint64_t *value);
/* An expression of the current PE, which must be in this range. `what` names it in a refusal. */
bool take_number(const struct session *session, const char **text, const char *what, uint64_t least,
                 uint64_t most, uint64_t *value);

/* A part of a tile, as in `T#1[2:4, 0:8]`. */
struct slice {
    unsigned selector;
    const struct pto_tile_info *tile;
    unsigned row, column, rows, columns;
    bool whole, one_element;
};

bool is_tile(const char *text);
bool take_slice(const struct session *session, const char **text, struct slice *slice);

/* What follows the slash of `x/8xw` or `print/FP32`. */
struct format {
    uint64_t count;       /* 0 if none is given */
    enum pto_dtype dtype; /* PTO_DTYPE_NONE if none is given */
    bool hex;
};

/* `bits` is the width for a letter with no size after it. There need not be a format. */
bool take_format(const char **text, unsigned bits, struct format *format);
const char *format_value(struct format format, uint64_t bits, char text[PTO_VALUE_TEXT_MAX]);

#endif
