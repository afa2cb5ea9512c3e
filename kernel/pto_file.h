/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PTO_FILE_H
#define PTO_FILE_H

#include <linux/poll.h>

struct drm_device;
struct drm_file;
struct drm_printer;

int pto_file_open(struct drm_device *drm, struct drm_file *file);
void pto_file_close(struct drm_device *drm, struct drm_file *file);
__poll_t pto_file_poll(struct file *filp, poll_table *wait);
void pto_file_show_fdinfo(struct drm_printer *p, struct drm_file *file);

int pto_ioctl_vm_map(struct drm_device *drm, void *data, struct drm_file *file);
int pto_ioctl_vm_unmap(struct drm_device *drm, void *data, struct drm_file *file);

#endif
