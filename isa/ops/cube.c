// SPDX-License-Identifier: MIT
#include "isa/ops/cube.h"

#include "isa/ops/schema.h"

#define SOURCE(name) (1u << ISA_CUBE_##name)
#define LEFT_GROUP   (SOURCE(A) | SOURCE(A_SCALES))
#define RIGHT_GROUP  (SOURCE(B) | SOURCE(B_SCALES))

static enum isa_dtype accumulator_of(enum isa_dtype factor)
{
    if (isa_dtype_is_float(factor))
        return ISA_FP32;
    return isa_dtype_is_signed(factor) ? ISA_S32 : ISA_U32;
}

/* In an MX form, a factor narrower than 16 bits brings scales. */
static bool has_scales(const struct isa_header *header, enum isa_dtype factor)
{
    return (header->operation->selector & ISA_CUBE_WITH_SCALES) && isa_dtype_bits(factor) < 16;
}

struct isa_cube_form isa_cube_form(const struct isa_header *header)
{
    const struct isa_fpatr *fpatr = &header->fpatr;
    unsigned selector = header->operation->selector;
    struct isa_cube_form form = {
        .a = header->dtype,
        .b = isa_header_datr_dtype(header),
        .accumulator = accumulator_of(header->dtype),
        .quant = &isa_quant_modes[fpatr->pre_quant],
    };
    unsigned sources = SOURCE(A) | SOURCE(B);

    form.result = fpatr->pre_quant ? form.quant->to : form.accumulator;
    sources |= selector & ISA_CUBE_WITH_ACCUMULATOR ? SOURCE(C) : 0;
    sources |= has_scales(header, form.a) ? SOURCE(A_SCALES) : 0;
    sources |= has_scales(header, form.b) ? SOURCE(B_SCALES) : 0;
    sources |= selector & ISA_CUBE_WITH_BIAS ? SOURCE(BIAS) : 0;
    sources |= fpatr->row_max_init ? SOURCE(ROW_MAX_IN) : 0;
    sources |= form.quant->parameter == ISA_PARAMETER_VECTOR ? SOURCE(QUANT) : 0;
    sources |= fpatr->relu == ISA_RELU_VECTOR ? SOURCE(RELU) : 0;
    if (header->shared_count) {
        form.shared = sources & RIGHT_GROUP;
        if (header->shared_count > __builtin_popcount(form.shared))
            form.shared |= sources & LEFT_GROUP;
    }
    form.local = sources & ~form.shared;
    return form;
}

static enum isa_rule check_types(const struct isa_header *header, const struct isa_cube_form *form)
{
    enum isa_quant_rounding rounding = form->quant->rounding;

    if (!isa_dtype_in(form->b, header->operation->dtypes))
        return ISA_RULE_CUBE_RIGHT_TYPE;
    if (accumulator_of(form->b) != form->accumulator)
        return ISA_RULE_CUBE_TYPE_PAIR;
    if (header->fpatr.pre_quant && form->quant->from != form->accumulator)
        return ISA_RULE_QUANT_ACCUMULATOR;
    if (header->datr.rmode && rounding != ISA_QUANT_RMODE)
        return ISA_RULE_QUANT_ROUNDING;
    if (header->datr.saturate && (rounding == ISA_QUANT_PLAIN || rounding == ISA_QUANT_SHIFT))
        return ISA_RULE_QUANT_SATURATE;
    return ISA_OK;
}

static enum isa_rule check_header(const struct isa_header *header, struct isa_arity *arity)
{
    const struct isa_cube_form form = isa_cube_form(header);

    if (!(header->has & ISA_HAS_FPATR))
        return ISA_RULE_CUBE_NO_FPATR;
    if (header->mask && header->mask != ISA_ALL_PES)
        return ISA_RULE_CUBE_MASK;
    if (header->shared_count && (header->operation->selector & ISA_CUBE_VECTOR))
        return ISA_RULE_GEMV_SHARED;
    if (header->shared_count != __builtin_popcount(form.shared))
        return ISA_RULE_CUBE_SHARED_GROUPS;
    arity->sources = __builtin_popcount(form.local);
    arity->shared_sources = header->shared_count;
    arity->results = 1 + header->fpatr.row_max + header->fpatr.group_max;
    arity->gprs = isa_cube_relu_gpr(&form) + (header->fpatr.relu == ISA_RELU_SCALAR);
    return check_types(header, &form);
}

