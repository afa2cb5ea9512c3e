/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QTest for the PTO accelerator: a small driver
 */

#include "qemu/osdep.h"
#include "hw/pci/pci_regs.h"
#include "libqos/pci-pc.h"
#include "qobject/qdict.h"
#include "pto-card.h"

#define PORT_DEVFN QPCI_DEVFN(4, 0)
#define CARD_BUS 1
#define ID_BASE 0xc0de00000000ULL

typedef struct CardTest {
    void (*run)(Card *);
    const char *options;
    const void *data;
} CardTest;

uint32_t card_read(Card *c, uint32_t reg)
{
    return qtest_readl(c->qts, c->bar.addr + reg);
}

uint64_t card_read64(Card *c, uint32_t reg)
{
    return qtest_readq(c->qts, c->bar.addr + reg);
}

void card_write(Card *c, uint32_t reg, uint32_t value)
{
    qtest_writel(c->qts, c->bar.addr + reg, value);
}

void card_write64(Card *c, uint32_t reg, uint64_t value)
{
    qtest_writeq(c->qts, c->bar.addr + reg, value);
}

void card_set(Card *c, const char *property, unsigned value)
{
    qtest_qmp_assert_success(c->qts,
        "{'execute': 'qom-set', 'arguments':"
        " {'path': 'card', 'property': %s, 'value': %u}}", property, value);
}

void card_flr(Card *c)
{
    uint8_t express = qpci_find_capability(c->dev, PCI_CAP_ID_EXP, 0);

    qpci_config_writew(c->dev, express + PCI_EXP_DEVCTL,
                       PCI_EXP_DEVCTL_BCR_FLR);
}

/* RAM starts zeroed, and is never used twice. */
uint64_t card_alloc(Card *c, size_t size)
{
    uint64_t addr = c->free_ram;

    c->free_ram += ROUND_UP(size, PTO_HW_PAGE_SIZE);
    g_assert_cmpuint(c->free_ram, <, RAM_SIZE / 2);
    return addr;
}

uint64_t card_pte_address(Card *c, uint64_t va, int level)
{
    uint64_t table = c->root;

    if (level) {
        uint64_t above = card_pte_address(c, va, level - 1);

        table = qtest_readq(c->qts, above) & PTO_HW_PTE_ADDRESS;
        if (!table) {
            table = card_alloc(c, PTO_HW_PAGE_SIZE);
            qtest_writeq(c->qts, above, table | PTO_HW_PTE_VALID);
        }
    }
    return table + 8 * PTO_HW_PT_INDEX(va, level);
}

void card_map(Card *c, uint64_t va, uint64_t page, uint64_t rights)
{
    qtest_writeq(c->qts, card_pte_address(c, va, 3),
                 page | rights | PTO_HW_PTE_VALID);
}

void card_map_large(Card *c, uint64_t va, uint64_t page, uint64_t rights)
{
    qtest_writeq(c->qts, card_pte_address(c, va, PTO_HW_LARGE_LEVEL),
                 page | rights | PTO_HW_PTE_LARGE | PTO_HW_PTE_VALID);
}

uint64_t card_map_scattered(Card *c, uint64_t va, unsigned pages)
{
    uint64_t base = card_alloc(c, pages * PTO_HW_PAGE_SIZE);

    for (unsigned i = 0; i < pages; i++) {
        card_map(c, va + i * PTO_HW_PAGE_SIZE,
                 base + (pages - 1 - i) * PTO_HW_PAGE_SIZE, READ_WRITE);
    }
    return base;
}

void card_flush(Card *c, uint32_t kind, uint64_t va, uint64_t pages)
{
    card_write64(c, PTO_REG_FLUSH_ROOT_LO, c->root);
    card_write64(c, PTO_REG_FLUSH_VA_LO, va);
    card_write64(c, PTO_REG_FLUSH_PAGES_LO, pages);
    card_write(c, PTO_REG_FLUSH_CONTROL, kind);
    WAIT_FOR(!card_read(c, PTO_REG_FLUSH_CONTROL));
}

uint64_t card_output(Card *c)
{
    return qtest_readq(c->qts, c->output);
}

