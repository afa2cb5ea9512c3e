/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * QTest for the PTO accelerator: DMA behind each IOMMU of an x86 machine
 */

#include "qemu/osdep.h"
#include "libqos/virtio-pci.h"
#include "qobject/qdict.h"
#include "qobject/qjson.h"
#include "standard-headers/linux/virtio_config.h"
#include "standard-headers/linux/virtio_iommu.h"
#include "pto-card.h"

/* A bus address with no RAM of its own. */
#define IOVA (512 * MiB)
#define LARGE_PAGE (2 * MiB)

/* Intel's and virtio's bits, and AMD's once shifted. */
#define MAY_READ BIT(0)
#define MAY_WRITE BIT(1)

typedef struct Iommu {
    const char *name;
    const char *device;
    const char *options;
    /* Whether it tells devices of invalidations. */
    bool notifies;
    /* Turns translation on, with RAM mapped one to one. */
    void (*enable)(Card *c);
    /* Maps a large page at IOVA, or none with no rights, and invalidates. */
    void (*map)(Card *c, uint64_t page, uint64_t rights);
} Iommu;

/* Where IOVA's entry is, in Intel's or AMD's page table. */
static uint64_t iova_entry;

#define VTD_BASE 0xfed90000
#define VTD_GCMD (VTD_BASE + 0x18)
#define VTD_RTADDR (VTD_BASE + 0x20)
#define VTD_FSTS (VTD_BASE + 0x34)
#define VTD_FECTL (VTD_BASE + 0x38)
#define VTD_FEADDR (VTD_BASE + 0x40)
#define VTD_IVA (VTD_BASE + 0xf0)
#define VTD_IOTLB (VTD_BASE + 0xf8)

/* A table of large pages for the first GiB, in the format that @pte gives. */
static uint64_t identity_table(Card *c, uint64_t (*pte)(uint64_t, uint64_t))
{
    uint64_t table = card_alloc(c, 4 * KiB);

    for (uint64_t addr = 0; addr < RAM_SIZE; addr += LARGE_PAGE) {
        qtest_writeq(c->qts, table + 8 * (addr / LARGE_PAGE),
                     pte(addr, MAY_READ | MAY_WRITE));
    }
    iova_entry = table + 8 * (IOVA / LARGE_PAGE);
    return table;
}

static uint64_t vtd_pte(uint64_t page, uint64_t rights)
{
    return page | BIT(7) | rights;
}

static void vtd_enable(Card *c)
{
    uint64_t root = card_alloc(c, 4 * KiB), context = card_alloc(c, 4 * KiB);
    uint64_t top = card_alloc(c, 4 * KiB);

    qtest_writeq(c->qts, root + 16 * (c->dev->devfn >> 8), context | 1);
    qtest_writeq(c->qts, context, top | 1);
    qtest_writeq(c->qts, context + 8, 1 << 8 | 1);  /* domain 1, three levels */
    qtest_writeq(c->qts, top,
                 identity_table(c, vtd_pte) | MAY_READ | MAY_WRITE);
    qtest_writel(c->qts, VTD_FEADDR, 0xfee00000);
    qtest_writel(c->qts, VTD_FECTL, 0);     /* faults interrupt */
    qtest_writeq(c->qts, VTD_RTADDR, root);
    qtest_writel(c->qts, VTD_GCMD, BIT(30));
    qtest_writel(c->qts, VTD_GCMD, BIT(31));
}

static void vtd_map(Card *c, uint64_t page, uint64_t rights)
{
    qtest_writeq(c->qts, iova_entry, vtd_pte(page, rights));
    qtest_writeq(c->qts, VTD_IOTLB, BIT_ULL(63) | BIT_ULL(60));
}

/* Invalidates 2^9 pages of domain 1, where vtd_map() invalidates all. */
static void vtd_map_selectively(Card *c, uint64_t page, uint64_t rights)
{
    qtest_writeq(c->qts, iova_entry, vtd_pte(page, rights));
    qtest_writeq(c->qts, VTD_IVA, IOVA | 9);
    qtest_writeq(c->qts, VTD_IOTLB, BIT_ULL(63) | 3ULL << 60 | 1ULL << 32);
}

