/* SPDX-License-Identifier: MIT */
#include "tests/fuzz/tape.h"

#include "isa/form.h"
#include "isa/ops/cube.h"
#include "tests/count.h"

#define STATEMENTS_MAX 24
#define STATEMENT_ROOM 256
#define SELDOM         0xfa
#define THREAD_ID      0x26

#define PUT(tape, form, ...)                                       \
    put(tape, form, (const struct isa_field_value[]){__VA_ARGS__}, \
        sizeof((struct isa_field_value[]){__VA_ARGS__}) / sizeof(struct isa_field_value))
#define ONE_OF(tape, ...) \
    ((const int64_t[]){__VA_ARGS__})[take(tape) % COUNT(((const int64_t[]){__VA_ARGS__}))]

struct tape {
    const uint8_t *next, *end;
    uint8_t *code;
    size_t size;
    /* What tile blocks have in common until a statement changes it. */
    unsigned dtype, lb[ISA_LBS], size_code, mask;

    size_t start[STATEMENTS_MAX + 1], count;
    struct {
        enum isa_form_id form; /* ISA_FORM_COUNT for a statement that is no branch */
        unsigned target;
    } branch[STATEMENTS_MAX];
};

static unsigned take(struct tape *tape)
{
    return tape->next < tape->end ? *tape->next++ : 0;
}

static bool seldom(struct tape *tape)
{
    return take(tape) >= SELDOM;
}

static unsigned usually(struct tape *tape, unsigned usual, unsigned limit)
{
    unsigned choice = take(tape);

    return seldom(tape) ? choice % limit : usual;
}

static void append(struct tape *tape, const struct isa_insn *insn)
{
    isa_insn_store(insn, tape->code + tape->size);
    tape->size += insn->length;
}

static void put(struct tape *tape, enum isa_form_id form, const struct isa_field_value *fields,
                size_t count)
{
    struct isa_insn insn;

    if (isa_encode(form, fields, count, &insn, NULL) == ISA_ENCODE_OK)
        append(tape, &insn);
}

/* Its fields are the tape's bits, which may be reserved values. */
static void put_any(struct tape *tape, enum isa_form_id form)
{
    struct isa_insn insn = {.length = isa_forms[form].format->length};

    for (unsigned i = 0; i < insn.length; i++)
        insn.bits |= (uint64_t)take(tape) << 8 * i;
    insn.bits = isa_forms[form].opcode | (insn.bits & ~isa_form_mask(form));
    append(tape, &insn);
}

static unsigned gpr(struct tape *tape)
{
    return ISA_REG_A0 + take(tape) % 4;
}

static unsigned mostly_zero(struct tape *tape)
{
    unsigned other = gpr(tape);

    return seldom(tape) ? other : ISA_REG_ZERO;
}

static unsigned some_type(struct tape *tape)
{
    return usually(tape,
                   ONE_OF(tape, ISA_FP32, ISA_FP32, ISA_U32, ISA_S32, ISA_FP16, ISA_S8, ISA_TF32),
                   ISA_DTYPE_CODES);
}

static void put_start(struct tape *tape, const struct isa_operation *operation, unsigned function)
{
    unsigned dtype = usually(tape, tape->dtype, ISA_DTYPE_CODES);
    enum isa_form_id form = operation->engine == ISA_ENGINE_TLSU   ? ISA_FORM_BSTART_TLOAD
                            : operation->engine == ISA_ENGINE_CUBE ? ISA_FORM_BSTART_TMATMUL
                                                                   : ISA_FORM_BSTART_TEPL;

    append(tape,
           &(struct isa_insn){isa_forms[form].opcode | function << 20 | dtype << 27, form, 4});
}

static void put_attributes(struct tape *tape, const struct isa_operation *operation)
{
    bool needs_datr =
        operation->family == ISA_FAMILY_QUANTIZE || operation->id == ISA_OP_THISTOGRAM;

    if (seldom(tape))
        put_any(tape, ISA_FORM_B_CATR);
    if ((take(tape) % 8 == 7) != needs_datr)
        PUT(tape, ISA_FORM_B_DATR,
            {ISA_F_DATA_TYPE, needs_datr || operation->id == ISA_OP_TCVT
                                  ? some_type(tape)
                                  : usually(tape, ISA_DTYPE_NONE, 32)},
            {ISA_F_LAYOUT, usually(tape, 0, 32)}, {ISA_F_PAD, usually(tape, 0, 4)},
            {ISA_F_CANONICALIZE, seldom(tape)}, {ISA_F_RMODE, usually(tape, 0, 8)});
    if (operation->engine == ISA_ENGINE_CUBE)
        PUT(tape, ISA_FORM_B_FPATR, {ISA_F_PRE_QUANT, usually(tape, 0, 40)},
            {ISA_F_RELU, usually(tape, 0, 4)}, {ISA_F_ROW_MAX, seldom(tape)},
            {ISA_F_ROW_MAX_INIT, seldom(tape)});
}

