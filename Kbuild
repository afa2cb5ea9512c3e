# SPDX-License-Identifier: GPL-2.0-only

obj-m := pto.o

pto-y := \
	kernel/pto_account.o \
	kernel/pto_claim.o \
	kernel/pto_client.o \
	kernel/pto_control.o \
	kernel/pto_coredump.o \
	kernel/pto_ctx.o \
	kernel/pto_ctx_ioctl.o \
	kernel/pto_debugfs.o \
	kernel/pto_device.o \
	kernel/pto_drv.o \
	kernel/pto_error.o \
	kernel/pto_fence.o \
	kernel/pto_file.o \
	kernel/pto_gem.o \
	kernel/pto_job.o \
	kernel/pto_job_ioctl.o \
	kernel/pto_launch.o \
	kernel/pto_limits.o \
	kernel/pto_mmu.o \
	kernel/pto_power.o \
	kernel/pto_query.o \
	kernel/pto_queue.o \
	kernel/pto_receipt.o \
	kernel/pto_reset.o \
	kernel/pto_sched.o \
	kernel/pto_selftest.o \
	kernel/pto_sleep.o \
	kernel/pto_slot.o \
	kernel/pto_store.o \
	kernel/pto_submit.o \
	kernel/pto_sync.o \
	kernel/pto_trap.o \
	kernel/pto_uaccess.o \
	kernel/pto_user.o \
	kernel/pto_userptr.o \
	kernel/pto_vm.o

ccflags-y := -I$(src) -I$(obj)

# What this kernel has, for kernel/pto_compat.h. The first compilation has no probe in it, so
# that a broken compiler stops the build and is not taken for a kernel that has nothing.
probe = $(CC) $(c_flags) -fsyntax-only $<
quiet_cmd_probe = PROBE   $@
      cmd_probe = $(probe); {								\
	echo '/* Linux $(KERNELRELEASE) */';						\
	for name in $$(sed -n 's/^.ifdef PROBE_//p' $<); do				\
		if $(probe) -DPROBE_$$name 2>/dev/null; then				\
			echo "$(pound)define PTO_HAVE_$$name";				\
		fi;									\
	done; } >$@

targets += kernel/pto_probed.h
$(obj)/kernel/pto_probed.h: $(src)/kernel/pto_probes.c $(objtree)/include/generated/autoconf.h FORCE
	$(call if_changed,probe)

$(addprefix $(obj)/,$(pto-y)): | $(obj)/kernel/pto_probed.h
