# SPDX-License-Identifier: MIT
# Each manual page is made from a page of docs/, or from the public headers.
lowdown = find_program('lowdown', required: get_option('man'), native: true)
if not lowdown.found()
  subdir_done()
endif

reference = custom_target('reference.md',
  input: 'reference.py',
  output: 'reference.md',
  command: [python3, '@INPUT@'],
  depend_files: libpto_headers,
  capture: true,
)

pages = {
  'pto.1': ['../docs/command.md', 'run and inspect programs for the PTO tile accelerator'],
  'libpto.3': ['../docs/api.md', 'build and run programs for the PTO tile accelerator'],
  'libpto-reference.3': [reference, 'the declarations of libpto in full'],
  'pto-debugging.7': ['../docs/debugging.md', 'debug programs for the PTO tile accelerator'],
  'pto-assembly.5': ['../docs/assembly.md', 'the assembly language of the PTO tile accelerator'],
}

foreach page, about : pages
  custom_target(page,
    input: ['page.py', about[0]],
    output: page,
    command: [
      python3, '@INPUT@', page,
      '--summary', about[1],
      '--release', meson.project_version(),
      '--docs', get_option('prefix') / get_option('datadir') / 'doc/pto',
      '--lowdown', lowdown,
      '--pages', pages.keys(),
    ],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man' + page.split('.')[1],
  )
endforeach
