/* YAML 1.2 as JSON. What libyaml would lose or alter without a word is refused or warned of. */
#ifndef RUNNER_YAML_READER_H
#define RUNNER_YAML_READER_H

#include "runner/source.h"

enum {
    YAML_MAX_DEPTH = 128,
    YAML_MAX_VALUES = 2 * 1000 * 1000, /* with aliases written out */
};

/* Fills in s->converted and s->offsets from s->text. False after a fault. */
bool yaml_to_json(source *s);

/* Appends the JSON for a scalar without quotes, typed by the core schema. A number keeps its
 * digits. Returns NULL, or why JSON cannot hold it. */
const char *yaml_write_plain(buf *out, str text);

#endif
