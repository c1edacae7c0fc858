/* Usage: fail_in_turn anyn|refused COMMAND ARGUMENT...
 *        fail_in_turn OPERATION cpu|gpu host|pinned|device
 * Prints how many steps it failed; or, with no arguments, the operations. */
#include "tests/failures/works.h"

#include <string.h>

int main(int argc, char **argv)
{
    bool is_refused = argc > 2 && strcmp(argv[1], "refused") == 0;
    if (is_refused || (argc > 2 && strcmp(argv[1], "anyn") == 0))
        return try_command(argv + 2, is_refused) != 0;
    if (argc == 4)
        return try_operation(argv + 1) != 0;
    list_operations();
    return argc != 1;
}
