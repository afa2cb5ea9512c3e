/* SPDX-License-Identifier: MIT */
/*
 * The builder works in two passes. A call checks its operands and appends to `code` every byte that
 * does not depend on hands or on addresses, leaving a step where something does. Only once each
 * value's last use is known does pto_builder_finish() choose hands (hands.c) and lay the code out
 * (layout.c).
 */
#ifndef LIBPTO_BUILDER_BUILDER_H
#define LIBPTO_BUILDER_BUILDER_H

#include <pto/builder.h>

#include "isa/form.h"
#include "isa/operation.h"
#include "libpto/error.h"

#define OPTION_COUNT (PTO_WITH_MAX_ABS + 1)

/* The last two arguments of builder_put() and builder_encode(), from {field, value} pairs. */
#define FIELDS(...)                                \
    (const struct isa_field_value[]){__VA_ARGS__}, \
        sizeof((struct isa_field_value[]){__VA_ARGS__}) / sizeof(struct isa_field_value)

struct array {
    void *items;
    size_t count, room;
};

enum axis {
    AXIS_ROWS,
    AXIS_COLUMNS,
    AXES
};

/* Valid rows or columns that a GPR gives at run time. The tile's descriptor then holds the most. */
struct extent {
    bool varies;
    uint8_t gpr;
    uint16_t offset;
    uint32_t writes;       /* how often the GPR had been written */
    uint32_t loops_before; /* how many had begun */
    bool of_product;       /* it was a product's columns, which are then its physical ones too */
};

struct value {
    struct isa_tile tile;
    struct extent extent[AXES];
    const char *origin; /* the operation that made it */
    uint32_t number;    /* which tile operation that was, from 1 */
    bool is_shared;
    uint8_t shared_id;
    uint8_t siblings; /* the operation's results that follow this one */
    bool carried;     /* it stands for different results on different passes */

    uint32_t loop;         /* the innermost around its definition; 0 for none */
    uint32_t loops_before; /* how many had begun by then */
    uint32_t defined;      /* a step, as is the next */
    uint32_t last_use;
    uint32_t loops_before_use; /* how many had begun by its last use */
    uint32_t held_by;          /* the last loop that reads it on every pass; 0 for none */
    uint32_t enters;           /* a loop whose carried tile starts as this value; 0 for none */
    bool spans_loop;           /* it is live while a later loop makes tiles */
    bool feeds_back;           /* it is a carried tile's value for the next pass */

    uint8_t hand;
    uint32_t serial; /* which of its hand's results it is */
};

/* A call of pto_source_position() or pto_called_from(). */
struct position {
    uint32_t step, offset; /* the next of each */
    uint32_t line, file_number;
    const char *file; /* one of the builder's `files`; NULL for no position */
};

struct condition {
    pto_scalar x;
    enum pto_compare how;
    pto_scalar y;
};

enum loop_kind {
    LOOP_NONE, /* the whole program */
    LOOP_COUNTED,
    LOOP_WHILE,
    LOOP_THEN,
    LOOP_ELSE,
};

/* An arm of an `if` is a loop too, of at most one pass: it leaves the hands just as uncertain. */
struct loop {
    enum loop_kind kind;
    struct position position;
    struct condition condition; /* of LOOP_WHILE */
    uint32_t parent;
    uint32_t then;       /* of LOOP_ELSE: the other arm */
    uint32_t begin, end; /* steps */
    bool open;
    pto_label head, exit;
    unsigned carried;
    uint32_t first[ISA_HAND_DEPTH], next[ISA_HAND_DEPTH];
    uint32_t inside[ISA_HAND_DEPTH], after[ISA_HAND_DEPTH]; /* their names; 0 for none */
    bool makes_tiles;
    uint32_t extent_gprs; /* a bit for each that gives an earlier tile's shape on every pass */

    uint32_t makers;  /* how many loops make tiles, up to and with this one */
    uint32_t horizon; /* the latest use of any value that this body has defined so far */
    int keep;         /* the highest hand that the body writes, which holds its carried tiles */
};

struct label {
    bool placed;
    bool of_loop;
    bool tiles_live;
    uint32_t loop;
    uint32_t offset;
    uint32_t results; /* pushed before it */
};

enum step_kind {
    STEP_BINDINGS,   /* a tile block's B.IOTs */
    STEP_FOREIGN,    /* a result of the lower layer, on hand `subject` */
    STEP_LOOP_ENTER, /* the carried tiles go to their places, here and at the next */
    STEP_LOOP_LEAVE,
    STEP_LABEL,
    STEP_SELECTOR, /* a print names value `subject` */
    STEP_BRANCH,   /* the instruction that follows has label `subject` as its target */
};

struct step {
    enum step_kind kind;
    uint32_t offset;  /* in `code` */
    uint32_t subject; /* a loop, a label, a hand, or the first result */
    uint32_t number;  /* of the tile operation */
    const char *name;
    uint8_t mask, source_count, result_count;
    uint32_t source[ISA_SOURCES_MAX];
};

enum open_block {
    OPEN_NONE,
    OPEN_SCALAR, /* a plain STD block of the upper layer, which can take more instructions */
    OPEN_OTHER,
};

struct pto_builder {
    int error;
    char message[PTO_ERROR_MAX];

