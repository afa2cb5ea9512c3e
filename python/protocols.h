/* SPDX-License-Identifier: MIT */
/* pto._protocols: the parts of the buffer protocol and of DLPack that only C can provide. */
#ifndef PYTHON_PROTOCOLS_H
#define PYTHON_PROTOCOLS_H

#include <Python.h>

/* buffer.c */
extern PyType_Spec exporter_spec;

/* dlpack.c. pto/_protocols.pyi describes both. */
PyObject *dlpack_wrap(PyObject *module, PyObject *arguments);
PyObject *dlpack_unwrap(PyObject *module, PyObject *capsule);

#endif
