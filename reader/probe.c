/* An example of muehle.h, which answers each line of its input at once.
 *
 *     cc -std=c99 -O2 reader/muehle.c reader/probe.c -lz -o probe
 *     echo 0 0 9 9 | ./probe nine.muehle
 *
 * A line is `mover other mover_in_hand other_in_hand` in decimal, and may end with the quiet plies so far. The answer is
 * `outcome quiet_plies move`, or starts with `error`. The exit status is 1 if any line has failed.
 */

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>

#include "muehle.h"

/* Read the rest of a line, whose first character is `next`, as a position. Return false if it is none. */
static bool read_position(int next, muehle_position *position) {
    int numbers[5] = {0}, count = 0;
    bool is_sound = true;
    for (int last = ' '; next != '\n' && next != EOF; last = next, next = getchar()) {
        if (isspace(next) || !is_sound) continue;
        count += isspace(last) != 0;
        is_sound = isdigit(next) && count <= 5 && numbers[count - 1] < 100000000;
        if (is_sound) numbers[count - 1] = 10 * numbers[count - 1] + (next - '0');
    }
    *position = (muehle_position){(uint32_t)numbers[0], (uint32_t)numbers[1], numbers[2], numbers[3], numbers[4]};
    return is_sound && count >= 4;
}

/* Print the answer for a position, and return NULL, or else return what has gone wrong. */
static const char *answer(muehle_db *db, const muehle_position *position) {
    muehle_move best;
    muehle_value value;
    char text[MUEHLE_MOVE_TEXT] = "none";
    muehle_error error = muehle_best_move(db, position, &best);
    if (error == MUEHLE_OK) muehle_move_text(db, &best, text);
    if (error == MUEHLE_OK || error == MUEHLE_GAME_OVER) error = muehle_probe(db, position, &value);
    if (error) return muehle_error_text(error);
    printf("%d %d %s\n", value.outcome, value.quiet_plies, text);
    return NULL;
}

int main(int count, char **arguments) {
    if (count != 2) {
        fprintf(stderr, "usage: probe FILE < positions\n");
        return 2;
    }
    muehle_db *db;
    muehle_error error = muehle_open_file(&db, arguments[1], 256 << 20);
    if (error) {
        fprintf(stderr, "error: %s: %s\n", arguments[1], muehle_error_text(error));
        return 1;
    }
    int status = 0;
    for (int first = getchar(); first != EOF; first = getchar()) {
        muehle_position position;
        const char *fault = "a line must be `mover other mover_in_hand other_in_hand`, as decimal numbers";
        if (read_position(first, &position)) fault = answer(db, &position);
        if (fault) printf("error: %s\n", fault);
        if (fflush(stdout) || fault) status = 1;
    }
    muehle_close(db);
    return status;
}
