anyn_add_test(strided_views anyn_internal
  views.c arithmetic.c histograms.c properties.c refusals.c strided.c ties.c ../compare/cases.c)
