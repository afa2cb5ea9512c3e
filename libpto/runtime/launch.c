/* SPDX-License-Identifier: MIT */
/* From the caller's launch to the backend's. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <pto/program.h>
#include <pto/validate.h>

#include "libpto/error.h"
#include "libpto/runtime/objects.h"
#include "libpto/sized.h"

#define LAUNCH_FLAGS (PTO_LAUNCH_NO_VALIDATE | PTO_LAUNCH_CLEAR_SHARED | PTO_LAUNCH_EXACT_GPRS)

static int check_code(const struct pto_device *device, const struct pto_launch *launch)
{
    uint64_t end = UINT64_C(1) << device->info.address_bits;

    if (launch->program) {
        if (launch->code_address || launch->code_size || launch->code_entry)
            return pto_fail(-EINVAL, "a launch takes a program or a code range, not both");
        return 0;
    }
    if (!(launch->flags & PTO_LAUNCH_NO_VALIDATE))
        return pto_fail(-EINVAL, "a launch needs a program, or a code range and "
                                 "PTO_LAUNCH_NO_VALIDATE");
    if (launch->code_size > device->info.max_code_size)
        return pto_fail(-EINVAL, "a code range has at most %" PRIu64 " bytes",
                        device->info.max_code_size);
    if (launch->code_address > end - launch->code_size)
        return pto_fail(-EINVAL, "the code range goes past the device's addresses");
    if (launch->code_entry > launch->code_size)
        return pto_fail(-EINVAL, "the entry is past the end of the code");
    return 0;
}

static int check_launch(const struct pto_device *device, const struct pto_launch *launch)
{
    if (launch->flags & ~LAUNCH_FLAGS)
        return pto_fail(-EINVAL, "%#x is not a set of PTO_LAUNCH_* flags", launch->flags);
    if (launch->pe_mask & ~PTO_ALL_PES)
        return pto_fail(-EINVAL, "%#x is not a mask of four PEs", launch->pe_mask);
    if (launch->trace && launch->trace->buffer->device != device)
        return pto_fail(-EINVAL, "the trace belongs to another device");
    if (launch->after_count > device->info.max_after)
        return pto_fail(-EINVAL, "a job may wait for at most %u others", device->info.max_after);
    for (size_t i = 0; i < launch->after_count; i++) {
        if (launch->after && launch->after[i] &&
            device_is_inherited(launch->after[i]->context->device))
            return device_check_owner(launch->after[i]->context->device);
        if (!launch->after || !launch->after[i] || launch->after[i]->context->device != device)
            return pto_fail(-EINVAL, "after[%zu] is not a job of this device", i);
    }
    return check_code(device, launch);
}

static int validate(const struct pto_launch *launch)
{
    const struct pto_validate_params params = {
        sizeof(params),
        .flags = launch->flags & PTO_LAUNCH_CLEAR_SHARED ? PTO_VALIDATE_FRESH_SHARED : 0,
        .pe_mask = launch->pe_mask,
    };

    if (launch->flags & PTO_LAUNCH_NO_VALIDATE)
        return 0;
    return pto_program_validate(launch->program, &params);
}

static int set_feature_map(struct drm_pto_launch *out, const struct pto_feature_map *given)
{
    struct pto_feature_map map;
    int error = pto_sized_read(&map, sizeof(map), given,
                               SIZE_THROUGH(struct pto_feature_map, reserved), "pto_feature_map");

    if (error)
        return error;
    if (map.layout > 1 || map.transposed > 1 || map.reserved)
        return pto_fail(-EINVAL, "a feature map's layout and transposed are 0 or 1, and its "
                                 "reserved is 0");
    out->flags |= DRM_PTO_LAUNCH_FEATURE_MAP;
    out->feature_map = (struct drm_pto_feature_map){
        .padding = map.padding,
        .layout = (uint8_t)map.layout,
        .transposed = (uint8_t)map.transposed,
    };
    FEATURE_MAP_COPY_GEOMETRY(&out->feature_map, &map);
    return 0;
}

static int hold(struct pto_device *device, const struct pto_launch *launch,
                struct holdings *holdings, struct drm_pto_launch *out)
{
    size_t size = launch->code_size, entry = launch->code_entry;

    holdings->code_address = launch->code_address;
    if (launch->program) {
        int error = code_get(device, launch->program, &holdings->code);

        if (error)
            return error;
        holdings->code_address = holdings->code->address;
        pto_program_get_code(launch->program, &size);
        entry = pto_program_get_entry(launch->program);
    }
    holdings->trace = launch->trace;
    if (launch->trace)
        atomic_fetch_add(&launch->trace->references, 1);
    out->code_address = holdings->code_address;
    out->code_size = size;
    out->entry = out->code_address + entry;
    return 0;
}

static int set_default_gprs(struct pto_context *context, struct drm_pto_launch *out)
{
    for (unsigned pe = 0; pe < PTO_PES; pe++) {
        __u64 *gpr = out->gpr[pe];

        if (!(out->pe_mask & PTO_PE(pe)))
            continue;
        if (!gpr[PTO_GPR_RA])
            gpr[PTO_GPR_RA] = out->code_address + out->code_size;
        if (!gpr[PTO_GPR_SP]) {
            int error = context_make_stacks(context);

            if (error)
                return error;
            gpr[PTO_GPR_SP] = context->stack_top[pe];
        }
    }
    return 0;
}

/* Leaves out the jobs that have ended, and those that the context's own order covers. */
static size_t list_dependencies(const struct pto_context *context, const struct pto_launch *launch,
                                struct backend_job *after)
{
    size_t count = 0;

