/* SPDX-License-Identifier: MIT */
/* Scalar blocks with attributes: atomic, far, or with a trap after their commit. */
#include "libpto/builder/block.h"

void pto_block_begin(struct pto_builder *b, unsigned attributes)
{
    struct commands control = {0};

    if (b->in_block)
        builder_fail(b, -EINVAL, "blocks do not nest");
    /* SYS takes every instruction that the upper layer emits, ASSERT among them. */
    builder_put(b, ISA_FORM_C_BSTART_SYS, NULL, 0);
    block_encode_control(b, attributes, &control);
    block_put(b, &control);
    b->in_block = true;
}

void pto_block_end(struct pto_builder *b)
{
    if (!b->in_block)
        builder_fail(b, -EINVAL, "pto_block_end() has no pto_block_begin()");
    b->in_block = false;
    b->open = OPEN_OTHER;
    builder_close_block(b);
}

void builder_open_system_block(struct pto_builder *b)
{
    if (!b->in_block)
        builder_put(b, ISA_FORM_C_BSTART_SYS, NULL, 0);
    b->open = OPEN_SCALAR;
}
