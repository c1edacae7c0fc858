/* Text for reports, with numbers written as the command line writes them. It is here since Python
 * would take longer over a failed comparison's report than a GPU over 100 MB of its arrays. */
#include "python/core/functions.h"

#include "core/rounding.h"
#include "jobs/shared/digits.h"

#include <stdio.h>
#include <stdlib.h>

/* In the fewest digits that identify it in its type. */
PyObject *py_number_text(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    PyObject *number;
    anyn_dtype dtype = ANYN_F64;
    if (!PyArg_ParseTuple(arguments, "O|O&", &number, as_dtype, &dtype))
        return NULL;
    if (PyLong_Check(number))
        return PyObject_CallMethod(number, "__format__", "s", ",");
    double value = PyFloat_AsDouble(number);
    if (PyErr_Occurred())
        return NULL;
    if (!is_float(dtype) || widen(dtype, nearest(dtype, value)).f != value)
        dtype = ANYN_F64;
    return PyUnicode_FromString(grouped(float_digits(value, dtype)).text);
}

PyObject *py_percent_text(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    uint64_t part;
    uint64_t whole;
    if (!PyArg_ParseTuple(arguments, "O&O&", as_u64, &part, as_u64, &whole))
        return NULL;
    if (whole == 0 || part > whole)
        return PyErr_Format(PyExc_ValueError, "%llu is no share of %llu", part, whole);
    return PyUnicode_FromString(percent_digits(part, whole).text);
}

enum { MOST_COLUMNS = 8, GAP = 3 };

/* A row's last cell may run past the columns of the others. Returns false with an exception set. */
static bool measure_row(Py_ssize_t *widths, PyObject *row)
{
    Py_ssize_t cells = PyTuple_Size(row);
    if (cells > MOST_COLUMNS)
        PyErr_SetString(PyExc_ValueError, "the table has too many columns");
    for (Py_ssize_t column = 0; column < cells && !PyErr_Occurred(); column++) {
        Py_ssize_t length = PyUnicode_GetLength(PyTuple_GetItem(row, column));
        if (column < cells - 1 && length + GAP > widths[column])
            widths[column] = length + GAP;
    }
    return !PyErr_Occurred();
}

static bool write_row(FILE *out, const Py_ssize_t *widths, PyObject *row)
{
    Py_ssize_t cells = PyTuple_Size(row);
    fputs("\n  ", out);
    for (Py_ssize_t column = 0; column < cells; column++) {
        PyObject *cell = PyTuple_GetItem(row, column);
        const char *text = PyUnicode_AsUTF8AndSize(cell, NULL);
        if (!text)
            return false;
        fputs(text, out);
        for (Py_ssize_t at = PyUnicode_GetLength(cell); column < cells - 1 && at < widths[column];
             at++)
            fputc_unlocked(' ', out);
    }
    return true;
}

PyObject *py_table_text(PyObject *Py_UNUSED(module), PyObject *arguments)
{
    const char *headline;
    PyObject *rows;
    Py_ssize_t widths[MOST_COLUMNS] = {0};
    char *text = NULL;
    size_t length = 0;
    if (!PyArg_ParseTuple(arguments, "sO!", &headline, &PyList_Type, &rows))
        return NULL;
    for (Py_ssize_t i = 0; i < PyList_Size(rows); i++)
        if (!measure_row(widths, PyList_GetItem(rows, i)))
            return NULL;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return PyErr_NoMemory();
    bool is_written = fputs(headline, out) >= 0;
    for (Py_ssize_t i = 0; is_written && i < PyList_Size(rows); i++)
        is_written = write_row(out, widths, PyList_GetItem(rows, i));
    is_written &= !ferror(out);
    is_written &= fclose(out) == 0;
    PyObject *table = is_written ? PyUnicode_FromStringAndSize(text, (Py_ssize_t)length) : NULL;
    free(text);
    return table || PyErr_Occurred() ? table : PyErr_NoMemory();
}
