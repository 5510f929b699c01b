/* Reports to `jsontally fuzz` what C or C++ code has done, with GCC or Clang.
 *
 * Compile the library with -fsanitize-coverage=trace-pc,trace-cmp and this file without, and link
 * both into the adapter. Call jsontally_report before each reply. It is for one thread at a time.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { SITES = 1 << 16, MOST_COMPARISONS = 1024, LONGEST_INPUT = 4096, LONGEST_OPERAND = 32 };

static uint8_t counts[SITES];
static uint16_t touched[SITES];
static size_t touched_sites;

/* One of no length is a number. */
struct operand {
  size_t length;
  uint64_t number;
  unsigned char bytes[LONGEST_OPERAND];
};

/* The last ones. */
static struct comparison {
  uint16_t site;
  struct operand wanted, seen;
} comparisons[MOST_COMPARISONS];
static size_t compared;

/* From the distance to this file's data, which is the same in every process. */
#define SITE \
  ((uint16_t)(((uintptr_t)__builtin_return_address(0) - (uintptr_t)counts) * 2654435761u >> 16))

void __sanitizer_cov_trace_pc(void) {
  uint16_t site = SITE;
  if (counts[site] == 0) touched[touched_sites++] = site;
  counts[site] += counts[site] < UINT8_MAX;
}

static struct comparison *note(uint16_t site, uint64_t wanted, uint64_t seen) {
  struct comparison *it = &comparisons[compared++ % MOST_COMPARISONS];
  it->site = site;
  it->wanted.length = it->seen.length = 0;
  it->wanted.number = wanted;
  it->seen.number = seen;
  return it;
}

#define NUMBERS(bytes, type)                                                 \
  void __sanitizer_cov_trace_const_cmp##bytes(type wanted, type seen) {      \
    if (wanted != seen) note(SITE, wanted, seen);                            \
  }                                                                          \
  void __sanitizer_cov_trace_cmp##bytes(type a, type b) {                    \
    if (a != b && (a | b) >> 7 == 0) note(SITE, a, b), note(SITE + 1, b, a); \
  }
NUMBERS(1, uint8_t)
NUMBERS(2, uint16_t)
NUMBERS(4, uint32_t)
NUMBERS(8, uint64_t)

void __sanitizer_cov_trace_cmpf(float a, float b) { (void)a, (void)b; }
void __sanitizer_cov_trace_cmpd(double a, double b) { (void)a, (void)b; }

/* The cases come after their number and their width. */
void __sanitizer_cov_trace_switch(uint64_t seen, void *cases) {
  static unsigned turn;
  const uint64_t *all = (const uint64_t *)cases;
  if (all[0] > 0) note(SITE, all[2 + turn++ % all[0]], seen);
}

static void note_bytes(uint16_t site, const void *a, size_t of_a, const void *b, size_t of_b) {
  for (int side = 0; side < 2; side++) {
    struct comparison *it = note(site + side, 0, 0);
    struct operand *first = side ? &it->seen : &it->wanted,
                   *second = side ? &it->wanted : &it->seen;
    memcpy(first->bytes, a,
           first->length = of_a < LONGEST_OPERAND ? of_a : (size_t)LONGEST_OPERAND);
    memcpy(second->bytes, b,
           second->length = of_b < LONGEST_OPERAND ? of_b : (size_t)LONGEST_OPERAND);
  }
}

/* For a library that is compiled with -Dmemcmp=jsontally_memcmp, and so on. */
int jsontally_memcmp(const void *a, const void *b, size_t length) {
  note_bytes(SITE, a, length, b, length);
  return memcmp(a, b, length);
}

int jsontally_strncmp(const char *a, const char *b, size_t most) {
  size_t kept = most < LONGEST_OPERAND ? most : (size_t)LONGEST_OPERAND;
  note_bytes(SITE, a, strnlen(a, kept), b, strnlen(b, kept));
  return strncmp(a, b, most);
}

int jsontally_strcmp(const char *a, const char *b) {
  note_bytes(SITE, a, strnlen(a, LONGEST_OPERAND), b, strnlen(b, LONGEST_OPERAND));
  return strcmp(a, b);
}

static void print(const struct operand *it) {
  if (it->length == 0) printf(" #%ju", (uintmax_t)it->number);
  for (size_t at = 0; at < it->length; at++) printf(at ? "%02x" : " %02x", it->bytes[at]);
}

/* The last ones are the likeliest to have stopped the decoder, and come first. */
static void print_comparisons(void) {
  static uint8_t times[SITES];
  for (size_t back = 1; back <= compared && back <= MOST_COMPARISONS; back++) {
    const struct comparison *it = &comparisons[(compared - back) % MOST_COMPARISONS];
    uint64_t key = it->site * 31 + it->wanted.number;
    for (size_t at = 0; at < it->wanted.length; at++) key = key * 31 + it->wanted.bytes[at];
    if (times[key % SITES] < 3) {
      times[key % SITES]++;
      fputs("compare", stdout);
      print(&it->wanted);
      print(&it->seen);
      putchar('\n');
    }
  }
}

/* Prints what is new since the last call, if the fuzzer has asked for that. */
void jsontally_report(size_t input_bytes) {
  /* For each site, a bit for each range of counts that was seen. */
  static uint32_t seen[SITES];
  static int is_asked = -1;
  int has_news = 0;
  if (is_asked < 0) is_asked = getenv("JSONTALLY_COVERAGE") != NULL;
  while (touched_sites > 0) {
    unsigned site = touched[--touched_sites], count = counts[site];
    unsigned bucket = count <= 8 ? count : 40 - (unsigned)__builtin_clz(count);
    counts[site] = 0;
    if (is_asked && input_bytes <= LONGEST_INPUT && !(seen[site] >> bucket & 1)) {
      seen[site] |= 1u << bucket;
      printf(has_news++ ? " %u" : "cover %u", site * 32 + bucket);
    }
  }
  if (has_news) {
    putchar('\n');
    print_comparisons();
  }
  compared = 0;
}

#ifdef __cplusplus
}
#endif
