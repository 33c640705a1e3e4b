# For tests that drive the real program.
add_library(test_program STATIC ../support/program.c)
target_link_libraries(test_program PUBLIC test_host)
add_dependencies(test_program tenon_cli)

add_library(test_scripted_model STATIC scripted_model.c)
target_include_directories(test_scripted_model PUBLIC .)
target_link_libraries(test_scripted_model PUBLIC test_program)
# A script leaves out what its turns do not need.
target_compile_options(test_scripted_model PUBLIC -Wno-missing-field-initializers)

tenon_add_test(runner source test_program tenon_runner)
tenon_add_test(runner encode tenon_runner)
tenon_add_test(runner check test_program)
tenon_add_test(runner flow test_program)
tenon_add_test(runner provenance test_program)
tenon_add_test(runner models test_program)
tenon_add_test(runner tools test_scripted_model)
tenon_add_test(runner batch test_program)
tenon_add_test(runner commands test_program tenon_schema)
