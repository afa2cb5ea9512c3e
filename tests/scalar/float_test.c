// SPDX-License-Identifier: MIT
/* Scalar floating point against the host's own, in every rounding mode and with its flags. */
#include <fenv.h>
#include <math.h>
#include <stdio.h>

#include "tests/isa/form_random.h"
#include "tests/scalar/program.h"

#define FLAGS_BIT 32
#define FRM_BIT   37
#define SAMPLES   1500

enum {
    NV = 1,
    DZ = 2,
    OF = 4,
    UF = 8,
    NX = 16
};

enum operation {
    ADD,
    SUB,
    MUL,
    DIV,
    SQRT,
    RECIP,
    MADD,
    MSUB,
    NMADD,
    NMSUB,
    OPERATIONS
};

static const char *const statements[OPERATIONS][2] = {
    {"fadd", "a0, a1"},       {"fsub", "a0, a1"},      {"fmul", "a0, a1"},
    {"fdiv", "a0, a1"},       {"fsqrt", "a0"},         {"frecip", "a0"},
    {"fmadd", "a0, a1, a2"},  {"fmsub", "a0, a1, a2"}, {"fnmadd", "a0, a1, a2"},
    {"fnmsub", "a0, a1, a2"},
};

/* In the order of CORE_STATE's FRM. */
static const int host_modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};

union value {
    uint64_t bits;
    double fd;
    float fs;
};

#define HOST_ARITHMETIC(type, fused, root)                                                        \
    static __attribute__((noinline))                                                              \
    type host_##type(enum operation operation, volatile type a, volatile type b, volatile type c) \
    {                                                                                             \
        bool subtracts = operation == MSUB || operation == NMSUB;                                 \
                                                                                                  \
        if (operation >= MADD)                                                                    \
            a = fused(a, b, subtracts ? -c : c);                                                  \
        else if (operation >= SQRT)                                                               \
            a = operation == SQRT ? root(a) : 1 / a;                                              \
        else if (operation >= MUL)                                                                \
            a = operation == MUL ? a * b : a / b;                                                 \
        else                                                                                      \
            a = operation == ADD ? a + b : a - b;                                                 \
        return operation >= NMADD ? -a : a;                                                       \
    }
HOST_ARITHMETIC(float, fmaf, sqrtf)
HOST_ARITHMETIC(double, fma, sqrt)

static unsigned host_flags(void)
{
    return (fetestexcept(FE_INVALID) ? NV : 0) | (fetestexcept(FE_DIVBYZERO) ? DZ : 0) |
           (fetestexcept(FE_OVERFLOW) ? OF : 0) | (fetestexcept(FE_UNDERFLOW) ? UF : 0) |
           (fetestexcept(FE_INEXACT) ? NX : 0);
}

/* An edge, a number near one, or any bits. A single has rubbish in its high word. */
static uint64_t sample(bool single, uint64_t *seed)
{
    static const double edges[] = {0, 1, 3, INFINITY, NAN, 0x1p-149, 0x1p127, 0x1p-1074, 0x1p1023};
    uint64_t bits = random_bits(seed), choice = random_bits(seed);
    double number = choice % 3 ? (double)(int64_t)bits * 0x1p-61 : edges[bits % COUNT(edges)];
    union value value = {bits};

    if (choice % 5 == 0)
        return bits;
    number = choice & 1 << 20 ? -number : number;
    if (single)
        value.fs = (float)number;
    else
        value.fd = number;
    return value.bits;
}

/* The statement reads a0-a2 and writes a3, under the CORE_STATE in a4. */
static void load_statement(struct rig *rig, const char *mnemonic, const char *suffix,
                           const char *sources)
{
    rig_assemble(rig,
                 "C.BSTART.SYS; ssrset a4, CORE_STATE; C.BSTART.FP; %s%s %s, ->a3\n"
                 "C.BSTART.SYS; ssrget CORE_STATE, ->a4; C.BSTOP",
                 mnemonic, suffix, sources);
}

