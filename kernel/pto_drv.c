// SPDX-License-Identifier: GPL-2.0-only
/* The module, the PCI driver and the DRM driver. */

#include <linux/devcoredump.h>
#include <linux/module.h>

#include <drm/drm_accel.h>
#include <drm/drm_drv.h>
#include <drm/drm_ioctl.h>

#include "pto_client.h"
#include "pto_compat.h"
#include "pto_ctx_ioctl.h"
#include "pto_debugfs.h"
#include "pto_device.h"
#include "pto_error.h"
#include "pto_fence.h"
#include "pto_file.h"
#include "pto_gem.h"
#include "pto_job_ioctl.h"
#include "pto_power.h"
#include "pto_query.h"
#include "pto_queue.h"
#include "pto_reset.h"
#include "pto_sched.h"
#include "pto_selftest.h"
#include "pto_slot.h"
#include "pto_store.h"
#include "pto_submit.h"
#include "pto_trap.h"
#include "pto_userptr.h"
#include "pto_vm.h"

#define CREATE_TRACE_POINTS
#include "pto_trace.h"

static const struct drm_ioctl_desc pto_ioctls[] = {
	DRM_IOCTL_DEF_DRV(PTO_QUERY, pto_ioctl_query, 0),
	DRM_IOCTL_DEF_DRV(PTO_BO_CREATE, pto_ioctl_bo_create, 0),
	DRM_IOCTL_DEF_DRV(PTO_BO_INFO, pto_ioctl_bo_info, 0),
	DRM_IOCTL_DEF_DRV(PTO_VM_MAP, pto_ioctl_vm_map, 0),
	DRM_IOCTL_DEF_DRV(PTO_VM_UNMAP, pto_ioctl_vm_unmap, 0),
	DRM_IOCTL_DEF_DRV(PTO_CTX_CREATE, pto_ioctl_ctx_create, 0),
	DRM_IOCTL_DEF_DRV(PTO_CTX_DESTROY, pto_ioctl_ctx_destroy, 0),
	DRM_IOCTL_DEF_DRV(PTO_CTX_CANCEL, pto_ioctl_ctx_cancel, 0),
	DRM_IOCTL_DEF_DRV(PTO_CTX_SET_ROUTE, pto_ioctl_ctx_set_route, 0),
	DRM_IOCTL_DEF_DRV(PTO_CTX_READ_STATE, pto_ioctl_ctx_read_state, 0),
	DRM_IOCTL_DEF_DRV(PTO_SUBMIT, pto_ioctl_submit, 0),
	DRM_IOCTL_DEF_DRV(PTO_RESUME, pto_ioctl_resume, 0),
	DRM_IOCTL_DEF_DRV(PTO_JOB_WAIT, pto_ioctl_job_wait, 0),
	DRM_IOCTL_DEF_DRV(PTO_JOB_EXPORT, pto_ioctl_job_export, 0),
	DRM_IOCTL_DEF_DRV(PTO_TRAP_GET, pto_ioctl_trap_get, 0),
	DRM_IOCTL_DEF_DRV(PTO_TRAP_DISCARD, pto_ioctl_trap_discard, 0),
	DRM_IOCTL_DEF_DRV(PTO_JOB_NOTIFY, pto_ioctl_job_notify, 0),
	DRM_IOCTL_DEF_DRV(PTO_JOB_PAUSE, pto_ioctl_job_pause, 0),
	DRM_IOCTL_DEF_DRV(PTO_JOB_CONTINUE, pto_ioctl_job_continue, 0),
	DRM_IOCTL_DEF_DRV(PTO_BO_USERPTR, pto_ioctl_bo_userptr, 0),
};

/*
 * The DRM core lets an accel node call the ioctls of a primary node too, and some
 * of those assume a master, which it does not have. Allow what a render node does.
 */
static bool pto_ioctl_refused(unsigned int cmd)
{
	unsigned int flags;

	return DRM_IOCTL_TYPE(cmd) == DRM_IOCTL_BASE &&
	       drm_ioctl_flags(DRM_IOCTL_NR(cmd), &flags) && !(flags & DRM_RENDER_ALLOW);
}

static long pto_ioctl(struct file *filp, unsigned int cmd, unsigned long arg)
{
	return pto_ioctl_refused(cmd) ? -EACCES : drm_ioctl(filp, cmd, arg);
}

#ifdef CONFIG_COMPAT
static long pto_compat_ioctl(struct file *filp, unsigned int cmd, unsigned long arg)
{
	/* The compat table goes by the number alone. */
	if (DRM_IOCTL_TYPE(cmd) != DRM_IOCTL_BASE)
		return -ENOTTY;

	return pto_ioctl_refused(cmd) ? -EACCES : drm_compat_ioctl(filp, cmd, arg);
}
#else
#define pto_compat_ioctl NULL
#endif

