#include "jobs/plan/plan.h"

#include "cli/command.h"

static struct plan_request request;

static enum exit_status run(const struct invocation *call)
{
    struct plan_report report;
    request.device = call->device;
    if (set_count(&request.count, call->operands[0]) != ANYN_OK ||
        plan_run(&request, &report) != ANYN_OK)
        return complain();
    (call->json ? plan_write_json : plan_write_text)(stdout, &report);
    return report.verdict.ok ? EXIT_YES : EXIT_NO;
}

const struct command plan_command = {
    .name = "plan",
    .summary = "a grid and block for N elements, or what is wrong with yours",
    .operands = "N",
    .fewest_operands = 1,
    .most_operands = 1,
    .details =
        "Plans the launch of a CUDA kernel on N elements. With --grid and --block it checks\n"
        "that launch instead: it says what will happen, and gives one that works. The limits\n"
        "are those of --arch, or else of the GPU. The exit status is 1 if the launch fails.\n",
    .examples = "  anyn plan 50,000 --grid 48 --block 1024\n"
                "  anyn plan 10! --block 256 --arch sm_90\n"
                "  anyn plan 2^31-1 --grid 1024 --block 256 --grid-stride --index-bits 32\n"
                "  anyn plan 32768 --grid 32768 --block 1 --sweep\n",
    .options = {{plan_settings, &request}},
    .run = run,
};
