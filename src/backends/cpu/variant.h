// A program that borrows from one in fp32, and has some matrices of its own in other formats.
#pragma once

#include "backends/cpu/program.h"

typedef struct Variant {
    Program program;
    const Program *full;
    TensorId next; // The first matrix that is not filled in yet.
} Variant;

// `formats` has a Format for each matrix. So has `fast_formats`, unless it is NULL. A matrix in int8 needs
// its balance by the time that it is narrowed. Call variant_free() even after a failure.
bool variant_start(Variant *variant, const Program *full, const uint8_t *formats, const uint8_t *fast_formats,
                   Error *error);

// Fills in one more matrix. False once all are done.
bool variant_advance(Variant *variant);
void variant_free(Variant *variant);

// Puts a program in fp32 into those formats for good. It gives the memory of each replaced matrix back as it
// goes, so that it needs hardly more than the program had. A failure leaves the program as it was.
bool program_narrow(Program *program, const uint8_t *formats, const uint8_t *fast_formats, Error *error);
