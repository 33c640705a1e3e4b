/* Tool calls. One may be ended on any thread, and after its run or even its host is gone, so every
 * ended call comes back to the loop through a mailbox that the calls keep alive. */
#ifndef SRC_CALL_H
#define SRC_CALL_H

#include "src/host.h"

/* False if memory ran out. */
bool mailbox_open(tenon_host *host);
void mailbox_close(tenon_host *host);

/* As tenon_api.call_tool. */
tenon_status call_queue(tenon_run *run, uint64_t tag, str name, str arguments);

struct op;
/* If the operation is a call that a composed tool is at work on, the group of its runs. */
const tenon_group *call_composed_group(const struct op *o);

#endif
