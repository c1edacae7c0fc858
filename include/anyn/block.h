/* Building blocks for your own reduction kernels. Header-only; include it from a .cu file.
 *
 *     __global__ void largest(const float *x, uint64_t n, float *answer)    *answer starts at -inf
 *     {
 *         float best = -INFINITY;
 *         ANYN_FOR(i, n)                                                    from anyn/launch.h
 *             best = anyn_larger(best, x[i]);
 *         best = anyn_block_max(best);
 *         if (threadIdx.x == 0)
 *             anyn_atomic_max(answer, best);
 *     }
 *
 * Blocks may have any size and shape. Every thread of the warp, or of the block, must make the
 * call, and every one gets the answer: so give idle threads a neutral value and do not return
 * early. Values are float, double, or integers of 32 or 64 bits.
 *
 * Min and max mean what they do in anyn.h: -0 is below +0, and a NaN gives some quiet NaN. Sums are
 * in the value's own type, added in an order that the block size fixes: integers wrap and floats
 * round. */
#ifndef ANYN_BLOCK_H
#define ANYN_BLOCK_H

#include <stdint.h>

/* Both values must have one type: anyn_larger(x, 0.0f) for a float, not anyn_larger(x, 0). */
#define anyn_smaller(a, b) anyn_fold_(ANYN_PAIR_, ANYN_MIN_, a, b)
#define anyn_larger(a, b) anyn_fold_(ANYN_PAIR_, ANYN_MAX_, a, b)

#define anyn_warp_min(value) anyn_fold_(ANYN_WARP_, ANYN_MIN_, value)
#define anyn_warp_max(value) anyn_fold_(ANYN_WARP_, ANYN_MAX_, value)
#define anyn_warp_sum(value) anyn_fold_(ANYN_WARP_, ANYN_SUM_, value)

#define anyn_block_min(value) anyn_fold_(ANYN_BLOCK_, ANYN_MIN_, value)
#define anyn_block_max(value) anyn_fold_(ANYN_BLOCK_, ANYN_MAX_, value)
#define anyn_block_sum(value) anyn_fold_(ANYN_BLOCK_, ANYN_SUM_, value)

#define ANYN_DEVICE_ static __device__ __forceinline__

/* The threads of the warp, or of the block, for which `condition` holds. */
ANYN_DEVICE_ unsigned anyn_warp_count(bool condition);
ANYN_DEVICE_ unsigned anyn_block_count(bool condition);

/* One atomic instruction each, in global or shared memory. Start the target at the neutral value:
 * -INFINITY for a max, INFINITY for a min. */
ANYN_DEVICE_ void anyn_atomic_min(float *target, float value);
ANYN_DEVICE_ void anyn_atomic_max(float *target, float value);
ANYN_DEVICE_ void anyn_atomic_min(double *target, double value);
ANYN_DEVICE_ void anyn_atomic_max(double *target, double value);

/* True in all threads of the one block that gets here last, which then sees what every block wrote
 * before the call, and can finish the job without a second launch. `*ticket`, in global memory,
 * must be zero before the first launch; each launch, of fewer than 2^32 blocks, leaves it zero
 * again. */
ANYN_DEVICE_ bool anyn_last_block(unsigned *ticket);

/* ---- How they work ------------------------------------------------------------------------- */

enum anyn_scope_ { ANYN_PAIR_, ANYN_WARP_, ANYN_BLOCK_ };
enum anyn_operation_ { ANYN_MIN_, ANYN_MAX_, ANYN_SUM_ };
enum anyn_kind_ { ANYN_UNSIGNED_, ANYN_SIGNED_, ANYN_REAL_ };

/* A reduction on raw bits. Its fields are constants at every call, so the choices compile away. */
struct anyn_rule_ {
    enum anyn_operation_ operation;
    enum anyn_kind_ kind;
    unsigned bytes;
};

