#include "backends/gpu/plan/row_shape.h"

#include "chess/types.h"

// More loads in flight for each thread hide the memory's latency, and too many spill its registers.
enum { USUAL_PIECES = 4, MAX_PIECES = 8, MOST_THREADS = 256, VECTOR_BYTES = 16 };

RowShape row_shape(int width, int element_size) {
    RowShape shape = {.vector = VECTOR_BYTES / element_size, .row_threads = 1};
    while (width % shape.vector)
        shape.vector /= 2;
    const int vectors = width / shape.vector;
    while (shape.row_threads < MOST_THREADS && shape.row_threads * USUAL_PIECES < vectors)
        shape.row_threads *= 2;
    shape.pieces = divide_up(vectors, shape.row_threads);
    return shape;
}

bool fits_one_pass(int width, int element_size) {
    return row_shape(width, element_size).pieces <= MAX_PIECES;
}

// Only layers with a row for each square qualify: the time of a smaller one goes into fetching its weights. A
// row that fits one pass is also too short for its integer sum to overflow 32 bits.
bool plan_allows_int8(const NetOp *op) {
    return op->kind == OP_DENSE && op->rows == SQUARES && op->outputs % 8 == 0 &&
           fits_one_pass(op->inputs, 2) && fits_one_pass(op->outputs, 2);
}
