# SPDX-License-Identifier: MIT
examples = []
foreach name : ['vector_add', 'shared_weights', 'atomic_far', 'trap_handler']
  examples += executable(name.replace('_', '-'), name + '.c', dependencies: libpto)
endforeach

examples += executable('fashion-mnist',
  'fashion_mnist/dataset.c',
  'fashion_mnist/main.c',
  'fashion_mnist/network.c',
  dependencies: [libpto, dependency('zlib'), cc.find_library('m')],
)

llama_model = files('llama/model.c')
llama = executable('llama-style', 'llama/main.c', llama_model, dependencies: libpto)
examples += llama
