// Winograd's F(4x4, 3x3) covers a board with 4 tiles, and turns a 3x3 convolution into 36 matrix products
// with a quarter of the multiplications. The interpolation points are 0, +-NEAR, +-FAR and infinity; these
// lose fewer bits than the usual 1 and 2.
//
// Tile 2i + j covers ranks 4i to 4i + 3 and files 4j to 4j + 3. Point 6u + v is u along the ranks.
// The GPU kernels' source includes this file too.
#pragma once

enum { WINOGRAD_TILES = 4, WINOGRAD_POINTS = 36 };
#define WINOGRAD_NEAR 0.625F
#define WINOGRAD_FAR 1.5F
