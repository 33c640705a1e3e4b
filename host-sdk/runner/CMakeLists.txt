pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

add_library(tenon_runner STATIC
    batch.c catalog.c check.c each.c encode.c failure.c fault.c feed.c file_schema.c flow.c graph.c
    inputs.c load.c prepare.c providers.c reference.c render.c rows_json_lines.c source.c step.c
    task.c template.c tool_call.c tools.c yaml_reader.c yaml_scalar.c)
target_link_libraries(tenon_runner
    PUBLIC tenon tenon_schema tenon_json PkgConfig::UV
    PRIVATE PkgConfig::YAML)

add_executable(tenon_cli
    cli/app.c cli/arguments.c cli/batch.c cli/inspect.c cli/main.c cli/progress.c cli/run.c
    cli/sink.c cli/words.c)
set_target_properties(tenon_cli PROPERTIES OUTPUT_NAME tenon)
target_link_libraries(tenon_cli PRIVATE tenon_runner)
add_dependencies(tenon_cli tenon_modules)

add_subdirectory(mcp)
