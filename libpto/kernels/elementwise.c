/* SPDX-License-Identifier: MIT */
/* The kernels that work element by element: any such operation of the ISA, and GELU. */
#include <math.h>
#include <strings.h>

#include "isa/operation.h"
#include "libpto/kernels/sweep.h"

#define SOURCES_MAX 3
#define COPY_COST   16
#define GELU_COST   128

enum {
    OUT,
    X,
    SCALAR = X + SOURCES_MAX
};

typedef pto_tile map_function(struct pto_builder *b, const struct kernel_shape *shape,
                              const pto_tile *sources);

/* `shape->depth` is the number of sources. A tile has at most `elements`. */
static void build_map(struct pto_builder *b, const struct kernel_shape *shape, unsigned elements,
                      map_function *map)
{
    unsigned width = sweep_tile_width(shape->columns, elements), matrices = X + shape->depth;

    for (struct sweep rows = sweep_rows(b, shape, matrices, elements / width); sweep_next(&rows);) {
        for (struct sweep columns = sweep_columns(b, shape, matrices, width);
             sweep_next(&columns);) {
            pto_tile sources[SOURCES_MAX] = {0};

            for (unsigned i = 0; i < shape->depth; i++)
                sources[i] = kernel_load(b, X + i, shape->dtype, rows.size, columns.size);
            kernel_store(b, OUT, map(b, shape, sources));
        }
    }
}

static pto_tile apply_operation(struct pto_builder *b, const struct kernel_shape *shape,
                                const pto_tile *sources)
{
    pto_scalar scalar = pto_reg(ARGUMENT(SCALAR));

    return pto_operation(b, shape->operation, sources, shape->depth, &scalar, shape->width);
}

static void build_operation(struct pto_builder *b, const struct kernel_shape *shape)
{
    build_map(b, shape, TILE_BYTES / kernel_element_size(shape->dtype), apply_operation);
}

/* The reductions and the broadcasts are all named for their rows or columns. */
static int choose_operation(struct kernel_call *call, const char *name)
{
    for (unsigned i = 0; name && i < ISA_OPERATION_COUNT; i++) {
        const struct isa_operation *operation = &isa_operations[i];

        if (strcasecmp(operation->name, name) != 0 || operation->family != ISA_FAMILY_ELEMENTWISE ||
            !operation->arity.sources || !strncasecmp(name, "TROW", 4) ||
            !strncasecmp(name, "TCOL", 4))
            continue;
        call->shape.operation = operation->name;
        call->shape.depth = operation->arity.sources;
        call->shape.width = operation->arity.gprs;
        return 0;
    }
    return pto_fail(-EINVAL, "%s is not an elementwise operation, such as TADD", name ?: "NULL");
}

static int run_map(struct pto_kernels *kernels, struct kernel_call *call, struct pto_matrix out,
                   const struct pto_matrix *sources)
{
    static const char *const names[SOURCES_MAX] = {"x", "y", "z"};
    unsigned element = kernel_element_size(call->shape.dtype);
    int error = kernel_set_matrix(call, OUT, "out", out, call->shape.columns, element);

    for (unsigned i = 0; i < call->shape.depth && i < SOURCES_MAX && !error; i++)
        error = kernel_set_matrix(call, X + i, names[i], sources[i], call->shape.columns, element);
    if (error)
        return error;
    kernel_flatten(call, X + call->shape.depth);
    call->row_granule = 1;
    call->column_granule = TILE_BYTES;
    return kernel_run(kernels, call);
}

