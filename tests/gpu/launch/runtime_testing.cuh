/* cmocka and the CUDA runtime, for the tests of the two headers. */
#ifndef ANYN_TESTS_RUNTIME_TESTING_CUH
#define ANYN_TESTS_RUNTIME_TESTING_CUH

extern "C" {
#include "tests/support/testing.h"
}
#include "tests/support/random.h"

#define assert_cuda(call) assert_string_equal(cudaGetErrorName(call), "cudaSuccess")

#endif