void card_enable_queue(Card *c, int q)
{
    card_write(c, QREG(q, CONTROL), 0);
    WAIT_FOR(!(card_read(c, QREG(q, STATUS)) & PTO_HW_QUEUE_ACTIVE));
    card_write64(c, QREG(q, SQ_LO), c->queue[q].sq);
    card_write64(c, QREG(q, CQ_LO), c->queue[q].cq);
    card_write(c, QREG(q, SIZE), RING_SIZE);
    card_write(c, QREG(q, CONTROL), PTO_HW_QUEUE_ENABLE);
    c->queue[q].head = c->queue[q].tail = 0;
}

bool card_take_interrupt(Card *c, int q)
{
    uint32_t data = qtest_readl(c->qts, c->queue[q].message);

    if (data) {
        g_assert_cmpuint(data, ==, 0x100 + q);
        qtest_writel(c->qts, c->queue[q].message, 0);
    }
    return data;
}

Command card_command(Card *c, uint32_t opcode, uint32_t slot)
{
    Command command;

    memset(&command, 0, sizeof(command));
    command.opcode = opcode;
    command.root = c->root;
    command.slot = slot;
    return command;
}

Command card_launch(Card *c, const Program *program, uint32_t slot)
{
    Command command = card_command(c, PTO_HW_OP_LAUNCH, slot);
    uint64_t code = card_alloc(c, program->size);
    uint64_t va = c->free_code_va;

    qtest_memwrite(c->qts, code, program->code, program->size);
    for (size_t done = 0; done < program->size; done += PTO_HW_PAGE_SIZE) {
        card_map(c, va + done, code + done, PTO_HW_PTE_EXEC);
        c->free_code_va += PTO_HW_PAGE_SIZE;
    }
    command.launch.code_va = command.launch.entry = va;
    command.launch.code_size = program->size;
    command.launch.pe_mask = PE0;
    command.launch.gpr[0][A0] = INPUT_VA;
    command.launch.gpr[0][A1] = OUTPUT_VA;
    return command;
}

Command card_tile_launch(Card *c, const Program *program, uint32_t slot,
                         uint64_t va)
{
    Command command = card_launch(c, program, slot);

    command.launch.pe_mask = ALL_PES;
    for (int pe = 0; pe < PTO_HW_PES; pe++) {
        command.launch.gpr[pe][A0] = command.launch.gpr[pe][A1] = va;
        command.launch.gpr[pe][A2] = 256;
    }
    return command;
}

Command pausing_at(Command command, uint64_t blocks)
{
    command.flags = PTO_HW_COMMAND_PAUSE_AT;
    command.pause_at = blocks;
    return command;
}

Command card_count(Card *c, uint32_t slot, unsigned rounds)
{
    Command launch = card_launch(c, &far_count_program, slot);

    launch.launch.gpr[0][A2] = rounds;
    return launch;
}

Command card_state(Card *c, uint32_t op, uint32_t slot, uint64_t size)
{
    Command command = card_command(c, op, slot);

    command.state.va = STATE_VA;
    command.state.size = size;
    return command;
}

uint32_t card_submit(Card *c, int q, Command command)
{
    uint32_t index = c->queue[q].tail++;

    command.id = ID_BASE + index;
    qtest_bufwrite(c->qts, c->queue[q].sq + index % RING_SIZE * sizeof(command),
                   &command, sizeof(command));
    card_write(c, QREG(q, TAIL), index + 1);
    return index;
}

Completion card_collect_raw(Card *c, int q)
{
    uint32_t index = c->queue[q].head++;
    Completion done;

    WAIT_FOR(card_read(c, QREG(q, HEAD)) > index);
    qtest_bufread(c->qts, c->queue[q].cq + index % RING_SIZE * sizeof(done),
                  &done, sizeof(done));
    return done;
}

Completion card_collect(Card *c, int q, uint32_t outcome)
{
    Completion done = card_collect_raw(c, q);

    g_assert_cmpuint(done.sequence, ==, c->queue[q].head);
    g_assert_cmphex(done.id, ==, ID_BASE + done.sequence - 1);
    g_assert_cmpuint(done.outcome, ==, outcome);
    return done;
}

Completion card_run(Card *c, int q, Command command, uint32_t outcome)
{
    Completion done;

    card_submit(c, q, command);
    done = card_collect(c, q, outcome);
    g_assert_cmpuint(done.opcode, ==, command.opcode);
    g_assert_cmpuint(done.slot, ==, command.slot);
    return done;
}

