# A user's project, which tests/installed/run builds against the installed files.
cmake_minimum_required(VERSION 3.22)
project(user C)
find_package(anyn 0.1 REQUIRED)
foreach(library anyn anyn_static)
  add_executable(with_${library} ../../examples/max.c)
  target_link_libraries(with_${library} PRIVATE anyn::${library})
endforeach()
