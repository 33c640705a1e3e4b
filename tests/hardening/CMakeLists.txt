add_library(hardening_stage STATIC scripts.c stage.c usage.c)
target_link_libraries(hardening_stage PUBLIC test_program)
# The tables leave out what a case does not need.
target_compile_options(hardening_stage PUBLIC -Wno-missing-field-initializers)

foreach(name keys limits manners stopping threads)
    tenon_add_test(hardening ${name} hardening_stage)
endforeach()

tenon_add_test(hardening memory hardening_stage tenon_runner)
target_sources(test_hardening_memory PRIVATE scarcity.c)

tenon_add_test(hardening soak hardening_stage)
target_sources(test_hardening_soak PRIVATE rough_server.c)

tenon_add_test(hardening bad_http host_rig)
