anyn_add_test(cli_digits anyn_jobs digits.c)
anyn_add_test(cli_number anyn_jobs number.c)
anyn_add_test(cli_png_writer anyn_jobs png_writer.c)
anyn_add_test(cli_tiles anyn_jobs tiles.c)

find_program(PYTHON python3 REQUIRED)

function(add_python_test name module device)
  add_test(NAME ${name} COMMAND ${PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${module}.py)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
    "ANYN_BUILD=${PROJECT_BINARY_DIR};ANYN_TEST_DEVICE=${device};ANYN_SANITIZE=${ANYN_SANITIZE}")
endfunction()

foreach(module bad_input compare_text damage images shells tables terminal text usage)
  add_python_test(cli_${module} ${module} cpu)
endforeach()

foreach(module bench compare compare_files compare_picture containers devices examples figures large plan
    find axis histogram primes)
  add_python_test(cli_${module} ${module} cpu)
  add_python_test(cli_${module}_gpu ${module} gpu)
endforeach()
