/* SPDX-License-Identifier: MIT */
/* The core's one test hook: a faulty unit, as core_machine_set_wrong_result() describes it. */
#ifndef CORE_EXEC_WRONG_RESULT_H
#define CORE_EXEC_WRONG_RESULT_H

#include "core/engines/engine.h"

typedef enum isa_rule core_engine_fn(struct core_work *work);

/* Runs a PE's part of a block through its engine, and spoils it if `setting` says so. */
enum isa_rule core_wrong_result_run(uint64_t setting, core_engine_fn *engine,
                                    struct core_work *work, unsigned pe);

#endif
