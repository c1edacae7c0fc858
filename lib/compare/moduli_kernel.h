/* What the kernel for complex numbers and its launcher agree on. */
#ifndef ANYN_COMPARE_MODULI_KERNEL_H
#define ANYN_COMPARE_MODULI_KERNEL_H

#include "compare/moduli_rule.h"
#include "cuda/mail.h"

enum { MODULI_THREADS = 512, MODULI_RESIDENT = 3 };

/* Each block has one in the host's mailbox. The mail comes last. */
struct __attribute__((aligned(64))) moduli_answer {
    struct misses misses;
    uint64_t mail;
};

struct moduli_launch {
    struct rule rule;
    const char *a, *b;
    uint64_t count, first;
    struct moduli_answer *answers;
};

#endif