static void put_dimensions(struct tape *tape, const struct isa_operation *operation)
{
    bool takes_none = operation->family == ISA_FAMILY_SORT || operation->id == ISA_OP_GMOV ||
                      operation->id == ISA_OP_THISTOGRAM;

    for (unsigned lb = 0; lb < ISA_LBS; lb++)
        if (seldom(tape) == takes_none)
            PUT(tape, ISA_FORM_B_DIM_LB0 + lb, {ISA_F_SRC0, mostly_zero(tape)},
                {ISA_F_IMM, usually(tape, tape->lb[lb], 9)});
}

static void put_locals(struct tape *tape, unsigned mask, unsigned sources, unsigned results)
{
    static const enum isa_form_id forms[3][2] = {
        {ISA_FORM_B_IOT_DST, ISA_FORM_B_IOT_DST},
        {ISA_FORM_B_IOT_SRC, ISA_FORM_B_IOT_SRC_DST},
        {ISA_FORM_B_IOT_SRC2, ISA_FORM_B_IOT_SRC2_DST},
    };

    while (sources || results) {
        struct isa_field_value fields[6] = {{ISA_F_PE_MASK, mask}};
        unsigned count = 1, here = sources < 2 ? sources : 2;
        unsigned age = take(tape) % 2;
        bool has_result = here == sources && results;

        for (unsigned i = 0; i < here; i++)
            fields[count++] =
                (struct isa_field_value){ISA_F_SRC_TILE0 + i, usually(tape, age ^ i, 64)};
        if (has_result) {
            fields[count++] = (struct isa_field_value){ISA_F_DST_TILE, usually(tape, 0, ISA_HANDS)};
            fields[count++] =
                (struct isa_field_value){ISA_F_TSIZE, usually(tape, tape->size_code - 1, 7) + 1};
        }
        sources -= here;
        results -= has_result;
        fields[count++] = (struct isa_field_value){ISA_F_LAST, !sources && !results};
        put(tape, forms[here][has_result], fields, count);
    }
}

static void put_tile_block(struct tape *tape, const struct isa_operation *operation, bool shared)
{
    unsigned function = operation->selector, mask = usually(tape, tape->mask, 16);
    unsigned sources = usually(tape, operation->arity.sources, 6);
    unsigned results = usually(tape, operation->arity.results, 3);

    if (shared && operation->id == ISA_OP_TMOV)
        function = ISA_TMOV_INSERT + take(tape) % 4;
    else if (shared && operation->id == ISA_OP_TSTORE && take(tape) % 2)
        function = ISA_TSTORE_PART;

    bool writes = shared && (operation->id == ISA_OP_TLOAD ||
                             (operation->id == ISA_OP_TMOV && function <= ISA_TMOV_PUBLISH));

    put_start(tape, operation, function);
    put_attributes(tape, operation);
    put_dimensions(tape, operation);
    if (seldom(tape) == !operation->arity.gprs)
        PUT(tape, ISA_FORM_B_IOR,
            {ISA_F_SRC0, operation->engine == ISA_ENGINE_TLSU ? mostly_zero(tape) : gpr(tape)},
            {ISA_F_SRC1, mostly_zero(tape)});
    if (shared)
        PUT(tape, ISA_FORM_B_IOS, {ISA_F_SHARED_ID, usually(tape, 0, 2)}, {ISA_F_PE_MASK, mask},
            {ISA_F_TSIZE, writes ? tape->size_code : 0});
    put_locals(tape, mask, sources - (shared && !writes && sources), writes ? 0 : results);
}

static void put_constant(struct tape *tape, unsigned destination)
{
    PUT(tape, ISA_FORM_C_BSTART_STD, {ISA_F_TRANSFER, ISA_BR_FALL});
    PUT(tape, ISA_FORM_HL_LIS, {ISA_F_DST, destination},
        {ISA_F_IMM, ONE_OF(tape, 0, 1, 2, 3, 4, 8, 64, 94, 256, -1, 0x10001, 0x3f800000)});
}

/* The branch itself is written once every statement has its place. */
static void put_branch(struct tape *tape)
{
    enum isa_form_id form = ONE_OF(tape, ISA_FORM_BSTART_COND, ISA_FORM_BSTART_COND,
                                   ISA_FORM_BSTART_DIRECT, ISA_FORM_BSTART_CALL);

    tape->branch[tape->count].form = form;
    tape->branch[tape->count].target = take(tape);
    put(tape, form, NULL, 0);
    if (form != ISA_FORM_BSTART_COND)
        return;

    unsigned counter = gpr(tape);

    PUT(tape, ISA_FORM_SUBI, {ISA_F_DST, counter}, {ISA_F_SRC_L, counter},
        {ISA_F_IMM, take(tape) % 2});
    PUT(tape, ISA_FORM_SETC_GEI, {ISA_F_SRC_L, counter}, {ISA_F_IMM, 1 + take(tape) % 3});
}

