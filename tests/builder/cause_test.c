/* SPDX-License-Identifier: MIT */
/* A broken rule is explained by its one cause: by the validator, by a trap and by the builder. */
#include <stdlib.h>

#include "tests/builder/fixture.h"

#define DIMS(columns, rows) "B.DIM LB0, " #columns "; B.DIM LB1, " #rows "; "
#define TO(size)            "mask=1111, last, ->t<" #size ">\n"
#define SET(gpr, value)     "BSTART.STD; hl.lis " #value ", ->" #gpr "\n"
#define FILL(type, columns, rows, value) \
    SET(a2, value) "BSTART.VEC TEXPANDS, " #type "; " DIMS(columns, rows) "B.IOR a2; B.IOT " TO(1KB)
#define TILE(type)      FILL(type, 4, 4, 0)
#define VEC(name, type) "BSTART.TEPL " #name ", " #type "; " DIMS(4, 4)
#define ONE             "B.IOT t#1, " TO(1KB)
#define TWO             "B.IOT t#2, t#1, " TO(1KB)
#define PREDICATE       TILE(U32) VEC(TCMPS, U32) ONE
#define PRODUCT(name, fpatr) \
    "BSTART." #name " FP32; B.FPATR " fpatr "; " DIMS(4, 4) "B.DIM LB2, 4; "
#define PLAIN "0, 0, 0, 0, 0, 0, 0"
#define THREE "B.IOT t#3, t#2, mask=1111; " ONE
#define SHARED \
    "BSTART.TLOAD U8; " DIMS(4, 4) "B.DIM LB2, 4; B.IOR a0; B.IOS mask=1111, ->S1<128B>\n"
#define IMG2COL TILE(FP32) VEC(TIMG2COL, FP32) ONE

enum known {
    STATIC,
    AT_RUN_TIME
};