/* DRM_ACCEL_FOPS, but with traps for events, and with fdinfo. */
static const struct file_operations pto_fops = {
	.owner = THIS_MODULE,
	.open = accel_open,
	.release = drm_release,
	.unlocked_ioctl = pto_ioctl,
	.compat_ioctl = pto_compat_ioctl,
	.poll = pto_file_poll,
	.llseek = noop_llseek,
	.mmap = drm_gem_mmap,
	.show_fdinfo = drm_show_fdinfo,
	.fop_flags = FOP_UNSIGNED_OFFSET,
};

static const struct drm_driver pto_drm_driver = {
	.driver_features = DRIVER_COMPUTE_ACCEL | DRIVER_GEM | DRIVER_SYNCOBJ |
			   DRIVER_SYNCOBJ_TIMELINE,
	.open = pto_file_open,
	.postclose = pto_file_close,
	.show_fdinfo = pto_file_show_fdinfo,
	.gem_create_object = pto_gem_create_object,
	.gem_prime_import = pto_gem_import,
	.ioctls = pto_ioctls,
	.num_ioctls = ARRAY_SIZE(pto_ioctls),
	.fops = &pto_fops,
	.name = "pto",
	.desc = "PTO tile accelerator",
	.major = 1,
	.minor = 1,
};

/* Lets go of the hardware. Files may still be open. */
static void pto_stop(struct pto_device *ptodev)
{
	pto_error_fini(ptodev);
	pto_reset_fini(ptodev);
	pto_slots_fini(ptodev);
	pto_sched_fini(ptodev);
	pto_queues_fini(ptodev);
	pto_vm_close_all(ptodev);
}

static int pto_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct pto_device *ptodev;
	int ret;

	ptodev = devm_drm_dev_alloc(&pdev->dev, &pto_drm_driver, struct pto_device, drm);
	if (IS_ERR(ptodev))
		return PTR_ERR(ptodev);

	pci_set_drvdata(pdev, ptodev);
	pto_gem_init(&ptodev->drm);
	pto_reset_init(ptodev);
	pto_error_init(ptodev);
	pto_slots_init(ptodev);
	ret = pto_device_init(ptodev) ?: pto_queues_init(ptodev) ?: pto_sched_init(ptodev);
	if (ret)
		return ret;

	ret = pto_store_init(ptodev);
	if (ret) {
		pto_vm_close_all(ptodev);
		return ret;
	}

	ret = pto_selftest_at_probe(ptodev);
	if (ret)
		goto err_stop;

	ret = drm_dev_register(&ptodev->drm, 0);
	if (ret)
		goto err_stop;

	pto_debugfs_init(ptodev);
	pto_power_init(ptodev);
	return 0;

err_stop:
	pto_stop(ptodev);
	return ret;
}

static void pto_remove(struct pci_dev *pdev)
{
	struct pto_device *ptodev = pci_get_drvdata(pdev);

	pto_power_fini(ptodev);
	drm_dev_unplug(&ptodev->drm);
	wake_up_all(&ptodev->unplug_wait);
	pto_stop(ptodev);
	dev_coredump_put(&pdev->dev);
}

static void pto_shutdown(struct pci_dev *pdev)
{
	pto_reset_fini(pci_get_drvdata(pdev));
}

static const struct pci_device_id pto_pci_ids[] = {
	{ PCI_DEVICE(PTO_HW_PCI_VENDOR, PTO_HW_PCI_DEVICE) },
	{}
};
MODULE_DEVICE_TABLE(pci, pto_pci_ids);

static struct pci_driver pto_pci_driver = {
	.name = KBUILD_MODNAME,
	.id_table = pto_pci_ids,
	.probe = pto_probe,
	.remove = pto_remove,
	.shutdown = pto_shutdown,
	.err_handler = &pto_error_handlers,
	.dev_groups = pto_selftest_groups,
	.driver.pm = pm_ptr(&pto_pm_ops),
};

static int __init pto_module_init(void)
{
	int ret;

	ret = pto_fence_register_class();
	if (ret)
		return ret;

	ret = pto_workqueues_init();
	if (ret)
		return ret;

	ret = pci_register_driver(&pto_pci_driver);
	if (ret)
		pto_workqueues_fini();
	return ret;
}
module_init(pto_module_init);

static void __exit pto_module_exit(void)
{
	pci_unregister_driver(&pto_pci_driver);
	pto_client_wait_for_all();
	pto_workqueues_fini();
}
module_exit(pto_module_exit);

MODULE_DESCRIPTION("Driver for the PTO tile accelerator");
MODULE_IMPORT_NS("DMA_BUF");
MODULE_LICENSE("GPL");
