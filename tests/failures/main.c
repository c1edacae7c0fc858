/* Usage: fail_in_turn anyn|refused COMMAND ARGUMENT...
 *        fail_in_turn serve cpu|gpu [REQUEST_FILE]
 *        fail_in_turn OPERATION cpu|gpu host|pinned|device
 * Prints how many steps it failed; or, with no arguments, the operations. */
#include "server/decoded.h"
#include "tests/failures/injection.h"
#include "tests/failures/works.h"

#include <string.h>

static const char *const spared_in_programs[] = {
    "dlopen",                /* glibc may exit */
    "__tls_get_addr",        /* likewise, for the variables of a library that was loaded */
    "iconv_open",            /* it does not say why it failed */
    "json_tokener_parse_ex", /* json-c before 0.17 crashes, so room is made sure of first */
    "TIFFSetField",          /* libtiff 4.5 crashes */
    "MHD_start_daemon",      /* it leaks a descriptor */
    "pthread_getattr_np",    /* ASan needs it to start a thread */
    "anyn_free",             /* the job is over, and could do nothing more */
    "anyn_workspace_destroy",
    NULL};

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], DECODER_OPTION) == 0) /* the server has started it */
        return decoder_main(argc - 2, argv + 2);
    if (argc < 3) {
        list_operations();
        return argc != 1;
    }
    bool is_server = strcmp(argv[1], "serve") == 0;
    bool is_refused = strcmp(argv[1], "refused") == 0;
    if (!is_server && !is_refused && strcmp(argv[1], "anyn") != 0)
        return argc != 4 || try_operation(argv + 1) != 0;
    spare_steps_in(spared_in_programs);
    return (is_server ? try_request(argv + 2) : try_command(argv + 2, is_refused)) != 0;
}