    struct array code, steps;
    struct array values, loops, labels; /* entry 0 of each is the "none" */
    enum open_block open;
    bool in_block;     /* of pto_block_begin() */
    uint32_t loop;     /* the innermost open one */
    unsigned depth;    /* of open loops of any kind */
    unsigned counters; /* of those, the counted ones */
    uint32_t operations;
    uint32_t writes[PTO_GPRS];

    struct array positions, files;
    struct position position; /* that errors name */
    bool own_positions;       /* pto_source_position() has been called */

    uint8_t mask;
    unsigned room; /* the fewest elements that a tile has room for by default */
    uint32_t options_given;
    uint32_t option[OPTION_COUNT];
    struct extent extent[AXES];
};

static inline struct value *builder_value(const struct pto_builder *b, uint32_t id)
{
    return (struct value *)b->values.items + id;
}

static inline struct loop *builder_loop(const struct pto_builder *b, uint32_t id)
{
    return (struct loop *)b->loops.items + id;
}

static inline struct label *builder_label(const struct pto_builder *b, uint32_t id)
{
    return (struct label *)b->labels.items + id;
}

static inline struct step *builder_step(const struct pto_builder *b, size_t index)
{
    return (struct step *)b->steps.items + index;
}

/* builder.c */
/* Keeps the first error. Returns false, for a caller to pass on. */
__attribute__((format(printf, 3, 4))) bool builder_fail(struct pto_builder *b, int error,
                                                        const char *format, ...);
/* Appends `count` zeroed items. NULL once the builder has failed. */
void *builder_grow(struct pto_builder *b, struct array *array, size_t size, size_t count);
struct step *builder_add_step(struct pto_builder *b, enum step_kind kind, uint32_t subject);
void builder_append(struct pto_builder *b, const void *bytes, size_t size);
bool builder_encode(struct pto_builder *b, struct isa_insn *insn, enum isa_form_id form,
                    const struct isa_field_value *fields, size_t count);
void builder_put(struct pto_builder *b, enum isa_form_id form, const struct isa_field_value *fields,
                 size_t count);
/* Ends the open block, if it is the upper layer's. */
void builder_close_block(struct pto_builder *b);

/* position.c: gives the finished program the positions and the files. */
int builder_give_positions(struct pto_builder *b, struct pto_program *program);

/* print.c: the instruction that tells a print its tile. */
void builder_put_selector(struct pto_builder *b, unsigned selector);

/* operation.c: pto_operation(), by its id. */
pto_tile builder_operation(struct pto_builder *b, enum isa_operation_id id, const pto_tile *tiles,
                           size_t tile_count, const pto_scalar *scalars, size_t scalar_count);

/* values.c */
/* Notes that the open loops push onto the hands. */
void builder_note_result(struct pto_builder *b);
pto_tile builder_define(struct pto_builder *b, const struct isa_tile *tile, const char *origin);
pto_tile builder_define_shared(struct pto_builder *b, const struct isa_tile *tile, unsigned id);
/* Notes that the next step reads a value. */
bool builder_use(struct pto_builder *b, pto_tile tile, const char *reader);

/* attributes.c: scalar instructions that follow go in a SYS block. */
void builder_open_system_block(struct pto_builder *b);

/* constant.c */
/* A scalar as bits: a constant from pto_fp32() or pto_fp64() loses its mark. */
pto_scalar builder_bits(pto_scalar x);
/* A scalar as a value of a type, for `reader`. A bitwise one may have bits to spare. */
pto_scalar builder_typed(struct pto_builder *b, pto_scalar x, enum isa_dtype dtype, bool bitwise,
                         const char *reader);

/* scalar.c */
/* Appends to the open scalar block, or to a new one. */
void builder_put_scalar(struct pto_builder *b, enum isa_form_id form,
                        const struct isa_field_value *fields, size_t count);
/* Whether the caller may name this GPR as a source. */
bool builder_may_read(struct pto_builder *b, enum pto_gpr gpr);
/* The same for a destination, whose write it notes. */
bool builder_claim(struct pto_builder *b, enum pto_gpr gpr);
/* A GPR that holds the scalar: its own, or `scratch` after code to compute it. */
enum pto_gpr builder_load_scalar(struct pto_builder *b, pto_scalar x, enum pto_gpr scratch);

/* An instruction of two operands, and its form for a constant on the right (0 with none). */
struct binary_forms {
    enum isa_form_id registers, immediate;
};

/* `more` is at most two further fields, such as the destination. */
void builder_put_binary(struct pto_builder *b, struct binary_forms forms, pto_scalar x,
                        pto_scalar y, const struct isa_field_value *more, size_t more_count);

/* The same for two numbers of FP32 or FP64, into `gpr`. */
void builder_put_floats(struct pto_builder *b, enum isa_form_id form, enum pto_dtype dtype,
                        enum pto_gpr gpr, pto_scalar x, pto_scalar y, const char *call);

/* condition.c: a block that goes to `target` if the condition is as `holds` says. */
void builder_branch_if(struct pto_builder *b, struct condition condition, bool holds,
                       pto_label target);
/* Begins a block of this form, with a label as its target. */
void builder_begin_branch(struct pto_builder *b, enum isa_form_id form, pto_label target);

/* extent.c */
void builder_note_write(struct pto_builder *b, unsigned gpr);
bool builder_same_extents(const struct value *x, const struct value *y);

static inline enum pto_gpr builder_loop_counter(unsigned depth)
{
    return PTO_GPR_S8 - depth;
}

/* layout.c: replaces `code` with the finished program's. */
void builder_lay_out(struct pto_builder *b);

#endif
