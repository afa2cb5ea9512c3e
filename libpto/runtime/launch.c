/* SPDX-License-Identifier: MIT */
/* From the caller's launch to the backend's. */
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>

#include <pto/program.h>
#include <pto/validate.h>

#include "libpto/error.h"
#include "libpto/runtime/queue.h"
#include "libpto/sized.h"

#define LAUNCH_FLAGS                                                            \
    (PTO_LAUNCH_NO_VALIDATE | PTO_LAUNCH_CLEAR_SHARED | PTO_LAUNCH_EXACT_GPRS | \
     PTO_LAUNCH_CANCEL_ON_FAILURE | PTO_LAUNCH_PAUSE)

void pto_launch_set_gpr(struct pto_launch *launch, enum pto_gpr gpr, uint64_t value)
{
    for (unsigned pe = 0; pe < PTO_PES; pe++)
        launch->gpr[pe][gpr] = value;
}

struct pto_launch launch_from_backend(const struct drm_pto_launch *in)
{
    struct pto_launch launch = {
        .struct_size = sizeof(launch),
        .pe_mask = in->pe_mask,
        .block_id = in->block_id,
        .block_count = in->block_num,
        .code_address = in->code_address,
        .code_size = in->code_size,
        .code_entry = in->entry - in->code_address,
    };

    memcpy(launch.gpr, in->gpr, sizeof(in->gpr));
    return launch;
}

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

static int check_dependencies(const struct pto_device *device, const struct pto_launch *launch)
{
    if (launch->after_count > device->info.max_after ||
        launch->after_fd_count > device->info.max_after - launch->after_count)
        return pto_fail(-EINVAL, "a job may wait for at most %u others", device->info.max_after);
    for (size_t i = 0; i < launch->after_count; i++) {
        const struct pto_job *job = launch->after ? launch->after[i] : NULL;

        if (job && device_is_inherited(job->context->device))
            return device_check_owner(job->context->device);
        if (!job || job->context->device != device)
            return pto_fail(-EINVAL, "after[%zu] is not a job of this device", i);
    }
    for (size_t i = 0; i < launch->after_fd_count; i++) {
        if (!launch->after_fds || fcntl(launch->after_fds[i], F_GETFD) < 0)
            return pto_fail(-EBADF, "after_fds[%zu] is not an open descriptor", i);
    }
    return 0;
}

static int check_pause(const struct pto_context *context, const struct pto_launch *launch,
                       bool may_pause)
{
    if (!(launch->flags & PTO_LAUNCH_PAUSE))
        return launch->pause_after
                   ? pto_fail(-EINVAL, "a launch's pause_after needs PTO_LAUNCH_PAUSE")
                   : 0;
    if (!may_pause)
        return pto_fail(-EINVAL, "PTO_LAUNCH_PAUSE needs a job to continue, which only "
                                 "pto_context_submit() gives");
    return context_check_pausable(context);
}

static int check_launch(const struct pto_device *device, const struct pto_launch *launch)
{
    if (launch->flags & ~LAUNCH_FLAGS)
        return pto_fail(-EINVAL, "%#x is not a set of PTO_LAUNCH_* flags", launch->flags);
    if (launch->pe_mask & ~PTO_ALL_PES)
        return pto_fail(-EINVAL, "%#x is not a mask of four PEs", launch->pe_mask);
    if (launch->trace && launch->trace->buffer->device != device)
        return pto_fail(-EINVAL, "the trace belongs to another device");
    return check_dependencies(device, launch) ?: check_code(device, launch);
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

static int take_holdings(struct pto_device *device, const struct pto_launch *launch,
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

static int submit(struct pto_context *context, const struct pto_launch *launch,
                  struct drm_pto_launch *out, struct pto_job **job)
{
    struct pto_device *device = context->device;
    struct request request = {
        .work.launch = out,
        .work.flags = launch->flags & PTO_LAUNCH_PAUSE ? DRM_PTO_RUN_PAUSE_AFTER : 0,
        .work.pause_after = launch->pause_after,
        .after = launch->after,
        .after_count = launch->after_count,
        .fds = launch->after_fds,
        .fd_count = launch->after_fd_count,
        .cancel_on_failure = launch->flags & PTO_LAUNCH_CANCEL_ON_FAILURE,
    };
    struct holdings holdings = {0};
    int error;

    pthread_mutex_lock(&device->lock);
    error = take_holdings(device, launch, &holdings, out);
    if (!error && !(launch->flags & PTO_LAUNCH_EXACT_GPRS))
        error = set_default_gprs(context, out);
    if (!error)
        error = job_submit(context, &request, &holdings, job);
    holdings_release(&holdings);
    pthread_mutex_unlock(&device->lock);
    return error;
}

int launch_submit(struct pto_context *context, const struct pto_launch *launch, bool may_pause,
                  struct pto_job **job)
{
    struct pto_launch ours;
    struct drm_pto_launch out;
    int error = device_check_owner(context->device)
                    ?: pto_sized_read(&ours, sizeof(ours), launch,
                                      SIZE_THROUGH(struct pto_launch, code_entry), "pto_launch");

    if (!error)
        error = check_launch(context->device, &ours) ?: check_pause(context, &ours, may_pause);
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

int pto_context_submit(struct pto_context *context, const struct pto_launch *launch,
                       struct pto_job **job)
{
    return launch_submit(context, launch, job, job);
}
