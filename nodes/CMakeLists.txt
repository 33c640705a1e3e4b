add_library(tenon_stock STATIC stock.c)
target_link_libraries(tenon_stock PUBLIC tenon_json)

foreach(name core_value file_list file_read http_request process_run)
    tenon_add_node(${name} tenon_stock)
endforeach()

foreach(name ai_chat ai_agent)
    tenon_add_node(${name} tenon_ai)
endforeach()
