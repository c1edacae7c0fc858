/* The functions of anyn._core. python/anyn/_core.pyi gives their arguments. */
#ifndef ANYN_PYTHON_FUNCTIONS_H
#define ANYN_PYTHON_FUNCTIONS_H

#include "python/core/entry.h"

extern const struct entry reduce_entries[], compare_entries[], map_entries[], histogram_entries[];

/* These take only positional arguments, from the package. */
typedef PyObject *function(PyObject *module, PyObject *arguments);

function py_view_of, py_destination;                                     /* lending.c */
function py_meet_numpy;                                                  /* numpy.c */
function py_view_buffer, py_view_bits, py_view_complex, py_unset_bytes;  /* buffer.c */
function py_view_capsule, py_view_exchange;                              /* dlpack.c */
function py_stats_finish;                                                /* reduce.c */
function py_even_edges;                                                  /* histogram.c */
function py_why_not_comparable, py_compare_finish;                       /* compare.c */
function py_compare_moduli;                                              /* moduli.c */
function py_append;                                                      /* partials.c */
function py_queue_reduce, py_queue_compare;                              /* queued.c */
function py_find, py_find_map;                                           /* find.c */
function py_primes_count, py_primes_list, py_primes_nth, py_primes_test; /* primes.c */
function py_launch, py_cpu, py_gpu_count, py_gpu, py_warm_up;            /* machine.c */
function py_sweep;                                                       /* sweep.c */
function py_number_text, py_percent_text, py_table_text;                 /* text.c */

/* A converter, from a tuple of an anyn_launch's fields. */
int as_launch(PyObject *fields, void *described);

#endif