int pto_elementwise(struct pto_kernels *kernels, const struct pto_elementwise_params *params)
{
    struct kernel_call call = {"the elementwise kernel", {build_operation}, .cost = COPY_COST};
    struct pto_elementwise_params p;
    int error =
        pto_sized_read(&p, sizeof(p), params, SIZE_THROUGH(struct pto_elementwise_params, scalar),
                       "pto_elementwise_params");

    error = error ?: kernel_check_flags(&call, p.reserved, 0)
                  ?: choose_operation(&call, p.operation)
                  ?: kernel_set_output(&call, p.dtype, p.rows, p.columns);
    if (error)
        return error;
    call.argument[SCALAR].value = p.scalar;
    return run_map(kernels, &call, p.out, (struct pto_matrix[SOURCES_MAX]){p.x, p.y, p.z});
}

/* Past this, both forms are x or zero. It keeps an infinity from meeting a zero. */
#define GELU_RANGE 20.0f

/* The chance that a normal variable exceeds a >= 0: Abramowitz and Stegun, formula 26.2.17. */
static pto_tile normal_tail(struct pto_builder *b, pto_tile a)
{
    static const double terms[] = {1.330274429, -1.821255978, 1.781477937, -0.356563782,
                                   0.319381530};
    const double density = M_2_SQRTPI * M_SQRT1_2 / 2;
    pto_tile t = pto_trecip(b, pto_tadds(b, pto_tmuls(b, a, pto_fp32(0.2316419f)), pto_fp32(1)));
    pto_tile sum = pto_tmuls(b, t, pto_fp32((float)(terms[0] * density)));

    for (size_t i = 1; i < sizeof(terms) / sizeof(terms[0]); i++)
        sum = pto_tmul(b, pto_tadds(b, sum, pto_fp32((float)(terms[i] * density))), t);
    return pto_tmul(b, sum, pto_texp(b, pto_tmuls(b, pto_tmul(b, a, a), pto_fp32(-0.5f))));
}

/* Its approximation (1 - tanh(u)) / 2, which is 1 / (1 + exp(2u)). */
static pto_tile tanh_tail(struct pto_builder *b, pto_tile a)
{
    const double factor = 2 * M_2_SQRTPI * M_SQRT1_2;
    pto_tile cubic = pto_tmuls(b, pto_tmul(b, a, a), pto_fp32((float)(factor * 0.044715)));
    pto_tile twice_u = pto_tmul(b, pto_tadds(b, cubic, pto_fp32((float)factor)), a);

    return pto_trecip(b, pto_tadds(b, pto_texp(b, twice_u), pto_fp32(1)));
}

/* GELU(x) = max(x, 0) - |x| * tail(|x|), in which nothing cancels. */
static pto_tile apply_gelu(struct pto_builder *b, const struct kernel_shape *shape,
                           const pto_tile *sources)
{
    pto_tile x = kernel_convert(b, sources[0], PTO_FP32);
    pto_tile a = pto_tmins(b, pto_tabs(b, x), pto_fp32(GELU_RANGE));
    pto_tile tail = shape->flags & PTO_GELU_TANH ? tanh_tail(b, a) : normal_tail(b, a);
    pto_tile correction = pto_tmul(b, a, tail);

    return kernel_convert(b, pto_tsub(b, pto_trelu(b, x), correction), shape->dtype);
}

static void build_gelu(struct pto_builder *b, const struct kernel_shape *shape)
{
    build_map(b, shape, TILE_FLOATS, apply_gelu);
}

int pto_gelu(struct pto_kernels *kernels, const struct pto_gelu_params *params)
{
    struct kernel_call call = {"GELU", {build_gelu, .depth = 1}, .cost = GELU_COST};
    struct pto_gelu_params p;
    int error = pto_sized_read(&p, sizeof(p), params, SIZE_THROUGH(struct pto_gelu_params, out),
                               "pto_gelu_params");

    error = error ?: kernel_check_flags(&call, p.flags, PTO_GELU_TANH)
                  ?: kernel_check_float(&call, p.dtype)
                  ?: kernel_set_output(&call, p.dtype, p.rows, p.columns);
    if (error)
        return error;
    call.shape.flags = p.flags;
    return run_map(kernels, &call, p.out, (struct pto_matrix[SOURCES_MAX]){p.x});
}
