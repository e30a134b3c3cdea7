// TEST(name) { ... } defines a cmocka test, and adds it to the program.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "chess/game.h"

void unit_register(const char *name, CMUnitTestFunction function);

#define TEST(name)                                                                                           \
    static void name(void **state);                                                                          \
    __attribute__((constructor)) static void register_##name(void) {                                         \
        unit_register(#name, name);                                                                          \
    }                                                                                                        \
    static void name(void **state __attribute__((unused)))

// `text` is as for game_parse(), and must be good. There is room for some more moves.
Game game_of(const char *text);