/* What a source must be, and the rule that says so. */
struct demand {
    unsigned rows, columns;
    enum isa_dtype dtype;
    enum isa_rule rule;
    const char *name, *shape;
};

static enum isa_rule check_local(const struct isa_operands *in, const struct isa_tile *tile,
                                 enum isa_cube_source source, const struct demand *demand)
{
    if (tile->flags & ISA_TILE_PREDICATE)
        return isa_broken(in->cause, ISA_RULE_CUBE_LAYOUT,
                          "%s is a predicate, where a product needs numbers", ISA_SOURCE(in, tile));
    if (tile->layout != ISA_LAYOUT_ND)
        return isa_check_layout(in, tile, ISA_LAYOUT_ND, ISA_RULE_CUBE_LAYOUT);
    if (tile->valid_rows != demand->rows || tile->valid_columns != demand->columns)
        return isa_broken(in->cause, demand->rule, "%s must be %s, here %ux%u, and %s is %ux%u",
                          demand->name, demand->shape, demand->rows, demand->columns,
                          ISA_SOURCE(in, tile), tile->valid_rows, tile->valid_columns);
    if (tile->dtype != demand->dtype)
        return isa_broken(in->cause, demand->rule, "%s must be %s, and %s is %s", demand->name,
                          isa_dtype_name(demand->dtype), ISA_SOURCE(in, tile),
                          isa_dtype_name(tile->dtype));
    if (!(tile->flags & ISA_TILE_DEFINED))
        return ISA_RULE_CUBE_UNDEFINED;
    if (source >= ISA_CUBE_ROW_MAX_IN && (tile->flags & ISA_TILE_MATRIX))
        return ISA_RULE_CUBE_PARAMETER_TAG;
    return ISA_OK;
}

static enum isa_rule read_shared(struct isa_cause *cause, const struct isa_shared *shared,
                                 const struct demand *demand, struct isa_tile *view)
{
    const struct isa_shape shape = {demand->rows, demand->columns, demand->columns};

    *view = (struct isa_tile){.layout = ISA_LAYOUT_ND};
    return isa_shared_read(cause, shared, demand->dtype, shape, view);
}

static enum isa_rule check_sources(const struct isa_operands *in, const struct isa_cube_form *form,
                                   struct isa_plan *plan)
{
    const unsigned m = isa_cube_dimension(in, 0), n = isa_cube_dimension(in, 1);
    const unsigned k = isa_cube_dimension(in, 2);
    const unsigned blocks = (k + ISA_CUBE_SCALE_BLOCK - 1) / ISA_CUBE_SCALE_BLOCK;
    const struct demand demands[ISA_CUBE_SOURCES] = {
        [ISA_CUBE_C] = {m, n, form->accumulator, ISA_RULE_CUBE_ACCUMULATOR, "C", "M x N"},
        [ISA_CUBE_A] = {m, k, form->a, ISA_RULE_CUBE_LEFT, "A", "M x K"},
        [ISA_CUBE_A_SCALES] = {m, blocks, ISA_E8M0, ISA_RULE_CUBE_LEFT_SCALES, "A's scales",
                               "M x ceil(K/32)"},
        [ISA_CUBE_B] = {k, n, form->b, ISA_RULE_CUBE_RIGHT, "B", "K x N"},
        [ISA_CUBE_B_SCALES] = {blocks, n, ISA_E8M0, ISA_RULE_CUBE_RIGHT_SCALES, "B's scales",
                               "ceil(K/32) x N"},
        [ISA_CUBE_BIAS] = {1, n, form->accumulator, ISA_RULE_CUBE_BIAS, "the bias", "1 x N"},
        [ISA_CUBE_ROW_MAX_IN] = {m, 1, form->accumulator, ISA_RULE_CUBE_ROW_MAX_IN, "RowMaxIn",
                                 "M x 1"},
        [ISA_CUBE_QUANT] = {1, n, ISA_U64, ISA_RULE_CUBE_QUANT_VECTOR,
                            "the quantisation parameters", "1 x N"},
        [ISA_CUBE_RELU] = {1, n, ISA_U64, ISA_RULE_CUBE_RELU_VECTOR, "the ReLU slopes", "1 x N"},
    };
    enum isa_rule rule = ISA_OK;

