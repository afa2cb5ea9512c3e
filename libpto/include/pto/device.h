/* SPDX-License-Identifier: MIT */
/**
 * @file
 * Devices: a card behind the kernel's driver, or the core that is embedded in this library.
 * Each open device has an address space of its own.
 */
#ifndef PTO_DEVICE_H
#define PTO_DEVICE_H

#include <pto/base.h>

PTO_BEGIN_DECLS

/** The cards that were present at one moment. */
struct pto_card_list;

/** Lists the machine's cards in the order of their nodes. The embedded core is not one. */
int pto_card_list_new(struct pto_card_list **list);
void pto_card_list_free(struct pto_card_list *list);
size_t pto_card_list_get_count(const struct pto_card_list *list);
/** A card's node, such as "/dev/accel/accel0", or NULL past the end. */
const char *pto_card_list_get_path(const struct pto_card_list *list, size_t index);

/**
 * Opens a device.
 *
 * @param name A node's path, or "emu" for the embedded core, which takes settings after commas:
 *             "emu,cores=4,tile-capacity=65536,timeout-ms=500,slice-ms=5". NULL or "" means the
 *             environment variable PTO_DEVICE; without that, the first card; and only on a machine
 *             with no card, the embedded core. A card that cannot be opened is an error.
 * @return 0; -EINVAL for a bad setting; -ENODEV for a node of another driver or ISA release; or
 *         the error of open().
 */
int pto_device_open(const char *name, struct pto_device **device);

/** Closes a device. What was made from it keeps working until it is freed too. */
void pto_device_close(struct pto_device *device);

/** @return 0 if the device can be used; -ENODEV if its card is gone; -ECHILD after fork(). */
int pto_device_check(struct pto_device *device);

/** Time slices, long-running contexts and pauses. A card needs interface 1.1 and driver 1.1. */
#define PTO_FEATURE_PAUSE (1u << 0)
/** pto_buffer_wrap(). A card needs driver 1.1. */
#define PTO_FEATURE_WRAP (1u << 1)
/** A card maps memory with pages of 2 MiB where it can. That changes nothing but speed. */
#define PTO_FEATURE_LARGE_PAGES (1u << 2)

/** What a device is, and the limits on its user. */
struct pto_device_info {
    size_t struct_size;
    const char *name;         /**< "emu", or the node's path. */
    const char *bus_id;       /**< A card's PCI address, or "". */
    uint32_t embedded;        /**< 1 for the embedded core, 0 for a card. */
    uint32_t hw_version;      /**< A card's registers, as major << 16 | minor. */
    uint32_t driver_version;  /**< The driver's interface, as major << 16 | minor. */
    uint32_t isa_release;     /**< As major << 16 | minor << 8 | patch. */
    uint8_t isa_digest[32];   /**< The SHA-256 that identifies the ISA's encodings. */
    uint32_t cores;           /**< Each has four PEs. */
    uint32_t slots;           /**< Contexts that it holds at once. Others are saved. */
    uint32_t address_bits;    /**< Width of a device address. */
    uint32_t page_size;       /**< Alignment of a mapping. */
    uint32_t max_contexts;    /**< For each open device, as are the next three. */
    uint32_t max_jobs;        /**< Unfinished jobs. */
    uint32_t max_after;       /**< Dependencies of one job. */
    uint32_t max_mappings;    /**< Mappings. */
    uint64_t job_timeout_ms;  /**< Most time on cores for a job, unless it is long-running. */
    uint64_t max_buffer_size; /**< In bytes. */
    uint64_t max_code_size;   /**< In bytes. */
    uint64_t tile_capacity;   /**< Bytes of live tiles in a context; 0 if no program runs out. */
    uint32_t features;        /**< PTO_FEATURE_* flags. */
    uint32_t hw_features;     /**< A card's FEATURES register, which a driver from 1.1 shows. */
};

/** As it was when the device was opened. */
const struct pto_device_info *pto_device_get_info(const struct pto_device *device);

/** What a core has done for all users, since the device was last reset. */
struct pto_core_counters {
    size_t struct_size;
    uint64_t jobs;       /**< Jobs that it has ended. */
    uint64_t blocks;     /**< Blocks that those jobs committed. */
    uint64_t far_blocks; /**< Far blocks that it has executed for others. */
    uint64_t busy_ns;    /**< Time spent on jobs. */
};

/** Reads a core's counters. @return 0, or -EINVAL if there is no such core. */
int pto_device_read_counters(struct pto_device *device, unsigned core,
                             struct pto_core_counters *counters);

/**
 * A descriptor that poll() finds readable while the device has a trap that neither
 * pto_device_next_trap() nor pto_context_get_trap() has returned. It belongs to the device: do not
 * read or close it. Private traps (pto/context.h) do not count. The first call starts a thread, and
 * may fail with a negative errno value. In the child of a fork() this gives -ECHILD.
 */
int pto_device_get_fd(const struct pto_device *device);

PTO_END_DECLS

#endif
