/* Deferred acceptance with a bounded heap for each programme: the yardstick for our solve time.
 *
 * solver MARKET SEATS reads int32s: applicants, programmes, choices each, the seats of each
 * programme, then a (programme, rank) pair for each choice, where the lower rank and then the
 * lower applicant wins. It writes each applicant's programme (or -1), and prints its seconds. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static int32_t *take(FILE *file, size_t count) {
    int32_t *numbers = malloc(count * sizeof *numbers);
    if (!file || !numbers || fread(numbers, sizeof *numbers, count, file) != count) exit(1);
    return numbers;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

/* The worst of those kept is at the top. */
static void push(int64_t *heap, int32_t size, int64_t key) {
    for (; size > 0 && heap[(size - 1) / 2] < key; size = (size - 1) / 2)
        heap[size] = heap[(size - 1) / 2];
    heap[size] = key;
}

static void replace_top(int64_t *heap, int32_t size, int64_t key) {
    int32_t at = 0;
    for (int32_t child; (child = 2 * at + 1) < size; at = child) {
        if (child + 1 < size && heap[child + 1] > heap[child]) child++;
        if (heap[child] < key) break;
        heap[at] = heap[child];
    }
    heap[at] = key;
}

int main(int count, char **arguments) {
    if (count != 3) return 2;
    FILE *file = fopen(arguments[1], "rb");
    int32_t *sizes = take(file, 3), applicants = sizes[0], programmes = sizes[1], each = sizes[2];
    int32_t *seats = take(file, programmes), *choices = take(file, 2 * (size_t)applicants * each);

    double began = now();
    size_t *first = calloc(programmes + 1, sizeof *first);
    for (int32_t p = 0; p < programmes; p++) first[p + 1] = first[p] + seats[p];
    int64_t *heaps = malloc((first[programmes] + 1) * sizeof *heaps);
    int32_t *filled = calloc(programmes, sizeof *filled), *next = calloc(applicants, sizeof *next);
    for (int32_t newcomer = 0; newcomer < applicants; newcomer++) {
        for (int32_t who = newcomer; next[who] < each;) {
            int32_t *choice = choices + 2 * ((size_t)who * each + next[who]++), p = choice[0];
            int64_t key = (int64_t)choice[1] << 32 | who, *heap = heaps + first[p];
            if (filled[p] < seats[p]) {
                push(heap, filled[p]++, key);
                break;
            }
            if (seats[p] && key < heap[0]) {
                who = (int32_t)heap[0];
                replace_top(heap, seats[p], key);
            }
        }
    }
    int32_t *seat = malloc(applicants * sizeof *seat);
    for (int32_t who = 0; who < applicants; who++) seat[who] = -1;
    for (int32_t p = 0; p < programmes; p++)
        for (int32_t i = 0; i < filled[p]; i++) seat[(int32_t)heaps[first[p] + i]] = p;
    printf("%f\n", now() - began);

    FILE *out = fopen(arguments[2], "wb");
    return !out || fwrite(seat, sizeof *seat, applicants, out) != (size_t)applicants || fclose(out);
}
