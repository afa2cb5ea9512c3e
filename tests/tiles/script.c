/* SPDX-License-Identifier: MIT */
#include "tests/tiles/script.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/numerics/packed.h"
#include "isa/form.h"

static void begin(struct script *script)
{
    script->length = 0;
    script->next_gpr = ISA_REG_A0;
    script->next_address = SCRIPT_VALUES;
}

int script_setup(void **state)
{
    struct script *script = calloc(1, sizeof(*script));

    if (!script)
        return -1;
    script->rig = rig_new(NULL);
    begin(script);
    *state = script;
    return 0;
}

int script_teardown(void **state)
{
    struct script *script = *state;

    rig_free(script->rig);
    free(script);
    return 0;
}

__attribute__((format(printf, 2, 3))) static void emit(struct script *script, const char *format,
                                                       ...)
{
    size_t room = sizeof(script->text) - script->length;
    va_list args;

    va_start(args, format);
    size_t length = vsnprintf(script->text + script->length, room, format, args);
    va_end(args);
    assert_true(length < room);
    script->length += length;
}

const char *script_engine_name(enum isa_engine engine)
{
    static const char *const names[] = {"VEC", "SFU", "TLSU", "CUBE"};

    return names[engine];
}

static void emit_start(struct script *script, const struct block *block)
{
    const struct isa_operation *op = &isa_operations[block->op];
    const char *suffix = strchr(op->name, '_');

    if (op->engine == ISA_ENGINE_VEC || op->engine == ISA_ENGINE_SFU)
        emit(script, "BSTART.%s %s,", script_engine_name(op->engine), op->name);
    else if (suffix)
        emit(script, "BSTART.%.*s.%s", (int)(suffix - op->name), op->name, suffix + 1);
    else
        emit(script, "BSTART.%s", op->name);
    emit(script, " %s\n", isa_dtype_name(block->type));
}

static void emit_gprs(struct script *script, const struct block *block)
{
    for (unsigned i = 0; i < block->gprs; i++) {
        assert_true(script->next_gpr < ISA_GPRS);
        rig_set(script->rig, script->next_gpr, block->gpr[i]);
        emit(script, "%s%s", i ? ", " : "B.IOR ", isa_register_name(script->next_gpr++));
    }
    emit(script, "\n");
}

static void emit_bindings(struct script *script, const struct block *block)
{
    struct isa_arity arity = isa_operations[block->op].arity;
    unsigned age = arity.sources;

    for (; age > 2; age -= 2)
        emit(script, "B.IOT t#%u, t#%u, mask=1111\n", age, age - 1);
    if (!age && !arity.results)
        return;
    emit(script, "B.IOT %smask=1111", age == 2 ? "t#2, t#1, " : age ? "t#1, " : "");
    if (arity.results == 2)
        emit(script, ", ->t<%uB>\nB.IOT mask=1111", block->size);
    emit(script, ", last");
    if (arity.results)
        emit(script, ", ->t<%uB>", arity.results == 2 ? block->second_size : block->size);
}

void script_add(struct script *script, struct block block)
{
    unsigned lb[] = {block.columns, block.rows, block.width};

    block.size = block.size ?: ISA_TILE_MIN;
    block.second_size = block.second_size ?: block.size;
    emit_start(script, &block);
    if (block.datr)
        emit(script, "B.DATR %s\n", block.datr);
    if (isa_operations[block.op].engine == ISA_ENGINE_CUBE)
        emit(script, "B.FPATR 0, 0, 0, 0, 0, 0, 0\n");
    for (unsigned i = 0; i < COUNT(lb); i++)
        if (lb[i])
            emit(script, "B.DIM zero, %u, ->LB%u\n", lb[i] % SCRIPT_ZERO, i);
    emit_gprs(script, &block);
    if (block.bindings)
        emit(script, "%s", block.bindings);
    else
        emit_bindings(script, &block);
    emit(script, "\nBSTOP\n");
}

void script_load(struct script *script, struct block block, const void *values)
{
    size_t stride = (block.columns * isa_dtype_bits(block.type) + 7) / 8,
           size = stride * block.rows;
    uint8_t *memory = script->rig->data + script->next_address;

    assert_true(script->next_address + size <= RIG_DATA_SIZE);
    if (values)
        memcpy(memory, values, size);
    else
        memset(memory, 0, size);
    block.op = ISA_OP_TLOAD;
    block.gprs = 2;
    block.gpr[0] = script->next_address;
    block.gpr[1] = stride;
    script->next_address += (size + 7) / 8 * 8;
    script_add(script, block);
}

enum isa_rule script_run(struct script *script)
{
    rig_assemble(script->rig, "%s", script->text);
    begin(script);
    return rig_run(script->rig);
}

const struct core_tile *script_tile(const struct script *script, unsigned age)
{
    return rig_tile(script->rig, 0, 0, age);
}

uint64_t script_payload(const struct script *script, unsigned age, size_t index)
{
    const struct core_tile *tile = script_tile(script, age);

    return num_load(tile->data, isa_dtype_bits(tile->desc.dtype), index);
}

uint64_t script_result(const struct script *script, unsigned row, unsigned column)
{
    return script_payload(script, 1, row * script_tile(script, 1)->desc.columns + column);
}
