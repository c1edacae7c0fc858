#include "tests/failures/trial.h"

#include "anyn.h"
#include "tests/failures/injection.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_ANSWER_BYTES = 1 << 20, MOST_DESCRIPTORS = 64, PATIENCE_SECONDS = 300 };
enum trial_end { PASSED, FAULTY, NO_STEP_LEFT = 3 };

struct holdings {
    long on_host, of_driver, descriptors;
};

/* What the work does when nothing fails. All the processes share it. */
static struct usual {
    struct holdings holdings;
    struct firsts firsts;
    ssize_t bytes;
    char answer[MOST_ANSWER_BYTES];
} * usual;

void require(bool holds, const char *claim)
{
    if (holds)
        return;
    dprintf(STDERR_FILENO, "expected that %s (the message is '%s')\n", claim, anyn_message());
    print_failed_step();
    _exit(FAULTY);
}

static void note_crash(int signal)
{
    print_failed_step();
    raise(signal);
}

/* Without the allocator, which would count it. */
static bool others_are_asleep(void)
{
    _Alignas(struct dirent64) char listing[4096];
    int folder = open("/proc/self/task", O_RDONLY | O_CLOEXEC);
    ssize_t bytes = getdents64(folder, listing, sizeof listing);
    int awake = 0;
    for (const struct dirent64 *thread = (void *)listing; (char *)thread < listing + bytes;
         thread = (void *)((char *)thread + thread->d_reclen)) {
        char text[NAME_MAX + sizeof "/stat"];
        snprintf(text, sizeof text, "%s/stat", thread->d_name);
        int file = openat(folder, text, O_RDONLY | O_CLOEXEC);
        memset(text, 0, sizeof text);
        bool is_asleep = read(file, text, sizeof text - 1) > 0 && strstr(text, ") S ");
        awake += thread->d_name[0] != '.' && !is_asleep;
        close(file);
    }
    close(folder);
    return awake == 1;
}

static struct holdings holdings(void)
{
    struct holdings now = {held_on_host, held_of_driver, 0};
    for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++)
        now.descriptors += fcntl(descriptor, F_GETFD) >= 0;
    return now;
}

static size_t count_lines(const char *text, ssize_t bytes)
{
    size_t lines = 0;
    for (ssize_t i = 0; i < bytes; i++)
        lines += text[i] == '\n';
    return lines;
}

static bool answer_is_usual(const struct work *work)
{
    static char answer[MOST_ANSWER_BYTES];
    ssize_t bytes = pread(STDOUT_FILENO, answer, sizeof answer, 0);
    if (work->is_timed)
        return count_lines(answer, bytes) == count_lines(usual->answer, usual->bytes);
    return bytes == usual->bytes && memcmp(answer, usual->answer, bytes) == 0;
}

struct attempt {
    const struct work *work;
    long step;
    bool has_succeeded;
};

static void *make_attempt(void *context)
{
    struct attempt *attempt = context;
    fail_step(attempt->step);
    if (attempt->work->skips_repeats && usual->firsts.count == 0)
        list_firsts(&usual->firsts);
    attempt->has_succeeded = attempt->work->succeeds(attempt->work->context);
    while (!others_are_asleep()) /* they may have steps left to take */
        usleep(100);
    list_firsts(NULL);
    fail_step(-1);
    fflush(stdout);
    require(attempt->has_succeeded || (attempt->step >= 0 && failed_step() != NO_STEP),
            "it succeeds when nothing fails");
    const char *cause = failed_step() == ALLOCATION ? "memory" : "the step that was to fail";
    require(attempt->has_succeeded || strcasestr(anyn_message(), cause), "the cause is named");
    return NULL;
}

/* On a thread of its own, which starts with no message. */
static bool succeeds(const struct work *work, long step)
{
    struct attempt attempt = {work, step, false};
    pthread_t thread;
    dup2(memfd_create("answer", 0), STDOUT_FILENO);
    pthread_create(&thread, NULL, make_attempt, &attempt);
    pthread_join(thread, NULL);
    return attempt.has_succeeded;
}

/* The second attempt fills what caches the first did not, so that they can hide no leak. */
static enum trial_end try_step(const struct work *work, long step)
{
    require(!work->prepares || work->prepares(work->context), "it is prepared");
    if (succeeds(work, step) && step >= 0) {
        if (failed_step() == NO_STEP)
            return NO_STEP_LEFT;
        require(failed_step() != DRIVER_CALL, "the driver's failure is reported");
        require(answer_is_usual(work), "a success has the usual answer");
    }
    succeeds(work, -1);
    struct holdings now = holdings();
    if (step < 0) {
        usual->holdings = now;
        usual->bytes = pread(STDOUT_FILENO, usual->answer, sizeof usual->answer, 0);
    }
    require(answer_is_usual(work), "the next attempt has the usual answer");
    require(now.on_host <= usual->holdings.on_host, "no host memory leaks");
    require(now.of_driver <= usual->holdings.of_driver, "nothing of the driver's leaks");
    require(now.descriptors <= usual->holdings.descriptors, "no descriptor leaks");
    return PASSED;
}

static enum trial_end in_new_process(const struct work *work, long step)
{
    int status;
    if (fork() == 0) {
        const struct sigaction once = {.sa_handler = note_crash, .sa_flags = SA_RESETHAND};
        sigaction(SIGSEGV, &once, NULL);
        sigaction(SIGABRT, &once, NULL);
        alarm(PATIENCE_SECONDS);
        _exit(try_step(work, step));
    }
    wait(&status);
    if (WIFEXITED(status) && WEXITSTATUS(status) != FAULTY)
        return WEXITSTATUS(status);
    dprintf(STDERR_FILENO, "that was step %ld: %s\n\n", step,
            WIFEXITED(status) ? "a fault" : strsignal(WTERMSIG(status)));
    return FAULTY;
}

int fail_in_turn(const struct work *work)
{
    static char buffer[BUFSIZ];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    usual = mmap(NULL, sizeof *usual, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (in_new_process(work, -1) != PASSED)
        return 1;
    int faults = 0;
    long tried = 0;
    for (; !work->skips_repeats || tried < usual->firsts.count; tried++) {
        long step = work->skips_repeats ? usual->firsts.numbers[tried] : tried;
        enum trial_end end = in_new_process(work, step);
        if (end == NO_STEP_LEFT)
            break;
        faults += end != PASSED;
    }
    dprintf(STDOUT_FILENO, "%ld\n", tried);
    return faults;
}