#define AMD_BASE 0xfed80000
#define AMD_DEVICE_TABLE (AMD_BASE + 0x00)
#define AMD_COMMAND_BASE (AMD_BASE + 0x08)
#define AMD_CONTROL (AMD_BASE + 0x18)
#define AMD_COMMAND_TAIL (AMD_BASE + 0x2008)
#define AMD_COMMAND_SIZE 16
#define AMD_INVALIDATE_DEVICE (2ULL << 60)
#define AMD_INVALIDATE_ALL (8ULL << 60)

static uint64_t amd_pte(uint64_t page, uint64_t rights)
{
    return rights ? page | rights << 61 | 1 : 0;
}

static void amd_send(Card *c, uint64_t command)
{
    uint64_t ring = qtest_readq(c->qts, AMD_COMMAND_BASE) & UINT32_MAX;
    uint64_t tail = qtest_readq(c->qts, AMD_COMMAND_TAIL);

    qtest_writeq(c->qts, ring + tail, command);
    qtest_writeq(c->qts, AMD_COMMAND_TAIL,
                 (tail + AMD_COMMAND_SIZE) % (4 * KiB));
}

static void amd_enable(Card *c)
{
    uint64_t devices = card_alloc(c, 12 * KiB), ring = card_alloc(c, 4 * KiB);
    uint64_t device = amd_pte(identity_table(c, amd_pte), MAY_READ | MAY_WRITE)
                      | 2 << 9 | BIT(1);    /* two levels, translated */

    /* QEMU may have noted the card's bus number while that was still 0. */
    qtest_writeq(c->qts, devices, device);
    qtest_writeq(c->qts, devices + 32 * c->dev->devfn, device);
    qtest_writeq(c->qts, AMD_DEVICE_TABLE, devices | 2);    /* three pages */
    qtest_writeq(c->qts, AMD_COMMAND_BASE, ring | 8ULL << 56);  /* one page */
    qtest_writeq(c->qts, AMD_CONTROL, BIT(12) | BIT(0));
    amd_send(c, AMD_INVALIDATE_DEVICE | c->dev->devfn);
}

static void amd_map(Card *c, uint64_t page, uint64_t rights)
{
    qtest_writeq(c->qts, iova_entry, amd_pte(page, rights));
    amd_send(c, AMD_INVALIDATE_ALL);
}

/* Where there is such a property, it translates nothing without it. */
static bool amd_has_dma_remap(void)
{
    QTestState *qts = qtest_init("-machine none");
    g_autoptr(QDict) reply = qtest_qmp(qts,
        "{'execute': 'device-list-properties',"
        " 'arguments': {'typename': 'amd-iommu'}}");
    g_autoptr(GString) text = qobject_to_json(QOBJECT(reply));

    qtest_quit(qts);
    return strstr(text->str, "\"dma-remap\"");
}

static QVirtioPCIDevice virtio;
static QVirtQueue *virtio_requests;

/* @size includes the request's tail, which takes the status. */
static void virtio_send(Card *c, const void *request, size_t size)
{
    size_t tail = sizeof(struct virtio_iommu_req_tail);
    uint64_t addr = card_alloc(c, size);
    uint32_t head;

    qtest_memwrite(c->qts, addr, request, size);
    head = qvirtqueue_add(c->qts, virtio_requests, addr, size - tail, false,
                          true);
    qvirtqueue_add(c->qts, virtio_requests, addr + size - tail, tail, true,
                   false);
    qvirtqueue_kick(c->qts, &virtio.vdev, virtio_requests, head);
    WAIT_FOR(qvirtqueue_get_buf(c->qts, virtio_requests, NULL, NULL));
    g_assert_cmpuint(qtest_readb(c->qts, addr + size - tail), ==,
                     VIRTIO_IOMMU_S_OK);
}

