# SPDX-License-Identifier: MIT
# The devices of the arm64 guest's QEMU. The virt machine brings its SMMUv3.
CONFIG_ARM_VIRT=y
CONFIG_PCIE_PORT=y
CONFIG_VIRTIO_PCI=y
CONFIG_VIRTIO_9P=y
CONFIG_VIRTIO_SERIAL=y
CONFIG_NVME_PCI=y
CONFIG_PTO=y
