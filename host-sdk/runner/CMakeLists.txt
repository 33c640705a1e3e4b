pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.35)
find_library(CSV_LIBRARY csv REQUIRED)

add_library(tenon_runner STATIC
    approval.c batch.c catalog.c check.c condition.c each.c encode.c failure.c fault.c feed.c
    file_schema.c flow.c frame.c graph.c inputs.c key_finder.c load.c lookup.c prepare.c
    provenance.c providers.c reference.c render.c rows.c rows_cells.c rows_csv.c rows_header.c
    setting.c sketch.c source.c step.c task.c template.c tool_call.c tools.c yaml_reader.c
    yaml_scalar.c)
target_link_libraries(tenon_runner
    PUBLIC tenon tenon_schema tenon_json PkgConfig::UV
    PRIVATE PkgConfig::YAML PkgConfig::SQLITE ${CSV_LIBRARY})

add_executable(tenon_cli
    cli/app.c cli/arguments.c cli/batch.c cli/inspect.c cli/job.c cli/main.c cli/progress.c
    cli/results.c cli/run.c cli/sink.c cli/words.c)
set_target_properties(tenon_cli PROPERTIES OUTPUT_NAME tenon)
target_link_libraries(tenon_cli PRIVATE tenon_runner)
add_dependencies(tenon_cli tenon_modules)

add_subdirectory(journal)
add_subdirectory(mcp)
