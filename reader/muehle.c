/* The reader of exported tables. muehle.h is its manual, and docs/export-format.md describes the file.
 *
 * A table has one bit for each position, which is set if the mover loses. Any other position is won if a move leads to
 * a lost one, and is otherwise drawn. So the reader has five parts: the cache, the rules, the index, the values, and
 * the order of moves.
 *
 * Whatever fails notes its error in the database and returns zeros. Each public function reports the first such error.
 */

/* These two give `fseeko`, with offsets of 64 bits even where `long` has 32. */
#if !defined(_WIN32) && !defined(_POSIX_C_SOURCE)
#define _POSIX_C_SOURCE 200112L
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif

#include "muehle.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { VERSION = 1, MOST_POINTS = 24, MOST_LINES = 32, MOST_STONES = 32, TURNS = 8 };
enum { CHUNK_BYTES = 32768, REFERENCE_BYTES = 16, REFERENCES_PER_PAGE = 1024 };
enum { NEVER = 1 << 20 }; /* This is more than any number of quiet plies. */

/* These are the parts of the file, the first words of the part RULES, and the datasets of a table. */
enum { DESCRIPTION, RULES, HUBS, WINGS, COLUMNS, ROWS, ROWS_BEFORE, DIRECTORY, PARTS };
enum { CHUNKS, HAS_QUIET_PLIES, STONES, EVERYWHERE, PLACEABLE, MOVE_LIMIT, FLYING, SLIDES_WHILE_PLACING, MILL_WINS,
       MILLS_SAFE, MILLS_ALWAYS_SAFE, TAKES_TWO, MAY_DECLINE, PASSES, BLOCKED_DRAWS, FULL_BOARD_DRAWS, SETTINGS };
enum { BLOCKS, LOST, NOT_1, NOT_3, NOT_5, REST, STARTS, DATASETS };
enum { HEADER_BYTES = 12 + PARTS * REFERENCE_BYTES + 4, DIRECTORY_WORDS = 4 + 3 * DATASETS };

typedef muehle_position Position;
typedef struct { uint8_t *bytes; size_t size; } Part;
typedef struct { uint32_t first_chunk, items, width; } Dataset;
typedef struct { Dataset datasets[DATASETS]; } Table;

struct muehle_db {
    muehle_read read;
    void *source;
    FILE *file; /* It is set only by muehle_open_file. */
    muehle_error error;
    Part parts[PARTS];

    uint32_t setting[SETTINGS], names[MOST_POINTS], neighbours[MOST_POINTS];
    uint32_t lines[MOST_LINES + 1], lines_through[MOST_POINTS][MOST_LINES + 1]; /* Each list ends with a 0. */
    uint64_t empty_states, digit_sums[3][256];
    Table *tables;
    uint32_t *table_of; /* By the four counts of stones, it holds 1 more than the table's number, or 0. */

    /* The cache is a ring of frames. Each holds one inflated chunk, and the oldest makes room for the next. */
    uint8_t *frames;
    uint32_t *chunk_in, frame_count, next_frame;
    uint8_t **frame_of; /* By chunk, it points to the chunk's frame, or is NULL. */
    uint8_t packed[2 * CHUNK_BYTES];
    /* The references to the chunks are read a page at a time, and then stay. Those of one table lie together. */
    uint8_t *references;
    bool *has_page;

    /* A move is the position that it leads to. `look_ahead` has the moves by which one position gets its value. */
    Position moves[MUEHLE_MOST_MOVES], replies[MUEHLE_MOST_MOVES], look_ahead[MUEHLE_MOST_MOVES];
};

/* Bits and bytes */

static inline int count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return (int)(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
}

static inline uint32_t lowest_bit(uint32_t bits) { return bits & (0 - bits); }

/* Return the number of the lowest bit that is set. The factor has 32 different runs of five bits, so the top five bits
 * of the product tell by how much it was shifted. */
static inline int lowest_point(uint32_t bits) {
    static const uint8_t shifts[32] = {0,  1,  28, 2,  29, 14, 24, 3, 30, 22, 20, 15, 25, 17, 4,  8,
                                       31, 27, 13, 23, 21, 19, 16, 7, 26, 12, 18, 6,  11, 5,  10, 9};
    return shifts[lowest_bit(bits) * 0x077CB531U >> 27];
}

static inline uint32_t read_16(const uint8_t *bytes) { return (uint32_t)bytes[0] | (uint32_t)bytes[1] << 8; }

static inline uint32_t read_32(const uint8_t *bytes) { return read_16(bytes) | read_16(bytes + 2) << 16; }

