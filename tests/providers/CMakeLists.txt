add_library(provider_rig STATIC rig.c)
target_link_libraries(provider_rig PUBLIC tenon_providers)

foreach(name abilities echo errors lowering replies requests)
    tenon_add_test(providers ${name} provider_rig)
endforeach()
