add_library(test_schema_rig STATIC rig.c)
target_link_libraries(test_schema_rig PUBLIC test_support tenon_schema)

foreach(name compile shape validate violations)
    tenon_add_test(schema ${name} test_schema_rig)
endforeach()
