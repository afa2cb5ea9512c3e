/* SPDX-License-Identifier: MIT */
/* A kernel's prints, as the service requests of libpto/debug/print.h. */
#include "libpto/debug/print.h"

#include <string.h>
#include <sys/param.h>

#include "libpto/builder/builder.h"

static void load(struct pto_builder *b, enum pto_gpr gpr, uint32_t value)
{
    builder_put(b, ISA_FORM_HL_LIU, FIELDS({ISA_F_DST, gpr}, {ISA_F_IMM, value}));
}

static void begin(struct pto_builder *b, const char *caption)
{
    size_t length = caption ? strlen(caption) : 0;

    if (length > PTO_CAPTION_MAX)
        builder_fail(b, -EINVAL, "a print's caption has at most %d bytes, not %zu", PTO_CAPTION_MAX,
                     length);
    if (b->in_block)
        builder_fail(b, -EINVAL, "a print is a block of its own, and cannot be inside another");
    builder_put(b, ISA_FORM_C_BSTART_SYS, NULL, 0);
    b->open = OPEN_SCALAR;
    for (size_t at = 0; at < length && !b->error; at += sizeof(uint32_t)) {
        uint32_t letters = 0;

        memcpy(&letters, caption + at, MIN(length - at, sizeof(letters)));
        load(b, PTO_GPR_ZERO, letters);
    }
}

static void request(struct pto_builder *b, unsigned service)
{
    load(b, PTO_GPR_X0, b->mask);
    load(b, PTO_GPR_X1, service);
    builder_put(b, ISA_FORM_ACRC, FIELDS({ISA_F_IMM, PRINT_REQUEST}));
    builder_close_block(b);
}

void builder_put_selector(struct pto_builder *b, unsigned selector)
{
    load(b, PTO_GPR_X2, selector);
}

void pto_print_tile(struct pto_builder *b, const char *caption, pto_tile tile)
{
    if (b->error || !builder_use(b, tile, "pto_print_tile()"))
        return;
    begin(b, caption);

    const struct value *value = builder_value(b, tile.id);
    struct step *step = value->is_shared ? NULL : builder_add_step(b, STEP_SELECTOR, tile.id);

    if (step) {
        step->name = "a print";
        step->number = b->operations;
    } else {
        builder_put_selector(b, PTO_SELECTOR_SHARED + value->shared_id);
    }
    request(b, PTO_SERVICE_PRINT_TILE);
}

void pto_print_scalar(struct pto_builder *b, const char *caption, enum pto_dtype dtype,
                      pto_scalar x)
{
    if (!isa_dtype_valid(dtype)) {
        builder_fail(b, -EINVAL, "pto_print_scalar() is given %d, which is not a type", (int)dtype);
        return;
    }
    x = builder_typed(b, x, (enum isa_dtype)dtype, false, "pto_print_scalar()");
    begin(b, caption);

    enum pto_gpr gpr = builder_load_scalar(b, x, PTO_GPR_X2);

    builder_put(b, ISA_FORM_HL_ADDI, FIELDS({ISA_F_DST, PTO_GPR_X2}, {ISA_F_SRC_L, gpr}));
    load(b, PTO_GPR_X3, dtype);
    request(b, PTO_SERVICE_PRINT_SCALAR);
}
