/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QTest for the PTO accelerator: error reporting, D3hot and the link
 */

#include "qemu/osdep.h"
#include "hw/pci/pci_regs.h"
#include "pto-card.h"

/* libqos reaches only the first 256 bytes, so these tests map the rest. */
#define Q35_PCIEXBAR 0x60
#define ECAM 0xb0000000ULL
#define CARD_CONFIG (ECAM + (1 << 20))
#define CARD_AER (CARD_CONFIG + 0x100)
#define PORT_AER (ECAM + (4 << 15) + 0x100)

#define REPORT_ALL (PCI_EXP_DEVCTL_CERE | PCI_EXP_DEVCTL_NFERE | \
                    PCI_EXP_DEVCTL_FERE | PCI_EXP_DEVCTL_URRE)

static uint8_t devctl(QPCIDevice *dev)
{
    return qpci_find_capability(dev, PCI_CAP_ID_EXP, 0) + PCI_EXP_DEVCTL;
}

static void enable_reporting(Card *c)
{
    g_autofree QPCIDevice *host = qpci_device_find(c->bus, 0);

    qpci_config_writel(host, Q35_PCIEXBAR, ECAM | 1);
    qpci_config_writew(c->port, PCI_BRIDGE_CONTROL, PCI_BRIDGE_CTL_SERR);
    qpci_config_writew(c->port, devctl(c->port), REPORT_ALL);
    qpci_config_writew(c->dev, devctl(c->dev), REPORT_ALL);
}

static void inject(Card *c, const char *error)
{
    g_autofree char *reply = qtest_hmp(c->qts, "pcie_aer_inject_error card %s",
                                       error);

    g_assert_true(g_str_has_prefix(reply, "OK"));
}

/* Returns a status register, and clears it. */
static uint32_t take(Card *c, uint64_t reg)
{
    uint32_t status = qtest_readl(c->qts, reg);

    qtest_writel(c->qts, reg, status);
    return status;
}

static uint32_t take_port_status(Card *c)
{
    return take(c, PORT_AER + PCI_ERR_ROOT_STATUS) &
           (PCI_ERR_ROOT_COR_RCV | PCI_ERR_ROOT_NONFATAL_RCV |
            PCI_ERR_ROOT_FATAL_RCV);
}

static void test_each_class(Card *c)
{
    static const struct {
        const char *name;
        uint32_t reg, bit, at_port;
    } errors[] = {
        { "BAD_TLP", PCI_ERR_COR_STATUS, PCI_ERR_COR_BAD_TLP,
          PCI_ERR_ROOT_COR_RCV },
        { "POISON_TLP", PCI_ERR_UNCOR_STATUS, PCI_ERR_UNC_POISON_TLP,
          PCI_ERR_ROOT_NONFATAL_RCV },
        { "MALF_TLP", PCI_ERR_UNCOR_STATUS, PCI_ERR_UNC_MALF_TLP,
          PCI_ERR_ROOT_FATAL_RCV },
    };

    enable_reporting(c);
    g_assert_cmphex(PCI_EXT_CAP_ID(qtest_readl(c->qts, CARD_AER)), ==,
                    PCI_EXT_CAP_ID_ERR);
    card_spin(c, CORE0, 0);
    for (int i = 0; i < ARRAY_SIZE(errors); i++) {
        inject(c, errors[i].name);
        g_assert_cmphex(take_port_status(c), ==, errors[i].at_port);
        g_assert_cmphex(take(c, CARD_AER + errors[i].reg), ==, errors[i].bit);
        g_assert_cmphex(take(c, CARD_AER + errors[i].reg), ==, 0);
    }
    card_assert_spinning(c, true);
}

/* The status is sticky, and the enables in Device Control are not. */
static void test_bus_reset(Card *c)
{
    enable_reporting(c);
    card_keep_busy(c);
    inject(c, "MALF_TLP");
    qpci_config_writew(c->port, PCI_BRIDGE_CONTROL, PCI_BRIDGE_CTL_BUS_RESET);
    qpci_config_writew(c->port, PCI_BRIDGE_CONTROL, 0);
    g_assert_cmphex(qpci_config_readw(c->dev, devctl(c->dev)) & REPORT_ALL,
                    ==, 0);
    g_assert_cmphex(take(c, CARD_AER + PCI_ERR_UNCOR_STATUS), ==,
                    PCI_ERR_UNC_MALF_TLP);
    card_assert_is_new(c);
}

