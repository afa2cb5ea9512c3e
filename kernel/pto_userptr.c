// SPDX-License-Identifier: GPL-2.0-only
/*
 * Buffers of a process's own pages.
 *
 * The pages are pinned for the buffer's life, and no MMU notifier follows the
 * process's mappings: an invalidation would have to wait for jobs, and the card
 * cannot retry a page fault by itself. So the rules for long-term pins apply, as
 * they do to RDMA's memory regions.
 */

#include <linux/dma-mapping.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include <drm/drm_device.h>

#include "uapi/pto_accel.h"

#include "pto_account.h"
#include "pto_gem.h"
#include "pto_limits.h"
#include "pto_userptr.h"

/* Pages that are pinned between two chances to reschedule. */
#define PTO_PIN_BATCH	4096UL

/**
 * struct pto_userptr - A buffer of a process's pages.
 */
struct pto_userptr {
	/** @base: The GEM object. */
	struct drm_gem_object base;
	/** @account: The user who is charged for it, or NULL. */
	struct pto_account *account;
	/** @excess: What the user is charged for beyond its size. */
	u64 excess;
	/** @mm: The process that is charged for it, or NULL. */
	struct mm_struct *mm;
	/** @pages: The pages. */
	struct page **pages;
	/** @pinned: How many of them are pinned, which is all once it has a handle. */
	unsigned long pinned;
	/** @head: How many lie before the process's first boundary of a large page. */
	unsigned long head;
	/** @pins: Its DMA mapping. */
	struct pto_pins pins;
	/** @parts: The head and the rest, while it is mapped for DMA. */
	struct sg_table parts[PTO_PARTS];
};

static struct pto_userptr *to_pto_userptr(struct drm_gem_object *obj)
{
	return container_of(obj, struct pto_userptr, base);
}

static enum dma_data_direction pto_userptr_direction(const struct pto_userptr *userptr)
{
	return userptr->pins.read_only ? DMA_TO_DEVICE : DMA_BIDIRECTIONAL;
}

static void pto_userptr_unmap(struct drm_gem_object *obj)
{
	struct pto_userptr *userptr = to_pto_userptr(obj);

	for (int i = 0; i < PTO_PARTS && userptr->pins.parts[i]; i++) {
		dma_unmap_sgtable(obj->dev->dev, &userptr->parts[i], pto_userptr_direction(userptr),
				  DMA_ATTR_SKIP_CPU_SYNC);
		sg_free_table(&userptr->parts[i]);
	}
}

static int pto_userptr_map_part(struct pto_userptr *userptr, int part, unsigned long first,
				unsigned long count)
{
	struct device *dev = userptr->base.dev->dev;
	struct sg_table *sgt = &userptr->parts[part];
	int ret;

	ret = sg_alloc_table_from_pages_segment(sgt, userptr->pages + first, count, 0,
						count << PAGE_SHIFT,
						min_t(size_t, dma_max_mapping_size(dev), UINT_MAX),
						GFP_KERNEL);
	if (ret)
		return ret;

	ret = dma_map_sgtable(dev, sgt, pto_userptr_direction(userptr), DMA_ATTR_SKIP_CPU_SYNC);
	if (ret)
		sg_free_table(sgt);
	else
		userptr->pins.parts[part] = sgt;
	return ret;
}

/*
 * An IOMMU starts each table at an aligned bus address, and huge pages are aligned
 * in the process. With the head in a table of its own, the two agree on the rest.
 */
static int pto_userptr_map(struct drm_gem_object *obj)
{
	struct pto_userptr *userptr = to_pto_userptr(obj);
	unsigned long head = userptr->head;
	int ret;

	if (!head || head + DRM_PTO_LARGE_PAGE_SIZE / PAGE_SIZE > userptr->pinned)
		return pto_userptr_map_part(userptr, 0, 0, userptr->pinned);

	ret = pto_userptr_map_part(userptr, 0, 0, head) ?:
	      pto_userptr_map_part(userptr, 1, head, userptr->pinned - head);
	if (ret)
		pto_userptr_unmap(obj);
	return ret;
}

static void pto_userptr_free(struct drm_gem_object *obj)
{
	struct pto_userptr *userptr = to_pto_userptr(obj);

	/* The card's writes set no dirty bit, and must survive swapping. */
	unpin_user_pages_dirty_lock(userptr->pages, userptr->pinned, !userptr->pins.read_only);
	kvfree(userptr->pages);
	if (userptr->mm) {
		atomic64_sub(obj->size >> PAGE_SHIFT, &userptr->mm->pinned_vm);
		mmdrop(userptr->mm);
	}
	pto_account_uncharge(userptr->account, obj->size + userptr->excess);
	pto_account_put(userptr->account);
	drm_gem_object_release(obj);
	mutex_destroy(&userptr->pins.lock);
	kfree(userptr);
}