/* clang-format off */
static const struct example {
    const char *rule, *cause, *source;
    enum known known;
    unsigned pes;
} examples[] = {
    {"DESTINATION_SHAPE",
     "64 rows of 64 FP32 columns need 16384 bytes (16 KiB), and the destination has 8192 bytes",
     "BSTART.VEC TEXPANDS, FP16; " DIMS(64, 64) "B.IOT " TO(8KB)
     "BSTART.TMATMUL FP16; B.FPATR " PLAIN "; " DIMS(64, 64)
     "B.DIM LB2, 64; B.IOT t#1, t#1, " TO(8KB)},
    {"DESTINATION_SHAPE", "a power of two, and 24 is not; 32 in LB2 would be right",
     "BSTART.TLOAD FP32; " DIMS(24, 4) "B.IOR a0; B.IOT " TO(512B)},
    {"DESTINATION_SHAPE", "24 valid columns are more than the 16 physical ones",
     "BSTART.TLOAD FP32; " DIMS(24, 4) "B.DIM LB2, 16; B.IOR a0; B.IOT " TO(512B)},
    {"OPERAND_SHAPE", "the valid rows of t#1 are 2, and the operation needs 4",
     FILL(U32, 4, 2, 0) VEC(TNOT, U32) ONE},
    {"OPERAND_SHAPE", "the valid columns of t#2 are 8,",
     FILL(U32, 8, 4, 0) TILE(U32) VEC(TADD, U32) TWO},
    {"OPERAND_SHAPE", "the physical columns of t#1 are 4, and the operation needs 8",
     TILE(U32) VEC(TNOT, U32) "B.DIM LB2, 8; " ONE},
    {"OPERAND_ROWS", "t#1 has 128 and the result 64, which would need a TSize of 2048 bytes",
     TILE(FP16) VEC(TCVT, FP16) "B.DATR FP32; " ONE},
    {"FRACTAL_SHAPE", "4 FP32 columns are 16 bytes",
     "BSTART.TLOAD FP32; B.DATR ND2ZN; " DIMS(4, 4) "B.IOR a0; B.IOT " TO(1KB)},
    {"FRACTAL_SHAPE", "a TSize of 128 bytes gives 4",
     "BSTART.TLOAD FP32; B.DATR ND2ZN; " DIMS(8, 4) "B.IOR a0; B.IOT " TO(128B)},
    {"SHARED_READ_SCHEMA", "the read is of S8, and the Shared register holds U8",
     SHARED "BSTART.TSTORE S8; B.IOR a0; B.IOS S1, mask=1111\n", STATIC, PTO_ALL_PES},
    {"SHARED_READ_SCHEMA", "the read is of 5x4, and the Shared register holds 4x4",
     SHARED "BSTART.TSTORE U8; " DIMS(4, 5) "B.IOR a0; B.IOS S1, mask=1111\n", STATIC, PTO_ALL_PES},
    {"SHARED_ROLE", "S1 is bound as a source, and this TLOAD needs a destination",
     "BSTART.TLOAD U8; " DIMS(4, 4) "B.DIM LB2, 4; B.IOS S1, mask=1000\n"},
    {"IOR_NO_OPERANDS", "TNOT consumes 0 GPRs, so operand 1 must be zero, and is a3",
     TILE(U32) VEC(TNOT, U32) "B.IOR a3; " ONE},
    {"DATA_TYPE_UNUSED", "DataType, which is FP16", TILE(U32) VEC(TNOT, U32) "B.DATR FP16; " ONE},
    {"SOURCE_COUNT", "TADD has 2 Local sources, and is given 1", TILE(U32) VEC(TADD, U32) ONE},
    {"TRANSFER_PREDICATE", "t#1 is a predicate, which TSTORE does not take",
     PREDICATE "BSTART.TSTORE U8; B.IOR a0; B.IOT t#1, mask=1111, last\n"},
    {"PREDICATE_REQUIRED", "t#2 holds U32 numbers", TILE(U32) TILE(U32) VEC(TSELS, U32) TWO},
    {"PEER_NUMBER", "GMOV's peer is 7",
     TILE(U32) SET(a3, 7) "BSTART.GMOV U32; B.IOR a3; " ONE, STATIC, PTO_ALL_PES},
    {"HISTOGRAM_BYTE", "counts byte 3",
     TILE(U16) TILE(U8) "BSTART.SFU THISTOGRAM, U16; B.DATR U32, byte3; " TWO},
    {"INDEX_TYPE", "the indices in t#1 are U8, and must be integers of at least 16 bits",
     TILE(U32) TILE(U8) VEC(TGATHER, U32) TWO},
    {"INDEX_SHAPE", "the valid rows of t#1 are 2",
     TILE(U32) FILL(U32, 4, 2, 0) VEC(TGATHER, U32) TWO},
    {"MASK_TYPE", "the mask in t#1 is FP32",
     TILE(U32) TILE(FP32) "BSTART.MGATHER.MASK U32; " DIMS(4, 4) "B.IOR a0; " TWO},
    {"SEQUENCE_ROWS", "LB1 is 4", VEC(TCI, U32) "B.IOT " TO(1KB)},
    {"FLAG_VALUE", "the orientation is 2",
     SET(a3, 2) VEC(TTRI, U32) "B.IOR zero, a3; B.IOT " TO(1KB)},
    {"RELU_SLOPE", "0x80000, and an FP19 has 19 bits",
     TILE(FP32) TILE(FP32) SET(a3, 0x80000) PRODUCT(TMATMUL, "0, 2, 0, 0, 0, 0, 0") "B.IOR a3; "
     TWO},
    {"CUBE_TYPE_PAIR", "A is FP32 and B is S8",
     "BSTART.TMATMUL FP32; B.DATR S8; B.FPATR " PLAIN "; " TWO},
    {"CUBE_SHARED_GROUPS", "binds 3 Shared registers",
     PRODUCT(TMATMUL, PLAIN) "B.IOS S1, mask=1111; B.IOS S2, mask=1111; B.IOS S3, mask=1111; B.IOT "
     TO(1KB), STATIC, PTO_ALL_PES},
    {"CUBE_ACCUMULATOR", "C must be FP32, and t#3 is S32",
     TILE(S32) TILE(FP32) TILE(FP32) PRODUCT(TMATMUL.ACC, PLAIN) THREE},
    {"CUBE_BIAS", "the bias must be 1 x N, here 1x4, and t#1 is 4x4",
     TILE(FP32) TILE(FP32) TILE(FP32) PRODUCT(TMATMUL.BIAS, PLAIN) THREE},
    {"CUBE_ROW_MAX_IN", "RowMaxIn must be M x 1, here 4x1",
     TILE(FP32) TILE(FP32) TILE(FP32) PRODUCT(TMATMUL, "0, 0, 0, 1, 0, 1, 0")
     "B.IOT t#3, t#2, mask=1111; B.IOT t#1, mask=1111, ->t<1KB>; B.IOT " TO(1KB)},
    {"MALFORMED_VALUE", "TF32 does not use the bits 0x1 of the scalar 0x3f800001",
     TILE(TF32) SET(a3, 0x3f800001) VEC(TADDS, TF32) "B.IOR a3; " ONE},
    {"EMPTY_SCALAR_QUEUE", "u#2 holds no value: its queue has 1",
     "BSTART.STD; addi zero, 1, ->u; addi u#2, 1, ->a1\n"},
    {"BLOCK_STATE_WORD", "LSRGET reads word 5", "BSTART.STD; lsrget 5, ->a1\n"},
    {"SERVICE_TYPE", "ACRC's request type is 9", "BSTART.SYS; acrc 9\n"},
    {"TRANSACTION_ESCAPE", "ebreak would leave a transaction",
     "BSTART.SYS; B.CATR atomic; ebreak 0\n"},
    {"CANNOT_MEET", "PE1", SHARED},
    {"CANNOT_MEET", "waits for PE1, which has finished",
     "BSTART.SYS; ssrget THREAD_ID, ->a2; BSTART COND, end; setc.eqi a2, 1\n" SHARED
     "BSTOP; end: BSTART.STD\n", AT_RUN_TIME, PTO_ALL_PES},
    {"FEATURE_MAP_FIELD", "the feature map's height is 0", IMG2COL, AT_RUN_TIME},
    {"FAR_ROUTE", "names core 9, and the device's cores are 0 to ",
     "BSTART.STD; B.CATR far\n", AT_RUN_TIME},
    {"TRANSACTION_LIMIT", "this instruction is one too many",
     "BSTART.STD; B.CATR atomic; again: j again\n", AT_RUN_TIME},
    {"TRANSACTION_LIMIT", "this store is one too many",
     "BSTART.STD; B.CATR atomic; again: sdi a0, [a0, 0]; addi a0, 16, ->a0; j again\n",
     AT_RUN_TIME},
    {"INDEX_RANGE", "a row index is -2, and the rows are 0 to 3, at row 0 and column 0 of t#1",
     TILE(U32) FILL(S32, 4, 4, -2) VEC(TGATHER, U32) TWO, AT_RUN_TIME},
    {"MASK_VALUE", "and one is 3",
     TILE(U32) FILL(U8, 4, 4, 3) "BSTART.MGATHER.MASK U32; " DIMS(4, 4) "B.IOR a0; " TWO,
     AT_RUN_TIME},
    {"MALFORMED_VALUE", "TF32 does not use the bits 0x1 of 0x3f800001",
     FILL(TF32, 4, 4, 0x3f800001) VEC(TEXP, TF32) ONE, AT_RUN_TIME},
};
/* clang-format on */

