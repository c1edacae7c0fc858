/* Writes the npy file of `make demo` to standard output: ten million times 0.25, but for a NaN and
 * two huge values that cancel. Without the NaN the sum is 2,499,999.25, where a loop that adds in
 * double gives 499,999.75. */
#include <math.h>
#include <stdio.h>

enum { PLANES = 10, SIDE = 1000, HEADER_BYTES = 118 };

int main(void)
{
    static float x[PLANES][SIDE][SIDE];
    for (int plane = 0; plane < PLANES; plane++)
        for (int row = 0; row < SIDE; row++)
            for (int column = 0; column < SIDE; column++)
                x[plane][row][column] = 0.25F;
    x[1][20][300] = 1e20F;
    x[4][5][6] = NAN;
    x[8][0][0] = -1e20F;

    char header[HEADER_BYTES];
    snprintf(header, sizeof header,
             "{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d, %d)}", PLANES, SIDE, SIDE);
    printf("\x93NUMPY%c%c%c%c%-*s\n", 1, 0, HEADER_BYTES, 0, HEADER_BYTES - 1, header);
    if (fwrite(x, sizeof x, 1, stdout) != 1 || fclose(stdout) != 0) {
        perror("sample_array");
        return 1;
    }
}
