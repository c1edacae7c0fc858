/* Puts the files in ASSETS into the program, as the table that assets.h declares. */
    .section .data.rel.ro, "aw"
    .balign 8
    .global assets
    .hidden assets
assets:
    .irp name, ASSETS
    .quad 1f, 2f, 3f - 2f
    .pushsection .rodata.assets, "a"
1:  .asciz "\name"
2:  .incbin "\name"
3:  .byte 0
    .popsection
    .endr
    .quad 0, 0, 0

    .section .note.GNU-stack, "", %progbits
