/* The Python literal that describes an npy file's array. It is parsed, never evaluated:
 *
 *     {'descr': '<f4', 'fortran_order': False, 'shape': (7, 11), } */
#ifndef ANYN_FORMATS_NPY_HEADER_H
#define ANYN_FORMATS_NPY_HEADER_H

#include "formats/shape.h"

struct npy_header {
    bool has_records; /* descr is a list of fields, not a type's name */
    bool is_pickled;  /* it holds objects, and so has no size but that of the file */
    uint64_t item_bytes;
    char descr[32];
    const char *descr_literal; /* in the text, as it is written there */
    size_t descr_literal_bytes;
    bool fortran_order;
    struct shape shape;
};

/* `text` has `bytes` bytes and then a NUL. */
anyn_status npy_header_parse(struct npy_header *header, const char *text, size_t bytes);

#endif
