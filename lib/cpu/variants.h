/* Tables of the functions that the build compiles once per type and instruction set. */
#ifndef ANYN_CPU_VARIANTS_H
#define ANYN_CPU_VARIANTS_H

#include "core/dtype.h"
#include "cpu/isa.h"

/* Declares stem_f32_avx2 and the rest as `type`, and defines `table[dtype][isa]` to hold them. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is no expression */
#define VARIANT_TABLE(table, type, stem)                                                           \
    FOR_EACH_DTYPE(VARIANT_DECLARATIONS_, type, stem)                                              \
    static type *const table[DTYPE_END][ISA_COUNT] = {FOR_EACH_DTYPE(VARIANT_ROW_, stem)}

/* The same for one stem, as `table[isa]`. */
#define ISA_TABLE(table, type, stem)                                                               \
    FOR_EACH_ISA(VARIANT_DECLARATION_, type, stem)                                                 \
    static type *const table[ISA_COUNT] = {FOR_EACH_ISA(VARIANT_ENTRY_, stem)}
/* NOLINTEND(bugprone-macro-parentheses) */

#define VARIANT_DECLARATIONS_(TYPE, name, type, stem)                                              \
    FOR_EACH_ISA(VARIANT_DECLARATION_, type, stem##_##name)
#define VARIANT_DECLARATION_(isa, type, stem) type stem##_##isa;
#define VARIANT_ROW_(TYPE, name, stem)                                                             \
    [ANYN_##TYPE] = {FOR_EACH_ISA(VARIANT_ENTRY_, stem##_##name)},
#define VARIANT_ENTRY_(isa, stem) stem##_##isa,

#endif