/* Return an item of a part whose items have `width` bytes, 2 or 4. Beyond the end of the part, the items are 0. */
static inline uint32_t part_item(const muehle_db *db, int part, size_t width, size_t index) {
    if (index >= db->parts[part].size / width) return 0;
    const uint8_t *bytes = db->parts[part].bytes + index * width;
    return width == 2 ? read_16(bytes) : read_32(bytes);
}

/* The file and the cache */

static bool fail(muehle_db *db, muehle_error error) {
    if (!db->error) db->error = error;
    return false;
}

static void *allocate(muehle_db *db, size_t count, size_t size) {
    void *memory = calloc(count + 1, size); /* The spare item also ends the description with a zero. */
    if (!memory) fail(db, MUEHLE_OUT_OF_MEMORY);
    return memory;
}

/* A reference has the offset, the size and the CRC-32 of some bytes of the file. */
static uint64_t offset_of(const uint8_t *reference) {
    return read_32(reference) | (uint64_t)read_32(reference + 4) << 32;
}

static uint32_t size_of(const uint8_t *reference) { return read_32(reference + 8); }

static bool read_checked(muehle_db *db, const uint8_t *reference, uint32_t seed, uint8_t *out) {
    if (db->read(db->source, offset_of(reference), out, size_of(reference))) return fail(db, MUEHLE_CANNOT_READ);
    return crc32(seed, out, size_of(reference)) == read_32(reference + 12) || fail(db, MUEHLE_DAMAGED);
}

/* Return the reference to a chunk, or NULL after a failure. */
static const uint8_t *reference_to(muehle_db *db, uint32_t chunk) {
    size_t page = chunk / REFERENCES_PER_PAGE, first = page * REFERENCES_PER_PAGE, left = db->setting[CHUNKS] - first;
    size_t start = first * REFERENCE_BYTES;
    size_t size = (left < REFERENCES_PER_PAGE ? left : REFERENCES_PER_PAGE) * REFERENCE_BYTES;
    if (!db->has_page[page] && db->read(db->source, HEADER_BYTES + (uint64_t)start, db->references + start, size)) {
        fail(db, MUEHLE_CANNOT_READ);
        return NULL;
    }
    db->has_page[page] = true;
    return db->references + (size_t)chunk * REFERENCE_BYTES;
}

/* Inflate a chunk of `size` bytes into the next frame. Its checksum starts from its number, so that no other chunk can
 * pass for it, and the list of references needs no checksum of its own. */
static bool load_chunk(muehle_db *db, uint32_t chunk, uLongf size) {
    const uint8_t *reference = db->error ? NULL : reference_to(db, chunk);
    uint8_t *frame = db->frames + (size_t)db->next_frame * CHUNK_BYTES;
    if (!reference) return false;
    if (size_of(reference) > sizeof db->packed) return fail(db, MUEHLE_DAMAGED);
    if (!read_checked(db, reference, chunk, db->packed)) return false;

    uint32_t *held = &db->chunk_in[db->next_frame];
    if (db->frame_of[*held] == frame) db->frame_of[*held] = NULL;
    uLongf inflated = CHUNK_BYTES;
    int status = uncompress(frame, &inflated, db->packed, size_of(reference));
    if (status == Z_MEM_ERROR) return fail(db, MUEHLE_OUT_OF_MEMORY);
    if (status != Z_OK || inflated != size) return fail(db, MUEHLE_DAMAGED);
    *held = chunk;
    db->frame_of[chunk] = frame;
    db->next_frame = (db->next_frame + 1) % db->frame_count;
    return true;
}

static inline uint32_t chunk_size(const Dataset *dataset) {
    uint64_t size = (uint64_t)dataset->items * dataset->width;
    return size < CHUNK_BYTES ? (uint32_t)size : CHUNK_BYTES;
}

/* Return the inflated chunk that holds an item, or NULL after a failure. It is good until the next call. */
static inline const uint8_t *chunk_with(muehle_db *db, const Dataset *dataset, uint32_t width, uint64_t index) {
    if (index >= dataset->items) {
        fail(db, MUEHLE_DAMAGED);
        return NULL;
    }
    uint32_t chunk = dataset->first_chunk + (uint32_t)(index * width / CHUNK_BYTES);
    if (!db->frame_of[chunk]) load_chunk(db, chunk, chunk_size(dataset));
    return db->frame_of[chunk];
}

/* Return the low 32 bits of an item. A chunk has the lowest bytes of all its items first, then the next, and so on. */
static uint32_t item(muehle_db *db, const Dataset *dataset, uint64_t index) {
    const uint8_t *chunk = chunk_with(db, dataset, dataset->width, index);
    uint32_t found = 0, width = dataset->width, stride = chunk_size(dataset) / width;
    for (uint32_t byte = 0; chunk && byte < width && byte < 4; byte++)
        found |= (uint32_t)chunk[byte * stride + index % (CHUNK_BYTES / width)] << 8 * byte;
    return found;
}