static void virtio_map_range(Card *c, uint64_t iova, uint64_t addr,
                             uint64_t size, uint32_t rights)
{
    struct virtio_iommu_req_map map = {
        .head.type = VIRTIO_IOMMU_T_MAP,
        .virt_start = iova,
        .virt_end = iova + size - 1,
        .phys_start = addr,
        .flags = rights,
    };

    virtio_send(c, &map, sizeof(map));
}

static void virtio_enable(Card *c)
{
    struct virtio_iommu_req_attach attach = {
        .head.type = VIRTIO_IOMMU_T_ATTACH,
        .endpoint = c->dev->devfn,
    };
    uint64_t memory = card_alloc(c, 64 * KiB);
    QGuestAllocator allocator;

    virtio_pci_init(&virtio, c->bus,
                    &(QPCIAddress) { .devfn = QPCI_DEVFN(3, 0) });
    qvirtio_pci_device_enable(&virtio);
    qvirtio_start_device(&virtio.vdev);
    qvirtio_set_features(&virtio.vdev, BIT_ULL(VIRTIO_F_VERSION_1) |
                                       BIT(VIRTIO_IOMMU_F_MAP_UNMAP));
    alloc_init(&allocator, 0, memory, memory + 64 * KiB, 4 * KiB);
    virtio_requests = qvirtqueue_setup(&virtio.vdev, &allocator, 0);
    alloc_destroy(&allocator);
    qvirtio_set_driver_ok(&virtio.vdev);

    virtio_send(c, &attach, sizeof(attach));
    virtio_map_range(c, 0, 0, RAM_SIZE, MAY_READ | MAY_WRITE);
}

static void virtio_unmap_range(Card *c, uint64_t iova, uint64_t size)
{
    struct virtio_iommu_req_unmap unmap = {
        .head.type = VIRTIO_IOMMU_T_UNMAP,
        .virt_start = iova,
        .virt_end = iova + size - 1,
    };

    virtio_send(c, &unmap, sizeof(unmap));
}

static void virtio_map(Card *c, uint64_t page, uint64_t rights)
{
    virtio_unmap_range(c, IOVA, LARGE_PAGE);
    if (rights) {
        virtio_map_range(c, IOVA, page, LARGE_PAGE, rights);
    }
}

static const Iommu iommus[] = {
    { "intel", "intel-iommu", "-device intel-iommu", true,
      vtd_enable, vtd_map },
    { "intel-selective", "intel-iommu", "-device intel-iommu", true,
      vtd_enable, vtd_map_selectively },
    /* With snoop control it refuses notifiers. */
    { "intel-snooping", "intel-iommu", "-device intel-iommu,snoop-control=on",
      false, vtd_enable, vtd_map },
    { "amd", "amd-iommu", "-device amd-iommu", false, amd_enable, amd_map },
    { "virtio", "virtio-iommu-pci", "-device virtio-iommu-pci,addr=3", true,
      virtio_enable, virtio_map },
};

/* No test here flushes the card's own TLB, which holds IOVA throughout. */
static const Iommu *put_output_behind_iommu(Card *c)
{
    const Iommu *iommu = c->data;

    iommu->enable(c);
    card_map(c, OUTPUT_VA, IOVA, READ_WRITE);
    return iommu;
}

static void move_output(Card *c, uint64_t page, uint64_t rights)
{
    const Iommu *iommu = c->data;

    c->output = page;
    iommu->map(c, page, rights);
}

static void assert_cannot_copy(Card *c)
{
    qtest_writeq(c->qts, c->output, 0);
    card_run(c, CORE0, card_launch(c, &copy_program, 0), PTO_HW_DMA_ERROR);
    g_assert_cmphex(card_output(c), ==, 0);
    card_run(c, CORE0, card_command(c, PTO_HW_OP_DISCARD, 0), PTO_HW_DONE);
}

static void test_translates(Card *c)
{
    const Iommu *iommu = put_output_behind_iommu(c);
    bool intel = iommu->enable == vtd_enable;

    move_output(c, 40 * MiB, MAY_READ | MAY_WRITE);
    card_assert_copies(c, CORE0, 0);
    move_output(c, 42 * MiB, MAY_WRITE);
    card_assert_copies(c, CORE0, 0);
    g_assert_true(!intel || !qtest_readl(c->qts, VTD_FSTS));

    move_output(c, 42 * MiB, MAY_READ);
    assert_cannot_copy(c);
    g_assert_true(!intel || qtest_readl(c->qts, VTD_FSTS));
}

