/* anyn-mpi: the command line's own stats, compare and primes count, run by a team of ranks. */
#include "cli/help.h"
#include "cli/options.h"
#include "core/gpu_choice.h"
#include "mpi/machine.h"
#include "mpi/world.h"

static const char help[] =
    "Usage: mpirun -n RANKS anyn-mpi stats|compare|primes count [OPTION]... [ARGUMENT]...\n"
    "\n"
    "Shares a command of anyn among MPI's ranks. The options, the report and the exit\n"
    "status are anyn's own, whatever the number of ranks; `anyn-mpi COMMAND --help` has\n"
    "them. Every rank must see the same files. With --device gpu, the ranks on a machine\n"
    "take its GPUs in turn.\n"
    "\n"
    "Examples:\n"
    "  mpirun -n 4 anyn-mpi stats model/\n"
    "  mpirun -n 4 anyn-mpi compare got.npy ref.npy --tol auto\n"
    "  srun --gpus-per-task 1 anyn-mpi primes count 1e18 --device gpu\n";

static const struct command *const commands[] = {&stats_command, &compare_command, &primes_command,
                                                 NULL};

static anyn_status refuse_command(void)
{
    return FAIL(ANYN_INVALID, "anyn-mpi takes stats, compare or primes count, and the command "
                              "comes first; see `anyn-mpi --help`");
}

/* `gpu` is this rank's own, and so is the one that a long count chooses by itself. */
static anyn_status choose_gpu(struct invocation *call, int local_rank)
{
    take_turn_with_gpus(local_rank);
    return call->is_any_gpu ? gpu_of_local_rank(&call->device, local_rank) : ANYN_OK;
}

static enum exit_status run_command(const struct command *command, struct process *process)
{
    struct invocation call;
    if (parse_arguments(command, process->argc - 1, process->argv + 1, &call) != ANYN_OK)
        return complain();
    if (call.help) {
        if (process->team.rank == 0)
            print_command_help(command);
        return EXIT_YES;
    }
    call.team = &process->team;
    anyn_status status = command == &primes_command && strcmp(call.operands[0], "count") != 0
                             ? refuse_command()
                             : choose_gpu(&call, process->local_rank);
    return status == ANYN_OK ? command->run(&call) : complain();
}

static enum exit_status dispatch(struct process *process)
{
    const char *word = process->argc > 1 ? process->argv[1] : "";
    const struct command *command = command_named(commands, word);
    if (command)
        return run_command(command, process);
    bool wants_version = strcmp(word, "--version") == 0;
    if (!wants_version && !asks_for_help(word)) {
        refuse_command();
        return complain();
    }
    if (process->team.rank == 0)
        fputs(wants_version ? "anyn " ANYN_VERSION "\n" : help, stdout);
    return EXIT_YES;
}

static anyn_status check_all_were_told_the_same(struct process *process)
{
    uint64_t fingerprint = fingerprint_text(0, ANYN_VERSION, sizeof ANYN_VERSION);
    for (int i = 1; i < process->argc; i++)
        fingerprint = fingerprint_text(fingerprint, process->argv[i], strlen(process->argv[i]));
    return team_meet(&process->team, fingerprint);
}

static enum exit_status run_rank(struct process *process)
{
    if (check_all_were_told_the_same(process) != ANYN_OK)
        return complain();
    enum exit_status status = dispatch(process);
    if (status != EXIT_ERROR && process->team.rank == 0 && close_output() != ANYN_OK)
        return complain();
    return status;
}

int main(int argc, char **argv)
{
    static char output[1 << 16];
    prepare_process();
    setvbuf(stdout, output, _IOFBF, sizeof output); /* mpirun's is a terminal: a write a line */
    return world_run(argc, argv, run_rank);
}