/* An importer would take the pages for a driver's own, and might write or map them. */
static struct dma_buf *pto_userptr_export(struct drm_gem_object *obj, int flags)
{
	return ERR_PTR(-EPERM);
}

static enum drm_gem_object_status pto_userptr_status(struct drm_gem_object *obj)
{
	return DRM_GEM_OBJECT_RESIDENT;
}

static const struct pto_gem_kind pto_userptr_kind = {
	.funcs = {
		.free = pto_userptr_free,
		.export = pto_userptr_export,
		.status = pto_userptr_status,
	},
	.label = " userptr",
	.pins = PTO_PINS_OFFSET(struct pto_userptr, base),
	.map = pto_userptr_map,
	.unmap = pto_userptr_unmap,
};

static int pto_userptr_charge(struct pto_userptr *userptr)
{
	size_t size = userptr->base.size;
	u64 pinned;

	userptr->mm = current->mm;
	mmgrab(userptr->mm);
	pinned = atomic64_add_return(size >> PAGE_SHIFT, &userptr->mm->pinned_vm);
	if (pinned > rlimit(RLIMIT_MEMLOCK) >> PAGE_SHIFT && !capable(CAP_IPC_LOCK))
		return -EPERM;

	userptr->account = pto_account_charge_current(size);
	return userptr->account ? 0 : -ENOMEM;
}

static int pto_userptr_pin(struct pto_userptr *userptr, unsigned long address)
{
	unsigned int flags = FOLL_LONGTERM | (userptr->pins.read_only ? 0 : FOLL_WRITE);
	unsigned long count = userptr->base.size >> PAGE_SHIFT;

	userptr->head = (-address % DRM_PTO_LARGE_PAGE_SIZE) >> PAGE_SHIFT;
	userptr->pages = kvmalloc_array(count, sizeof(*userptr->pages),
					GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!userptr->pages)
		return -ENOMEM;

	while (userptr->pinned < count) {
		int ret = pin_user_pages_fast(address + (userptr->pinned << PAGE_SHIFT),
					      min(count - userptr->pinned, PTO_PIN_BATCH), flags,
					      userptr->pages + userptr->pinned);

		/* EINTR is for a fatal signal. Others, such as DAX's, are about the memory. */
		if (ret <= 0)
			return ret == -ENOMEM || ret == -EINTR ? ret : -EFAULT;
		userptr->pinned += ret;
		cond_resched();
	}
	return 0;
}

/* A pin keeps its whole folio from reclaim. Only hugetlbfs has set its memory aside already. */
static int pto_userptr_charge_folios(struct pto_userptr *userptr)
{
	struct folio *last = NULL;
	u64 held = 0;
	int ret;

	for (unsigned long i = 0; i < userptr->pinned; i++) {
		struct folio *folio = page_folio(userptr->pages[i]);

		if (folio_test_hugetlb(folio))
			held += PAGE_SIZE;
		else if (folio != last)
			held += folio_size(folio);
		last = folio;
	}
	if (held <= userptr->base.size)
		return 0;

	ret = pto_account_charge(userptr->account, held - userptr->base.size);
	if (!ret)
		userptr->excess = held - userptr->base.size;
	return ret;
}

int pto_ioctl_bo_userptr(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct drm_pto_bo_userptr *args = data;
	struct pto_userptr *userptr;
	int ret;

	if (args->flags & ~DRM_PTO_USERPTR_READ_ONLY || !args->size ||
	    args->size > PTO_MAX_BO_SIZE || !PAGE_ALIGNED(args->pointer | args->size))
		return -EINVAL;

	if (args->pointer > ULONG_MAX - args->size ||
	    !access_ok(u64_to_user_ptr(args->pointer), args->size))
		return -EFAULT;

	userptr = kzalloc(sizeof(*userptr), GFP_KERNEL_ACCOUNT);
	if (!userptr)
		return -ENOMEM;

	mutex_init(&userptr->pins.lock);
	userptr->pins.read_only = args->flags & DRM_PTO_USERPTR_READ_ONLY;
	userptr->base.funcs = &pto_userptr_kind.funcs;
	drm_gem_private_object_init(drm, &userptr->base, args->size);

	ret = pto_userptr_charge(userptr) ?: pto_userptr_pin(userptr, args->pointer) ?:
	      pto_userptr_charge_folios(userptr) ?:
	      drm_gem_handle_create(file, &userptr->base, &args->handle);
	drm_gem_object_put(&userptr->base);
	return ret;
}
