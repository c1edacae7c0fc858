/* The functions of anyn._core. python/anyn/_core.pyi gives their arguments. */
#ifndef ANYN_PYTHON_FUNCTIONS_H
#define ANYN_PYTHON_FUNCTIONS_H

#include "python/core/call.h"

typedef PyObject *function(PyObject *module, PyObject *arguments);

function py_view_buffer, py_view_bits;                                         /* buffer.c */
function py_view_capsule, py_view_exchange;                                    /* dlpack.c */
function py_reduce, py_stats, py_stats_partial, py_stats_finish, py_histogram; /* reduce.c */
function py_lines, py_reduce_axes;                                             /* axes.c */
function py_shortcut, py_meet_numpy;                                           /* shortcut.c */
function py_compare, py_compare_partial, py_compare_finish, py_compare_moduli; /* compare.c */
function py_append;                                                            /* partials.c */
function py_queue_reduce, py_queue_compare;                                    /* queued.c */
function py_find, py_find_map;                                                 /* find.c */
function py_axpy, py_fill, py_iota, py_upload;                                 /* map.c */
function py_primes_count, py_primes_list, py_primes_nth, py_primes_test;       /* primes.c */
function py_launch, py_cpu, py_gpu_count, py_gpu, py_warm_up;                  /* machine.c */
function py_sweep;                                                             /* sweep.c */
function py_number_text, py_percent_text, py_table_text;                       /* text.c */

/* A converter, from a tuple of an anyn_launch's fields. */
int as_launch(PyObject *fields, void *described);

/* What to ask the library for, to get one figure. */
static inline unsigned figures_for(unsigned figure)
{
    return figure == ANYN_STD ? ANYN_VARIANCE : figure;
}

PyObject *figure_object(const anyn_result *result, unsigned figure, anyn_dtype dtype);
PyObject *reduce_to_number(struct call *call, struct py_view *x, unsigned figure);

#endif
