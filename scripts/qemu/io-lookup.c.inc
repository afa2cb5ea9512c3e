/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * In QEMU 10.0 a TLB entry names its device by an index into the memory map,
 * which is out of date from the moment that another vCPU moves a BAR until the
 * flush arrives. An access in between reaches the wrong device, or aborts QEMU.
 * Every reset of the card moves its BARs, so the test bed looks the physical
 * address up again instead.
 */
static MemoryRegionSection *io_lookup(hwaddr *offset, CPUState *cpu,
                                      const CPUTLBEntryFull *full,
                                      MemTxAttrs attrs, vaddr addr,
                                      uintptr_t retaddr)
{
    hwaddr size = TARGET_PAGE_SIZE;
    int prot = full->prot;
    MemoryRegionSection *section = address_space_translate_for_iotlb(
        cpu, cpu_asidx_from_attrs(cpu, attrs), full->phys_addr, offset, &size,
        attrs, &prot);

    *offset += addr & ~TARGET_PAGE_MASK;
    cpu->mem_io_pc = retaddr;
    if (!cpu->neg.can_do_io) {
        cpu_io_recompile(cpu, retaddr);
    }
    return section;
}
