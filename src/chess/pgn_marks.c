#include "chess/pgn_marks.h"

#include <ctype.h>

// Of several signs for one NAG, the usual one comes first.
static const struct {
    const char *sign;
    int nag;
} MARKS[] = {
    {"!", 1},   {"?", 2},   {"!!", 3},   {"‼", 3},  {"??", 4},   {"⁇", 4},  {"!?", 5},   {"⁉", 5},
    {"?!", 6},  {"⁈", 6},   {"□", 7},    {"=", 10}, {"∞", 13},   {"⩲", 14}, {"+=", 14},  {"+/=", 14},
    {"⩱", 15},  {"=+", 15}, {"=/+", 15}, {"±", 16}, {"+/-", 16}, {"∓", 17}, {"-/+", 17}, {"+−", 18},
    {"+-", 18}, {"−+", 19}, {"-+", 19},  {"⨀", 22}, {"↑", 36},   {"→", 40}, {"⇆", 132},  {"N", 146},
};

static int strip_number(Text *text) {
    int nag = 0;
    int length = 1;
    for (; length < text->length && isdigit((unsigned char)text->start[length]) && nag <= MAX_NAG; length++)
        nag = 10 * nag + text->start[length] - '0';
    if (length == 1 || nag > MAX_NAG)
        return -1;
    *text = (Text){text->start + length, text->length - length};
    return nag;
}

int nag_strip(Text *text) {
    if (text->length && *text->start == '$')
        return strip_number(text);
    Text shortest_rest = *text;
    int nag = -1;
    for (int i = 0; i < COUNT_OF(MARKS); i++) {
        Text rest = *text;
        if (text_strip_prefix(&rest, MARKS[i].sign) && rest.length < shortest_rest.length) {
            shortest_rest = rest;
            nag = MARKS[i].nag;
        }
    }
    *text = shortest_rest;
    return nag;
}

const char *nag_sign(int nag) {
    for (int i = 0; i < COUNT_OF(MARKS); i++)
        if (MARKS[i].nag == nag)
            return MARKS[i].sign;
    return NULL;
}