static inline bool has_bit(muehle_db *db, const Dataset *dataset, uint64_t bit) {
    const uint8_t *chunk = chunk_with(db, dataset, 1, bit / 8);
    return chunk && chunk[bit / 8 % CHUNK_BYTES] >> bit % 8 & 1;
}

/* Count how many of the first `bits` from the byte `start` on are set. */
static uint32_t bits_set(muehle_db *db, const Dataset *dataset, uint64_t start, uint32_t bits) {
    uint64_t stop = start + bits / 8;
    int count = count_bits(item(db, dataset, stop) & ((1U << bits % 8) - 1));
    while (start < stop) {
        const uint8_t *chunk = chunk_with(db, dataset, 1, start);
        if (!chunk) return 0;
        for (uint64_t end = (start / CHUNK_BYTES + 1) * CHUNK_BYTES; start < stop && start < end;) {
            uint64_t word = chunk[start % CHUNK_BYTES];
            bool is_whole = start + 8 <= stop && start + 8 <= end;
            if (is_whole) memcpy(&word, chunk + start % CHUNK_BYTES, 8);
            count += count_bits(word);
            start += is_whole ? 8 : 1;
        }
    }
    return (uint32_t)count;
}

/* The rules */

static uint32_t in_mills(const muehle_db *db, uint32_t stones) {
    uint32_t found = 0;
    for (const uint32_t *line = db->lines; *line; line++) found |= (stones & *line) == *line ? *line : 0;
    return found;
}

static bool is_position(const muehle_db *db, const Position *at) {
    int stones = (int)db->setting[STONES], movers = count_bits(at->mover), others = count_bits(at->other);
    return !((at->mover | at->other) & ~db->setting[EVERYWHERE]) && !(at->mover & at->other)
        && at->mover_in_hand >= 0 && at->mover_in_hand <= stones - movers
        && at->other_in_hand >= 0 && at->other_in_hand <= stones - others && others + at->other_in_hand >= 3
        && at->quiet_count >= 0 && (!db->setting[MOVE_LIMIT] || (uint32_t)at->quiet_count <= db->setting[MOVE_LIMIT])
        && !(db->setting[MILL_WINS] && in_mills(db, at->mover));
}

/* Tell whether the mover has too few stones, or faces a winning line. Neither case needs a table. */
static inline bool is_beaten(const muehle_db *db, const Position *at) {
    return count_bits(at->mover) + at->mover_in_hand < 3 || (db->setting[MILL_WINS] && in_mills(db, at->other));
}

static inline bool is_quiet(const muehle_db *db, const Position *before, const Position *after) {
    return after->mover == before->other && after->other_in_hand == before->mover_in_hand && !is_beaten(db, after);
}

/* Return how many more quiet plies draw the game. */
static inline int plies_left(const muehle_db *db, const Position *at) {
    return db->setting[MOVE_LIMIT] ? (int)db->setting[MOVE_LIMIT] - at->quiet_count : NEVER;
}

static uint32_t capturable(const muehle_db *db, uint32_t stones) {
    uint32_t exposed = db->setting[MILLS_SAFE] ? stones & ~in_mills(db, stones) : stones;
    return exposed || db->setting[MILLS_ALWAYS_SAFE] ? exposed : stones;
}

/* List the ways to capture after a move that closes so many `mills`, and leads to `moved` if it takes nothing. */
static Position *add_captures(const muehle_db *db, Position moved, int mills, Position *out) {
    uint32_t stones = moved.mover, firsts = capturable(db, stones);
    for (uint32_t untried = firsts; untried; untried &= untried - 1) {
        /* Taking the first stone can break a mill, and so change which are safe from the second capture. */
        uint32_t first = lowest_bit(untried);
        uint32_t seconds = mills > 1 && db->setting[TAKES_TWO] ? capturable(db, stones ^ first) : 0;
        moved.mover = stones ^ first;
        if (!seconds || db->setting[MAY_DECLINE]) *out++ = moved;
        for (; seconds; seconds &= seconds - 1) {
            uint32_t second = lowest_bit(seconds);
            bool is_listed = second < first && (second & firsts) && (first & capturable(db, stones ^ second));
            moved.mover = stones ^ first ^ second;
            if (!is_listed) *out++ = moved;
        }
    }
    return out;
}

