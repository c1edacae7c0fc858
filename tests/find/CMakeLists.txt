anyn_add_test(find_properties anyn_internal properties.c cases.c expected.c)
anyn_add_test(find_values anyn values.c)
