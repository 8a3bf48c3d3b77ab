/* muehle.h: perfect play in the games of the Mill (Morris) family, from a file that `muehle export` has written.
 *
 * Add muehle.c to your program and link it with zlib. It is C99, and this header works from C++ too.
 *
 *     muehle_db *db;
 *     muehle_position start = {0, 0, 9, 9, 0};
 *     muehle_move best;
 *     char text[MUEHLE_MOVE_TEXT];
 *
 *     if (muehle_open_file(&db, "nine.muehle", 64 << 20) == MUEHLE_OK) {
 *         if (muehle_best_move(db, &start, &best) == MUEHLE_OK)
 *             printf("%s has the outcome %d\n", muehle_move_text(db, &best, text), best.value.outcome);
 *         muehle_close(db);
 *     }
 *
 * The file holds its own rules, so the same code plays every variant. Each part of the file is checked when it is read:
 * damage gives an error code, and never a wrong value. After an error the results mean nothing, but the database can
 * still be asked about other positions.
 *
 * There is no global state. A database is for one thread at a time, so open one for each thread.
 */

#ifndef MUEHLE_H
#define MUEHLE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct muehle_db muehle_db;

typedef enum {
    MUEHLE_OK = 0,
    MUEHLE_GAME_OVER,     /* There is no best move, because the game has ended. */
    MUEHLE_BAD_POSITION,  /* The rules allow no such position. */
    MUEHLE_MISSING_TABLE, /* The file has no table for these numbers of stones. */
    MUEHLE_NO_ROOM,       /* The position has more moves than your array holds. */
    MUEHLE_CANNOT_READ,   /* The file cannot be read, or has been cut short. */
    MUEHLE_NOT_AN_EXPORT, /* `muehle export` has not written this file. */
    MUEHLE_TOO_NEW,       /* The file has a later version of the format than this reader knows. */
    MUEHLE_DAMAGED,       /* A part of the file fails its checksum, or contradicts another. */
    MUEHLE_OUT_OF_MEMORY
} muehle_error;

/* A position is seen from the side to move, the mover. Colours do not matter.
 *
 * In a bitboard, bit i stands for the i-th point in the order of the points' names. On the board of Nine Men's Morris:
 *
 *     7   2----------14----------23
 *     6   |   5------13------20   |
 *     5   |   |   8--12--17   |   |
 *     4   1---4---7      16--19--22
 *     3   |   |   6--11--15   |   |
 *     2   |   3------10------18   |
 *     1   0-----------9----------21
 *         a   b   c   d   e   f   g
 */
typedef struct {
    uint32_t mover, other; /* The bitboards of the two sides' stones. */
    int mover_in_hand, other_in_hand;
    int quiet_count; /* The quiet plies since the last capture or placement. It matters only under a move limit. */
} muehle_position;

/* A ply is one side's whole turn. It is quiet if it is a pass, or a slide or flight that neither captures nor wins. */
typedef struct {
    int outcome; /* 1 for a win, 0 for a draw, and -1 for a loss. */
    /* The quiet plies before the next capture or placement, or the end, if the winner hurries and the loser delays.
     * It is -1 for a draw, and in a file that was written with --outcomes-only. */
    int quiet_plies;
} muehle_value;

typedef struct {
    int from, to;          /* Bit numbers, or -1 for none. A placement has no `from`, and a pass has neither. */
    uint32_t taken;        /* The bitboard of the stones that the move captures. */
    muehle_position after; /* The position that the move leads to, in which the other side is the mover. */
    muehle_value value;    /* The value for the side that makes the move, with the move itself counted. */
} muehle_move;

#define MUEHLE_MOST_MOVES 4096 /* No position has more moves. In Nine Men's Morris, 512 are enough. */
#define MUEHLE_MOVE_TEXT 12    /* The bytes that the text of any move takes, with its closing zero. */

/* A function of yours that copies `size` bytes of the file, from `offset` on, to `out`. It returns 0 if it has copied
 * them all, and any other number if not. An offset may lie beyond the end of the file.
 *
 * If your reads are asynchronous, as over HTTP, start to fetch the bytes and return 1. The call then gives
 * MUEHLE_CANNOT_READ without asking for anything else. Once the bytes have arrived, make the same call again, and serve
 * them. What was read before is still in the cache, so each attempt gets further, provided that the cache holds all that
 * one call needs: 32 MiB are enough. Only `muehle_open` starts afresh, so keep its few reads until it has succeeded. */
typedef int (*muehle_read)(void *source, uint64_t offset, void *out, size_t size);

/* Open a database whose file is reached through `read`, such as an app's asset. `source` is handed to each call.
 *
 * The cache holds up to `cache_bytes` of inflated values, and at least 32 KiB. Beside it, Nine Men's Morris takes under
 * 5 MiB. All memory is allocated here. If the call fails, `*db` is NULL. */
muehle_error muehle_open(muehle_db **db, muehle_read read, void *source, size_t cache_bytes);

/* Open a database by its path. */
muehle_error muehle_open_file(muehle_db **db, const char *path, size_t cache_bytes);

/* Free a database. NULL is allowed. */
void muehle_close(muehle_db *db);

/* Find whether the mover wins (1), draws (0) or loses (-1). This is the fastest call, meant for a search's leaves. */
muehle_error muehle_outcome(muehle_db *db, const muehle_position *position, int *outcome);

/* Find a position's outcome and its quiet plies. */
muehle_error muehle_probe(muehle_db *db, const muehle_position *position, muehle_value *value);

/* List the legal moves with their values, unsorted, in an array with `room` for so many. Each choice of capture is a
 * move of its own. `*count` becomes their number, even if they do not fit, and is 0 if the game is over. */
muehle_error muehle_moves(muehle_db *db, const muehle_position *position, muehle_move *moves, int room, int *count);

/* Find a perfect move, which keeps the position's outcome. Whoever always plays it wins every won game, within the move
 * limit that the file was solved for, if any. Under any other limit, a win may take too long.
 *
 * A win in 1 or 3 plies comes first, and a loss in 2 last. Then come the fewest quiet plies for a win and the most for a
 * loss, and after a capture or a placement those that follow it. Among draws, it takes one that leaves the largest share
 * of losing replies. From a file that has only outcomes, the move keeps a win, but may never finish it. */
muehle_error muehle_best_move(muehle_db *db, const muehle_position *position, muehle_move *move);

/* Write a move that this database has given as text, such as "d6", "a1-a4xg7" or "pass", and return `text`. */
char *muehle_move_text(const muehle_db *db, const muehle_move *move, char text[MUEHLE_MOVE_TEXT]);

/* Return the file's description as JSON: the variant's name and title, its points, and its rules. */
const char *muehle_describe(const muehle_db *db);

/* Explain an error code in a few English words. */
const char *muehle_error_text(muehle_error error);

#ifdef __cplusplus
}
#endif

#endif
