/* SPDX-License-Identifier: MIT */
#include "core/exec/code.h"

#include <stdlib.h>
#include <string.h>

#include "core/exec/solo.h"

#define RUN_MAX 64 /* instructions in one body step */
/* A program's chunks double in size, so that a small one takes little. */
#define CHUNK_MIN (4u << 10)
#define CHUNK_MAX (64u << 10)
/* A program has a hash bucket for so many bytes of its code, up to a limit. */
#define BUCKET_BYTES 8
#define BUCKETS_MAX  16384

struct core_code_chunk {
    struct core_code_chunk *next;
    size_t size, used;
    _Alignas(16) uint8_t bytes[];
};

/* The part of one page that lies in the code. */
struct core_code_page {
    struct core_code_page *next;
    uint64_t address;
    size_t size;
    uint8_t bytes[];
};

struct fetched {
    struct isa_insn insn;
    enum isa_role role;
    enum isa_rule rule;
    uint64_t unreachable;
};

static uint64_t code_end(const struct core_code *code)
{
    return code->port->code_address + code->port->code_size;
}

static const uint8_t *executable(const struct core_code *code, uint64_t address)
{
    const struct core_memory *memory = code->port->memory;
    size_t offset = address % CORE_PAGE_SIZE, size = CORE_PAGE_SIZE;
    const uint8_t *page = memory->page(memory->opaque, address - offset, CORE_EXECUTE, &size);

    return page ? page + offset : NULL;
}

static void empty(struct core_code *code, struct core_program *program)
{
    for (struct core_code_chunk *next; program->chunks; program->chunks = next) {
        next = program->chunks->next;
        free(program->chunks);
    }
    code->bytes -= program->bytes;
    *program = (struct core_program){program->address, program->size, program->last_use};
    if (program == code->current)
        code->stale = false;
}

void core_code_flush(struct core_code *code)
{
    for (unsigned i = 0; i < CORE_CODE_PROGRAMS; i++)
        empty(code, &code->program[i]);
}

void core_code_revalidate(struct core_code *code)
{
    const struct core_code_page *page = code->current->pages;

    for (; page && !code->stale; page = page->next) {
        const uint8_t *host = executable(code, page->address);

        code->stale = !host || memcmp(host, page->bytes, page->size) != 0;
    }
    if (code->stale)
        empty(code, code->current);
    code->port->code_written = false;
}

/* The program with this range, or else the one that has gone unused for longest. */
static struct core_program *place_of(struct core_code *code, uint64_t address, uint64_t size)
{
    struct core_program *oldest = code->program;

    for (unsigned i = 0; i < CORE_CODE_PROGRAMS; i++) {
        struct core_program *program = &code->program[i];

        if (program->address == address && program->size == size)
            return program;
        if (program->last_use < oldest->last_use)
            oldest = program;
    }
    empty(code, oldest);
    oldest->address = address;
    oldest->size = size;
    return oldest;
}

void core_code_select(struct core_code *code)
{
    if (code->path != num_path())
        core_code_flush(code);
    code->path = num_path();
    if (code->stale)
        empty(code, code->current);
    code->current = place_of(code, code->port->code_address, code->port->code_size);
    code->current->last_use = ++code->uses;
    core_code_revalidate(code);
}

/* Empties the other programs, oldest first, until the cache is within its limit. */
static void make_room(struct core_code *code)
{
    while (code->bytes > CORE_CODE_BYTES && code->bytes > code->current->bytes) {
        struct core_program *oldest = code->current;

        for (unsigned i = 0; i < CORE_CODE_PROGRAMS; i++)
            if (code->program[i].bytes && code->program[i].last_use < oldest->last_use)
                oldest = &code->program[i];
        empty(code, oldest);
    }
    code->stale |= code->bytes > CORE_CODE_BYTES;
}

static void *allocate(struct core_code *code, size_t size)
{
    struct core_program *program = code->current;
    struct core_code_chunk *chunk = program->chunks;

    size = (size + 15) & ~(size_t)15;
    if (!chunk || size > chunk->size - chunk->used) {
        size_t room = size + (program->bytes < CHUNK_MAX ? program->bytes + CHUNK_MIN : CHUNK_MAX);

        chunk = malloc(sizeof(*chunk) + room);
        if (!chunk)
            return NULL;
        *chunk = (struct core_code_chunk){program->chunks, room};
        program->chunks = chunk;
        program->bytes += room;
        code->bytes += room;
        make_room(code);
    }
    chunk->used += size;
    return chunk->bytes + chunk->used - size;
}

void *core_code_keep(struct core_code *code, const void *object, size_t size)
{
    void *copy = allocate(code, size);

    return copy ? memcpy(copy, object, size) : NULL;
}