static void put_scalar_block(struct tape *tape)
{
    put_any(tape, ONE_OF(tape, ISA_FORM_C_BSTART_SYS, ISA_FORM_C_BSTART_SYS, ISA_FORM_C_BSTART_STD,
                         ISA_FORM_C_BSTART_FP, ISA_FORM_BSTART_STD_RET, ISA_FORM_B_HINT_TRACE));
    for (unsigned count = take(tape) % 4; count; count--) {
        unsigned high = take(tape);

        put_any(tape, (high << 8 | take(tape)) % ISA_FORM_COUNT);
    }
}

static void change_habits(struct tape *tape)
{
    tape->dtype = some_type(tape);
    tape->lb[0] = ONE_OF(tape, 4, 4, 4, 1, 3, 8);
    tape->lb[1] = ONE_OF(tape, 4, 4, 1, 1, 3, 16);
    tape->lb[2] = isa_physical_columns(tape->lb[0]);
    tape->size_code = usually(tape, 2, 7) + 1;
    tape->mask = usually(tape, ISA_ALL_PES, 16);
}

/* Two tiles and four constants, for the statements to use. */
static void put_opening(struct tape *tape)
{
    struct tape zeros;

    change_habits(tape);
    for (unsigned i = 0; i < 4; i++)
        put_constant(tape, ISA_REG_A0 + i);
    zeros = *tape;
    zeros.next = zeros.end;
    put_tile_block(&zeros, &isa_operations[ISA_OP_TLOAD], false);
    put_tile_block(&zeros, &isa_operations[ISA_OP_TLOAD], false);
    tape->size = zeros.size;
}

static void put_statement(struct tape *tape)
{
    switch (take(tape) % 16) {
    case 0:
        put_tile_block(tape, &isa_operations[ISA_OP_TLOAD], false);
        break;
    case 1:
    case 2:
    case 3:
        put_tile_block(tape,
                       &isa_operations[ONE_OF(tape, ISA_OP_TLOAD, ISA_OP_TMOV, ISA_OP_TSTORE,
                                              ISA_OP_TMOV, ISA_OP_TMATMUL)],
                       true);
        break;
    case 4:
        put_constant(tape, gpr(tape));
        break;
    case 5:
        put_branch(tape);
        break;
    case 6:
        put_scalar_block(tape);
        break;
    case 7:
        change_habits(tape);
        break;
    case 8:
        put(tape, ISA_FORM_C_BSTART_SYS, NULL, 0);
        PUT(tape, ISA_FORM_SSRGET, {ISA_F_SYSREG, THREAD_ID}, {ISA_F_DST, gpr(tape)});
        break;
    case 9: /* this one joins the block before it */
        put_any(tape, ONE_OF(tape, ISA_FORM_C_BSTOP, ISA_FORM_C_MOVI, ISA_FORM_ADDI, ISA_FORM_ADDW,
                             ISA_FORM_SLLIW, ISA_FORM_B_IOT_SRC, ISA_FORM_B_IOS, ISA_FORM_MSET,
                             ISA_FORM_MCOPY, ISA_FORM_FENTRY, ISA_FORM_FRET_RA, ISA_FORM_ACRC));
        break;
    default:
        put_tile_block(tape, &isa_operations[take(tape) % ISA_OPERATION_COUNT], false);
    }
}

static void aim_branches(struct tape *tape)
{
    for (size_t i = 0; i < tape->count; i++) {
        enum isa_form_id form = tape->branch[i].form;
        size_t target = tape->start[tape->branch[i].target % (tape->count + 1)];
        int64_t halfwords = ((int64_t)target - (int64_t)tape->start[i]) / 2;

        tape->size = tape->start[i];
        if (tape->branch[i].form == ISA_FORM_BSTART_CALL)
            PUT(tape, form, {ISA_F_IMM, halfwords}, {ISA_F_RETURN, 1});
        else if (form != ISA_FORM_COUNT)
            PUT(tape, form, {ISA_F_IMM, halfwords});
    }
}

size_t tape_write_program(const uint8_t *bytes, size_t count, uint8_t code[TAPE_CODE_MAX])
{
    struct tape tape = {bytes, bytes + count, code};

    put_opening(&tape);
    for (; tape.next < tape.end && tape.count < STATEMENTS_MAX &&
           tape.size < TAPE_CODE_MAX - STATEMENT_ROOM;
         tape.count++) {
        tape.start[tape.count] = tape.size;
        tape.branch[tape.count].form = ISA_FORM_COUNT;
        put_statement(&tape);
    }
    put(&tape, ISA_FORM_C_BSTART_SYS, NULL, 0);
    put(&tape, ISA_FORM_C_BSTOP, NULL, 0);

    size_t size = tape.start[tape.count] = tape.size;

    aim_branches(&tape);
    return size;
}