static struct pto_program *assemble(const char *source)
{
    struct pto_builder *b = new_builder();
    struct pto_program *program;

    pto_emit(b, "%sBSTOP", source);
    assert_ok(finish(b, &program));
    return program;
}

static void assert_one_cause(const char *cause)
{
    assert_contains(pto_last_error(), cause);
    assert_string_equal(strstr(pto_last_error(), " or ") ?: "", "");
}

static void the_validator_gives_the_one_cause(void **state)
{
    for (const struct example *e = examples; e < examples + COUNT(examples); e++) {
        struct pto_validate_params params = {sizeof(params), .pe_mask = e->pes ?: PTO_PE(0)};
        struct pto_program *program = assemble(e->source);

        assert_int_equal(pto_program_validate(program, &params), e->known == STATIC ? -ENOEXEC : 0);
        if (e->known == STATIC) {
            assert_contains(pto_last_error(), e->rule);
            assert_one_cause(e->cause);
        }
        pto_program_unref(program);
    }
}

static enum pto_trap_action note_rule(struct pto_trap *trap, void *name)
{
    *(const char **)name = pto_rule_name(pto_trap_get_first(trap)->rule);
    return PTO_TRAP_DISCARD;
}

static void a_trap_gives_the_one_cause(void **state)
{
    const struct pto_feature_map map = {sizeof(map), .batches = 1, .depth = 1, .channel_groups = 1};
    const struct pto_context_params params = {sizeof(params), PTO_CONTEXT_FAR_ROUTE, .far_core = 9};
    const struct fixture *f = *state;
    struct pto_context *context;
    const char *rule;

    assert_ok(pto_context_new(f->device, &params, &context));
    pto_context_set_trap_handler(context, note_rule, &rule);
    for (const struct example *e = examples; e < examples + COUNT(examples); e++) {
        struct pto_launch launch = {sizeof(launch), assemble(e->source),
                                    PTO_LAUNCH_NO_VALIDATE | PTO_LAUNCH_CLEAR_SHARED, e->pes,
                                    .feature_map = &map};

        pto_launch_set_gpr(&launch, PTO_GPR_A0, pto_buffer_get_address(f->buffer));
        assert_int_equal(pto_context_run(context, &launch, NULL), -ENOEXEC);
        assert_string_equal(rule, e->rule);
        assert_one_cause(e->cause);
        pto_program_unref(launch.program);
    }
    pto_context_free(context);
}

