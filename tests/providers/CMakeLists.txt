add_library(provider_rig STATIC rig.c)
target_link_libraries(provider_rig PUBLIC tenon_providers)

foreach(name abilities echo errors lowering replies requests)
    tenon_add_test(providers ${name} provider_rig)
endforeach()

tenon_add_test(providers demo test_program)
tenon_add_test(providers end_to_end test_program)
target_sources(test_providers_end_to_end PRIVATE wire_reply.c)
