anyn_add_test(axes_properties anyn_internal properties.c expected.c)