/* List the moves of one stone to the `targets`. The mover's other stones are `staying`, and `in_hand` are left. */
static inline Position *add_arrivals(const muehle_db *db, const Position *at, uint32_t staying, int in_hand,
                                     uint32_t targets, Position *out) {
    for (; targets; targets &= targets - 1) {
        Position moved = {at->other, staying | lowest_bit(targets), at->other_in_hand, in_hand, 0}, *first = out;
        int mills = 0;
        for (const uint32_t *line = db->lines_through[lowest_point(targets)]; *line; line++)
            mills += (moved.other & *line) == *line;
        if (mills && !db->setting[MILL_WINS]) out = add_captures(db, moved, mills, out);
        if (db->setting[MOVE_LIMIT] && is_quiet(db, at, &moved)) moved.quiet_count = at->quiet_count + 1;
        if (out == first || db->setting[MAY_DECLINE]) *out++ = moved;
    }
    return out;
}

/* Return those of the mover's stones that may slide or fly. */
static inline uint32_t sliders(const muehle_db *db, const Position *at) {
    return !at->mover_in_hand || db->setting[SLIDES_WHILE_PLACING] ? at->mover : 0;
}

/* Return the points, empty or not, to which the lowest of some of the mover's `stones` may go. */
static inline uint32_t reach(const muehle_db *db, const Position *at, uint32_t stones) {
    bool flies = db->setting[FLYING] && count_bits(at->mover) + at->mover_in_hand == 3;
    return flies ? db->setting[EVERYWHERE] : db->neighbours[lowest_point(stones)];
}

/* Write the position after each legal move to `moves`, and return how many there are. */
static int list_moves(const muehle_db *db, const Position *at, Position *moves) {
    if (!plies_left(db, at) || is_beaten(db, at)) return 0;
    uint32_t empty = db->setting[EVERYWHERE] & ~at->mover & ~at->other;
    int in_hand = at->mover_in_hand;
    Position *out = moves;
    if (in_hand) out = add_arrivals(db, at, at->mover, in_hand - 1, empty & db->setting[PLACEABLE], out);
    for (uint32_t left = sliders(db, at); left; left &= left - 1)
        out = add_arrivals(db, at, at->mover ^ lowest_bit(left), in_hand, empty & reach(db, at, left), out);
    if (out == moves && empty && db->setting[PASSES]) {
        int quiet_count = db->setting[MOVE_LIMIT] ? at->quiet_count + 1 : 0;
        *out++ = (Position){at->other, at->mover, at->other_in_hand, in_hand, quiet_count};
    }
    return (int)(out - moves);
}

/* The index */

static inline size_t table_key(const muehle_db *db, size_t movers, size_t others, size_t in_hand, size_t other_hand) {
    size_t base = db->setting[STONES] + 1;
    return ((movers * base + others) * base + in_hand) * base + other_hand;
}

static inline const Table *table_for(const muehle_db *db, const Position *at) {
    uint32_t number = db->table_of[table_key(db, (size_t)count_bits(at->mover), (size_t)count_bits(at->other),
                                             (size_t)at->mover_in_hand, (size_t)at->other_in_hand)];
    return number ? &db->tables[number - 1] : NULL;
}

static inline uint64_t digit_sum(const muehle_db *db, uint32_t stones) {
    return db->digit_sums[0][stones & 255] + db->digit_sums[1][stones >> 8 & 255] + db->digit_sums[2][stones >> 16];
}

/* Find the number of a position's bit in the dataset LOST, as under "Finding a bit" in docs/export-format.md. */
static inline uint64_t locate(muehle_db *db, const Table *table, const Position *at) {
    uint64_t states = db->empty_states + digit_sum(db, at->other) - digit_sum(db, at->mover);
    uint32_t hub = states & 0xFFFF, one = states >> 16 & 0xFFFF, two = states >> 32 & 0xFFFF;
    one |= part_item(db, WINGS, 2, 2 * one) << 16; /* With its class above it, each wing's state sorts by class. */
    two |= part_item(db, WINGS, 2, 2 * two) << 16;
    uint32_t row_wing = one < two ? one : two, row_class = row_wing >> 16, column_state = (one ^ two ^ row_wing) & 0xFFFF;

    uint32_t row_and_turn = part_item(db, ROWS, 2, part_item(db, HUBS, 4, 3 * hub) + (row_wing & 0xFFFF));
    uint32_t rows_before = part_item(db, ROWS_BEFORE, 4, part_item(db, HUBS, 4, 3 * hub + 1) + row_class);
    uint64_t block = 4 * (uint64_t)(part_item(db, HUBS, 4, 3 * hub + 2) + row_class);
    const uint8_t *blocks = chunk_with(db, &table->datasets[BLOCKS], 1, block + 3);
    uint64_t row_bytes = part_item(db, WINGS, 2, 2 * column_state + 1);
    uint64_t row = blocks ? read_32(blocks + block % CHUNK_BYTES) + (rows_before + row_and_turn / TURNS) * row_bytes : 0;
    return 8 * row + part_item(db, COLUMNS, 2, column_state * TURNS + row_and_turn % TURNS);
}