static void every_rule_with_an_or_has_an_example(void **state)
{
    for (unsigned rule = 1; rule < 1000; rule++) {
        const struct example *e = examples;

        if (!pto_rule_name(rule) ||
            !(strstr(pto_rule_text(rule), " or ") || strstr(pto_rule_text(rule), " nor ")))
            continue;
        while (e < examples + COUNT(examples) && strcmp(e->rule, pto_rule_name(rule)) != 0)
            e++;
        if (e == examples + COUNT(examples))
            fail_msg("%s has no example", pto_rule_name(rule));
    }
}

static void assert_builder_says(struct pto_builder *b, const char *cause)
{
    assert_refused(b, -EINVAL, cause);
    assert_one_cause(cause);
    assert_null(strstr(pto_last_error(), "LB"));
    assert_null(strstr(pto_last_error(), "BSTART"));
}

static pto_tile load(struct pto_builder *b, enum pto_dtype dtype, unsigned rows, unsigned columns)
{
    return pto_tload(b, dtype, rows, columns, pto_reg(PTO_GPR_A0), pto_reg(PTO_GPR_A1));
}

static void the_builder_gives_the_one_cause_in_its_own_terms(void **state)
{
    struct pto_builder *b;
    pto_tile x;

    load(b = new_builder(), PTO_FP32, 5, 288);
    assert_builder_says(b, "pto_tload(), operation 1, TLOAD of FP32 5x288: the shape does not fit: "
                           "5 rows of 288 FP32 columns, padded to a power of two (512), need 10240 "
                           "bytes (10 KiB), and the destination has 8192 bytes");
    load(b = new_builder(), PTO_FP32, 0, 8);
    assert_builder_says(b, "the number of rows is zero");
    pto_with(b = new_builder(), PTO_WITH_PHYSICAL_COLUMNS, 24);
    load(b, PTO_FP32, 4, 24);
    assert_builder_says(b, "32 in PTO_WITH_PHYSICAL_COLUMNS would be right");
    pto_shared(b = new_builder(), 3, PTO_FP32, 5, 288);
    assert_builder_says(b, "need 10240 bytes");

    x = load(b = new_builder(), PTO_FP16, 64, 64);
    pto_tmatmul(b, x, x);
    assert_builder_says(b, "64 rows of 64 FP32 columns need 16384 bytes");
    x = load(b = new_builder(), PTO_FP32, 4, 8);
    pto_tadd(b, x, load(b, PTO_FP32, 3, 8));
    assert_builder_says(b, "the valid rows of source 2 are 3, and the operation needs 4");
    x = load(b = new_builder(), PTO_FP32, 4, 8);
    pto_tadd(b, x, load(b, PTO_S32, 4, 8));
    assert_builder_says(b, "source 2 is S32, and the operation's type is FP32");
    x = load(b = new_builder(), PTO_FP32, 3, 8);
    pto_tmatmul(b, x, load(b, PTO_FP32, 8, 8));
    assert_builder_says(b, "powers of two, and M is 3");
    x = load(b = new_builder(), PTO_S32, 4, 8);
    pto_operation(b, "texp", &x, 1, NULL, 0);
    assert_builder_says(b, "pto_operation(), operation 2, TEXP of S32");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_validator_gives_the_one_cause),
        cmocka_unit_test(a_trap_gives_the_one_cause),
        cmocka_unit_test(every_rule_with_an_or_has_an_example),
        cmocka_unit_test(the_builder_gives_the_one_cause_in_its_own_terms),
    };

    return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