static uint64_t execute(struct rig *rig, unsigned frm, const union value in[3], unsigned *flags)
{
    for (unsigned i = 0; i < 3; i++)
        rig_set(rig, A0 + i, in[i].bits);
    rig_set(rig, A4, (uint64_t)frm << FRM_BIT);
    assert_int_equal(rig_run(rig), ISA_OK);
    *flags = gpr(rig, A4) >> FLAGS_BIT & 31;
    return gpr(rig, A3);
}

static void compare_with_host(struct rig *rig, enum operation operation, bool single, unsigned frm,
                              const union value in[3])
{
    union value wanted = {0};
    unsigned flags, wanted_flags, compared = ~0u;
    uint64_t result = execute(rig, frm, in, &flags);

    fesetround(host_modes[frm]);
    feclearexcept(FE_ALL_EXCEPT);
    if (single)
        wanted.fs = host_float(operation, in[0].fs, in[1].fs, in[2].fs);
    else
        wanted.fd = host_double(operation, in[0].fd, in[1].fd, in[2].fd);
    wanted_flags = host_flags();
    fesetround(FE_TONEAREST);
    if (single ? isnan(wanted.fs) : isnan(wanted.fd))
        wanted.bits = single ? 0x7fc00000 : 0x7ff8000000000000;
    /* IEEE 754 leaves two flags to the host: for 0 * infinity + NaN, and just below normal. */
    if (operation >= MADD && (single ? isnan(in[2].fs) : isnan(in[2].fd)))
        compared &= ~NV;
    if (single ? fabsf(wanted.fs) == 0x1p-126f : fabs(wanted.fd) == 0x1p-1022)
        compared &= ~UF;
    assert_int_equal(result, wanted.bits);
    assert_int_equal(flags & compared, wanted_flags & compared);
}

static void arithmetic_equals_the_host(void **state)
{
    uint64_t seed = 5;

    for (unsigned i = 0; i < 2 * OPERATIONS; i++) {
        bool single = i % 2;

        load_statement(*state, statements[i / 2][0], single ? ".fs" : ".fd", statements[i / 2][1]);
        for (unsigned n = 0; n < SAMPLES; n++) {
            union value in[3];

            for (unsigned j = 0; j < 3; j++)
                in[j].bits = sample(single, &seed);
            compare_with_host(*state, i / 2, single, n % COUNT(host_modes), in);
        }
    }
}

static void rounding_to_integers_equals_the_host(void **state)
{
    static const struct {
        const char *mnemonic;
        double (*host)(double);
    } modes[] = {
        {"fcvta", round}, {"fcvtm", floor}, {"fcvtn", nearbyint}, {"fcvtp", ceil}, {"fcvtz", trunc},
    };

    for (size_t i = 0; i < COUNT(modes); i++) {
        load_statement(*state, modes[i].mnemonic, ".fd2sw", "a0");
        for (int quarters = -22; quarters <= 22; quarters++) {
            union value in[3] = {{.fd = quarters / 4.0}};
            unsigned flags;

            assert_int_equal(execute(*state, i % 4, in, &flags), (int64_t)modes[i].host(in[0].fd));
            assert_int_equal(flags, quarters % 4 ? NX : 0);
        }
    }
}

static void exp_is_within_one_ulp(void **state)
{
    load_statement(*state, "fexp", ".fd", "a0");
    for (int step = -1900; step < 1900; step++) {
        union value in[3] = {{.fd = step * 0.37}}, wanted = {.fd = (double)expl(in[0].fd)};
        unsigned flags;

        assert_in_range(execute(*state, 0, in, &flags), wanted.bits - 1, wanted.bits + 1);
    }
}

