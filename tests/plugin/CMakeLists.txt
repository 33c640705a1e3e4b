tenon_add_test(plugin salvage tenon_salvage)
tenon_add_test(plugin salvage_properties tenon_salvage)

add_library(test_model STATIC model.c)
target_link_libraries(test_model PUBLIC test_host test_support)
tenon_add_test(plugin chat test_model)
tenon_add_test(plugin agent test_model)
