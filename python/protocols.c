/* SPDX-License-Identifier: MIT */
#include "protocols.h"

static PyMethodDef functions[] = {
    {"wrap", dlpack_wrap, METH_VARARGS},
    {"unwrap", dlpack_unwrap, METH_O},
    {NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "pto._protocols", NULL, -1, functions};

PyMODINIT_FUNC PyInit__protocols(void);

PyMODINIT_FUNC PyInit__protocols(void)
{
    PyObject *module = PyModule_Create(&definition);
    PyObject *exporter = module ? PyType_FromSpec(&exporter_spec) : NULL;

    if (!exporter || PyModule_AddObjectRef(module, "Exporter", exporter))
        Py_CLEAR(module);
    Py_XDECREF(exporter);
    return module;
}
