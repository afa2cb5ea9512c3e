/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * PTO accelerator: a cache from bus addresses to the host's
 */

#ifndef HW_PTO_IOTLB_H
#define HW_PTO_IOTLB_H

#include "kernel/pto_hw.h"

/* It is kept in aligned blocks of bus addresses, each a large page's size. */
#define PTO_BLOCK_PAGES (PTO_HW_LARGE_SIZE / PTO_HW_PAGE_SIZE)

typedef struct PTOIotlb PTOIotlb;

typedef struct PTOIotlbKey {
    uint64_t addr;
    /* An IOMMU may allow just one of reading and writing. */
    bool write;
    /* Not 0. What was added with another stamp is not found. */
    uint64_t stamp;
} PTOIotlbKey;

static inline unsigned pto_page_in_block(uint64_t addr)
{
    return (addr >> PTO_HW_PAGE_SHIFT) % PTO_BLOCK_PAGES;
}

PTOIotlb *pto_iotlb_new(void);
void pto_iotlb_free(PTOIotlb *iotlb);

/* The host address of the start of the key's page, or NULL. */
uint8_t *pto_iotlb_find(PTOIotlb *iotlb, PTOIotlbKey key);

/*
 * For a key that has just been found: how many of @most bytes, in whole pages,
 * follow one another from its page on in the host too.
 */
size_t pto_iotlb_run(PTOIotlb *iotlb, PTOIotlbKey key, size_t most);

/* The key's whole block is contiguous in the host, from @host on. */
void pto_iotlb_add_block(PTOIotlb *iotlb, PTOIotlbKey key, uint8_t *host);

/* Adds those pages of the key's block that are not NULL. */
void pto_iotlb_add_pages(PTOIotlb *iotlb, PTOIotlbKey key,
                         uint8_t *const pages[PTO_BLOCK_PAGES]);

/* Drops every page that has a byte from @first to @last. */
void pto_iotlb_forget(PTOIotlb *iotlb, uint64_t first, uint64_t last);

#endif
