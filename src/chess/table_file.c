#include "chess/table_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "os/paths.h"

enum {
    MOST_MEN = 7,
    COUNT_BITS = 4,     // For each kind of man in a Material.
    CHECKSUM_SIZE = 16, // It ends the file, after data that is padded to a multiple of 64 bytes.
    MOST_SYMBOLS = 4095,
    SMALL_SIZE = 1 << 20,
    // A sound file has zeros as the padding of its blocks, which have up to 1,024 bytes.
    SUSPECT_ZEROS = 4000,
};

static Material material_of_sides(const uint32_t sides[2]) {
    return (Material)MAX(sides[0], sides[1]) << 32 | MIN(sides[0], sides[1]);
}

Material material_of(const Position *position) {
    uint32_t sides[2] = {0, 0};
    for (Color color = WHITE; color <= BLACK; color++)
        for (PieceType type = PAWN; type <= KING; type++)
            sides[color] += (uint32_t)count_squares(position_pieces(position, color, type))
                            << COUNT_BITS * type;
    return material_of_sides(sides);
}

bool table_name_read(const char *path, TableName *name) {
    static const char LETTERS[] = "PNBRQK";
    const char *text = path_name(path);
    uint32_t sides[2] = {0, 0};
    *name = (TableName){0};
    for (int side = 0; side < 2; side++) {
        const size_t count = strspn(text, LETTERS);
        if (!count || count > MOST_MEN || text[count] != "v."[side])
            return false;
        for (size_t i = 0; i < count; i++)
            sides[side] += 1U << COUNT_BITS * (strchr(LETTERS, text[i]) - LETTERS);
        name->men += (int)count;
        name->sides_with_pawns += memchr(text, 'P', count) != NULL;
        text += count + 1;
    }
    name->material = material_of_sides(sides);
    name->is_dtz = strcmp(text, "rtbz") == 0;
    return name->is_dtz || strcmp(text, "rtbw") == 0;
}

// Little-endian. Beyond the end of the file, it sets the stream's end-of-file flag.
static int64_t number_at(FILE *file, int64_t offset, int size) {
    uint8_t bytes[4] = {0};
    if (feof(file) || fseeko(file, offset, SEEK_SET) != 0 || !fread(bytes, (size_t)size, 1, file))
        return 0;
    return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (int64_t)bytes[3] << 24;
}

// The bytes that the header and the blocks of compressed data take, or -1 if the header makes no sense.
// There is a part for each side to move that is stored, and with pawns for each of four files.
static int64_t least_size(FILE *file, TableName name) {
    enum { SPLIT_FLAG = 1, CONSTANT_FLAG = 0x80 };
    const int pawn_files = name.sides_with_pawns ? 4 : 1;
    const int sides = !name.is_dtz && number_at(file, 4, 1) & SPLIT_FLAG ? 2 : 1;
    int64_t at = round_up(5 + pawn_files * (name.men + 1 + (name.sides_with_pawns == 2)), 2);
    int64_t data_size = 0;
    for (int part = 0; part < pawn_files * sides; part++) {
        if (number_at(file, at, 1) & CONSTANT_FLAG) {
            at += 2;
            continue;
        }
        const int64_t block_bits = number_at(file, at + 1, 1);
        const int64_t blocks = number_at(file, at + 4, 4);
        const int64_t code_lengths = number_at(file, at + 8, 1) - number_at(file, at + 9, 1) + 1;
        if (block_bits > 24 || code_lengths < 1)
            return -1;
        const int64_t symbols = number_at(file, at + 10 + 2 * code_lengths, 2);
        if (!blocks || !symbols || symbols > MOST_SYMBOLS)
            return -1;
        at += 12 + 2 * code_lengths + 3 * symbols + symbols % 2;
        data_size += (blocks << block_bits) + 2 * blocks;
    }
    return at + data_size;
}

// Whether there is a run of that many zeros among the `size` bytes from `offset` on.
static bool has_zeros(FILE *file, int64_t offset, int64_t size, int most) {
    uint8_t block[4096];
    int run = 0;
    size_t count = fseeko(file, offset, SEEK_SET) == 0;
    for (; count && size > 0 && run < most; size -= (int64_t)count) {
        count = fread(block, 1, (size_t)MIN(size, (int64_t)sizeof block), file);
        for (size_t i = 0; i < count && run < most; i++)
            run = block[i] ? 0 : run + 1;
    }
    return run == most;
}

// Whether part of the file has not been downloaded yet. Its size does not tell: downloaders make the file at
// its full size first, and a torrent fills it in any order.
static bool has_gap(FILE *file, const char *path, int64_t size) {
    if (has_zeros(file, size - CHECKSUM_SIZE, CHECKSUM_SIZE, CHECKSUM_SIZE))
        return true;
    if (size <= SMALL_SIZE)
        return has_zeros(file, 0, size, SUSPECT_ZEROS);
    const int64_t hole = system_first_hole(path);
    return hole >= 0 && has_zeros(file, hole, SUSPECT_ZEROS, SUSPECT_ZEROS);
}

static bool check_contents(FILE *file, const char *path, TableName name, Error *error) {
    struct stat status;
    if (fstat(fileno(file), &status) != 0)
        return FAIL(error, "%s", strerror(errno));
    if (status.st_size % 64 != CHECKSUM_SIZE)
        return FAIL(error, "it is cut short, or is no table");
    if (has_gap(file, path, status.st_size))
        return FAIL(error, "part of it is zeros, as in an unfinished download");
    clearerr(file);
    if (number_at(file, 0, 4) != (name.is_dtz ? 0xa50c66d7 : 0x5d23e871))
        return FAIL(error, "it does not start as a table does");
    const int64_t least = least_size(file, name);
    if (feof(file) || least + CHECKSUM_SIZE > status.st_size)
        return FAIL(error, "it is cut short");
    return least >= 0 || FAIL(error, "its header is damaged");
}

bool table_file_check(const char *path, TableName name, Error *error) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL(error, "%s", strerror(errno));
    const bool ok = check_contents(file, path, name, error);
    fclose(file);
    return ok;
}
