/* SPDX-License-Identifier: MIT */
/*
 * What a family of tensor operations is written against.
 *
 * An operation is a struct op_kind. op_queue() reads its parameters and checks its views, and then
 * its plan() checks the rest and adds *stages*. A stage is a number of independent *pieces*, which
 * cores claim one at a time, and it starts once every piece of the stage before has finished. Its
 * code (emit.h) depends on its variant alone: sizes, addresses and scalars are its arguments.
 */
#ifndef LIBPTO_OPS_OP_H
#define LIBPTO_OPS_OP_H

#include <inttypes.h>
#include <sys/param.h>

#include <pto/builder.h>
#include <pto/stream.h>

#include "libpto/error.h"
#include "libpto/sized.h"

#define OP_OPERANDS_MAX 12
#define OP_ROW          (PTO_RANK_MAX - 1) /* the dimension that a row runs along */
#define OP_TILE_BYTES   8192
#define OP_ROOMY_BYTES  1024 /* a smaller tile cannot be converted to every type */

/*
 * Costs are in multiply-adds of a large FP32 product, and need only be roughly right. An element
 * that passes through one tile operation costs about OP_ELEMENT_COST, and a piece should cost no
 * more than a few times OP_PIECE_COST. One that can grow without limit calls op_checkpoint().
 */
#define OP_ELEMENT_COST UINT64_C(8)
#define OP_PIECE_COST   (UINT64_C(1) << 21)

/* A checked tensor, with leading dimensions of size 1 up to four. Size 1 has a stride of 0. */
struct op_view {
    const char *name; /* NULL for an operand that was left out */
    uint64_t address;
    uint32_t type, rank;
    uint64_t shape[PTO_RANK_MAX];
    int64_t stride[PTO_RANK_MAX];
};

enum {
    OP_OUTPUT = 1,   /* it overlaps neither itself nor another operand */
    OP_OPTIONAL = 2, /* it may be left out */
    OP_IN_PLACE = 4, /* an input that may be the same view as an output */
    OP_MAY_BE_PACKED = 8,
};

struct op_operand {
    const char *name;
    size_t offset; /* of its struct pto_tensor in the parameters */
    unsigned flags;
};

#define OP_OPERAND(type, member, flags)        \
    {                                          \
#member, offsetof(type, member), flags \
    }

struct op_call {
    const char *name;                     /* for errors and traces; plan() may refine it */
    struct op_view view[OP_OPERANDS_MAX]; /* in the order of op_kind.operand */
};

struct op_kind {
    const char *name;
    const char *params_name;
    size_t params_size, oldest_size; /* as for pto_sized_read() */
    /*
     * It runs in the default floating-point environment, and may again for each run of a graph. So
     * it takes tensors from call->view alone, and the parameters hold no pointer.
     */
    int (*plan)(struct op_call *call, const void *params);
    struct op_operand operand[OP_OPERANDS_MAX];
};

/* The three members after an op_kind's name, for a struct whose first version ended at `last`. */
#define OP_PARAMS(tag, last) #tag, sizeof(struct tag), SIZE_THROUGH(struct tag, last)

int op_queue(struct pto_stream *stream, const struct op_kind *kind, const void *params);

/* Another interface's words for an operation and its operands. */
struct op_alias {
    const char *name;
    const char *operand[OP_OPERANDS_MAX]; /* NULL keeps the name */
};

/* As op_queue(), but an overlap gives -EADDRINUSE. `alias` lasts until the operation has run. */
int op_queue_as(struct pto_stream *stream, const struct op_kind *kind, const void *params,
                const struct op_alias *alias);

/* All that a stage's code depends on. It has no padding, since it is compared as bytes. */
struct op_variant {
    void (*build)(struct pto_builder *b, const struct op_variant *variant);
    /*
     * Where sizes choose among shapes of tile, this is number `shape` of `shapes`. All are built
     * together, so that a size that grows builds nothing.
     */
    uint32_t shape, shapes;
    uint32_t option[16];
};

