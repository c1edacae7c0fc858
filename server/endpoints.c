#include "server/endpoint.h"

const struct endpoint *const endpoints[] = {&stats_endpoint,
                                            &compare_endpoint,
                                            &find_endpoint,
                                            &count_endpoint,
                                            &nth_endpoint,
                                            &list_endpoint,
                                            &test_endpoint,
                                            &test_file_endpoint,
                                            &plan_endpoint,
                                            &devices_endpoint,
                                            NULL};
