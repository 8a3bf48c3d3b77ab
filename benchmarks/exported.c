/* Time the reader in C. The arguments are an exported file, and two files of positions, as exported.py writes them. */

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "muehle.h"

enum { MOST_POSITIONS = 1 << 21, COLD_POSITIONS = 1000 };

static void must(muehle_error error) {
    if (!error) return;
    fprintf(stderr, "%s\n", muehle_error_text(error));
    exit(1);
}

static size_t load(const char *path, muehle_position *positions) {
    FILE *file = fopen(path, "rb");
    if (!file) exit(1);
    size_t count = fread(positions, sizeof *positions, MOST_POSITIONS, file);
    fclose(file);
    return count;
}

static double now(void) { return (double)clock() / CLOCKS_PER_SEC; }

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void time_cached_outcomes(const char *path, const muehle_position *positions, size_t count) {
    muehle_db *db;
    must(muehle_open_file(&db, path, (size_t)1 << 30));
    for (int pass = 0; pass < 2; pass++) { /* The first pass fills the cache. */
        double started = now();
        for (size_t index = 0; index < count; index++) {
            int outcome;
            must(muehle_outcome(db, &positions[index], &outcome));
        }
        if (pass) printf("cached outcomes: %.2f million a second\n", (double)count / (now() - started) / 1e6);
    }
    muehle_close(db);
}

static void time_cold_moves(const char *path, const muehle_position *positions, size_t count) {
    double opening = 0, moving = 0, times[COLD_POSITIONS] = {0};
    for (size_t index = 0; index < COLD_POSITIONS; index++) {
        muehle_db *db;
        muehle_move move;
        double started = now();
        must(muehle_open_file(&db, path, 16 << 20));
        double opened = now();
        must(muehle_best_move(db, &positions[index * count / COLD_POSITIONS], &move));
        moving += times[index] = now() - opened;
        opening += opened - started;
        muehle_close(db);
    }
    qsort(times, COLD_POSITIONS, sizeof *times, ascending);
    printf("opening: %.2f ms\n", 1e3 * opening / COLD_POSITIONS);
    printf("best move with an empty cache: median %.2f ms, mean %.2f ms, 99%% within %.1f ms\n",
           1e3 * times[COLD_POSITIONS / 2], 1e3 * moving / COLD_POSITIONS, 1e3 * times[COLD_POSITIONS * 99 / 100]);
}

int main(int count, char **arguments) {
    static muehle_position positions[MOST_POSITIONS];
    if (count != 4) return 2;
    time_cached_outcomes(arguments[1], positions, load(arguments[2], positions));
    time_cold_moves(arguments[1], positions, load(arguments[3], positions));
    return 0;
}
