#include "runner/approval.h"

#include "json/json.h"

void approval_write(buf *out, const approval *call)
{
    buf_putc(out, '{');
    json_put_string(out, "id", call->id);
    json_put_string(out, "node", call->node);
    json_put_string(out, "tool", call->tool);
    json_put_raw(out, "arguments", call->arguments);
    buf_putc(out, '}');
}