/* The port is not told: QEMU's cannot migrate once it has noted a source. */
static void test_error_migrates(Card *c)
{
    uint64_t header = CARD_AER + PCI_ERR_HEADER_LOG;
    uint32_t logged;

    enable_reporting(c);
    qpci_config_writew(c->port, PCI_BRIDGE_CONTROL, 0);
    inject(c, "POISON_TLP 1 2 3 4");
    logged = qtest_readl(c->qts, header);
    g_assert_cmphex(logged, !=, 0);
    card_migrate(c);
    g_assert_cmphex(qtest_readl(c->qts, header), ==, logged);
    g_assert_cmphex(take(c, CARD_AER + PCI_ERR_UNCOR_STATUS), ==,
                    PCI_ERR_UNC_POISON_TLP);
    g_assert_cmphex(qtest_readl(c->qts, header), ==, 0);
}

static void test_no_aer_in_1_0(Card *c)
{
    enable_reporting(c);
    g_assert_cmphex(qtest_readl(c->qts, CARD_CONFIG), ==, 0x10f01af4);
    g_assert_cmphex(qtest_readl(c->qts, CARD_AER), ==, 0);
    g_assert_cmphex(qpci_config_readw(c->dev, devctl(c->dev)) & REPORT_ALL,
                    ==, 0);
}

static void set_power(Card *c, uint16_t state)
{
    uint8_t pm = qpci_find_capability(c->dev, PCI_CAP_ID_PM, 0) + PCI_PM_CTRL;

    qpci_config_writew(c->dev, pm, state);
    g_assert_cmphex(qpci_config_readw(c->dev, pm), ==,
                    PCI_PM_CTRL_NO_SOFT_RESET | state);
}

static void test_d3hot_keeps_state(Card *c)
{
    card_run(c, CORE0, card_launch(c, &trap_program, 0), PTO_HW_TRAPPED);
    card_write(c, PTO_REG_SCRATCH, 7);
    set_power(c, 3);
    g_assert_cmphex(card_read(c, PTO_REG_ID), !=, PTO_HW_ID);
    card_write(c, PTO_REG_SCRATCH, 8);
    card_migrate(c);
    set_power(c, 0);
    g_assert_cmpuint(card_read(c, PTO_REG_SCRATCH), ==, 7);
    card_run(c, CORE0, card_command(c, PTO_HW_OP_RESUME, 0), PTO_HW_DONE);
}

static void test_d3hot_reset(Card *c)
{
    card_write(c, PTO_REG_SCRATCH, 7);
    card_set(c, "inject-d3hot-reset", 1);
    set_power(c, 3);
    set_power(c, 0);
    card_assert_is_new(c);
}

static void set_link_down(Card *c, bool down)
{
    qtest_qmp_assert_success(c->qts,
        "{'execute': 'qom-set', 'arguments':"
        " {'path': 'card', 'property': 'inject-link-down', 'value': %i}}",
        down);
}

static void test_link_down(Card *c)
{
    card_keep_busy(c);
    set_link_down(c, true);
    card_assert_spinning(c, false);
    g_assert_cmphex(qpci_config_readl(c->dev, PCI_VENDOR_ID), ==, UINT32_MAX);
    g_assert_cmphex(card_read(c, PTO_REG_ID), ==, UINT32_MAX);
    set_link_down(c, false);
    card_assert_is_new(c);
}

void add_pcie_tests(void)
{
    card_add_test("aer/each-class", test_each_class, NULL);
    card_add_test("aer/bus-reset", test_bus_reset, NULL);
    card_add_test("aer/migration", test_error_migrates, NULL);
    card_add_test("aer/not-in-1.0", test_no_aer_in_1_0,
                  "-global pto.interface=1.0");
    card_add_test("d3hot/keeps-state", test_d3hot_keeps_state, NULL);
    card_add_test("d3hot/injected-reset", test_d3hot_reset, NULL);
    card_add_test("link/down", test_link_down, NULL);
}
