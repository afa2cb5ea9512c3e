/* SPDX-License-Identifier: MIT */
/* A base class with the buffer protocol, which a class in Python cannot have before 3.12. */
#include "protocols.h"

static int get_buffer(PyObject *self, Py_buffer *view, int flags)
{
    PyObject *source = PyObject_CallMethod(self, "_buffer_source", NULL);
    int error = source ? PyObject_GetBuffer(source, view, flags) : -1;

    if (error)
        view->obj = NULL;
    Py_XDECREF(source);
    return error;
}

static PyType_Slot slots[] = {{Py_bf_getbuffer, get_buffer}, {0}};

PyType_Spec exporter_spec = {"pto._protocols.Exporter", sizeof(PyObject), 0,
                             Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
