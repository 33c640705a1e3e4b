/* json-c trees, for JSON that is built or edited. They are made from our own index and printed by
 * our own writer, because json-c's parser clamps numbers and alters strings without a word.
 * Numbers keep their text. As everywhere in json-c, a NULL tree is JSON's null. */
#ifndef JSON_TREE_H
#define JSON_TREE_H

#include "json/json.h"

#include <json-c/json_object.h>
#include <json-c/linkhash.h>

/* Owns: the caller, who frees it with json_object_put.
 * Fails: TENON_NO_MEMORY; TENON_INVALID for a NUL in a key, which json-c would cut short. */
tenon_status json_to_tree(json_object **out, const json *value);

/* On one line. */
void json_write_tree(buf *out, json_object *tree);

/* Merges the members of `patch` into the object `target`. Objects merge deeply, null removes a
 * member, and any other value replaces it (RFC 7396). Fails like json_to_tree. */
tenon_status json_tree_merge(json_object *target, const json *patch);

#endif
