// Timing and tables for the GPU benchmarks.
#pragma once

#include <anyn.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

inline void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
        std::exit(2);
    }
}

inline void check(anyn_status status)
{
    if (status != ANYN_OK) {
        std::fprintf(stderr, "anyn: %s\n", anyn_message());
        std::exit(2);
    }
}

inline double median(std::vector<double> times)
{
    std::nth_element(times.begin(), times.begin() + times.size() / 2, times.end());
    return times[times.size() / 2];
}

// The GPU's time for queued work, by events. A run before each timed one hides the launch.
inline double device_seconds(const std::function<void()> &enqueue, int runs = 9)
{
    cudaEvent_t start, stop;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    std::vector<double> times;
    for (int run = 0; run < runs; run++) {
        float milliseconds;
        enqueue();
        check(cudaEventRecord(start));
        enqueue();
        check(cudaEventRecord(stop));
        check(cudaEventSynchronize(stop));
        check(cudaEventElapsedTime(&milliseconds, start, stop));
        times.push_back(milliseconds / 1e3);
    }
    check(cudaEventDestroy(start));
    check(cudaEventDestroy(stop));
    return median(times);
}

// The time from each call to its answer on the host, starting with an idle GPU. The rivals take
// turns in short rounds, so that a slow spell of the machine falls on all of them.
inline std::vector<double> call_seconds(const std::vector<std::function<void()>> &rivals,
                                        int rounds, int calls)
{
    std::vector<std::vector<double>> times(rivals.size());
    for (int round = 0; round < rounds; round++) {
        for (size_t rival = 0; rival < rivals.size(); rival++) {
            for (int call = 0; call < calls; call++) {
                check(cudaDeviceSynchronize());
                auto start = std::chrono::steady_clock::now();
                rivals[rival]();
                times[rival].push_back(
                    std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
                        .count());
            }
        }
    }
    std::vector<double> medians;
    for (const auto &rival : times)
        medians.push_back(median(rival));
    return medians;
}

inline std::string format(const char *pattern, double value)
{
    char text[64];
    std::snprintf(text, sizeof text, pattern, value);
    return text;
}

inline void print_row(const std::vector<std::string> &cells)
{
    for (const auto &cell : cells)
        std::printf("| %s ", cell.c_str());
    std::puts("|");
    std::fflush(stdout);
}

inline void print_heading(const char *title, const std::vector<std::string> &columns)
{
    std::printf("\n### %s\n\n", title);
    print_row(columns);
    for (size_t column = 0; column < columns.size(); column++)
        std::printf(column == 0 ? "|---" : "|--:");
    std::puts("|");
}
