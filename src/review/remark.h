// What a review says of one move, as it stands in the PGN: a comment of sentences and commands.
//
//     { Blunder. Nf3 was best. [%eval -1.20] [%wdl 95 310 595] [%grade blunder,best=Nf3,line=7,nag=4] }
//
// The sentences follow from the commands, and the commands say what else was added to the game. So a later
// review can take all of it out again, and the page needs nothing but the PGN.
#pragma once

#include "base/text_builder.h"
#include "chess/pgn_game.h"
#include "review/verdict.h"

#define FORMAT_TAG "LeewardReview"
#define FORMAT_VERSION "1"
#define HUMAN_TAG "LeewardHumanNet"

// By colour.
extern const char *const ACCURACY_TAGS[2];

// A number that is 0, or a text that is empty, is absent.
typedef struct Remark {
    // Of the position after the move, for White.
    char eval[16]; // In pawns, or # and the moves to mate. A mate on the board has none.
    int wdl[3];    // In thousandths.

    Grade grade;
    int sacrifice;
    SanText best, trap;
    int mate; // The moves in which `best` mates.
    // Per cent of human players: who find `best` or a good move, who make the same blunder, who play `trap`.
    int find, natural, tempts;

    // What was added beside the comment: a NAG, and the plies of the variations for `best` and for `trap`.
    int nag, line, trap_line;
} Remark;

typedef struct Sentences {
    char text[320];
} Sentences;

Sentences remark_sentences(const Remark *remark);

// For the comment before the first move, from the values of ACCURACY_TAGS.
Sentences accuracy_sentence(Text white, Text black);

// Appends the commands, each after a blank.
void remark_add_commands(const Remark *remark, TextBuilder *comment);

// The items of a game that follow one move of the main line, up to the next; or those before the first.
typedef struct Span {
    int first, end;
    Remark remark;       // What its comments hold.
    Sentences sentences; // What a review would have written there.
} Span;

// `first` is 0, or the index after a move of the main line.
Span span_at(const PgnGame *game, int first);

// What is left of one of the span's comments without the commands and the sentences. It may point into
// `scratch`.
Text span_own_words(const Span *span, Text comment, TextBuilder *scratch);

// Whether a review has added that item of the span, a NAG or the start of a variation. A variation that the
// user has changed since then is theirs.
bool span_has_added(const Span *span, const PgnGame *game, int index);

// The index of the bracket that opens the span's first variation with that move, or -1.
int span_find_variation(const Span *span, const PgnGame *game, const char *san);
