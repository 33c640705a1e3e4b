add_library(package_rig STATIC rig.c)
target_link_libraries(package_rig PUBLIC test_program)

tenon_add_test(package examples package_rig)
add_dependencies(test_package_examples example_node example_poll-loop)

# What follows is about files and build systems, of which sanitizers have nothing to say.
if(TENON_SANITIZE)
    return()
endif()

tenon_add_test(package manual package_rig)
tenon_add_test(package fetch package_rig)
set_tests_properties(package_fetch PROPERTIES COST 100) # the longest, so it starts first

if(EXISTS /etc/debian_version)
    tenon_add_test(package deb package_rig)
    target_compile_definitions(test_package_deb PRIVATE LIBDIR="${CMAKE_INSTALL_LIBDIR}")
    add_dependencies(test_package_deb tenon_man)
endif()

foreach(shell bash zsh fish)
    add_test(NAME package_completion_${shell}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/completion.sh ${shell} $<TARGET_FILE_DIR:tenon_cli>)
    set_tests_properties(package_completion_${shell} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
endforeach()

# The tests build this program in projects of its own. Here it meets the warnings and the linter.
add_library(package_consumer OBJECT consumer/chat.c)
target_link_libraries(package_consumer PRIVATE tenon::plugin)
