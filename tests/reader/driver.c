/* Print all that the reader says about each position of the input. The file is read from memory, as an asset would be.
 *
 * The arguments are the file and the size of the cache. With a third one, the best move is first asked for as over a
 * network, where each read fails once. An answer is one line of words:
 * the outcome, the probed value, the best move, and then each legal move. A call that fails gives `error-CODE`.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "muehle.h"

typedef struct {
    unsigned char bytes[4 << 20];
    size_t size;
    int is_slow, is_waiting;
    uint64_t arrived;
} Asset;

static int read_asset(void *source, uint64_t offset, void *out, size_t size) {
    Asset *asset = source;
    if (asset->is_slow && offset != asset->arrived) { /* The bytes are there only for the next attempt. */
        if (asset->is_waiting) abort();
        asset->arrived = offset;
        return asset->is_waiting = 1;
    }
    if (offset > asset->size || size > asset->size - offset) return 1;
    memcpy(out, asset->bytes + offset, size);
    return 0;
}

static int succeeds(muehle_error error) {
    if (error) printf("error-%d ", (int)error);
    return !error;
}

static void print_move(const muehle_db *db, const muehle_move *move) {
    char text[MUEHLE_MOVE_TEXT];
    const muehle_position *after = &move->after;
    printf("%s,%d,%d,", muehle_move_text(db, move, text), move->value.outcome, move->value.quiet_plies);
    printf("%lu,%lu,", (unsigned long)after->mover, (unsigned long)after->other);
    printf("%d,%d,%d ", after->mover_in_hand, after->other_in_hand, after->quiet_count);
}

static void answer(muehle_db *db, const muehle_position *position) {
    static muehle_move moves[MUEHLE_MOST_MOVES];
    muehle_value value;
    int outcome, count, again;
    if (succeeds(muehle_outcome(db, position, &outcome))) printf("%d ", outcome);
    if (succeeds(muehle_probe(db, position, &value))) printf("%d,%d ", value.outcome, value.quiet_plies);
    if (succeeds(muehle_best_move(db, position, moves))) print_move(db, moves);
    if (succeeds(muehle_moves(db, position, moves, MUEHLE_MOST_MOVES, &count))) {
        for (int index = 0; index < count; index++) print_move(db, &moves[index]);
        if (count && (muehle_moves(db, position, NULL, 0, &again) != MUEHLE_NO_ROOM || again != count)) abort();
    }
    printf("\n");
}

int main(int count, char **arguments) {
    static Asset asset;
    FILE *file = count >= 3 ? fopen(arguments[1], "rb") : NULL;
    if (!file) return 2;
    asset.size = fread(asset.bytes, 1, sizeof asset.bytes, file);
    fclose(file);
    muehle_db *db;
    if (!succeeds(muehle_open(&db, read_asset, &asset, (size_t)atol(arguments[2])))) return 0;
    printf("%s\n", muehle_describe(db));
    long long numbers[5];
    while (scanf("%lld %lld %lld %lld %lld", numbers, numbers + 1, numbers + 2, numbers + 3, numbers + 4) == 5) {
        muehle_position position = {(uint32_t)numbers[0], (uint32_t)numbers[1], (int)numbers[2], (int)numbers[3],
                                    (int)numbers[4]};
        muehle_move best;
        for (asset.is_slow = count > 3; asset.is_slow; asset.is_waiting = 0)
            asset.is_slow = muehle_best_move(db, &position, &best) == MUEHLE_CANNOT_READ;
        answer(db, &position);
    }
    muehle_close(db);
    return 0;
}
