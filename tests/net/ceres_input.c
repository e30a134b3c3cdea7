// For test_ceres.py: writes the input of a Ceres net for each position that is an argument, as raw bytes,
// then halves, then floats. The first argument is the backend's keys.
#include <stdio.h>

#include "net/ceres.h"

static bool write_input(const char *position, const CeresSettings *settings, Error *error) {
    static struct {
        uint8_t bytes[CERES_INPUT_SIZE];
        uint16_t halves[CERES_INPUT_SIZE];
        float floats[CERES_INPUT_SIZE];
    } input;
    Game game = {0};
    const bool ok = game_parse(&game, position, (Notifier){0}, error);
    if (ok) {
        InputPlanes planes;
        planes_encode(&game, INPUT_CERES, FILL_NO, &planes);
        ceres_write_bytes(&planes, settings, input.bytes);
        ceres_write_halves(&planes, settings, input.halves);
        ceres_write_floats(&planes, settings, input.floats);
        fwrite(&input, sizeof input, 1, stdout);
    }
    game_free(&game);
    return ok;
}

int main(int count, char **arguments) {
    static KeyTree tree;
    CeresSettings settings;
    Error error = {.message = "usage: ceres_input KEYS [POSITION...]"};
    bool ok = count > 1 && keys_parse(&tree, arguments[1], &error) &&
              ceres_read_settings((KeyList){&tree, 0}, &settings, &error);
    for (int i = 2; ok && i < count; i++)
        ok = write_input(arguments[i], &settings, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    return ok ? 0 : 1;
}