static void test_unmap_then_touch(Card *c)
{
    put_output_behind_iommu(c);
    move_output(c, 40 * MiB, MAY_READ | MAY_WRITE);
    card_assert_copies(c, CORE0, 0);
    move_output(c, 40 * MiB, 0);
    assert_cannot_copy(c);
}

static void test_unmap_under_a_job(Card *c)
{
    const Iommu *iommu = put_output_behind_iommu(c);

    for (int i = 0; i < 20; i++) {
        uint64_t count;

        move_output(c, 40 * MiB, MAY_READ | MAY_WRITE);
        card_spin(c, CORE0, 0);
        move_output(c, 40 * MiB, 0);
        if (!iommu->notifies) {
            /* The card finds out at its next slice, which any flush forces. */
            card_flush(c, PTO_HW_FLUSH_RANGE, UNMAPPED_VA, 1);
        }
        count = card_output(c);
        card_collect(c, CORE0, PTO_HW_DMA_ERROR);
        g_assert_cmpuint(card_output(c), ==, count);
        card_run(c, CORE0, card_command(c, PTO_HW_OP_DISCARD, 0), PTO_HW_DONE);
    }
}

static unsigned count_in_log(Card *c, const char *text)
{
    g_autofree char *log = NULL;
    unsigned count = 0;

    g_assert_true(g_file_get_contents(card_file(c, "log"), &log, NULL, NULL));
    for (char *at = log; (at = strstr(at, text)); at++) {
        count++;
    }
    return count;
}

/* The card's trips to the main loop for addresses near IOVA. */
static unsigned count_lookups(Card *c)
{
    return count_in_log(c, "pto_dma_lookup addr 0x200");
}

/* The answer for a large page's first part covers more, and ends as soon. */
static void test_large_page(Card *c)
{
    const Iommu *iommu = c->data;
    Command copy = card_launch(c, &copy_program, 0);

    iommu->enable(c);
    card_map_large(c, BUFFER_VA, IOVA, READ_WRITE);
    for (uint64_t page = 40 * MiB; page <= 42 * MiB; page += LARGE_PAGE) {
        unsigned before = count_lookups(c);

        iommu->map(c, page, MAY_READ | MAY_WRITE);
        for (uint64_t at = 0; at < 256 * KiB; at += 60 * KiB) {
            copy.launch.gpr[0][A1] = BUFFER_VA + at;
            card_run(c, CORE0, copy, PTO_HW_DONE);
            g_assert_cmphex(qtest_readq(c->qts, page + at), ==, INPUT_WORD);
        }
        g_assert_true(!iommu->notifies || count_lookups(c) == before + 1);
    }

    iommu->map(c, 42 * MiB, MAY_READ);
    copy.launch.gpr[0][A0] = BUFFER_VA;
    copy.launch.gpr[0][A1] = BUFFER_VA + 4 * KiB;
    card_run(c, CORE0, copy, PTO_HW_DMA_ERROR);
    g_assert_cmphex(qtest_readq(c->qts, 42 * MiB + 4 * KiB), ==, 0);
}

/* RAM for the IOMMU's small pages from IOVA on, of which no two adjoin. */
static uint64_t scattered_page(int page)
{
    return 40 * MiB - page * 8 * KiB;
}

static void virtio_scatter(Card *c, int pages)
{
    virtio_enable(c);
    for (int i = 0; i < pages; i++) {
        virtio_map_range(c, IOVA + i * 4 * KiB, scattered_page(i), 4 * KiB,
                         MAY_READ | MAY_WRITE);
    }
}

static void assert_copies_to_page(Card *c, int page, uint32_t outcome)
{
    Command copy = card_launch(c, &copy_program, 0);
    uint64_t ram = scattered_page(page);

    copy.launch.gpr[0][A1] = BUFFER_VA + page * 4 * KiB;
    qtest_writeq(c->qts, ram, 0);
    card_run(c, CORE0, copy, outcome);
    g_assert_cmphex(qtest_readq(c->qts, ram), ==,
                    outcome == PTO_HW_DONE ? INPUT_WORD : 0);
}

