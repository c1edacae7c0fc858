# Finds nvcc, and compiles kernels to fatbins that the library embeds. Nothing links against CUDA.

set(ANYN_CUDA_MACHINE_CODE default CACHE STRING
  "Capabilities to hold machine code for, such as 86;90, `all` or `all-major`. `default` is 90 and any card present")
set(ANYN_CUDA_PTX default CACHE STRING
  "Capabilities to hold PTX for, or the `oldest` or `newest` major one. `default` is 80;oldest")
set(ANYN_CUDA_UNPACKED "^$" CACHE STRING "A pattern for the modules that nvcc should not compress")
set(ANYN_NVCC_FLAGS "" CACHE STRING "More flags for nvcc, such as -lineinfo")

set(ANYN_HAS_CUDA OFF)
if(ANYN_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(NOT ANYN_CUDA OR NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  if(ANYN_CUDA AND NOT ANYN_CUDA_MACHINE_CODE STREQUAL "default")
    message(FATAL_ERROR "anyn: machine code for GPUs needs nvcc, of CUDA 12 or later, on the PATH")
  endif()
  message(STATUS "anyn: no nvcc of CUDA 12 or later is in use, so this build is for the CPU only")
  return()
endif()
set(ANYN_HAS_CUDA ON)

# The capabilities that anyn and this nvcc share, in order.
execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code OUTPUT_VARIABLE known)
string(REGEX MATCHALL "[0-9]+" known "${known}")
list(FILTER known EXCLUDE REGEX "^[1-5].$")
list(SORT known COMPARE NATURAL)

# Machine code also runs on the later cards of its major version, so the first of each serves all.
list(GET known 0 oldest)
set(majors ${known})
list(FILTER majors INCLUDE REGEX "^${oldest}$|0$")
list(GET majors -1 newest)

function(anyn_cards_present out)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE cards ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" cards "${cards}")
  set(present "")
  foreach(card IN LISTS cards)
    string(REPLACE "." "" card ${card})
    if(card IN_LIST known)
      list(APPEND present ${card})
    endif()
  endforeach()
  set(${out} ${present} PARENT_SCOPE)
endfunction()

set(machine_code ${ANYN_CUDA_MACHINE_CODE})
if(machine_code STREQUAL "default")
  anyn_cards_present(machine_code)
  list(APPEND machine_code 90)
endif()
string(REPLACE all-major "${majors}" machine_code "${machine_code}")
string(REPLACE all "${known}" machine_code "${machine_code}")
list(REMOVE_DUPLICATES machine_code)
string(REPLACE default "80;oldest" ptx "${ANYN_CUDA_PTX}")
string(REPLACE oldest ${oldest} ptx "${ptx}")
string(REPLACE newest ${newest} ptx "${ptx}")
message(STATUS "anyn: CUDA ${CUDAToolkit_VERSION}; machine code for [${machine_code}], PTX for [${ptx}]")

if(90 IN_LIST machine_code)
  set(ANYN_HAS_HOPPER ON)
endif()
list(TRANSFORM machine_code REPLACE ".+" "-gencode=arch=compute_\\0,code=sm_\\0")
list(TRANSFORM ptx REPLACE ".+" "-gencode=arch=compute_\\0,code=compute_\\0")
set(ANYN_NVCC ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O3 ${machine_code} ${ptx}
  -Wno-deprecated-gpu-targets -I${PROJECT_SOURCE_DIR}/include ${ANYN_NVCC_FLAGS})
if(ANYN_WERROR)
  list(APPEND ANYN_NVCC -Werror=all-warnings)
endif()

# Adds `source` to the library as `const char <name>_fatbin[]`. Further arguments are definitions.
# Fused multiply-adds would change the bits. Remark 128 is about loops that one type never reaches.
function(anyn_embed_kernels name source)
  set(fatbin "${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin")
  set(object "${CMAKE_CURRENT_BINARY_DIR}/${name}_fatbin.o")
  set(embed "${PROJECT_SOURCE_DIR}/lib/cuda/embed.S")
  set(packing -Xfatbin=-compress-all)
  if(name MATCHES "${ANYN_CUDA_UNPACKED}")
    set(packing --no-compress)
  endif()
  list(TRANSFORM ARGN PREPEND -D)
  add_custom_command(OUTPUT ${object} BYPRODUCTS ${fatbin}
    COMMAND ${ANYN_NVCC} -fatbin ${packing} --fmad=false -diag-suppress=128 -I${PROJECT_SOURCE_DIR}/lib ${ARGN}
      -MD -MF ${object}.d -MT ${object} -o ${fatbin} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
    COMMAND ${CMAKE_C_COMPILER} -c -DSYMBOL=${name}_fatbin "-DFATBIN=\"${fatbin}\"" -o ${object} ${embed}
    DEPENDS ${source} ${embed} DEPFILE ${object}.d COMMENT "Building kernels ${name}" VERBATIM)
  set_property(GLOBAL APPEND PROPERTY ANYN_OBJECTS ${object})
endfunction()

# The same for kernels with the instructions that only Hopper has, if ANYN_HAS_HOPPER.
function(anyn_embed_hopper_kernels)
  list(FILTER ANYN_NVCC EXCLUDE REGEX "^-gencode")
  list(APPEND ANYN_NVCC -gencode=arch=compute_90a,code=sm_90a -gencode=arch=compute_90a,code=compute_90a)
  anyn_embed_kernels(${ARGV})
endfunction()

# The same once per element type; see Variants.cmake.
function(anyn_gpu_variants name source)
  foreach(dtype IN LISTS ANYN_DTYPES)
    anyn_dtype_definitions(definitions ${dtype})
    anyn_embed_kernels(${name}_${dtype} ${source} ${definitions})
  endforeach()
endfunction()

# A test, example or benchmark that uses the CUDA runtime, as a user's program would.
#   anyn_cuda_program(name SOURCES file.cu ... [LIBRARIES ...] [FLAGS ...] [EXCLUDE_FROM_ALL])
function(anyn_cuda_program name)
  cmake_parse_arguments(PARSE_ARGV 1 program EXCLUDE_FROM_ALL "" "SOURCES;LIBRARIES;FLAGS")
  set(inputs "")
  foreach(source IN LISTS program_SOURCES)
    if(source MATCHES "\\.cu$")
      get_filename_component(stem ${source} NAME_WE)
      set(object "${CMAKE_CURRENT_BINARY_DIR}/${name}_${stem}.o")
      add_custom_command(OUTPUT ${object}
        COMMAND ${ANYN_NVCC} ${program_FLAGS} -I${PROJECT_SOURCE_DIR} -Xcompiler=-fPIC,-Wall
          -MD -MF ${object}.d -c -o ${object} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
        DEPENDS ${source} DEPFILE ${object}.d COMMENT "Building ${source}" VERBATIM)
      set(source ${object})
    endif()
    list(APPEND inputs ${source})
  endforeach()
  add_executable(${name} ${inputs})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C EXCLUDE_FROM_ALL ${program_EXCLUDE_FROM_ALL})
  target_link_libraries(${name} PRIVATE ${program_LIBRARIES} CUDA::cudart_static stdc++ m)
endfunction()
