add_library(anyn_jobs STATIC
  shared/digits.c shared/division.c shared/fold.c shared/grid.c shared/json.c shared/lines.c
  shared/names.c shared/number.c shared/parcel.c shared/route.c shared/scan.c
  shared/settings.c shared/shortage.c shared/sided_reading.c shared/spool.c shared/two_inputs.c
  bench/bench.c bench/report.c
  compare/compare.c compare/hints.c compare/json.c compare/pairs.c compare/phrases.c
  compare/picture.c compare/rule.c compare/team.c compare/text.c compare/text_pair.c
  compare/text_rows.c compare/tiles.c
  devices/devices.c devices/report.c
  find/find.c find/common.c find/inputs.c find/picture.c find/report.c find/rule.c
  plan/plan.c plan/report.c
  primes/primes.c primes/file.c primes/printer.c primes/report.c
  stats/stats.c stats/along.c stats/along_report.c stats/along_team.c stats/bins.c
  stats/finite_range.c stats/histogram.c stats/histogram_report.c stats/histogram_settings.c
  stats/json.c stats/team.c stats/text.c)
target_link_libraries(anyn_jobs PUBLIC anyn_formats)
