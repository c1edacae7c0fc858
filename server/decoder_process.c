/* A process with threads and a CUDA context is no place to fork, so a decoder is this program
 * started afresh, which takes a millisecond. */
#include "server/decoder_process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

enum { MILLISECONDS_BETWEEN_LOOKS = 20 };

/* It has no descriptors but these three. Returns an error number. */
static int spawn(pid_t *child, const int descriptors[3], const struct selection *patterns)
{
    const char *arguments[MAX_PATTERNS + 3] = {"anyn", DECODER_OPTION};
    memcpy(arguments + 2, patterns->patterns, patterns->count * sizeof *arguments);
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3 && error == 0; i++)
        error = posix_spawn_file_actions_adddup2(&actions, descriptors[i], i);
    if (error == 0)
        error = posix_spawn_file_actions_addclosefrom_np(&actions, 3);
    /* This link leads to the running program even after an upgrade has replaced its file. */
    if (error == 0)
        error = posix_spawn(child, "/proc/self/exe", &actions, NULL, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* The pipe is the decoder's standard error, which closes when it ends. */
static anyn_status wait_for_end(int pipe_end, const struct listener *listener)
{
    char unwanted[256];
    struct pollfd watched = {.fd = pipe_end, .events = POLLIN};
    do
        TRY(check_not_stopped(listener));
    while (poll(&watched, 1, MILLISECONDS_BETWEEN_LOOKS) <= 0 ||
           read(pipe_end, unwanted, sizeof unwanted) != 0);
    return ANYN_OK;
}

static enum refusal reap(pid_t child, int pipe_end, const struct listener *listener)
{
    anyn_status waited = wait_for_end(pipe_end, listener);
    int status = 0;
    kill(child, SIGKILL); /* one that is already ending keeps its status */
    waitpid(child, &status, 0);
    ADMIT(refusal_for(waited));
    if (WIFSIGNALED(status))
        return FAIL(DECODER_FAILED, "its decoder was ended by signal %d", WTERMSIG(status));
    return status == 0 ? ACCEPTED : FAIL(DECODER_FAILED, "its decoder failed");
}

static enum refusal cannot_start(int error)
{
    return FAIL(NO_ROOM, "cannot start its decoder: %s", strerror(error));
}

enum refusal decoder_run(const struct source *upload, struct source *output,
                         const struct selection *patterns, const struct listener *listener)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return cannot_start(errno);
    const int descriptors[3] = {[UPLOAD_DESCRIPTOR] = upload->descriptor,
                                [DECODED_DESCRIPTOR] = output->descriptor,
                                [STDERR_FILENO] = ends[1]};
    pid_t child;
    int error = spawn(&child, descriptors, patterns);
    close(ends[1]);
    enum refusal refusal = error == 0 ? reap(child, ends[0], listener) : cannot_start(error);
    close(ends[0]);
    struct stat facts;
    output->size = fstat(output->descriptor, &facts) == 0 ? facts.st_size : 0;
    return refusal;
}
