/* SPDX-License-Identifier: MIT */
/* The choice of hands, made while the steps are replayed in order. */
#ifndef LIBPTO_BUILDER_HANDS_H
#define LIBPTO_BUILDER_HANDS_H

#include "libpto/builder/builder.h"

struct hands {
    struct pto_builder *b;
    uint32_t step, loop; /* where the replay is */
    uint32_t pushed[ISA_HANDS];
    uint32_t window[ISA_HANDS][ISA_HAND_DEPTH]; /* values, by serial; 0 for another's result */
};

/* Completes the values' lifetimes, and gives each loop its hands. */
void hands_prepare(struct pto_builder *b);

/* Each replays one kind of step, and appends its code. */
void hands_bind(struct hands *hands, const struct step *step);
void hands_select(struct hands *hands, const struct step *step);
void hands_push_foreign(struct hands *hands, unsigned hand);
void hands_enter_loop(struct hands *hands, uint32_t id);
void hands_leave_loop(struct hands *hands, uint32_t id);

bool hands_any_live(const struct hands *hands);
uint32_t hands_results(const struct hands *hands);

#endif