static void worked_examples(void **state)
{
    const uint64_t one = 0x3f800000, two = 0x40000000, minus = 0x80000000;
    const uint64_t quiet = 0x7fc00001, signalling = 0x7f800001;
    const struct {
        const char *mnemonic;
        uint64_t a, b, result;
        unsigned flags;
    } cases[] = {
        {"feq.fs a1,", 0, minus, 1, 0},
        {"feq.fs a1,", quiet, quiet, 0, 0},
        {"feq.fs a1,", one, signalling, 0, NV},
        {"feqs.fs a1,", quiet, one, 0, NV},
        {"fne.fs a1,", one, two, 1, 0},
        {"fne.fs a1,", quiet, one, 0, 0},
        {"fnes.fs a1,", quiet, one, 0, NV},
        {"flt.fs a1,", two, one, 1, 0},
        {"flts.fs a1,", one, one, 0, 0},
        {"fge.fs a1,", one, one, 1, 0},
        {"fge.fs a1,", two, one, 0, 0},
        {"fges.fs a1,", one, quiet, 0, NV},
        {"fmin.fs a1,", 0, minus, minus, 0},
        {"fmax.fs a1,", minus, 0, 0, 0},
        {"fmax.fs a1,", signalling, minus | one, minus | one, NV},
        {"fmin.fs a1,", quiet, quiet, 0x7fc00000, 0},
        {"fabs.fs", ~UINT64_C(0) << 31 | signalling, 0, signalling, 0},
        {"fcvt.fs2fd", one, 0, 0x3ff0000000000000, 0},
        {"fcvt.fd2fs", 0x3ff0000000000001, 0, one, NX},
        {"fcvt.fs2fh", 0x477ff000, 0, 0x7c00, OF | NX},
        {"fcvt.fs2bf16", 0x3f818000, 0, 0x3f82, NX},
        {"fcvt.fs2tf32", minus | one, 0, 0x5fc00, 0},
        {"fcvt.fs2e4m3", two, 0, 0x40, 0},
        {"scvtf.sw2fs", 0xffffffff, 0, minus | one, 0},
        {"ucvtf.uw2fs", ~UINT64_C(0), 0, 0x4f800000, NX},
        {"scvtf.sd2fd", ~UINT64_C(0), 0, 0xbff0000000000000, 0},
        {"ucvtf.ud2fd", ~UINT64_C(0), 0, 0x43f0000000000000, NX},
        {"fcvtz.fs2sw", 0x4f000000, 0, 0xffffffff80000000, NV},
        {"fcvtz.fs2uw", 0x4f000000, 0, 0x80000000, 0},
        {"fcvtz.fs2ub", minus | one, 0, 0xff, NV},
        {"fcvtz.fs2ud", minus | 0x3f000000, 0, 0, NX},
        {"fcvtz.fs2sd", quiet, 0, 0x8000000000000000, NV},
        {"fcvtz.fs2s2", minus | two, 0, -UINT64_C(2), 0},
        {"fcvtz.fs2s2", two, 0, -UINT64_C(2), NV},
        {"fcvtp.fs2u1", 0x3f000000, 0, 1, NX},
    };

    /* A comparison's left source is b, and its right one is a. */
    for (size_t i = 0; i < COUNT(cases); i++) {
        union value in[3] = {{cases[i].a}, {cases[i].b}};
        unsigned flags;

        load_statement(*state, cases[i].mnemonic, "", "a0");
        if (execute(*state, 0, in, &flags) != cases[i].result || flags != cases[i].flags)
            fail_msg("case %zu, %s: %#jx with flags %#x", i, cases[i].mnemonic,
                     (uintmax_t)gpr(*state, A3), flags);
    }
}

static void flags_are_sticky(void **state)
{
    assert_int_equal(run_system_block(*state, "frecip.fs zero, ->a0; fsub.fs a0, a0, ->zero\n"
                                              "fadd.fs zero, zero, ->a0; ssrget CORE_STATE, ->a1"),
                     ISA_OK);
    assert_int_equal(gpr(*state, A1) >> FLAGS_BIT, DZ | NV);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(arithmetic_equals_the_host), RIG_TEST(rounding_to_integers_equals_the_host),
        RIG_TEST(exp_is_within_one_ulp),      RIG_TEST(worked_examples),
        RIG_TEST(flags_are_sticky),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
