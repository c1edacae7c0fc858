/* Puts the file FATBIN into the library under the name SYMBOL. */
    .section .rodata.fatbin, "a"
    .balign 16
    .global SYMBOL
    .hidden SYMBOL
SYMBOL:
    .incbin FATBIN

    .section .note.GNU-stack, "", %progbits
