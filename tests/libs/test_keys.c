#include <string.h>

#include "base/keys.h"
#include "unit.h"

TEST(sub_lists_sort_by_name_and_inherit) {
    static KeyTree tree;
    Error error;
    assert_true(keys_parse(&tree, " gpu=3, zeta(gpu=1), alpha, (path='a, b'),", &error));
    KeyList children[3];
    assert_int_equal(keys_children((KeyList){&tree, 0}, children, 3), 3);
    assert_true(text_is(keys_name(children[1]), "alpha"));
    int gpus[3] = {0};
    for (int i = 0; i < 3; i++)
        assert_true(keys_integer(children[i], "gpu", 0, 9, &gpus[i], &error));
    assert_memory_equal(gpus, ((int[]){3, 3, 1}), sizeof gpus);
    Text path;
    assert_true(keys_text(children[0], "path", &path) && text_is(path, "a, b"));
    assert_false(keys_text(children[1], "path", &path));
    assert_false(keys_integer(children[0], "gpu", 0, 2, &gpus[0], &error));
}

TEST(bad_key_strings_name_the_cause) {
    static KeyTree tree;
    const char *const cases[][2] = {
        {"a=", "a value"},    {"a(b", "')'"},     {"a='x", "not closed"},
        {"a=1,a=2", "twice"}, {"a=1 b=2", "','"}, {"((((((((((((((((((a))))))))))))))))))", "nested"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Error error = {.message = ""};
        if (keys_parse(&tree, cases[i][0], &error) || !strstr(error.message, cases[i][1]))
            fail_msg("%s gave '%s'", cases[i][0], error.message);
    }
}
