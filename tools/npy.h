/* SPDX-License-Identifier: MIT */
/* NumPy's .npy files: format versions 1 to 3, of booleans, integers and floats. */
#ifndef TOOLS_NPY_H
#define TOOLS_NPY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define NPY_RANK_MAX     32
#define NPY_ELEMENTS_MAX ((size_t)1 << 28)

struct npy_array {
    char kind;          /* NumPy's letter: b, i, u or f */
    unsigned item_size; /* 1, 2, 4 or 8 bytes */
    unsigned rank;
    size_t shape[NPY_RANK_MAX];
    size_t count; /* of elements */
};

struct npy_file {
    FILE *stream;
    struct npy_array array;
    bool fortran_order, big_endian;
    char error[160]; /* the cause, after a call returns false */
};

/* Reads the header alone, so that a caller can refuse a file before it reads the data. */
bool npy_read_header(struct npy_file *file, FILE *stream);

/* Each reads all the elements, row-major and in the host's byte order; the second rounds to FP32.
 */
bool npy_read_data(struct npy_file *file, void *data);
bool npy_read_floats(struct npy_file *file, float *data);

/* Writes row-major elements as numpy.save() would. Errors are left on the stream. */
void npy_write(FILE *stream, const struct npy_array *array, const void *data);

/* NumPy's name of the type, such as "float64". */
const char *npy_type_name(const struct npy_array *array);

#endif
