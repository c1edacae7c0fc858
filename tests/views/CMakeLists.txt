anyn_add_test(strided_views anyn_internal
  views.c histograms.c properties.c refusals.c strided.c ../compare_cases.c)