    for (unsigned set = form->local, i = 0; set && !rule; set &= set - 1, i++)
        rule = check_local(in, in->source[i], __builtin_ctz(set), &demands[__builtin_ctz(set)]);
    for (unsigned set = form->shared, i = 0; set && !rule; set &= set - 1, i++)
        rule = read_shared(in->cause, in->shared[i], &demands[__builtin_ctz(set)],
                           &plan->shared_view[i]);
    return rule;
}

static enum isa_rule check_scalar_parameters(const struct isa_operands *in,
                                             const struct isa_cube_form *form)
{
    unsigned relu = isa_cube_relu_gpr(form);
    enum isa_rule rule = ISA_OK;

    /* An omitted B.IOR gives words of zero, though a GPR may not give a scale of zero. */
    if (!(in->header->has & ISA_HAS_IOR))
        return ISA_OK;
    if (form->quant->parameter == ISA_PARAMETER_SCALAR && !(in->gpr_unknown & 1))
        rule =
            isa_explain_word(in->cause, isa_quant_check_word(form->quant, in->gpr[0]), in->gpr[0]);
    if (!rule && in->header->fpatr.relu == ISA_RELU_SCALAR && !(in->gpr_unknown >> relu & 1))
        rule = isa_explain_word(in->cause, isa_relu_check_word(in->gpr[relu]), in->gpr[relu]);
    return rule;
}

/* D, then RowMaxOut, then GroupMaxOut. The maxima are ordinary tiles, so that they can be fed back.
 */
static enum isa_rule describe_results(const struct isa_operands *in,
                                      const struct isa_cube_form *form, struct isa_tile *result)
{
    const unsigned m = isa_cube_dimension(in, 0), n = isa_cube_dimension(in, 1);
    const struct isa_fpatr *fpatr = &in->header->fpatr;
    enum isa_rule rule = isa_tile_fit(in->cause, result, form->result, (struct isa_shape){m, n, n});

    if (rule)
        return rule;
    result->flags |= ISA_TILE_MATRIX;
    if ((form->local & SOURCE(C)) && !fpatr->pre_quant &&
        in->source[0]->capacity != result->capacity)
        return isa_broken(in->cause, ISA_RULE_CUBE_ACCUMULATOR_SIZE,
                          "C and D must have the same TSize, and have %s and %s",
                          isa_spell_bytes(in->source[0]->capacity).text,
                          isa_spell_bytes(result->capacity).text);
    if (fpatr->row_max)
        rule = isa_tile_fit(in->cause, ++result, form->accumulator, (struct isa_shape){m, 1, 1});
    if (!rule && fpatr->group_max) {
        unsigned groups = (n - 1) / isa_fpatr_group_columns(fpatr) + 1;

        rule = isa_tile_fit(in->cause, ++result, form->accumulator,
                            (struct isa_shape){m, groups, groups});
    }
    return rule;
}

static enum isa_rule plan_block(const struct isa_operands *in, struct isa_plan *plan)
{
    const struct isa_cube_form form = isa_cube_form(in->header);
    enum isa_rule rule;

    for (unsigned lb = 0; lb < ISA_LBS; lb++) {
        unsigned extent = isa_cube_dimension(in, lb);

        if (!extent || (extent & (extent - 1)))
            return isa_broken(in->cause, ISA_RULE_CUBE_DIMENSIONS,
                              "M, N and K must be powers of two, and %c is %u", "MNK"[lb], extent);
    }
    if ((in->header->operation->selector & ISA_CUBE_VECTOR) && isa_cube_dimension(in, 0) != 1)
        return isa_broken(in->cause, ISA_RULE_GEMV_ROWS, "TGEMV's M must be 1, and is %u",
                          isa_cube_dimension(in, 0));
    rule = check_sources(in, &form, plan);
    if (!rule)
        rule = check_scalar_parameters(in, &form);
    return rule ? rule : describe_results(in, &form, plan->result);
}

const struct isa_schema isa_schema_cube = {.check_header = check_header, .plan = plan_block};
