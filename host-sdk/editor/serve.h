/* tenon serve */
#ifndef EDITOR_SERVE_H
#define EDITOR_SERVE_H

#include "runner/cli/arguments.h"

extern const command command_serve;

#endif