/* Look up the quiet plies of the lost position that has this bit. Each list narrows down those of the one before. */
static int quiet_plies_at(muehle_db *db, const Table *table, uint64_t bit) {
    const Dataset *datasets = table->datasets;
    if (!datasets[STARTS].items) return 0; /* The mover has no quiet move, or the file has only outcomes. */
    uint64_t segment = bit / 8 / CHUNK_BYTES, start = segment * CHUNK_BYTES;
    uint32_t place = (uint32_t)(bit - 8 * start);
    for (int list = NOT_1; list <= REST; list++) {
        place = bits_set(db, &datasets[list - 1], start, place);
        start = item(db, &datasets[STARTS], 4 * segment + (uint64_t)(list - NOT_1));
        if (list < REST && !has_bit(db, &datasets[list], 8 * start + place)) return 1 + 2 * (list - NOT_1);
    }
    return (int)(item(db, &datasets[REST], start + place) & 0xFFFF);
}

/* The values. Without `counts`, the functions below may give 0 in place of the quiet plies, which is faster. */

static const muehle_value DRAW = {0, -1};

/* Return the quiet plies of a position if it is lost within the move limit, and else NEVER. `table` is its own. */
static inline int loses_in(muehle_db *db, const Table *table, const Position *at, bool counts) {
    if (!plies_left(db, at)) return NEVER;
    if ((!table || db->setting[MILL_WINS]) && is_beaten(db, at)) return 0; /* Too few stones never have a table. */
    if (!table) {
        fail(db, MUEHLE_MISSING_TABLE);
        return NEVER;
    }
    uint64_t bit = locate(db, table, at);
    if (!has_bit(db, &table->datasets[LOST], bit)) return NEVER;
    int plies = counts || db->setting[MOVE_LIMIT] ? quiet_plies_at(db, table, bit) : 0;
    return plies < plies_left(db, at) ? plies : NEVER;
}

/* Return the least quiet plies among those of some `moves` that win, or NEVER. Most of the time is spent here. */
static int soonest_win(muehle_db *db, const Position *at, const Position *moves, int count, bool counts) {
    int soonest = NEVER;
    const Table *table = NULL;
    for (const Position *after = moves; after < moves + count; after++) {
        if (after == moves || after->mover != after[-1].mover || after->other_in_hand != after[-1].other_in_hand)
            table = table_for(db, after);
        bool goes_on = counts && is_quiet(db, at, after); /* Any other move starts the count afresh. */
        int plies = loses_in(db, table, after, goes_on);
        if (plies < NEVER && !goes_on) return 0;
        if (plies < soonest) soonest = plies + 1;
    }
    return soonest;
}

/* Tell whether it is a draw if the mover has no move in this position. Otherwise that loses. */
static bool draws_without_a_move(const muehle_db *db, const Position *at) {
    return db->setting[(at->mover | at->other) == db->setting[EVERYWHERE] ? FULL_BOARD_DRAWS : BLOCKED_DRAWS];
}

static muehle_value value_of(muehle_db *db, const Position *at, bool counts) {
    if (!plies_left(db, at)) return DRAW;
    const Table *table = table_for(db, at);
    if (!table && !is_beaten(db, at) && !list_moves(db, at, db->look_ahead)) /* A finished game needs no table. */
        return draws_without_a_move(db, at) ? DRAW : (muehle_value){-1, 0};
    int plies = loses_in(db, table, at, counts);
    if (plies < NEVER) return (muehle_value){-1, plies};
    plies = soonest_win(db, at, db->look_ahead, list_moves(db, at, db->look_ahead), counts);
    return plies < NEVER ? (muehle_value){1, plies} : DRAW;
}

static muehle_value value_of_move(muehle_db *db, const Position *at, const Position *after, bool counts) {
    counts = counts && is_quiet(db, at, after);
    muehle_value reply = value_of(db, after, counts);
    return reply.outcome ? (muehle_value){-reply.outcome, counts ? reply.quiet_plies + 1 : 0} : DRAW;
}

/* The order of moves. It is that of `muehle query`, with a shorter search for the end and none among equals. */

/* Tell whether the mover has lost: the game is over, and is no draw. */
static bool has_lost(const muehle_db *db, const Position *at) {
    if (is_beaten(db, at)) return true;
    uint32_t empty = db->setting[EVERYWHERE] & ~at->mover & ~at->other;
    uint32_t targets = at->mover_in_hand ? db->setting[PLACEABLE] : 0;
    for (uint32_t left = sliders(db, at); left; left &= left - 1) targets |= reach(db, at, left);
    return plies_left(db, at) && !(empty & targets) && !(empty && db->setting[PASSES]) && !draws_without_a_move(db, at);
}