    for (size_t i = 0; i < launch->after_count; i++) {
        const struct pto_job *job = launch->after[i];

        if (!job->status.outcome && job->context != context)
            after[count++] = job->id;
    }
    return count;
}

static int submit(struct pto_context *context, const struct pto_launch *launch,
                  struct drm_pto_launch *out, struct pto_job **job)
{
    struct pto_device *device = context->device;
    struct backend_job *after = NULL;
    struct backend_work work = {.launch = out};
    struct holdings holdings = {0};
    int error;

    if (launch->after_count) {
        work.after = after = calloc(launch->after_count, sizeof(*after));
        if (!after)
            return pto_fail_memory();
    }
    pthread_mutex_lock(&device->lock);
    error = hold(device, launch, &holdings, out);
    if (!error && !(launch->flags & PTO_LAUNCH_EXACT_GPRS))
        error = set_default_gprs(context, out);
    if (!error) {
        work.after_count = after ? list_dependencies(context, launch, after) : 0;
        error = job_submit(context, &work, &holdings, job);
    }
    holdings_release(&holdings);
    pthread_mutex_unlock(&device->lock);
    free(after);
    return error;
}

int pto_context_submit(struct pto_context *context, const struct pto_launch *launch,
                       struct pto_job **job)
{
    struct pto_launch ours;
    struct drm_pto_launch out;
    int error = device_check_owner(context->device)
                    ?: pto_sized_read(&ours, sizeof(ours), launch,
                                      SIZE_THROUGH(struct pto_launch, code_entry), "pto_launch");

    if (!error)
        error = check_launch(context->device, &ours);
    if (error)
        return error;
    if (!ours.pe_mask)
        ours.pe_mask = PTO_PE(0);

    out = (struct drm_pto_launch){
        .block_id = ours.block_id,
        .block_num = ours.block_count ? ours.block_count : 1,
        .pe_mask = ours.pe_mask,
        .flags = ours.flags & PTO_LAUNCH_CLEAR_SHARED ? DRM_PTO_LAUNCH_CLEAR_SHARED : 0,
    };
    memcpy(out.gpr, ours.gpr, sizeof(out.gpr));
    if (ours.feature_map)
        error = set_feature_map(&out, ours.feature_map);
    if (!error)
        error = validate(&ours);
    return error ? error : submit(context, &ours, &out, job);
}
