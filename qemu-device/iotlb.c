/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PTO accelerator: a cache from bus addresses to the host's
 */

#include "qemu/osdep.h"
#include "qemu/bitops.h"
#include "iotlb.h"

/* Direct-mapped, so that 8 GiB of consecutive addresses never collide. */
#define PTO_IOTLB_BLOCKS 4096

typedef struct PTOIotlbBlock {
    uint64_t addr;
    uint64_t stamp;     /* 0 in an empty block */
    uint8_t *whole;
    uint8_t **pages;    /* used if there is no whole, and allocated then */
} PTOIotlbBlock;

struct PTOIotlb {
    PTOIotlbBlock blocks[PTO_IOTLB_BLOCKS][2];  /* reading, writing */
};

static PTOIotlbBlock *pto_iotlb_block(PTOIotlb *iotlb, uint64_t addr,
                                      bool write)
{
    return &iotlb->blocks[addr / PTO_HW_LARGE_SIZE % PTO_IOTLB_BLOCKS][write];
}

static bool pto_block_holds(const PTOIotlbBlock *block, PTOIotlbKey key)
{
    return block->stamp == key.stamp &&
           block->addr == QEMU_ALIGN_DOWN(key.addr, PTO_HW_LARGE_SIZE);
}

uint8_t *pto_iotlb_find(PTOIotlb *iotlb, PTOIotlbKey key)
{
    const PTOIotlbBlock *block = pto_iotlb_block(iotlb, key.addr, key.write);
    unsigned page = pto_page_in_block(key.addr);

    if (!pto_block_holds(block, key)) {
        return NULL;
    }
    return block->whole ? block->whole + page * PTO_HW_PAGE_SIZE
                        : block->pages[page];
}

size_t pto_iotlb_run(PTOIotlb *iotlb, PTOIotlbKey key, size_t most)
{
    const PTOIotlbBlock *block = pto_iotlb_block(iotlb, key.addr, key.write);
    unsigned page = pto_page_in_block(key.addr);
    size_t size = PTO_HW_PAGE_SIZE;

    most = MIN(most, (PTO_BLOCK_PAGES - page) * PTO_HW_PAGE_SIZE);
    if (block->whole) {
        return most;
    }
    while (size < most && block->pages[page + size / PTO_HW_PAGE_SIZE] ==
                          block->pages[page] + size) {
        size += PTO_HW_PAGE_SIZE;
    }
    return size;
}

static void pto_block_take(PTOIotlbBlock *block, PTOIotlbKey key,
                           uint8_t *whole)
{
    block->addr = QEMU_ALIGN_DOWN(key.addr, PTO_HW_LARGE_SIZE);
    block->stamp = key.stamp;
    block->whole = whole;
}

void pto_iotlb_add_block(PTOIotlb *iotlb, PTOIotlbKey key, uint8_t *host)
{
    pto_block_take(pto_iotlb_block(iotlb, key.addr, key.write), key, host);
}

static bool pto_pages_are_whole(uint8_t *const pages[PTO_BLOCK_PAGES])
{
    for (unsigned i = 0; i < PTO_BLOCK_PAGES; i++) {
        if (!pages[i] || pages[i] != pages[0] + i * PTO_HW_PAGE_SIZE) {
            return false;
        }
    }
    return true;
}

void pto_iotlb_add_pages(PTOIotlb *iotlb, PTOIotlbKey key,
                         uint8_t *const pages[PTO_BLOCK_PAGES])
{
    PTOIotlbBlock *block = pto_iotlb_block(iotlb, key.addr, key.write);

    if (pto_pages_are_whole(pages)) {
        pto_iotlb_add_block(iotlb, key, pages[0]);
        return;
    }
    if (!pto_block_holds(block, key) || block->whole) {
        pto_block_take(block, key, NULL);
        g_free(block->pages);
        block->pages = g_new0(uint8_t *, PTO_BLOCK_PAGES);
    }
    for (unsigned i = 0; i < PTO_BLOCK_PAGES; i++) {
        block->pages[i] = pages[i] ?: block->pages[i];
    }
}

static void pto_block_forget(PTOIotlbBlock *block, uint64_t first,
                             uint64_t last)
{
    first = MAX(first, block->addr);
    last = MIN(last, block->addr + PTO_HW_LARGE_SIZE - 1);
    if (!block->stamp || first > last) {
        return;
    }
    if (block->whole) {
        block->stamp = 0;
        return;
    }
    for (int i = pto_page_in_block(first); i <= pto_page_in_block(last); i++) {
        block->pages[i] = NULL;
    }
}

void pto_iotlb_forget(PTOIotlb *iotlb, uint64_t first, uint64_t last)
{
    uint64_t blocks = last / PTO_HW_LARGE_SIZE - first / PTO_HW_LARGE_SIZE + 1;

    for (uint64_t i = 0; i < MIN(blocks, PTO_IOTLB_BLOCKS); i++) {
        uint64_t addr = first + i * PTO_HW_LARGE_SIZE;

        pto_block_forget(pto_iotlb_block(iotlb, addr, false), first, last);
        pto_block_forget(pto_iotlb_block(iotlb, addr, true), first, last);
    }
}

PTOIotlb *pto_iotlb_new(void)
{
    return g_new0(PTOIotlb, 1);
}

void pto_iotlb_free(PTOIotlb *iotlb)
{
    for (size_t i = 0; i < PTO_IOTLB_BLOCKS; i++) {
        g_free(iotlb->blocks[i][false].pages);
        g_free(iotlb->blocks[i][true].pages);
    }
    g_free(iotlb);
}
