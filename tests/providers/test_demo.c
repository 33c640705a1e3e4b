/* What scripts/demo falls back on. If requests are meant to change, record it again as that says.
 */
#include "support/program.h"
#include "support/test.h"

#include <stdlib.h>

#define CHARGER(file) (SOURCE_DIR "/examples/charger/" file)

START_TEST(the_recording_of_a_real_model_replays)
{
    setenv("TENON_PROVIDER", "ollama", 1);
    setenv("TENON_MODEL", "SmolLM2-1.7B-Instruct", 1);
    program p = program_open();
    PROGRAM_RUN(&p, "run", CHARGER("pipeline.yaml"), "--replay", CHARGER("recording.json"));
    assert_exit("replay", &p, 0);
    assert_json_at("diagnosis", buf_str(&p.out), "/diagnosis/cause", "\"overheating\"");
    program_close(&p);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_recording_of_a_real_model_replays);
}
