anyn_add_test(axes_properties anyn_internal properties.c expected.c)
anyn_add_test(axes_centres anyn_internal centres.c expected.c)
anyn_add_test(axes_rounding anyn rounding.c)
anyn_add_test(axes_values anyn values.c)