void card_assert_spinning(Card *c, bool spinning)
{
    uint64_t count = card_output(c);

    if (spinning) {
        WAIT_FOR(card_output(c) != count);
    } else {
        let_card_run();
        g_assert_cmpuint(card_output(c), ==, count);
    }
}

uint32_t card_spin(Card *c, int q, uint32_t slot)
{
    uint32_t index = card_submit(c, q, card_launch(c, &endless_program, slot));

    card_assert_spinning(c, true);
    return index;
}

void card_assert_faults(Card *c, Command launch, uint32_t kind, uint64_t va)
{
    Completion done = card_run(c, CORE0, launch, PTO_HW_TRAPPED);

    g_assert_cmpuint(done.pe[0].kind, ==, kind);
    g_assert_cmphex(done.pe[0].fault_address, ==, va);
    g_assert_cmphex(done.pe[0].first_unreachable, ==, va);
    card_run(c, CORE0, card_command(c, PTO_HW_OP_DISCARD, 0), PTO_HW_DONE);
}

void card_assert_copies(Card *c, int q, uint32_t slot)
{
    qtest_writeq(c->qts, c->output, 0);
    card_run(c, q, card_launch(c, &copy_program, slot), PTO_HW_DONE);
    g_assert_cmphex(card_output(c), ==, INPUT_WORD);
}

void card_assert_logged(Card *c, const char *words)
{
    g_autofree char *log = NULL;

    g_assert_true(g_file_get_contents(card_file(c, "log"), &log, NULL, NULL));
    if (!strstr(log, words)) {
        g_error("QEMU did not say '%s', but:\n%s", words, log);
    }
    g_assert_cmpint(truncate(card_file(c, "log"), 0), ==, 0);
}

void card_keep_busy(Card *c)
{
    for (int slot = 0; slot < 2; slot++) {
        card_submit(c, CORE0 + slot, card_launch(c, &far_count_program, slot));
    }
    WAIT_FOR(card_read64(c, QREG(CORE0, FAR_SERVED)) &&
             card_read64(c, QREG(CORE1, FAR_SERVED)));
}

void card_assert_is_new(Card *c)
{
    card_assert_spinning(c, false);
    card_probe(c);
    g_assert_cmphex(card_read(c, PTO_REG_SCRATCH), ==, 0);
    for (uint32_t reg = PTO_REG_FLUSH_ROOT_LO; reg <= PTO_REG_FLUSH_CONTROL;
         reg += 4) {
        g_assert_cmphex(card_read(c, reg), ==, 0);
    }
    for (int q = 0; q < QUEUES; q++) {
        for (uint32_t reg = 0; reg <= PTO_QREG_TLB_MISSES; reg += 8) {
            g_assert_cmphex(card_read64(c, PTO_REG_QUEUE(q) + reg), ==, 0);
        }
    }

    card_enable_queue(c, CORE0);
    card_run(c, CORE0, card_command(c, PTO_HW_OP_ROUTE, 0), PTO_HW_SLOT_EMPTY);
    card_run(c, CORE0, card_command(c, PTO_HW_OP_INIT, 0), PTO_HW_DONE);
    /* The TLB is empty too. */
    c->output = card_map_scattered(c, OUTPUT_VA, 1);
    card_assert_copies(c, CORE0, 0);
}

static void card_route_interrupts(Card *c)
{
    qpci_msix_enable(c->dev);
    for (int q = 0; q < QUEUES; q++) {
        uint64_t entry = c->dev->msix_table_bar.addr + q * PCI_MSIX_ENTRY_SIZE;

        c->queue[q].message = card_alloc(c, 4);
        qtest_writeq(c->qts, entry, c->queue[q].message);
        qtest_writel(c->qts, entry + PCI_MSIX_ENTRY_DATA, 0x100 + q);
        qtest_writel(c->qts, entry + PCI_MSIX_ENTRY_VECTOR_CTRL, 0);
    }
}

void card_probe(Card *c)
{
    qpci_config_writeb(c->port, PCI_SECONDARY_BUS, CARD_BUS);
    qpci_config_writeb(c->port, PCI_SUBORDINATE_BUS, CARD_BUS);
    qpci_config_writew(c->port, PCI_MEMORY_BASE, c->bus->mmio_alloc_ptr >> 16);
    qpci_config_writew(c->port, PCI_MEMORY_LIMIT, c->bus->mmio_alloc_ptr >> 16);
    qpci_device_enable(c->port);

    g_free(c->dev);
    c->dev = qpci_device_find(c->bus, CARD_BUS << 8);
    g_assert_nonnull(c->dev);
    c->bar = qpci_iomap(c->dev, PTO_HW_BAR, NULL);
    qpci_device_enable(c->dev);
    card_route_interrupts(c);
    /* The rest of the port's window is of no use to other devices. */
    c->bus->mmio_alloc_ptr = ROUND_UP(c->bus->mmio_alloc_ptr, 1 * MiB);
}