static bool wins_at_once(muehle_db *db, const Position *at) {
    for (int index = list_moves(db, at, db->look_ahead); index--;)
        if (has_lost(db, &db->look_ahead[index])) return true;
    return false;
}

/* Return in how many plies the move to `after` ends the game with this `outcome`, or NEVER if they are more than 3. */
static int ends_in(muehle_db *db, const Position *after, int outcome) {
    if (outcome < 0) return wins_at_once(db, after) ? 2 : NEVER;
    int count = list_moves(db, after, db->replies);
    for (int index = 0; index < count; index++)
        if (!wins_at_once(db, &db->replies[index])) return NEVER;
    return count ? 3 : 1;
}

/* Return the share of the replies that lose, as a number up to NEVER. A reply that lacks its table does not count. */
static int losing_share(muehle_db *db, const Position *after) {
    int count = list_moves(db, after, db->replies), losing = 0;
    for (int index = 0; index < count && !db->error; index++) {
        bool loses = value_of(db, &db->replies[index], false).outcome > 0;
        if (db->error == MUEHLE_MISSING_TABLE) db->error = MUEHLE_OK;
        else losing += loses;
    }
    return count ? (int)((int64_t)losing * NEVER / count) : 0;
}

/* Rank a move that has this `value` among those of the same outcome. A better move has a greater rank.
 *
 * A draw goes by its share of losing replies. A win is the better, and a loss the worse, the less these are in turn:
 * the plies to a near end, the quiet plies, and after a capture or a placement the quiet plies that follow it. */
static int64_t rank_of(muehle_db *db, const Position *at, const Position *after, muehle_value value, bool counts) {
    if (!value.outcome) return losing_share(db, after);
    int later = counts && !is_quiet(db, at, after) ? value_of(db, after, true).quiet_plies : 0;
    int64_t end = value.quiet_plies <= 3 ? ends_in(db, after, value.outcome) : NEVER;
    return -value.outcome * ((end * NEVER + value.quiet_plies) * NEVER + later);
}

static muehle_value published(const muehle_db *db, muehle_value value) {
    return db->setting[HAS_QUIET_PLIES] ? value : (muehle_value){value.outcome, -1};
}

static muehle_move describe(const muehle_db *db, const Position *at, const Position *after, muehle_value value) {
    uint32_t lifted = at->mover & ~after->other, put = after->other & ~at->mover;
    int from = lifted ? lowest_point(lifted) : -1, to = put ? lowest_point(put) : -1;
    return (muehle_move){from, to, at->other ^ after->mover, *after, published(db, value)};
}

/* Start to answer a question about a position. Return false if it is no position. */
static bool begin(muehle_db *db, const Position *at) {
    db->error = is_position(db, at) ? MUEHLE_OK : MUEHLE_BAD_POSITION;
    return !db->error;
}

muehle_error muehle_outcome(muehle_db *db, const muehle_position *position, int *outcome) {
    *outcome = begin(db, position) ? value_of(db, position, false).outcome : 0;
    return db->error;
}

muehle_error muehle_probe(muehle_db *db, const muehle_position *position, muehle_value *value) {
    *value = begin(db, position) ? published(db, value_of(db, position, db->setting[HAS_QUIET_PLIES])) : DRAW;
    return db->error;
}

muehle_error muehle_moves(muehle_db *db, const muehle_position *position, muehle_move *moves, int room, int *count) {
    Position at = *position; /* The position may lie within `moves`. */
    *count = begin(db, &at) ? list_moves(db, &at, db->moves) : 0;
    if (*count > room) fail(db, MUEHLE_NO_ROOM);
    for (int index = 0; index < *count && !db->error; index++) {
        const Position *after = &db->moves[index];
        moves[index] = describe(db, &at, after, value_of_move(db, &at, after, db->setting[HAS_QUIET_PLIES]));
    }
    return db->error;
}

