/* SPDX-License-Identifier: MIT */
/* The second pass: replays the steps into the finished code, and aims the branches. */
#include <stdlib.h>

#include "libpto/builder/hands.h"

struct branch {
    uint32_t label;
    struct label site;
    struct position position;
};

static struct label here(const struct hands *hands)
{
    return (struct label){
        .placed = true,
        .tiles_live = hands_any_live(hands),
        .loop = hands->loop,
        .offset = hands->b->code.count,
        .results = hands_results(hands),
    };
}

static void replay(struct hands *hands, const struct step *step, struct array *branches)
{
    struct pto_builder *b = hands->b;
    struct branch *branch;
    bool of_loop;

    switch (step->kind) {
    case STEP_BINDINGS:
        hands_bind(hands, step);
        break;
    case STEP_SELECTOR:
        hands_select(hands, step);
        break;
    case STEP_FOREIGN:
        hands_push_foreign(hands, step->subject);
        break;
    case STEP_LOOP_ENTER:
        hands_enter_loop(hands, step->subject);
        break;
    case STEP_LOOP_LEAVE:
        hands_leave_loop(hands, step->subject);
        break;
    case STEP_LABEL:
        of_loop = builder_label(b, step->subject)->of_loop;
        *builder_label(b, step->subject) = here(hands);
        builder_label(b, step->subject)->of_loop = of_loop;
        break;
    case STEP_BRANCH:
        branch = builder_grow(b, branches, sizeof(*branch), 1);
        if (branch)
            *branch = (struct branch){step->subject, here(hands), b->position};
        break;
    }
}

/* Encodes the instruction at `offset` again, with a new target. */
static void aim(struct pto_builder *b, uint32_t offset, uint32_t target)
{
    uint8_t *bytes = (uint8_t *)b->code.items + offset;
    int64_t distance = (int64_t)target - offset;
    struct isa_field_value fields[ISA_MAX_SLOTS];
    struct isa_insn insn;
    size_t count = 0;

    isa_decode(bytes, b->code.count - offset, &insn);
    for (const struct isa_slot *const *slot = isa_form_of(&insn)->format->slots; *slot; slot++)
        fields[count++] = (struct isa_field_value){
            (*slot)->field,
            (*slot)->spelling == ISA_AS_TARGET ? distance / 2 : isa_slot_value(*slot, insn.bits)};

    const char *mnemonic = isa_form_of(&insn)->mnemonic;

    if (distance % 2 || isa_encode(insn.form, fields, count, &insn, NULL) != ISA_ENCODE_OK)
        builder_fail(b, -EINVAL, "the %s at offset %#x cannot reach its label, %lld bytes away",
                     mnemonic, offset, (long long)distance);
    else
        isa_insn_store(&insn, bytes);
}

static void resolve(struct pto_builder *b, const struct branch *branch)
{
    const struct label *label = builder_label(b, branch->label);

    b->position = branch->position;
    if (!label->placed)
        builder_fail(b, -EINVAL, "the branch at offset %#x names a label that is never placed",
                     branch->site.offset);
    else if (!label->of_loop && label->tiles_live &&
             (label->results != branch->site.results || label->loop != branch->site.loop))
        builder_fail(b, -EINVAL,
                     "the branch at offset %#x would change the ages of tiles that are live at its "
                     "label; use pto_loop_begin() to carry them",
                     branch->site.offset);
    else
        aim(b, branch->site.offset, label->offset);
}

/* The first pass's code and positions, and how many of each the second has taken. */
struct staged {
    struct array code;
    size_t copied, positions;
};

static void copy_up_to(struct pto_builder *b, struct staged *staged, size_t offset)
{
    builder_append(b, (uint8_t *)staged->code.items + staged->copied, offset - staged->copied);
    staged->copied = offset;
}

/* Copies the code before a step, and moves the positions in it to their new offsets. */
static void catch_up(struct pto_builder *b, struct staged *staged, uint32_t step, size_t offset)
{
    struct position *positions = b->positions.items;

    for (; staged->positions < b->positions.count && positions[staged->positions].step <= step;
         staged->positions++) {
        struct position *position = &positions[staged->positions];

        copy_up_to(b, staged, position->offset);
        position->offset = b->code.count;
        b->position = *position;
    }
    copy_up_to(b, staged, offset);
}

void builder_lay_out(struct pto_builder *b)
{
    struct staged staged = {b->code};
    struct array branches = {0};
    struct hands hands = {.b = b};

    b->code = (struct array){0};
    b->position.file = NULL;
    hands_prepare(b);
    for (; hands.step < b->steps.count && !b->error; hands.step++) {
        const struct step *step = builder_step(b, hands.step);

        catch_up(b, &staged, hands.step, step->offset);
        replay(&hands, step, &branches);
    }
    catch_up(b, &staged, hands.step, staged.code.count);
    for (size_t i = 0; i < branches.count && !b->error; i++)
        resolve(b, (struct branch *)branches.items + i);
    free(branches.items);
    free(staged.code.items);
}
