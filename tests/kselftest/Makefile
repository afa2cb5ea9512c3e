# SPDX-License-Identifier: GPL-2.0-only
#
# KSELFTEST_DIR: tools/testing/selftests of a Linux source tree.
# PTO_BUILD:     the Meson build folder. libpto is linked statically from it, so
#                the installed tests can be copied to another machine.

TOP := $(abspath $(CURDIR)/../..)
PTO_BUILD ?= $(TOP)/build

ifndef KSELFTEST_DIR
$(error Set KSELFTEST_DIR to tools/testing/selftests in a Linux source tree)
endif

# The lifecycle tests come late, since they take the card away. pto_nomem comes last, since
# the kernel's own checkers give up when one of their allocations fails.
TEST_GEN_PROGS := pto_libpto pto_refusals pto_memory pto_userptr pto_large pto_jobs pto_traps \
	pto_sync pto_isolation pto_sharing pto_pause pto_slots pto_observe pto_recovery pto_errors \
	pto_power pto_soak pto_fuzz pto_iommu pto_lifecycle pto_nomem

CFLAGS += -O1 -Wall -Werror -pthread -I$(TOP) -I$(TOP)/libpto/include -isystem $(KSELFTEST_DIR) \
	$(shell pkg-config --cflags libdrm)
LDLIBS += $(shell pkg-config --libs libdrm libudev libelf json-c) -lm
LOCAL_HDRS := $(wildcard lib/*.h $(TOP)/uapi/*.h $(TOP)/libpto/include/pto/*.h)

include $(KSELFTEST_DIR)/lib.mk

LIB_OBJS := $(patsubst lib/%.c,$(OUTPUT)/lib-%.o,$(wildcard lib/*.c))
TEST_OBJS := $(addsuffix .o,$(TEST_GEN_PROGS))
EXTRA_CLEAN += $(LIB_OBJS) $(TEST_OBJS)

$(LIB_OBJS): $(OUTPUT)/lib-%.o: lib/%.c $(LOCAL_HDRS)
	$(Q)$(CC) $(CFLAGS) -c $< -o $@

$(TEST_OBJS): $(OUTPUT)/%.o: %.c $(LOCAL_HDRS)
	$(call msg,CC,,$@)
	$(Q)$(CC) $(CFLAGS) -c $< -o $@

# Objects of their own, so that a new libpto costs only a link. The internal archive also has
# the reader of state images.
$(TEST_GEN_PROGS): %: %.o $(LIB_OBJS) $(PTO_BUILD)/libpto/libpto-internal.a
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--strip-debug $^ $(LDLIBS) -o $@
