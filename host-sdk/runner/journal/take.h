/* One operation in a recording, as JSON. */
#ifndef JOURNAL_TAKE_H
#define JOURNAL_TAKE_H

#include "json/json.h"
#include "runner/journal/deed.h"

/* Appends where it is asked: the row, if there is one, and the run's path. */
void take_write_place(buf *out, const deed *d);

/* Each appends an object. */
void take_write_request(buf *out, const deed *d);
void take_write_reply(buf *out, const deed *d, const deed_result *r);

/* False if it is not what take_write_reply writes. */
bool take_read_reply(deed_result *out, const json *reply);

/* Appends words on the first place where two requests differ. */
void take_write_difference(buf *out, const json *recorded, const json *asked);

#endif