void card_start(Card *c)
{
    card_probe(c);
    for (int q = 0; q < QUEUES; q++) {
        c->queue[q].sq = card_alloc(c, RING_SIZE * sizeof(Command));
        c->queue[q].cq = card_alloc(c, RING_SIZE * sizeof(Completion));
        card_enable_queue(c, q);
    }
    c->root = card_alloc(c, PTO_HW_PAGE_SIZE);
    c->input = card_map_scattered(c, INPUT_VA, 1);
    c->output = card_map_scattered(c, OUTPUT_VA, 1);
    qtest_writeq(c->qts, c->input, INPUT_WORD);
    for (int slot = 0; slot < 2; slot++) {
        Command init = card_command(c, PTO_HW_OP_INIT, slot);

        init.init.far_route = PTO_HW_ROUTE_NEXT;
        card_run(c, CONTROL, init, PTO_HW_DONE);
        WAIT_FOR(card_take_interrupt(c, CONTROL));
    }
}

/* Brings its own firmware, so that QEMU need have none installed. */
QTestState *card_boot(const char *options)
{
    /* In real mode, where TCG checks no segment's limit. */
    static const uint8_t reset_vector[16] = {
        0x66, 0x8b, 0x1e, 0x00, CPU_POINTER >> 8,   /* mov CPU_POINTER, %ebx */
        0x67, 0x66, 0xff, 0x03,                     /* incl (%ebx) */
        0xeb, 0xf5,                                 /* jmp reset_vector */
    };
    g_autofree char *bios = NULL;
    int fd = g_file_open_tmp("pto-bios-XXXXXX", &bios, NULL);
    QTestState *qts;

    g_assert_cmpint(pwrite(fd, reset_vector, 16, 64 * KiB - 16), ==, 16);
    close(fd);
    qts = qtest_initf(
        "-M q35 -m %dM -nodefaults -bios %s -global apic-common.vapic=off "
        "-global ICH9-LPC.acpi-pci-hotplug-with-bridge-support=off %s "
        "-device pcie-root-port,id=rp,addr=4 -device pto,id=card,bus=rp",
        (int)(RAM_SIZE / MiB), bios, options);
    unlink(bios);
    return qts;
}

const char *card_file(Card *c, const char *name)
{
    g_autofree char *path = g_build_filename(c->folder, name, NULL);

    return g_intern_string(path);
}

static void card_remove_folder(Card *c)
{
    g_autoptr(GDir) dir = g_dir_open(c->folder, 0, NULL);
    const char *name;

    while ((name = g_dir_read_name(dir))) {
        unlink(card_file(c, name));
    }
    rmdir(c->folder);
    g_free(c->folder);
}

static void card_run_test(const void *data)
{
    const CardTest *test = data;
    Card c = {
        .options = test->options ?: "",
        .data = test->data,
        .folder = g_dir_make_tmp("pto-test-XXXXXX", NULL),
        .free_ram = 1 * MiB,
        .free_code_va = 0x400000,
    };

    g_setenv("FOLDER", c.folder, true);
    c.qts = card_boot(c.options);
    c.bus = qpci_new_pc(c.qts, NULL);
    c.port = qpci_device_find(c.bus, PORT_DEVFN);
    card_start(&c);
    test->run(&c);
    g_free(c.dev);
    g_free(c.port);
    qpci_free_pc(c.bus);
    qtest_quit(c.qts);
    card_remove_folder(&c);
}

void card_add_data_test(const char *name, void (*test)(Card *),
                        const char *options, const void *data)
{
    CardTest card_test = { test, options, data };
    g_autofree char *path = g_strconcat("/pto/", name, NULL);

    qtest_add_data_func_full(path, g_memdup2(&card_test, sizeof(card_test)),
                             card_run_test, g_free);
}

void card_add_test(const char *name, void (*test)(Card *), const char *options)
{
    card_add_data_test(name, test, options, NULL);
}
