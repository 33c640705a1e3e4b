pkg_check_modules(CURL REQUIRED IMPORTED_TARGET GLOBAL libcurl>=7.87)
pkg_check_modules(UV REQUIRED IMPORTED_TARGET GLOBAL libuv>=1.44)

add_library(tenon SHARED
    api.c call.c failure.c files.c group.c host.c inputs.c intercept.c loop.c module.c node.c op.c
    process.c run.c scope.c value.c
    http/gate.c http/pool.c http/provider.c http/reply.c http/request.c http/retry.c http/route.c
    http/settings.c http/transfer.c http/url.c)
set_target_properties(tenon PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(tenon PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/host-sdk/include>)
target_compile_definitions(tenon PRIVATE TENON_VERSION="${PROJECT_VERSION}")
if(TENON_SANITIZE)
    target_compile_definitions(tenon PRIVATE TENON_SANITIZED)
endif()
target_link_libraries(tenon PRIVATE
    tenon_schema tenon_json PkgConfig::CURL PkgConfig::UV Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(tenon PRIVATE LINKER:-Bsymbolic-functions)
