/* SPDX-License-Identifier: MIT */
#include "libpto/ops/library.h"

#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <pto/validate.h>

#include "libpto/ops/sheet.h"

#define EDITION_BYTES (512u << 10)
#define SPIN_COST     256 /* of one look at a stage that other cores are finishing */

static int compare(const void *x, const void *y)
{
    return memcmp(x, y, sizeof(struct op_variant));
}

static void free_routine(void *routine)
{
    pto_program_unref(((struct routine *)routine)->program);
    free(routine);
}

static int build(struct routine *routine)
{
    const struct pto_validate_params alone = {sizeof(alone), .pe_mask = PTO_PE(0)};
    struct pto_builder *b;
    int error = pto_builder_new(&b);

    if (error)
        return error;
    routine->variant.build(b, &routine->variant);
    error = pto_builder_finish(b, &routine->program);
    pto_builder_free(b);
    return error ?: pto_program_validate(routine->program, &alone);
}

static int add(struct routines *routines, const struct op_variant *variant)
{
    struct routine *routine = calloc(1, sizeof(*routine));

    if (!routine)
        return pto_fail_memory();
    routine->variant = *variant;

    int error = build(routine);

    if (!error && !tsearch(routine, &routines->tree, compare))
        error = pto_fail_memory();
    if (error)
        free_routine(routine);
    routines->count += !error;
    return error;
}

int routines_find(struct routines *routines, const struct op_variant *variant,
                  struct routine **routine)
{
    struct routine **found = tfind(variant, &routines->tree, compare);
    struct op_variant sibling = *variant;

    for (unsigned i = 0; !found && i < MAX(variant->shapes, 1); i++) {
        if (variant->shapes)
            sibling.shape = i;

        int error = tfind(&sibling, &routines->tree, compare) ? 0 : add(routines, &sibling);

        if (error)
            return error;
    }
    *routine = *(found ?: (struct routine **)tfind(variant, &routines->tree, compare));
    return 0;
}

void routines_free(struct routines *routines)
{
    tdestroy(routines->tree, free_routine);
}

/*
 * Whichever job finishes a stage's last piece can go on alone. So none waits for another to start,
 * and one that runs out of fuel while it waits just ends. Routines come back to the first byte.
 */
static const char dispatcher[] =
    "LANE = %d; ALLOWANCE = %d; SPIN = %d\n"
    "FINISHED = %zu; PIECES = %zu; CREDIT = %zu; ENTRY = %zu; SIZE = %zu\n"
    "back:   BSTART.SYS FALL\n"
    "        ssrswap zero, THREAD_PTR, ->a4\n"
    "        BSTART.STD DIRECT, claim\n"
    "        addi zero, 1, ->a3; addi ra, FINISHED, ->t; sd.add.rl [t#1], a3\n"
    "        ldi [sp, LANE], ->a1; ldi [ra, CREDIT], ->t; add t#1, a4, ->t; sd.add [a1], t#1\n"
    "_start: BSTART.STD FALL\n"
    "        addi zero, 1, ->a3; sdi a1, [sp, LANE]; sdi a2, [sp, ALLOWANCE]; sdi a2, [a1]\n"
    "claim:  BSTART.STD COND, exit\n"
    "        ldi [ra, PIECES], ->a2; ldi [a1], ->t; min t#1, a2, ->t; setc.lti t#1, 1\n"
    "        BSTART.STD COND, wait\n"
    "        ld.add [ra], a3, ->a0; setc.geu a0, a2\n"
    "        BSTART.STD DIRECT, exit\n"
    "        addtpc %%tpcrel_hi(back), ->t; addi t#1, %%tpcrel_lo(back), ->t\n"
    "        ldi [ra, ENTRY], ->t\n"
    "        add t#1, t#2, ->t; setc.tgt t#1\n"
    "wait:   BSTART.STD COND, exit\n"
    "        subi zero, SPIN, ->t; ld.add [a1], t#1, ->t; setc.lti t#1, 1\n"
    "        BSTART.STD COND, wait\n"
    "        addi ra, FINISHED, ->t; ld.add.aq [t#1], zero, ->t; setc.ltu t#1, a2\n"
    "        BSTART.STD DIRECT, claim\n"
    "        ldi [ra, SIZE], ->t; add ra, t#1, ->ra\n"
    "exit:   BSTART.SYS FALL\n"
    "        addi zero, 0, ->a0; addi zero, 94, ->x1; acrc 1; C.BSTOP\n";

static int append(struct library *library, struct pto_program *program)
{
    struct pto_program **grown =
        reallocarray(library->parts, library->part_count + 1, sizeof(struct pto_program *));
    size_t size;

    if (!grown)
        return pto_fail_memory();
    library->parts = grown;
    library->parts[library->part_count++] = pto_program_ref(program);
    pto_program_get_code(program, &size);
    library->size += size;
    pto_program_unref(library->program);
    library->program = NULL;
    return 0;
}

/* Appends assembly text, and gives its entry point. */
__attribute__((format(printf, 3, 4))) static int assemble(struct library *library, size_t *entry,
                                                          const char *format, ...)
{
    struct pto_program *program;
    char text[2 * sizeof(dispatcher)];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);

    int error = pto_program_from_source(text, strlen(text), NULL, NULL, NULL, &program);

    if (error)
        return error;
    *entry = pto_program_get_entry(program);
    error = append(library, program);
    pto_program_unref(program);
    return error;
}

static void drop_parts(struct library *library)
{
    while (library->part_count)
        pto_program_unref(library->parts[--library->part_count]);
}

int library_open(struct library *library)
{
    if (library->size && library->size < EDITION_BYTES + 2 * library->first_size)
        return 0;
    drop_parts(library);
    library->size = library->first_size = 0;
    library->edition++;
    return assemble(library, &library->entry, dispatcher, STACK_LANE, STACK_ALLOWANCE, SPIN_COST,
                    offsetof(struct sheet_header, finished), offsetof(struct sheet_header, pieces),
                    offsetof(struct sheet_header, credit), offsetof(struct sheet_header, entry),
                    offsetof(struct sheet_header, size));
}

int library_link(struct library *library, struct routine *routine)
{
    size_t unused;

    if (routine->edition == library->edition)
        return 0;
    routine->entry = library->size;

    int error = append(library, routine->program);

    error = error ?: assemble(library, &unused, "BSTART DIRECT, .-%zu; C.BSTOP", library->size);
    if (!error)
        routine->edition = library->edition;
    return error;
}

int library_close(struct library *library)
{
    library->first_size = library->first_size ?: library->size;
    if (library->program)
        return 0;
    return pto_program_join(library->parts, library->part_count, library->entry, &library->program);
}

void library_free(struct library *library)
{
    pto_program_unref(library->program);
    drop_parts(library);
    free(library->parts);
}
