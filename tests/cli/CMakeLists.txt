anyn_add_test(cli_digits anyn_jobs digits.c)
anyn_add_test(cli_number anyn_jobs number.c)
anyn_add_test(cli_png_writer anyn_jobs png_writer.c)
anyn_add_test(cli_tiles anyn_jobs tiles.c)

foreach(module bad_input compare_text damage images shells tables terminal text usage)
  anyn_add_script_test(cli_${module} ${module})
endforeach()

foreach(module bench compare compare_files compare_picture containers devices examples figures large plan
    find axis histogram primes)
  anyn_add_script_test(cli_${module} ${module})
  anyn_add_script_test(cli_${module}_gpu ${module} ANYN_TEST_DEVICE=gpu)
endforeach()
