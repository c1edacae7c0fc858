/* A job offers a number of seats, and idle workers race for them. Whoever first runs out of tasks
 * withdraws the seats that are left, so the caller never waits for a worker to wake up. */
#include "cpu/threads.h"

#include "core/clock.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* About what it costs to sleep and be woken, so a wait never takes twice the least it could. */
enum { SPIN_NANOSECONDS = 50000 };

/* Stacks count against a memory limit, and the usual 8 MiB each would be 2 GiB for a full pool. */
enum { STACK_BYTES = 1 << 20 };

/* A number that threads wait on, in a cache line of its own. */
struct watched {
    _Alignas(64) atomic_uint value;
    atomic_uint sleepers;
};

/* All zeros is a pool with no workers yet. Only the holder of `busy` writes the plain fields. */
static struct {
    struct watched seats;      /* still on offer; a seat's number is its worker's */
    struct watched unfinished; /* seats, the caller's included, neither left nor withdrawn */
    _Alignas(64) _Atomic uint64_t next_task;
    uint64_t task_count;
    task_function *function;
    void *context;
    _Alignas(64) atomic_bool busy;
    atomic_uint size;
    unsigned workers;
} pool;

/* Lends the core to its other hardware thread. */
static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* May return early. */
static void wait_while(struct watched *watched, unsigned value)
{
    int64_t deadline = nanoseconds() + SPIN_NANOSECONDS;
    do {
        if (watched->value != value)
            return;
        relax();
    } while (nanoseconds() < deadline);
    watched->sleepers++;
    syscall(SYS_futex, &watched->value, FUTEX_WAIT_PRIVATE, value, NULL, NULL, 0);
    watched->sleepers--;
}

static void wake(struct watched *watched, unsigned threads)
{
    if (watched->sleepers != 0)
        syscall(SYS_futex, &watched->value, FUTEX_WAKE_PRIVATE, threads, NULL, NULL, 0);
}

static void run_tasks(unsigned seat)
{
    for (uint64_t task; (task = pool.next_task++) < pool.task_count;)
        pool.function(pool.context, task, seat);
    unsigned finished = 1 + atomic_exchange(&pool.seats.value, 0);
    if (atomic_fetch_sub(&pool.unfinished.value, finished) == finished)
        wake(&pool.unfinished, 1);
}

static void *work(void *unused)
{
    for (;;) {
        unsigned seat = pool.seats.value;
        if (seat == 0)
            wait_while(&pool.seats, 0);
        else if (atomic_compare_exchange_weak(&pool.seats.value, &seat, seat - 1))
            run_tasks(seat);
    }
    return unused;
}

/* Workers leave signals to the program's own threads. But a mapped file's bus error can go only to
 * the thread that met it, and would end the process unheard if it were blocked. */
static void start_workers(unsigned wanted)
{
    sigset_t all;
    sigset_t callers;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    sigfillset(&all);
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    pthread_t thread;
    while (pool.workers < wanted && pthread_create(&thread, &attributes, work, NULL) == 0)
        pool.workers++;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_attr_destroy(&attributes);
}

static void forget_workers(void)
{
    memset(&pool, 0, sizeof pool);
}

static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, forget_workers);
}

static long threads_allowed(void)
{
    const char *setting = getenv("ANYN_THREADS");
    long asked = setting ? strtol(setting, NULL, 10) : 0;
    if (asked > 0)
        return asked;
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask) == 0)
        return CPU_COUNT(&mask);
    return sysconf(_SC_NPROCESSORS_ONLN);
}

unsigned thread_count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (pool.size == 0) {
        pthread_once(&once, watch_for_forks);
        long allowed = threads_allowed();
        pool.size = allowed < 1 ? 1 : allowed > MAX_THREADS ? MAX_THREADS : (unsigned)allowed;
    }
    return pool.size;
}

unsigned threads_for(uint64_t tasks, unsigned most)
{
    unsigned threads = most != 0 && most < thread_count() ? most : thread_count();
    return tasks < threads ? (unsigned)tasks : threads;
}

void parallel_for(uint64_t count, unsigned threads, task_function *function, void *context)
{
    threads = threads_for(count, threads);
    if (threads <= 1 || atomic_exchange(&pool.busy, true)) {
        for (uint64_t task = 0; task < count; task++)
            function(context, task, 0);
        return;
    }
    if (pool.workers < threads - 1)
        start_workers(threads - 1);
    pool.function = function;
    pool.context = context;
    pool.task_count = count;
    pool.next_task = 0;
    pool.unfinished.value = threads;
    pool.seats.value = threads - 1;
    wake(&pool.seats, threads - 1);
    run_tasks(0);
    for (unsigned left; (left = pool.unfinished.value) != 0;)
        wait_while(&pool.unfinished, left);
    pool.busy = false;
}