static enum isa_rule copy_page(struct core_code *code, uint64_t address)
{
    struct core_program *program = code->current;
    uint64_t start = address - address % CORE_PAGE_SIZE;

    if (start < code->port->code_address)
        start = code->port->code_address;

    size_t size = CORE_PAGE_SIZE - start % CORE_PAGE_SIZE;
    const uint8_t *host = executable(code, start);

    if (size > code_end(code) - start)
        size = code_end(code) - start;
    if (!host)
        return ISA_RULE_CODE_PAGE;

    struct core_code_page *page = allocate(code, sizeof(*page) + size);

    if (!page)
        return ISA_RULE_OUT_OF_MEMORY;
    *page = (struct core_code_page){program->pages, start, size};
    memcpy(page->bytes, host, size);
    program->pages = page;
    code->stale |= ++program->page_count > CORE_CODE_PAGES;
    return ISA_OK;
}

/* Appends the code from `address` to `bytes`, up to ISA_MAX_LENGTH in all or the page's end. */
static enum isa_rule read_code(struct core_code *code, uint64_t address, uint8_t *bytes,
                               size_t *size)
{
    const struct core_code_page *page = code->current->pages;

    while (page && address - page->address >= page->size)
        page = page->next;
    if (!page) {
        enum isa_rule rule = copy_page(code, address);

        if (rule)
            return rule;
        page = code->current->pages;
    }

    size_t offset = address - page->address, part = page->size - offset;

    if (part > ISA_MAX_LENGTH - *size)
        part = ISA_MAX_LENGTH - *size;
    memcpy(bytes + *size, page->bytes + offset, part);
    *size += part;
    return ISA_OK;
}

/*
 * Decodes the instruction at `pc`, which is inside the code. A page that cannot be read is a fault
 * only if the instruction reaches into it.
 */
static struct fetched fetch(struct core_code *code, uint64_t pc)
{
    struct fetched fetched = {0};
    enum isa_rule unreadable = ISA_OK;
    uint8_t bytes[ISA_MAX_LENGTH] = {0};
    size_t size = 0;

    while (!unreadable && size < ISA_MAX_LENGTH && pc + size < code_end(code))
        unreadable = read_code(code, pc + size, bytes, &size);
    fetched.rule = isa_block_decode(bytes, size, &fetched.insn, &fetched.role);
    if (unreadable && fetched.rule == ISA_RULE_TRUNCATED_INSTRUCTION) {
        fetched.rule = unreadable;
        fetched.unreachable = unreadable == ISA_RULE_CODE_PAGE ? pc + size : 0;
    }
    /*
     * Do not keep a fetch fault: the page may be mapped by the next slice, and revalidation has no
     * copy of it to compare.
     */
    code->stale |= unreadable != ISA_OK;
    code->decoded++;
    return fetched;
}

static bool decode_body(struct core_code *code, struct core_step *step, struct fetched next)
{
    struct core_uop uops[RUN_MAX + CORE_RUN_END_UOPS];

    step->kind = CORE_STEP_BODY;
    step->end = step->pc;
    step->count = 0;
    do {
        bool last = core_scalar_translate(&next.insn, step->end, &uops[step->count++]);

        step->end += next.insn.length;
        if (last || step->count == RUN_MAX || step->end == code_end(code))
            break;
        next = fetch(code, step->end);
    } while (!next.rule && next.role == ISA_ROLE_BODY);
    core_scalar_seal(uops, step->count, step->end);
    step->uops = core_code_keep(code, uops, core_run_size(step->count));
    return step->uops;
}

/*
 * Decodes the header's commands. Returns whether a scalar instruction follows them, which begins a
 * body.
 */
static bool decode_commands(struct core_code *code, struct core_step *step,
                            struct isa_header *header)
{
    while (step->end != code_end(code)) {
        struct fetched next = fetch(code, step->end);

        if (!next.rule && next.role != ISA_ROLE_HEADER && next.role != ISA_ROLE_NOTHING)
            return next.role == ISA_ROLE_BODY;
        step->rule = next.rule ? next.rule : isa_header_add(header, &next.insn);
        step->unreachable = next.unreachable;
        if (step->rule)
            break;
        step->end += next.insn.length;
        step->count++;
    }
    return false;
}

/* Out of memory, it leaves the block to be opened without a chain. */
static void find_first_run(struct core_code *code, struct core_step *start)
{
    start->first_cycles = start->count;
    if (start->block.flags & ISA_BLOCK_BODY) {
        const struct core_step *body = core_code_step(code, start->end);

        start->first_run = body->uops;
        start->first_cycles += body->count;
    } else {
        struct core_uop empty_run[CORE_RUN_END_UOPS];

        core_scalar_seal(empty_run, 0, start->end);
        start->first_run = core_code_keep(code, empty_run, core_run_size(0));
    }
}

