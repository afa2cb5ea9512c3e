/* SPDX-License-Identifier: MIT */
#include "core/engines/shortcut.h"

void core_shortcut_make(const struct core_work *work, struct core_shortcut *shortcut)
{
    static core_shortcut_maker *const makers[] = {
        [ISA_FAMILY_LOAD] = core_shortcut_load,
        [ISA_FAMILY_STORE] = core_shortcut_store,
        [ISA_FAMILY_ELEMENTWISE] = core_shortcut_elementwise,
        [ISA_FAMILY_CONVERT] = core_shortcut_convert,
        [ISA_FAMILY_CUBE] = core_shortcut_cube,
    };
    const size_t family = work->header->operation->family;

    shortcut->run = NULL;
    if (family < sizeof(makers) / sizeof(makers[0]) && makers[family])
        makers[family](work, shortcut);
}
