anyn_add_test(strided_views anyn_internal
  views.c arithmetic.c comparisons.c histograms.c reductions.c refusals.c strided.c ties.c
  ../compare/cases.c)
