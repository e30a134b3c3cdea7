// Annotation marks, such as !? and +-, and the numbers (NAGs) that stand for them in PGN.
#pragma once

#include "base/text.h"

enum {
    NAG_NONE,
    NAG_GOOD,
    NAG_MISTAKE,
    NAG_BRILLIANT,
    NAG_BLUNDER,
    NAG_INTERESTING,
    NAG_DUBIOUS,
    MAX_NAG = 255,
};

// Whether it is one of the six that judge a move.
static inline bool nag_judges_move(int nag) {
    return nag >= NAG_GOOD && nag <= NAG_DUBIOUS;
}

// Removes a mark or a $ with its number from the start of the text, and gives its NAG; or -1.
int nag_strip(Text *text);

// The usual sign for the NAG, or NULL.
const char *nag_sign(int nag);
