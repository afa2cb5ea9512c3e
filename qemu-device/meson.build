# SPDX-License-Identifier: GPL-2.0-or-later
# Read by QEMU's build, after isa/meson.build and core/meson.build.

# The model keeps the options of its own build. QEMU's would clear a tile's
# worth of stack on entry to the engines, and -fwrapv hinders their loops.
pto_model_arguments = ['-O3', '-ffp-contract=off'] + pto_core_arguments
pto_model_arguments += cc.get_supported_arguments(
  '-ftrivial-auto-var-init=uninitialized', '-fzero-call-used-regs=skip',
  '-fno-stack-protector', '-fno-wrapv', '-fstrict-aliasing', '-Wno-type-limits',
    '-Wno-init-self')

pto_lanes = []
foreach pto_path, pto_path_arguments : pto_lanes_paths
  pto_lanes += static_library('pto-' + pto_path, pto_lanes_sources,
    c_args: pto_model_arguments + pto_path_arguments,
    build_by_default: false)
endforeach

pto_model = static_library('pto-model', pto_isa_sources, pto_core_sources,
  c_args: pto_model_arguments,
  link_whole: pto_lanes,
  build_by_default: false)

system_ss.add(when: 'CONFIG_PTO', if_true: [
  files('command.c', 'dma.c', 'inject.c', 'iotlb.c', 'job.c', 'migration.c', 'mmu.c', 'pace.c',
        'pci.c', 'queue.c', 'regs.c'),
  declare_dependency(link_with: pto_model),
])
