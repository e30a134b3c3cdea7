// `unit` runs all tests, `unit PATTERN` some, and `unit --list` names them.
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "unit.h"

static struct CMUnitTest tests[256];
static int test_count;

void unit_register(const char *name, CMUnitTestFunction function) {
    assert(test_count < COUNT_OF(tests));
    tests[test_count++] = (struct CMUnitTest){.name = name, .test_func = function};
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], "--list") == 0) {
        for (int i = 0; i < test_count; i++)
            puts(tests[i].name);
        return 0;
    }
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return _cmocka_run_group_tests("unit", tests, (size_t)test_count, NULL, NULL);
}