struct op_stage {
    struct op_variant variant;
    uint64_t pieces; /* 0 adds nothing */
    uint64_t cost;   /* of one piece */
    const void *arguments;
    size_t size;                               /* of the arguments */
    const struct pto_feature_map *feature_map; /* for TIMG2COL, or NULL */
};

/* step.c. Each int is 0 or a negative errno value. */
int op_add_stage(struct op_call *call, const struct op_stage *wanted);
/*
 * OP_TILE_BYTES, or less, down to `least`, if the device's tile capacity cannot fill the hands with
 * that. A tile counts once for each of the `pes` in its mask, even if they do not run.
 */
unsigned op_tile_bytes(const struct op_call *call, unsigned pes, unsigned least);
/* Device memory that lasts through the call's stages, aligned to 64 bytes, and not cleared. */
int op_scratch(struct op_call *call, uint64_t bytes, uint64_t *address);
/* The same, as a view with no gaps. */
int op_scratch_view(struct op_call *call, unsigned type, const uint64_t shape[PTO_RANK_MAX],
                    struct op_view *view);

/* view.c. Each int is 0, or -EINVAL with a sentence. */
/* Gives -EINVAL. The sentence opens with the call's name. */
__attribute__((format(printf, 2, 3))) int op_refuse(const struct op_call *call, const char *format,
                                                    ...);
int op_check_flags(const struct op_call *call, uint64_t flags, uint64_t known);
/* These three pass an operand that was left out. FP32, FP16 or BF16: */
int op_check_float(const struct op_call *call, const struct op_view *view);
/* A type of at least 8 bits that has no blocks. */
int op_check_plain(const struct op_call *call, const struct op_view *view);
/* S32 or S64. */
int op_check_index(const struct op_call *call, const struct op_view *view);
int op_check_shape(const struct op_call *call, const struct op_view *view,
                   const uint64_t shape[PTO_RANK_MAX]);
/* Stretches dimensions of size 1 to `shape`. It passes an operand that was left out. */
int op_broadcast(const struct op_call *call, struct op_view *view,
                 const uint64_t shape[PTO_RANK_MAX]);
/* Makes it a view of the same bytes as unsigned integers. Rows of blocks must have no gaps. */
int op_view_bits(const struct op_call *call, struct op_view *view);

struct op_text {
    char text[96];
};

/* Such as "2x3x4", of the last `rank` dimensions or as many more as are not 1. */
struct op_text op_shape_text(const uint64_t shape[PTO_RANK_MAX], unsigned rank);
/* `count` indices from `start` along a dimension. Along a row, the type must be plain. */
struct op_view op_slice(const struct op_view *view, unsigned dimension, uint64_t start,
                        uint64_t count);
void op_transpose(struct op_view *view, unsigned one, unsigned other);
uint64_t op_elements(const struct op_view *view);
/* Whether each row's blocks follow each other. */
bool op_has_dense_rows(const struct op_view *view);
bool op_is_float(unsigned type);
bool op_is_integer(unsigned type);
/* The unsigned type of this many bytes, in which elements travel with no bit changed. */
enum pto_dtype op_carrier(unsigned bytes);

/* elements.c. Stages that other families use. */
/* Copies or converts between plain types. `from` broadcasts. */
int op_copy(struct op_call *call, const struct op_view *to, const struct op_view *from);
int op_fill(struct op_call *call, const struct op_view *to, double value);
/* Unless `view` has this type and dense rows, copies it to scratch memory, and becomes the copy. */
int op_pack(struct op_call *call, struct op_view *view, unsigned type);

/* matrix/quantize.c. From FP32, FP16 or BF16 to a block type, and back. Other types are refused. */
int op_quantize(struct op_call *call, const struct op_view *codes, const struct op_view *values);
int op_dequantize(struct op_call *call, const struct op_view *values, const struct op_view *codes);

/* movement.c. Fills `out` with copies of x, side by side. */
int op_repeat(struct op_call *call, const struct op_view *out, const struct op_view *x);

/* sort.c */
int op_argsort(struct op_call *call, const struct op_view *out, const struct op_view *x,
               const struct op_view *values, bool descending);

static inline uint64_t op_divide_up(uint64_t x, uint64_t y)
{
    return x / y + (x % y != 0);
}

#endif
