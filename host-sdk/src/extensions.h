/* What a host may withhold from nodes. */
#ifndef SRC_EXTENSIONS_H
#define SRC_EXTENSIONS_H

#include <tenon/plugin.h>

extern const tenon_files files_extension;
extern const tenon_processes processes_extension;

#endif
