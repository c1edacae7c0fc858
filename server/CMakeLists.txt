add_library(anyn_server STATIC
  access.c address.c arguments.c assets.c assets.S clients.c documents.c endpoints.c exchange.c
  form.c health.c http.c openapi.c refusal.c reply.c schedule.c server.c settings.c store.c
  decoded_copy.c decoder.c decoder_process.c uploads.c
  api/compare.c api/devices.c api/find.c api/picture.c api/plan.c api/primes.c api/stats.c)
target_link_libraries(anyn_server PUBLIC anyn_jobs)
anyn_load_library(anyn_server microhttpd microhttpd.h)

file(GLOB_RECURSE paths CONFIGURE_DEPENDS page/*.html page/*.css page/*.js page/*.svg openapi/*.json)
string(REPLACE "${CMAKE_CURRENT_SOURCE_DIR}/" "" names "${paths}")
list(JOIN names "," names)
set_source_files_properties(assets.S PROPERTIES OBJECT_DEPENDS "${paths}"
  COMPILE_OPTIONS "-DASSETS=${names};-Wa,-I${CMAKE_CURRENT_SOURCE_DIR}")

if(ANYN_SANITIZE MATCHES address) # clang does not say so by a macro
  set_source_files_properties(decoder.c PROPERTIES COMPILE_DEFINITIONS WITH_ASAN)
endif()
