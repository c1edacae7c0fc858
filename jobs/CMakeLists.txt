find_library(JSON_C_LIBRARY json-c REQUIRED)

add_library(anyn_jobs STATIC
  digits.c json.c names.c number.c scan.c settings.c
  devices.c devices_report.c
  plan.c plan_report.c
  stats.c stats_report.c)
target_link_libraries(anyn_jobs PUBLIC anyn_formats ${JSON_C_LIBRARY})
