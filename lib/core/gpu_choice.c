#include "core/gpu_choice.h"

enum { NANOSECONDS_TO_START_CUDA = 300000000 };

static unsigned turn_with_gpus;

void take_turn_with_gpus(unsigned turn)
{
    turn_with_gpus = turn;
}

int device_worth_using(struct work work, void *stream)
{
    int gpus = 1;
    bool is_long = work.on_cpu > work.on_warm_gpu + NANOSECONDS_TO_START_CUDA;
    if (turn_with_gpus != 0 && (!is_long || anyn_gpu_count(&gpus) != ANYN_OK))
        return ANYN_CPU;
    const int gpu = ANYN_GPU((int)(turn_with_gpus % gpus));
    if (is_long)
        return work.warm_up(gpu) == ANYN_OK ? gpu : ANYN_CPU;
    return work.on_cpu > work.on_warm_gpu && work.is_warm(gpu) && gpu_is_idle(gpu, stream)
               ? gpu
               : ANYN_CPU;
}
