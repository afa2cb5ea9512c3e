# SPDX-License-Identifier: GPL-2.0-only

obj-m := pto.o

pto-y := \
	kernel/pto_account.o \
	kernel/pto_client.o \
	kernel/pto_control.o \
	kernel/pto_coredump.o \
	kernel/pto_ctx.o \
	kernel/pto_debugfs.o \
	kernel/pto_device.o \
	kernel/pto_drv.o \
	kernel/pto_fence.o \
	kernel/pto_gem.o \
	kernel/pto_job.o \
	kernel/pto_launch.o \
	kernel/pto_mmu.o \
	kernel/pto_query.o \
	kernel/pto_queue.o \
	kernel/pto_reset.o \
	kernel/pto_selftest.o \
	kernel/pto_state.o \
	kernel/pto_submit.o \
	kernel/pto_sync.o \
	kernel/pto_trap.o \
	kernel/pto_uaccess.o \
	kernel/pto_vm.o

ccflags-y := -I$(src)

# Stable kernels have changed these signatures between patch levels, so ask the
# compiler. kernel/pto_compat.h uses the answers.
pto-compiles = $(call try-run,echo '$(1)' | $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) \
	$(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) -w -DKBUILD_MODNAME='"pto"' \
	-include drm/gpu_scheduler.h -fsyntax-only -x c -,$(2))
pto-init-args := struct drm_sched_init_args args;
pto-client-id := void f(void) { drm_sched_job_init(0, 0, 0, 0, 0); }

ifdef need-modorder
ccflags-y += $(call pto-compiles,$(pto-init-args),-DPTO_HAVE_SCHED_INIT_ARGS)
ccflags-y += $(call pto-compiles,$(pto-client-id),-DPTO_HAVE_SCHED_CLIENT_ID)
endif