/* The IOMMU scatters the card's large page, and leaves a hole in it. */
static void test_large_page_in_pieces(Card *c)
{
    virtio_scatter(c, 3);
    card_map_large(c, BUFFER_VA, IOVA, READ_WRITE);
    for (int i = 0; i < 4; i++) {
        assert_copies_to_page(c, i, i < 3 ? PTO_HW_DONE : PTO_HW_DMA_ERROR);
    }
}

/* The IOMMU has pages 0 to 7. The card may write 2 to 5, and read page 6. */
static void test_neighbours(Card *c)
{
    virtio_scatter(c, 8);
    for (int i = 2; i <= 6; i++) {
        card_map(c, BUFFER_VA + i * 4 * KiB, IOVA + i * 4 * KiB,
                 i < 6 ? READ_WRITE : PTO_HW_PTE_READ);
    }
    for (int i = 0; i < 4; i++) {
        assert_copies_to_page(c, 2 + (i + 2) % 4, PTO_HW_DONE);
    }
    g_assert_cmpuint(count_lookups(c), ==, 1);
    g_assert_cmpuint(count_in_log(c, "addr=0x2000"), ==, 4);

    virtio_unmap_range(c, IOVA + 3 * 4 * KiB, 4 * KiB);
    assert_copies_to_page(c, 2, PTO_HW_DONE);
    assert_copies_to_page(c, 4, PTO_HW_DONE);
    g_assert_cmpuint(count_lookups(c), ==, 1);
    assert_copies_to_page(c, 3, PTO_HW_DMA_ERROR);
}

/* Invalidations and stops come while the cores wait to ask the IOMMU. */
static void test_stop_and_invalidate(Card *c)
{
    const Iommu *iommu = c->data;

    iommu->enable(c);
    card_keep_busy(c);
    for (int i = 0; i < 25; i++) {
        iommu->map(c, 40 * MiB, MAY_READ);
        iommu->map(c, 42 * MiB, MAY_READ);
        qtest_qmp_assert_success(c->qts, "{'execute': 'stop'}");
        qtest_qmp_assert_success(c->qts, "{'execute': 'cont'}");
    }
    card_assert_spinning(c, true);
    card_flr(c);
    card_assert_spinning(c, false);
}

void add_iommu_tests(void)
{
    static const struct {
        const char *name;
        void (*run)(Card *);
    } tests[] = {
        { "translates", test_translates },
        { "unmap-then-touch", test_unmap_then_touch },
        { "unmap-under-a-job", test_unmap_under_a_job },
        { "stop-and-invalidate", test_stop_and_invalidate },
    };

    for (const Iommu *it = iommus; it < iommus + ARRAY_SIZE(iommus); it++) {
        g_autofree char *large = g_strdup_printf("iommu/%s/large-page",
                                                 it->name);
        const char *options = it->options;

        if (!qtest_has_device(it->device)) {
            continue;
        }
        if (it->enable == amd_enable && amd_has_dma_remap()) {
            options = "-device amd-iommu,dma-remap=on";
        }
        for (int i = 0; i < ARRAY_SIZE(tests); i++) {
            g_autofree char *name = g_strdup_printf("iommu/%s/%s", it->name,
                                                    tests[i].name);

            card_add_data_test(name, tests[i].run, options, it);
        }
        card_add_data_test(large, test_large_page,
                           g_strconcat(options, " -trace pto_dma_lookup",
                                       LOGGED, NULL), it);
        if (it->enable == virtio_enable) {
            card_add_test("iommu/virtio/large-page-in-pieces",
                          test_large_page_in_pieces, options);
            card_add_test("iommu/virtio/neighbours", test_neighbours,
                          g_strconcat(options, " -trace pto_dma_lookup"
                                      " -trace virtio_iommu_translate",
                                      LOGGED, NULL));
        }
    }
}
