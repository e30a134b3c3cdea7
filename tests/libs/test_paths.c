#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "os/files.h"
#include "unit.h"

typedef struct Visits {
    char root[PATH_SIZE], list[256];
    const char *last; // The visit that stops the search, or NULL.
} Visits;

static bool note_visit(const char *path, void *context) {
    Visits *visits = context;
    const char *below = path + strlen(visits->root) + 1;
    text_append(visits->list, sizeof visits->list, "%s ", below);
    return visits->last && strcmp(below, visits->last) == 0;
}

static const char *matches(Visits *visits, const char *pattern) {
    char path[PATH_SIZE];
    assert_true(path_join(path, visits->root, pattern));
    visits->list[0] = '\0';
    assert_int_equal(path_glob(path, note_visit, visits), visits->last != NULL);
    return visits->list;
}

TEST(glob_visits_the_matches_in_order) {
    static const char *const FOLDERS[] = {"py3.9", "py3.9/lib.so.2", "py3.9/lib.so.1", "py3.9/lib.so.so.x",
                                          "py3",   "py3/lib.so",     "[py]",           ".py3"};
    Visits visits = {0};
    const char *temporary = getenv("TMPDIR");
    assert_true(path_join(visits.root, temporary ? temporary : "/tmp", "leeward-glob-"));
    assert_true(path_append_random(visits.root));
    char path[PATH_SIZE];
    for (int i = 0; i < COUNT_OF(FOLDERS); i++)
        assert_true(path_join(path, visits.root, FOLDERS[i]) && folder_make(path, &(Error){0}));

    assert_string_equal(matches(&visits, "*"), "[py] py3 py3.9 ");
    assert_string_equal(matches(&visits, "py3*/lib.so*"),
                        "py3/lib.so py3.9/lib.so.1 py3.9/lib.so.2 py3.9/lib.so.so.x ");
    assert_string_equal(matches(&visits, "*/lib.so"), "py3/lib.so ");
    assert_string_equal(matches(&visits, "*/*.so.x"), "py3.9/lib.so.so.x ");
    assert_string_equal(matches(&visits, "[py]"), "[py] ");
    assert_string_equal(matches(&visits, "absent"), "");
    assert_string_equal(matches(&visits, "absent/*"), "");
    visits.last = "py3.9/lib.so.1";
    assert_string_equal(matches(&visits, "*/*"), "py3/lib.so py3.9/lib.so.1 ");

    for (int i = COUNT_OF(FOLDERS) - 1; i >= 0; i--)
        assert_true(path_join(path, visits.root, FOLDERS[i]) && rmdir(path) == 0);
    assert_int_equal(rmdir(visits.root), 0);
}
