// SPDX-License-Identifier: MIT
#include "tests/numerics/block.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "core/engines/shortcut.h"
#include "core/numerics/packed.h"
#include "tests/numerics/host_mode.h"

static enum isa_rule (*const engines[])(struct core_work *) = {
#define FAMILY(id, name) core_engine_##name,
#include "isa/families.def"
#undef FAMILY
};

void block_open(struct block *block, enum isa_operation_id id, enum isa_dtype type)
{
    const struct isa_operation *operation = &isa_operations[id];
    bool cube = operation->engine == ISA_ENGINE_CUBE;

    block->header = (struct isa_header){
        .kind = cube ? ISA_BLOCK_CUBE : ISA_BLOCK_TEPL,
        .has = cube ? ISA_HAS_LAST | ISA_HAS_FPATR : ISA_HAS_LAST,
        .operation = operation,
        .function = operation->selector,
        .dtype = type,
        .mask = ISA_ALL_PES,
        .binding_count = 1,
    };
    block->in = (struct isa_operands){.header = &block->header};
}

void block_dimensions(struct block *block, unsigned lb0, unsigned lb1, unsigned lb2)
{
    const unsigned lbs[ISA_LBS] = {lb0, lb1, lb2};

    for (unsigned i = 0; i < ISA_LBS; i++) {
        block->in.lb[i] = lbs[i];
        block->header.has = (block->header.has & ~ISA_HAS_LB(i)) | (lbs[i] ? ISA_HAS_LB(i) : 0);
    }
}

void block_datr(struct block *block, enum isa_dtype type, unsigned rmode, bool saturate)
{
    block->header.has |= ISA_HAS_DATR;
    block->header.datr = (struct isa_datr){.dtype = type, .rmode = rmode, .saturate = saturate};
}

static unsigned capacity_for(enum isa_dtype type, size_t elements)
{
    unsigned capacity = ISA_TILE_MIN;

    while ((size_t)capacity * 8 < elements * isa_dtype_bits(type))
        capacity *= 2;
    assert_true(capacity <= ISA_TILE_MAX);
    return capacity;
}

static struct block_tile *describe(struct block_tile *tile, enum isa_dtype type,
                                   struct isa_shape shape)
{
    tile->desc = (struct isa_tile){
        .capacity = capacity_for(type, (size_t)shape.valid_rows * shape.columns),
        .mask = ISA_ALL_PES,
    };
    assert_int_equal(isa_tile_describe(&tile->desc, type, shape), ISA_OK);
    memset(tile->data, 0, tile->desc.capacity);
    return tile;
}

/* The last B.IOT, or a new one if that is complete. */
static struct isa_binding *open_binding(struct isa_header *header, bool for_source)
{
    const struct isa_binding *last = &header->binding[header->binding_count - 1];

    if (last->capacity || (for_source && last->source_count == 2))
        header->binding_count++;
    return &header->binding[header->binding_count - 1];
}

struct block_tile *block_source(struct block *block, enum isa_dtype type, struct isa_shape shape)
{
    struct isa_binding *binding = open_binding(&block->header, true);

    binding->source[binding->source_count++] = block->header.source_count;
    return describe(&block->source[block->header.source_count++], type, shape);
}

struct block_tile *block_shared(struct block *block, enum isa_dtype type, struct isa_shape shape)
{
    block->header.shared[block->header.shared_count].id = block->header.shared_count;
    return describe(&block->shared[block->header.shared_count++], type, shape);
}

void block_result(struct block *block, enum isa_dtype type, size_t elements)
{
    open_binding(&block->header, false)->capacity = capacity_for(type, elements);
    block->header.destination_count++;
}

/* A shortcut that does a block must give what the engine has given, on a second pass too. */
static void check_shortcut(const struct core_work *work, enum isa_rule rule)
{
    static _Alignas(64) uint8_t result[ISA_TILE_MAX];
    const size_t capacity = work->result[0].desc.capacity;
    struct core_shortcut shortcut;

    core_shortcut_make(work, &shortcut);
    for (int again = 0; shortcut.run && again < 2; again++) {
        struct core_pass pass = {.result = {memset(result, ISA_POISON, capacity)}};

        for (unsigned i = 0; i < work->header->source_count; i++)
            pass.source[i] = work->source[i].data;
        memcpy(pass.gpr, work->in->gpr, sizeof(pass.gpr));
        host_mode_disturb();

        const bool done = shortcut.run(&shortcut, &pass);

        assert_true(host_mode_restore());
        if (!done)
            return;
        assert_int_equal(rule, ISA_OK);
        assert_int_equal(memcmp(result, work->result[0].data, capacity), 0);
        assert_int_equal(pass.numeric_flags, work->numeric_flags);
    }
}

static enum isa_rule execute(struct block *block, const struct isa_plan *plan)
{
    static struct core_scratch scratch;
    struct core_work work = {.header = &block->header, .in = &block->in, .scratch = &scratch};
    enum isa_rule rule;

    for (unsigned i = 0; i < block->header.source_count; i++)
        work.source[i] = (struct core_tile){block->source[i].desc, block->source[i].data};
    for (unsigned i = 0; i < block->header.shared_count; i++)
        work.shared[i] = (struct core_tile){plan->shared_view[i], block->shared[i].data};
    for (unsigned i = 0; i < block->header.destination_count; i++) {
        block->result[i].desc = plan->result[i];
        memset(block->result[i].data, ISA_POISON, plan->result[i].capacity);
        work.result[i] = (struct core_tile){plan->result[i], block->result[i].data};
    }
    host_mode_disturb();
    rule = engines[block->header.operation->family](&work);
    assert_true(host_mode_restore());
    block->flags = work.numeric_flags;
    if (!block->header.shared_count)
        check_shortcut(&work, rule);
    return rule;
}

enum isa_rule block_run(struct block *block)
{
    static struct isa_shared registers[ISA_SHARED_BINDINGS];
    enum isa_rule rule = isa_operation_check_header(&block->header);
    struct isa_plan plan;

    for (unsigned i = 0; i < block->header.source_count; i++)
        block->in.source[i] = &block->source[i].desc;
    for (unsigned i = 0; i < block->header.shared_count; i++) {
        registers[i] = (struct isa_shared){block->shared[i].desc, ISA_ALL_PES, true};
        block->in.shared[i] = &registers[i];
    }
    if (!rule)
        rule = isa_operation_plan(&block->in, &plan);
    return rule ? rule : execute(block, &plan);
}

uint64_t block_get(const struct block_tile *tile, size_t row, size_t col)
{
    return num_load(tile->data, isa_dtype_bits(tile->desc.dtype), row * tile->desc.columns + col);
}

void block_set(struct block_tile *tile, size_t row, size_t col, uint64_t value)
{
    num_store(tile->data, isa_dtype_bits(tile->desc.dtype), row * tile->desc.columns + col, value);
}
