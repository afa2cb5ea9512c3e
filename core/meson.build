# SPDX-License-Identifier: MIT

# GCC clears a block's small structs with `rep stos`, which is slower to start than libc to finish.
pto_core_arguments = cc.get_supported_arguments('-mstringop-strategy=libcall')

pto_core_sources = files(
  'engines/convert.c',
  'engines/cube/engine.c',
  'engines/cube/product.c',
  'engines/cube/quantize.c',
  'engines/elements.c',
  'engines/elementwise.c',
  'engines/gather.c',
  'engines/generate.c',
  'engines/img2col.c',
  'engines/partial.c',
  'engines/rearrange.c',
  'engines/reduce.c',
  'engines/shortcut.c',
  'engines/sort.c',
  'engines/transfer.c',
  'exec/block.c',
  'exec/code.c',
  'exec/gate.c',
  'exec/machine.c',
  'exec/plan.c',
  'exec/run.c',
  'exec/solo.c',
  'exec/tile_block.c',
  'exec/trace.c',
  'exec/transaction.c',
  'exec/wrong_result.c',
  'memory/backlog.c',
  'memory/copy.c',
  'memory/pool.c',
  'memory/port.c',
  'memory/prefetch.c',
  'numerics/arith.c',
  'numerics/array.c',
  'numerics/elementary.c',
  'numerics/format.c',
  'numerics/quantize.c',
  'numerics/real.c',
  'numerics/round.c',
  'numerics/vector.c',
  'scalar/access.c',
  'scalar/atomic.c',
  'scalar/chain.c',
  'scalar/float.c',
  'scalar/frequent.c',
  'scalar/general.c',
  'scalar/integer.c',
  'scalar/queue.c',
  'scalar/system.c',
  'scalar/template.c',
  'scalar/translate.c',
  'state/queues.c',
  'state/restore.c',
  'state/save.c',
  'state/shared.c',
  'state/slot.c',
  'state/tiles.c',
)

# These are compiled once for each vector path, with its options. numerics/vector.c checks that
# the host has what the options ask for.
pto_lanes_sources = files(
  'engines/cube/kernel.c',
  'engines/cube/panels.c',
  'engines/cube/scale.c',
  'engines/cube/small_floats.c',
  'engines/cube/widen.c',
  'lanes/arithmetic.c',
  'lanes/bitwise.c',
  'lanes/codec.c',
  'lanes/convert.c',
  'lanes/copy.c',
  'lanes/elementary.c',
  'lanes/fold.c',
  'lanes/map.c',
  'lanes/plan.c',
  'lanes/round.c',
  'lanes/transpose.c',
)

pto_lanes_paths = {}
if host_machine.cpu_family() == 'x86_64'
  pto_lanes_paths = {
    'portable': ['-DLANES=4', '-mfma', '-mf16c', '-mprefer-vector-width=128'],
    'avx2': ['-DLANES=8', '-mfma', '-mf16c', '-mavx2'],
    'avx512': ['-DLANES=16', '-mfma', '-mf16c', '-mavx512bw', '-mavx512dq', '-mavx512vl'],
  }
elif host_machine.cpu_family() == 'aarch64'
  pto_lanes_paths = {'portable': ['-DLANES=4']}
endif
