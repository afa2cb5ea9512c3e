/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QTest for the PTO accelerator: a small driver
 */

#ifndef PTO_CARD_H
#define PTO_CARD_H

#include "libqtest.h"
#include "libqos/pci.h"
#include "qemu/bitops.h"
#include "qemu/units.h"
#include "kernel/pto_hw.h"

#define RAM_SIZE (64 * MiB)
#define HOLE 0x80000000ULL

#define QUEUES 3
#define RING_SIZE 8
#define CONTROL PTO_HW_CONTROL_QUEUE
#define CORE0 PTO_HW_CORE_QUEUE(0)
#define CORE1 PTO_HW_CORE_QUEUE(1)
#define QREG(q, name) (PTO_REG_QUEUE(q) + PTO_QREG_##name)

#define READ_WRITE (PTO_HW_PTE_READ | PTO_HW_PTE_WRITE)
#define INPUT_VA 0x7f0000001000ULL
#define OUTPUT_VA 0x000100000000ULL
#define BUFFER_VA 0x200000000ULL
#define STATE_VA 0x300000000ULL
#define UNMAPPED_VA 0x5000ULL
/* What card_start() puts at INPUT_VA. */
#define INPUT_WORD 0x0123456789abcdefULL

/* With "-accel tcg", the CPU keeps incrementing the word that this names. */
#define CPU_POINTER 0x1000

enum { A0 = 2, A1, A2 };
enum { PE0 = 8, ALL_PES = 15 };

/* Filled in place: the card builds on little-endian hosts only. */
typedef struct pto_hw_command Command;
typedef struct pto_hw_completion Completion;

typedef struct Program {
    const uint16_t *code;
    size_t size;
} Program;

/* Copies the word at a0 to a1. */
extern const Program copy_program;
/* Increments the word at a1 for ever. */
extern const Program endless_program;
/* Takes a post-commit trap, then stores a2 at a1. */
extern const Program trap_program;
/* Increments the word at a1 in each of a2 far blocks. */
extern const Program far_count_program;
/* Move 8 KiB, in rows a2 bytes apart, from a0 to S7 and from S7 to a1. */
extern const Program load_shared_program, store_shared_program;

typedef struct Card {
    const char *options;
    const void *data;   /* as given to card_add_data_test() */
    char *folder;
    QTestState *qts;
    QPCIBus *bus;
    QPCIDevice *port;
    QPCIDevice *dev;
    QPCIBar bar;
    uint64_t free_ram;
    uint64_t free_code_va;
    uint64_t root;
    uint64_t input;     /* the pages at INPUT_VA and OUTPUT_VA */
    uint64_t output;
    struct {
        uint64_t sq, cq;
        uint64_t message;   /* the word that the queue's interrupt sets */
        uint32_t tail, head;
    } queue[QUEUES];
} Card;

#define WAIT_FOR(condition) do {                                    \
    gint64 end_ = g_get_monotonic_time() + 60 * G_USEC_PER_SEC;     \
    while (!(condition)) {                                          \
        g_assert(g_get_monotonic_time() < end_);                    \
        g_usleep(200);                                              \
    }                                                               \
} while (0)

/* For what must not happen: long enough for many slices. */
static inline void let_card_run(void)
{
    g_usleep(30 * 1000);
}

/*
 * Adds a test that gets a started card, with @options for QEMU if not NULL.
 * They pass through a shell, in which $FOLDER is card_file()'s.
 */
void card_add_test(const char *name, void (*test)(Card *), const char *options);
void card_add_data_test(const char *name, void (*test)(Card *),
                        const char *options, const void *data);

/* Starts a QEMU with the card, and @options. */
QTestState *card_boot(const char *options);
/* A file in a folder that lasts as long as the test. */
const char *card_file(Card *c, const char *name);
/* Sets up PCI; then also the queues, an address space and slots 0 and 1. */
void card_probe(Card *c);
void card_start(Card *c);
void card_flr(Card *c);
void card_set(Card *c, const char *property, unsigned value);
uint32_t card_read(Card *c, uint32_t reg);
uint64_t card_read64(Card *c, uint32_t reg);
void card_write(Card *c, uint32_t reg, uint32_t value);
void card_write64(Card *c, uint32_t reg, uint64_t value);

uint64_t card_alloc(Card *c, size_t size);
uint64_t card_pte_address(Card *c, uint64_t va, int level);
void card_map(Card *c, uint64_t va, uint64_t page, uint64_t rights);
void card_map_large(Card *c, uint64_t va, uint64_t page, uint64_t rights);
/* Maps new pages in reverse order, and returns the lowest. */
uint64_t card_map_scattered(Card *c, uint64_t va, unsigned pages);
void card_flush(Card *c, uint32_t kind, uint64_t va, uint64_t pages);
uint64_t card_output(Card *c);

/* Restarts a queue, with its rings at queue[q].sq and .cq. */
void card_enable_queue(Card *c, int q);
/* Whether the queue has interrupted since this last said so. */
bool card_take_interrupt(Card *c, int q);

Command card_command(Card *c, uint32_t opcode, uint32_t slot);
/* A launch on PE0, with INPUT_VA in a0 and OUTPUT_VA in a1. */
Command card_launch(Card *c, const Program *program, uint32_t slot);
/* A launch in which every PE moves the same 8 KiB at @va. */
Command card_tile_launch(Card *c, const Program *program, uint32_t slot,
                         uint64_t va);
/* A launch of far_count_program. */
Command card_count(Card *c, uint32_t slot, unsigned rounds);
Command pausing_at(Command command, uint64_t blocks);
/* A SAVE or a RESTORE, with @size bytes at STATE_VA. */
Command card_state(Card *c, uint32_t op, uint32_t slot, uint64_t size);
/* Returns the command's index. */
uint32_t card_submit(Card *c, int q, Command command);
/* The queue's next completion: as it is in memory, and checked. */
Completion card_collect_raw(Card *c, int q);
Completion card_collect(Card *c, int q, uint32_t outcome);
Completion card_run(Card *c, int q, Command command, uint32_t outcome);
/* Starts endless_program, and returns its index once it runs. */
uint32_t card_spin(Card *c, int q, uint32_t slot);
void card_assert_spinning(Card *c, bool spinning);
/* Runs a launch on core 0 that must take a page fault at @va. */
void card_assert_faults(Card *c, Command launch, uint32_t kind, uint64_t va);
void card_assert_copies(Card *c, int q, uint32_t slot);
/* Looks for @words in the messages since the last call. Needs LOGGED. */
void card_assert_logged(Card *c, const char *words);
#define LOGGED " 2>>\"$FOLDER/log\" "
/* Whether the card's threads all sleep for a while. Needs debug-threads. */
bool card_stays_asleep(Card *c);
/* Keeps both cores sending each other far blocks, without end. */
void card_keep_busy(Card *c);
/* Migrates the machine, and drives the second QEMU's card from then on. */
void card_migrate(Card *c);
/* Asserts that the card is as a reset leaves it, and that it works. */
void card_assert_is_new(Card *c);

void add_register_tests(void);
void add_job_tests(void);
void add_pause_tests(void);
void add_mmu_tests(void);
void add_large_page_tests(void);
void add_iommu_tests(void);
void add_unplug_tests(void);
void add_lifecycle_tests(void);
void add_migration_tests(void);
void add_snapshot_tests(void);
void add_fault_tests(void);
void add_pcie_tests(void);
void add_footprint_tests(void);

#endif