ANYN_DEVICE_ unsigned anyn_thread_(void)
{
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

ANYN_DEVICE_ unsigned anyn_threads_(void)
{
    return blockDim.x * blockDim.y * blockDim.z;
}

/* A block's last warp may be short. */
ANYN_DEVICE_ unsigned anyn_lanes_(void)
{
    return min(anyn_threads_() - (anyn_thread_() & ~31U), 32U);
}

ANYN_DEVICE_ unsigned anyn_lane_mask_(void)
{
    return ~0U >> (32 - anyn_lanes_());
}

ANYN_DEVICE_ uint64_t anyn_sign_(struct anyn_rule_ rule)
{
    return (uint64_t)1 << (8 * rule.bytes - 1);
}

/* Gives a NaN the sign that makes it win. */
ANYN_DEVICE_ uint64_t anyn_steer_nan_(struct anyn_rule_ rule, uint64_t bits)
{
    uint64_t infinity = rule.bytes == 4 ? 0x7f800000 : 0x7ff0000000000000;
    if ((bits & (anyn_sign_(rule) - 1)) <= infinity)
        return bits;
    return infinity | infinity >> 1 | (rule.operation == ANYN_MIN_ ? anyn_sign_(rule) : 0);
}

/* Min and max work on unsigned keys that sort as the values do. */
ANYN_DEVICE_ uint64_t anyn_encode_(struct anyn_rule_ rule, uint64_t bits)
{
    uint64_t sign = anyn_sign_(rule);
    if (rule.operation == ANYN_SUM_ || rule.kind == ANYN_UNSIGNED_)
        return bits;
    if (rule.kind == ANYN_REAL_)
        bits = anyn_steer_nan_(rule, bits);
    return bits ^ (rule.kind == ANYN_REAL_ && (bits & sign) ? 2 * sign - 1 : sign);
}

ANYN_DEVICE_ uint64_t anyn_decode_(struct anyn_rule_ rule, uint64_t key)
{
    uint64_t sign = anyn_sign_(rule);
    if (rule.operation == ANYN_SUM_ || rule.kind == ANYN_UNSIGNED_)
        return key;
    return key ^ (rule.kind == ANYN_REAL_ && !(key & sign) ? 2 * sign - 1 : sign);
}

ANYN_DEVICE_ uint64_t anyn_combine_(struct anyn_rule_ rule, uint64_t a, uint64_t b)
{
    if (rule.operation != ANYN_SUM_)
        return (rule.operation == ANYN_MAX_ ? a > b : a < b) ? a : b;
    if (rule.kind != ANYN_REAL_)
        return rule.bytes == 4 ? (uint32_t)(a + b) : a + b;
    if (rule.bytes == 4)
        return __float_as_uint(__uint_as_float((uint32_t)a) + __uint_as_float((uint32_t)b));
    return __double_as_longlong(__longlong_as_double(a) + __longlong_as_double(b));
}

/* Folds the first `count` lanes. All of the warp's lanes call it. */
ANYN_DEVICE_ uint64_t anyn_fold_lanes_(struct anyn_rule_ rule, uint64_t value, unsigned count)
{
    unsigned mask = anyn_lane_mask_();
    unsigned lane = anyn_thread_() % 32;
#if __CUDA_ARCH__ >= 800
    if (rule.operation == ANYN_SUM_ && rule.kind != ANYN_REAL_ && rule.bytes == 4)
        return __reduce_add_sync(mask, lane < count ? (unsigned)value : 0U);
    if (rule.operation != ANYN_SUM_) {
        /* The instruction takes 32 bits: settle the high half, then the low among those that tie.
         */
        uint64_t flip = rule.operation == ANYN_MIN_ ? 2 * anyn_sign_(rule) - 1 : 0;
        value = lane < count ? value ^ flip : 0;
        unsigned high = rule.bytes == 4 ? 0 : __reduce_max_sync(mask, (unsigned)(value >> 32));
        unsigned low =
            __reduce_max_sync(mask, rule.bytes == 4 || value >> 32 == high ? (unsigned)value : 0U);
        return ((uint64_t)high << 32 | low) ^ flip;
    }
#endif
#pragma unroll
    for (unsigned step = 16; step != 0; step /= 2) {
        uint64_t other = rule.bytes == 4 ? __shfl_down_sync(mask, (unsigned)value, step)
                                         : __shfl_down_sync(mask, value, step);
        if (lane + step < count)
            value = anyn_combine_(rule, value, other);
    }
    return rule.bytes == 4 ? __shfl_sync(mask, (unsigned)value, 0) : __shfl_sync(mask, value, 0);
}

/* Each barrier also protects the other's slot from the next call, so calls can follow at once. */
ANYN_DEVICE_ uint64_t anyn_fold_warps_(struct anyn_rule_ rule, uint64_t value)
{
    __shared__ uint64_t of_warp[32], of_block;
    unsigned thread = anyn_thread_();
    unsigned warps = (anyn_threads_() + 31) / 32;
    if (thread % 32 == 0)
        of_warp[thread / 32] = value;
    __syncthreads();
    if (thread < 32) {
        value = anyn_fold_lanes_(rule, of_warp[thread < warps ? thread : 0], warps);
        if (thread == 0)
            of_block = value;
    }
    __syncthreads();
    return of_block;
}

ANYN_DEVICE_ uint64_t anyn_fold_bits_(enum anyn_scope_ scope, enum anyn_operation_ operation,
                                      enum anyn_kind_ kind, unsigned bytes, uint64_t a, uint64_t b)
{
    struct anyn_rule_ rule = {operation, kind, bytes};
    uint64_t value = anyn_encode_(rule, a);
    if (scope == ANYN_PAIR_)
        value = anyn_combine_(rule, value, anyn_encode_(rule, b));
    else
        value = anyn_fold_lanes_(rule, value, anyn_lanes_());
    return anyn_decode_(rule, scope == ANYN_BLOCK_ ? anyn_fold_warps_(rule, value) : value);
}

ANYN_DEVICE_ unsigned anyn_fold_(enum anyn_scope_ scope, enum anyn_operation_ operation, unsigned a,
                                 unsigned b = 0)
{
    return (unsigned)anyn_fold_bits_(scope, operation, ANYN_UNSIGNED_, 4, a, b);
}

ANYN_DEVICE_ int anyn_fold_(enum anyn_scope_ scope, enum anyn_operation_ operation, int a,
                            int b = 0)
{
    return (int)anyn_fold_bits_(scope, operation, ANYN_SIGNED_, 4, (unsigned)a, (unsigned)b);
}

ANYN_DEVICE_ unsigned long anyn_fold_(enum anyn_scope_ scope, enum anyn_operation_ operation,
                                      unsigned long a, unsigned long b = 0)
{
    return anyn_fold_bits_(scope, operation, ANYN_UNSIGNED_, 8, a, b);
}

ANYN_DEVICE_ long anyn_fold_(enum anyn_scope_ scope, enum anyn_operation_ operation, long a,
                             long b = 0)
{
    return (long)anyn_fold_bits_(scope, operation, ANYN_SIGNED_, 8, a, b);
}

ANYN_DEVICE_ unsigned long long anyn_fold_(enum anyn_scope_ scope, enum anyn_operation_ operation,
                                           unsigned long long a, unsigned long long b = 0)
{
    return anyn_fold_bits_(scope, operation, ANYN_UNSIGNED_, 8, a, b);
}

ANYN_DEVICE_ long long anyn_fold_(enum anyn_scope_ scope, enum anyn_operation_ operation,
                                  long long a, long long b = 0)
{
    return (long long)anyn_fold_bits_(scope, operation, ANYN_SIGNED_, 8, a, b);
}

ANYN_DEVICE_ float anyn_fold_(enum anyn_scope_ scope, enum anyn_operation_ operation, float a,
                              float b = 0)
{
#if __CUDA_ARCH__ >= 800
    /* A pair is what a kernel's inner loop folds, and one instruction has just this meaning. */
    if (scope == ANYN_PAIR_) {
        if (operation == ANYN_MAX_)
            asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
        else
            asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
        return a;
    }
#endif
    return __uint_as_float((unsigned)anyn_fold_bits_(scope, operation, ANYN_REAL_, 4,
                                                     __float_as_uint(a), __float_as_uint(b)));
}

ANYN_DEVICE_ double anyn_fold_(enum anyn_scope_ scope, enum anyn_operation_ operation, double a,
                               double b = 0)
{
    return __longlong_as_double(anyn_fold_bits_(scope, operation, ANYN_REAL_, 8,
                                                __double_as_longlong(a), __double_as_longlong(b)));
}

ANYN_DEVICE_ unsigned anyn_warp_count(bool condition)
{
    return __popc(__ballot_sync(anyn_lane_mask_(), condition));
}

ANYN_DEVICE_ unsigned anyn_block_count(bool condition)
{
    return __syncthreads_count(condition);
}

/* Floats with the sign clear sort as signed integers do; the others sort as unsigned ones, in
 * reverse. Either instruction orders a mixed pair rightly too. */
ANYN_DEVICE_ void anyn_atomic_real_(enum anyn_operation_ operation, unsigned bytes, void *target,
                                    uint64_t bits)
{
    struct anyn_rule_ rule = {operation, ANYN_REAL_, bytes};
    bool is_max = operation == ANYN_MAX_;
    bits = anyn_steer_nan_(rule, bits);
    if (bytes == 4 && (bits & anyn_sign_(rule)))
        is_max ? atomicMin((unsigned *)target, (unsigned)bits)
               : atomicMax((unsigned *)target, (unsigned)bits);
    else if (bytes == 4)
        is_max ? atomicMax((int *)target, (int)bits) : atomicMin((int *)target, (int)bits);
    else if (bits & anyn_sign_(rule))
        is_max ? atomicMin((unsigned long long *)target, bits)
               : atomicMax((unsigned long long *)target, bits);
    else
        is_max ? atomicMax((long long *)target, (long long)bits)
               : atomicMin((long long *)target, (long long)bits);
}

ANYN_DEVICE_ void anyn_atomic_min(float *target, float value)
{
    anyn_atomic_real_(ANYN_MIN_, 4, target, __float_as_uint(value));
}

ANYN_DEVICE_ void anyn_atomic_max(float *target, float value)
{
    anyn_atomic_real_(ANYN_MAX_, 4, target, __float_as_uint(value));
}

ANYN_DEVICE_ void anyn_atomic_min(double *target, double value)
{
    anyn_atomic_real_(ANYN_MIN_, 8, target, __double_as_longlong(value));
}

ANYN_DEVICE_ void anyn_atomic_max(double *target, double value)
{
    anyn_atomic_real_(ANYN_MAX_, 8, target, __double_as_longlong(value));
}

/* One thread's fences serve the whole block, because the barriers order the others around it. */
ANYN_DEVICE_ bool anyn_last_block(unsigned *ticket)
{
    bool last = false;
    __syncthreads();
    if (anyn_thread_() == 0) {
        unsigned others = gridDim.x * gridDim.y * gridDim.z - 1;
#if __CUDA_ARCH__ >= 700
        unsigned earlier;
        asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
                     : "=r"(earlier)
                     : "l"(ticket), "r"(others)
                     : "memory");
        last = earlier == others;
#else
        __threadfence();
        last = atomicInc(ticket, others) == others;
        __threadfence();
#endif
    }
    return __syncthreads_or(last);
}

#endif
