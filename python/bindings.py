# SPDX-License-Identifier: MIT
"""Usage: bindings.py OUTPUT INCLUDE_FOLDER COMPILER...

Write the C source of pto._libpto, which has all that libpto's public headers declare.
"""

import re
import subprocess
import sys
from collections.abc import Iterator

import cffi  # type: ignore[import]

SOURCE = "#define PTO_NO_SOURCE_LINES\n#include <stdlib.h>\n#include <pto/pto.h>\n"
PREPROCESS = ["-E", "-dD", "-D__attribute__(x)=", "-x", "c", "-"]

# What libpto's calls need of the C library, and the handlers that the package defines.
OTHERS = """
FILE *open_memstream(char **text, size_t *size);
int fclose(FILE *stream);
void free(void *memory);
extern "Python" void python_diagnostic_handler(const struct pto_diagnostic *, void *);
extern "Python" void python_print_handler(const struct pto_print *, void *);
extern "Python" void python_step_handler(const struct pto_step_record *, void *);
extern "Python" enum pto_trap_action python_trap_handler(struct pto_trap *, void *);
"""

LINE_MARKER = re.compile(r'# \d+ "(.*)"')
INTEGER_MACRO = re.compile(r"#define (PTO_\w+) (?:[-+*|~<>() ]|\d\w*|U?INT\d+_[A-Z]+|PTO_\w+)+")


def declarations(folder: str, compiler: list[str]) -> Iterator[str]:
    """The preprocessed lines of libpto's headers. The C compiler later supplies macros' values."""
    text = subprocess.run([*compiler, "-I", folder, *PREPROCESS], input=SOURCE,
                          stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    ours = False
    for line in text.splitlines():
        if marker := LINE_MARKER.match(line):
            ours = re.search(r"/include/pto/\w+\.h$", marker[1]) is not None
        elif ours and (macro := INTEGER_MACRO.fullmatch(line)):
            yield f"#define {macro[1]} ..."
        elif ours and not line.startswith("#"):
            yield line


def main(output: str, folder: str, *compiler: str) -> None:
    builder = cffi.FFI()
    builder.cdef("\n".join(declarations(folder, list(compiler))) + OTHERS)
    builder.set_source("pto._libpto", SOURCE, compiler_verbose=False)
    builder.emit_c_code(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
