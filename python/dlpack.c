/* SPDX-License-Identifier: MIT */
/* DLPack's capsules. A consumer may call a deleter on any thread, and after Python has ended. */
#include "protocols.h"

#include "dlpack_abi.h"

#define LEGACY    "dltensor"
#define VERSIONED "dltensor_versioned"

#if PY_VERSION_HEX < 0x030d0000
#define Py_IsFinalizing _Py_IsFinalizing
#endif

struct export
{
    union {
        struct dl_legacy legacy;
        struct dl_versioned versioned;
    };
    int64_t sizes[]; /* the shape, and then the strides */
};

static void release(void *export, PyObject *owner)
{
    if (Py_IsInitialized() && !Py_IsFinalizing()) {
        PyGILState_STATE state = PyGILState_Ensure();

        Py_DECREF(owner);
        PyGILState_Release(state);
    }
    free(export);
}

static void delete_legacy(struct dl_legacy *self)
{
    release(self, self->context);
}

static void delete_versioned(struct dl_versioned *self)
{
    release(self, self->context);
}

/* A consumer renames the capsule when it takes the tensor over. */
static void destroy_capsule(PyObject *capsule)
{
    PyObject *type, *value, *traceback;

    PyErr_Fetch(&type, &value, &traceback);
    if (PyCapsule_IsValid(capsule, LEGACY)) {
        struct dl_legacy *managed = PyCapsule_GetPointer(capsule, LEGACY);

        if (managed->deleter)
            managed->deleter(managed);
    } else if (PyCapsule_IsValid(capsule, VERSIONED)) {
        struct dl_versioned *managed = PyCapsule_GetPointer(capsule, VERSIONED);

        if (managed->deleter)
            managed->deleter(managed);
    }
    PyErr_Restore(type, value, traceback);
}

PyObject *dlpack_wrap(PyObject *module, PyObject *arguments)
{
    struct dl_tensor tensor = {.device_type = DL_CPU, .lanes = 1};
    int versioned, read_only, copied;
    unsigned long long address;
    PyObject *owner, *sizes;

    if (!PyArg_ParseTuple(arguments, "OKbbO!ppp", &owner, &address, &tensor.code, &tensor.bits,
                          &PyTuple_Type, &sizes, &versioned, &read_only, &copied))
        return NULL;

    Py_ssize_t count = PyTuple_GET_SIZE(sizes);
    struct export *export = malloc(sizeof(*export) + count * sizeof(int64_t));

    if (!export)
        return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++)
        export->sizes[i] = PyLong_AsLongLong(PyTuple_GET_ITEM(sizes, i));
    tensor.data = (void *)(uintptr_t)address;
    tensor.ndim = (int32_t)(count / 2);
    tensor.shape = export->sizes;
    tensor.strides = export->sizes + tensor.ndim;

    uint64_t flags = (read_only ? DL_READ_ONLY : 0) | (copied ? DL_IS_COPIED : 0);

    if (versioned)
        export->versioned =
            (struct dl_versioned){DL_MAJOR, DL_MINOR, owner, delete_versioned, flags, tensor};
    else
        export->legacy = (struct dl_legacy){tensor, owner, delete_legacy};

    const char *name = versioned ? VERSIONED : LEGACY;
    PyObject *capsule = PyErr_Occurred() ? NULL : PyCapsule_New(export, name, destroy_capsule);

    if (capsule)
        Py_INCREF(owner);
    else
        free(export);
    return capsule;
}

/* Gives None for NULL. */
static PyObject *tuple_of(const int64_t *values, int32_t count)
{
    PyObject *tuple = values || !count ? PyTuple_New(count) : Py_NewRef(Py_None);

    for (int32_t i = 0; tuple && values && i < count; i++) {
        PyObject *value = PyLong_FromLongLong(values[i]);

        if (value)
            PyTuple_SET_ITEM(tuple, i, value);
        else
            Py_CLEAR(tuple);
    }
    return tuple;
}

PyObject *dlpack_unwrap(PyObject *module, PyObject *capsule)
{
    int is_versioned = PyCapsule_IsValid(capsule, VERSIONED);
    const char *name = is_versioned ? VERSIONED : LEGACY;

    if (!PyCapsule_IsValid(capsule, name))
        return PyErr_Format(PyExc_BufferError, "%R is not an unused DLPack capsule", capsule);

    void *managed = PyCapsule_GetPointer(capsule, name);
    struct dl_versioned *versioned = managed;
    const struct dl_tensor *tensor = is_versioned ? &versioned->tensor : managed;

    if (is_versioned && versioned->major != DL_MAJOR)
        return PyErr_Format(PyExc_BufferError, "the tensor is of DLPack %u, and must be of %d",
                            versioned->major, DL_MAJOR);

    PyObject *owner = PyCapsule_New(managed, name, destroy_capsule);

    if (!owner)
        return NULL;
    PyCapsule_SetName(capsule, is_versioned ? "used_" VERSIONED : "used_" LEGACY);
    return Py_BuildValue(
        "NKi(iii)NNN", owner, (unsigned long long)(uintptr_t)tensor->data + tensor->byte_offset,
        tensor->device_type, tensor->code, tensor->bits, tensor->lanes,
        tuple_of(tensor->shape, tensor->ndim), tuple_of(tensor->strides, tensor->ndim),
        PyBool_FromLong(is_versioned && (versioned->flags & DL_READ_ONLY)));
}
