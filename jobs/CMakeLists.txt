add_library(anyn_jobs STATIC
  # What the jobs share
  digits.c division.c fold.c grid.c json.c names.c number.c parcel.c scan.c settings.c shortage.c
  sided_reading.c spool.c two_inputs.c
  # The jobs
  along.c along_report.c along_team.c
  bench.c bench_report.c
  compare.c compare_hints.c compare_json.c compare_pairs.c compare_phrases.c compare_picture.c
  compare_rule.c compare_team.c compare_text.c compare_text_pair.c compare_text_rows.c
  compare_tiles.c
  devices.c devices_report.c
  find.c find_common.c find_inputs.c find_picture.c find_report.c find_rule.c
  bins.c finite_range.c histogram.c histogram_report.c histogram_settings.c
  plan.c plan_report.c
  primes.c primes_file.c primes_printer.c primes_report.c
  stats.c stats_report.c stats_team.c)
target_link_libraries(anyn_jobs PUBLIC anyn_formats)