static bool keep_tile_block(struct core_code *code, struct core_step *start,
                            const struct isa_header *header)
{
    struct core_solo_block *block = allocate(code, sizeof(*block));

    if (!block)
        return false;
    block->header = *header;
    start->header = &block->header;
    start->planner = &block->planner;
    start->first_cycles = start->count;

    struct core_uop *run = core_solo_init(block, start->end);

    if (start->block.flags == ISA_BLOCK_OPEN)
        start->first_run = run;
    return true;
}

static bool decode_start(struct core_code *code, struct core_step *step,
                         const struct isa_insn *insn)
{
    struct isa_header header;

    isa_header_open(&header, insn, step->pc);

    bool has_body = decode_commands(code, step, &header);
    bool taken = header.transfer != ISA_TRANSFER_FALL && header.transfer != ISA_TRANSFER_COND;

    if (!step->rule)
        step->rule = isa_header_finish(&header);
    step->kind = CORE_STEP_START;
    step->block = (struct isa_block_state){
        .address = step->pc,
        .target = header.target,
        .kind = header.kind,
        .transfer = header.transfer,
        .attributes = header.attributes,
        .flags = ISA_BLOCK_OPEN | (taken ? ISA_BLOCK_TAKEN : 0) | (has_body ? ISA_BLOCK_BODY : 0),
    };
    if (!step->rule && core_block_is_plain(&step->block) && header.transfer < ISA_TRANSFER_CALL)
        find_first_run(code, step);
    step->planner = NULL;
    if (!step->rule && isa_header_has_work(&header))
        return keep_tile_block(code, step, &header);
    step->header = core_code_keep(code, &header, sizeof(header));
    return step->header;
}

/* False if out of memory. */
static bool decode_instruction(struct core_code *code, struct core_step *step)
{
    struct fetched first = fetch(code, step->pc);

    step->rule = first.rule;
    step->unreachable = first.unreachable;
    if (first.rule)
        return true;
    if (first.role == ISA_ROLE_HEADER) {
        step->rule = ISA_RULE_OUTSIDE_HEADER;
        return true;
    }
    step->end = step->pc + first.insn.length;
    step->count = 1;
    step->insn = first.insn;
    if (first.role == ISA_ROLE_START)
        return decode_start(code, step, &first.insn);
    if (first.role == ISA_ROLE_BODY)
        return decode_body(code, step, first);
    step->kind = first.role == ISA_ROLE_STOP       ? CORE_STEP_STOP
                 : first.role == ISA_ROLE_TEMPLATE ? CORE_STEP_TEMPLATE
                                                   : CORE_STEP_NOTHING;
    return true;
}

static struct core_step *decode(struct core_code *code, uint64_t pc)
{
    struct core_step step = {.pc = pc, .end = pc, .kind = CORE_STEP_FAULT};

    if (pc == code_end(code))
        step.kind = CORE_STEP_END;
    else if (pc % 2)
        step.rule = ISA_RULE_ODD_TARGET;
    else if (pc - code->port->code_address >= code->port->code_size)
        step.rule = ISA_RULE_PC_OUTSIDE_CODE;
    else if (!decode_instruction(code, &step))
        return NULL;
    return core_code_keep(code, &step, sizeof(step));
}

/* False if out of memory. */
static bool make_buckets(struct core_code *code, struct core_program *program)
{
    unsigned count = 1;

    while (count < BUCKETS_MAX && count <= program->size / BUCKET_BYTES)
        count *= 2;
    program->buckets = allocate(code, count * sizeof(struct core_step *));
    if (!program->buckets)
        return false;
    memset(program->buckets, 0, count * sizeof(struct core_step *));
    program->bucket_mask = count - 1;
    return true;
}

static struct core_step *out_of_memory(struct core_code *code, uint64_t pc)
{
    code->stale = true;
    code->scratch = (struct core_step){
        .pc = pc, .end = pc, .kind = CORE_STEP_FAULT, .rule = ISA_RULE_OUT_OF_MEMORY};
    return &code->scratch;
}

struct core_step *core_code_step(struct core_code *code, uint64_t pc)
{
    struct core_program *program = code->current;

    if (!program->buckets && !make_buckets(code, program))
        return out_of_memory(code, pc);

    struct core_step **bucket = &program->buckets[pc / BUCKET_BYTES & program->bucket_mask];
    struct core_step *step = *bucket;

    while (step && step->pc != pc)
        step = step->chain;
    if (step)
        return step;
    step = decode(code, pc);
    if (!step)
        return out_of_memory(code, pc);
    step->chain = *bucket;
    *bucket = step;
    return step;
}