muehle_error muehle_best_move(muehle_db *db, const muehle_position *position, muehle_move *move) {
    if (!begin(db, position)) return db->error;
    int count = list_moves(db, position, db->moves);
    if (!count) return MUEHLE_GAME_OVER;
    bool counts = db->setting[HAS_QUIET_PLIES];
    muehle_value own = value_of(db, position, counts);
    int kept = 0;
    for (int index = 0; index < count; index++) {
        const Position *after = &db->moves[index];
        /* It takes one bit to see that a move wins, and more to tell a draw from a loss. */
        bool keeps = own.outcome > 0 ? soonest_win(db, position, after, 1, false) < NEVER
                                     : value_of_move(db, position, after, false).outcome == own.outcome;
        if (keeps) db->moves[kept++] = *after;
    }
    Position at = *position; /* The position may lie within `move`. */
    int64_t highest = INT64_MIN;
    bool is_borne_out = false;
    for (const Position *after = db->moves; after < db->moves + kept && !db->error; after++) {
        muehle_value value = value_of_move(db, &at, after, counts);
        int64_t rank = kept > 1 ? rank_of(db, &at, after, value, counts) : 0;
        is_borne_out |= value.quiet_plies == own.quiet_plies;
        if (rank > highest) {
            highest = rank;
            *move = describe(db, &at, after, value);
        }
    }
    if (!is_borne_out) fail(db, MUEHLE_DAMAGED);
    return db->error;
}

/* Opening */

static bool read_parts(muehle_db *db) {
    uint8_t header[HEADER_BYTES];
    if (db->read(db->source, 0, header, 12)) return fail(db, MUEHLE_CANNOT_READ);
    if (memcmp(header, "muehle\r\n", 8)) return fail(db, MUEHLE_NOT_AN_EXPORT);
    if (read_32(header + 8) > VERSION) return fail(db, MUEHLE_TOO_NEW);
    if (db->read(db->source, 0, header, sizeof header)) return fail(db, MUEHLE_CANNOT_READ);
    if (crc32(0, header, sizeof header - 4) != read_32(header + sizeof header - 4)) return fail(db, MUEHLE_DAMAGED);
    for (int number = 0; number < PARTS; number++) {
        const uint8_t *reference = header + 12 + number * REFERENCE_BYTES;
        Part *part = &db->parts[number];
        part->size = size_of(reference);
        if (part->size > INT_MAX) return fail(db, MUEHLE_DAMAGED);
        part->bytes = allocate(db, part->size, 1);
        if (!part->bytes || !read_checked(db, reference, 0, part->bytes)) return false;
    }
    return true;
}

static bool read_rules(muehle_db *db) {
    size_t word = 0;
    for (int index = 0; index < SETTINGS; index++) db->setting[index] = part_item(db, RULES, 4, word++);
    for (int ring = 0; ring < 3; ring++) db->empty_states |= (uint64_t)part_item(db, RULES, 4, word++) << 16 * ring;
    for (int line = 0; line < MOST_LINES; line++) db->lines[line] = part_item(db, RULES, 4, word++);
    for (int point = 0; point < MOST_POINTS; point++) {
        db->names[point] = part_item(db, RULES, 4, word++);
        db->neighbours[point] = part_item(db, RULES, 4, word++);
        uint32_t ring = part_item(db, RULES, 4, word++) % 3, *through = db->lines_through[point];
        uint64_t digit = (uint64_t)part_item(db, RULES, 4, word++) << 16 * ring;
        for (int byte = 0; byte < 256; byte++) db->digit_sums[point / 8][byte] += byte >> point % 8 & 1 ? digit : 0;
        for (const uint32_t *line = db->lines; *line; line++)
            if (*line >> point & 1) *through++ = *line;
    }
    bool fits = db->setting[STONES] <= MOST_STONES && !(db->setting[EVERYWHERE] >> MOST_POINTS)
        && db->setting[MOVE_LIMIT] < NEVER && db->setting[CHUNKS] < INT_MAX;
    return fits || fail(db, MUEHLE_DAMAGED);
}

static bool read_directory(muehle_db *db) {
    static const uint32_t widths[DATASETS] = {1, 1, 1, 1, 1, 1, 8};
    size_t count = db->parts[DIRECTORY].size / 4 / DIRECTORY_WORDS, stones = db->setting[STONES], word = 0;
    db->tables = allocate(db, count, sizeof *db->tables);
    db->table_of = allocate(db, table_key(db, stones, stones, stones, stones), sizeof *db->table_of);
    for (uint32_t number = 0; number < count && !db->error; number++) {
        uint32_t sector[4];
        for (int index = 0; index < 4; index++)
            if ((sector[index] = part_item(db, DIRECTORY, 4, word++)) > stones) return fail(db, MUEHLE_DAMAGED);
        db->table_of[table_key(db, sector[0], sector[1], sector[2], sector[3])] = number + 1;
        for (int index = 0; index < DATASETS; index++) {
            Dataset *dataset = &db->tables[number].datasets[index];
            dataset->first_chunk = part_item(db, DIRECTORY, 4, word++);
            dataset->items = part_item(db, DIRECTORY, 4, word++);
            dataset->width = part_item(db, DIRECTORY, 4, word++);
            uint64_t chunks = ((uint64_t)dataset->items * dataset->width + CHUNK_BYTES - 1) / CHUNK_BYTES;
            bool has_width = dataset->width == widths[index] || (index == REST && dataset->width == 2);
            if (!has_width || dataset->first_chunk + chunks > db->setting[CHUNKS]) return fail(db, MUEHLE_DAMAGED);
        }
    }
    return !db->error;
}

static void make_cache(muehle_db *db, size_t cache_bytes) {
    size_t frames = cache_bytes / CHUNK_BYTES < db->setting[CHUNKS] ? cache_bytes / CHUNK_BYTES : db->setting[CHUNKS];
    db->frame_count = frames ? (uint32_t)frames : 1;
    db->frames = malloc((size_t)db->frame_count * CHUNK_BYTES);
    if (!db->frames) fail(db, MUEHLE_OUT_OF_MEMORY);
    db->chunk_in = allocate(db, db->frame_count, sizeof *db->chunk_in);
    db->frame_of = allocate(db, db->setting[CHUNKS], sizeof *db->frame_of);
    db->references = allocate(db, db->setting[CHUNKS], REFERENCE_BYTES);
    db->has_page = allocate(db, db->setting[CHUNKS] / REFERENCES_PER_PAGE, sizeof *db->has_page);
}

muehle_error muehle_open(muehle_db **db, muehle_read read, void *source, size_t cache_bytes) {
    muehle_db *opened = calloc(1, sizeof *opened);
    *db = NULL;
    if (!opened) return MUEHLE_OUT_OF_MEMORY;
    opened->read = read;
    opened->source = source;
    if (read_parts(opened) && read_rules(opened) && read_directory(opened)) make_cache(opened, cache_bytes);
    muehle_error error = opened->error;
    if (error) muehle_close(opened);
    else *db = opened;
    return error;
}

static int read_file(void *file, uint64_t offset, void *out, size_t size) {
    if (offset > INT64_MAX) return 1;
#ifdef _WIN32
    if (_fseeki64(file, (int64_t)offset, SEEK_SET)) return 1;
#else
    if (fseeko(file, (off_t)offset, SEEK_SET)) return 1;
#endif
    return fread(out, 1, size, file) != size;
}

muehle_error muehle_open_file(muehle_db **db, const char *path, size_t cache_bytes) {
    FILE *file = fopen(path, "rb");
    *db = NULL;
    if (!file) return MUEHLE_CANNOT_READ;
    setvbuf(file, NULL, _IONBF, 0); /* The reads are scattered, so a buffer would only cost time. */
    muehle_error error = muehle_open(db, read_file, file, cache_bytes);
    if (*db) (*db)->file = file;
    else fclose(file);
    return error;
}

void muehle_close(muehle_db *db) {
    if (!db) return;
    if (db->file) fclose(db->file);
    for (int part = 0; part < PARTS; part++) free(db->parts[part].bytes);
    free(db->tables);
    free(db->table_of);
    free(db->frames);
    free(db->chunk_in);
    free(db->frame_of);
    free(db->references);
    free(db->has_page);
    free(db);
}

/* Text */

static char *add_name(const muehle_db *db, int point, char *out) {
    *out++ = (char)(db->names[point] & 127);
    *out++ = (char)(db->names[point] >> 8 & 127);
    return out;
}

char *muehle_move_text(const muehle_db *db, const muehle_move *move, char text[MUEHLE_MOVE_TEXT]) {
    if (move->to < 0) return strcpy(text, "pass");
    char *out = text;
    if (move->from >= 0) {
        out = add_name(db, move->from, out);
        *out++ = '-';
    }
    out = add_name(db, move->to, out);
    for (uint32_t taken = move->taken; taken; taken &= taken - 1) {
        *out++ = 'x';
        out = add_name(db, lowest_point(taken), out);
    }
    *out = '\0';
    return text;
}

const char *muehle_describe(const muehle_db *db) { return (const char *)db->parts[DESCRIPTION].bytes; }

const char *muehle_error_text(muehle_error error) {
    switch (error) {
    case MUEHLE_OK: return "no error";
    case MUEHLE_GAME_OVER: return "the game is over";
    case MUEHLE_BAD_POSITION: return "the rules allow no such position";
    case MUEHLE_MISSING_TABLE: return "the file has no table for these numbers of stones";
    case MUEHLE_NO_ROOM: return "there is no room for all the moves";
    case MUEHLE_CANNOT_READ: return "the file cannot be read, or has been cut short";
    case MUEHLE_NOT_AN_EXPORT: return "the file was not written by muehle export";
    case MUEHLE_TOO_NEW: return "the file has a later format than this reader knows";
    case MUEHLE_DAMAGED: return "the file is damaged";
    case MUEHLE_OUT_OF_MEMORY: return "there is not enough memory";
    }
    return "unknown error";
}
