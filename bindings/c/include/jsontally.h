/* jsontally counts the values in JSON before any decoder builds them. Only a checker allocates. */

#ifndef JSONTALLY_H
#define JSONTALLY_H

/* Generated in bindings/c by `make header`. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/**
 * The value of a limit that nothing passes.
 */
#define JSONTALLY_UNLIMITED 18446744073709551615ull

/**
 * The dialect for decoders that read only JSON, or also NaN and Infinity.
 */
#define JSONTALLY_STRICT 0

/**
 * The dialect for decoders that accept more, such as comments or bare words.
 */
#define JSONTALLY_LENIENT 1

/**
 * Decode a body only after JSONTALLY_OK. A later version may add other statuses.
 */
typedef enum jsontally_status {
  /**
   * The input is within the limits.
   */
  JSONTALLY_OK = 0,
  /**
   * It has too many values.
   */
  JSONTALLY_OVER_VALUES = 1,
  /**
   * It is nested too deeply.
   */
  JSONTALLY_OVER_DEPTH = 2,
  /**
   * It has too many bytes.
   */
  JSONTALLY_OVER_BYTES = 3,
  /**
   * One of its strings is too long.
   */
  JSONTALLY_OVER_STRING = 4,
  /**
   * One of its numbers is too long.
   */
  JSONTALLY_OVER_NUMBER = 5,
  /**
   * It breaks one of the rules of a checker, or passes one of their limits.
   */
  JSONTALLY_BREACH = 6,
  /**
   * A pointer is NULL that may not be, a length or a dialect is impossible, or the counter is
   * not started.
   */
  JSONTALLY_BAD_ARGUMENT = -1,
} jsontally_status;

/**
 * Holds one body at a time to the rules. Count each chunk first, so that the limits bound its memory.
 */
typedef struct jsontally_checker jsontally_checker;

/**
 * What a body may hold. A limit of 0 means zero, so start from jsontally_limits_default().
 */
typedef struct jsontally_limits {
  /**
   * Containers and scalars. The names of members are not values.
   */
  uint64_t max_values;
  /**
   * Nested arrays and objects.
   */
  uint64_t max_depth;
  /**
   * Bytes in all.
   */
  uint64_t max_bytes;
  /**
   * Bytes between the quotes of one string or name.
   */
  uint64_t max_string_bytes;
  /**
   * Bytes in one number.
   */
  uint64_t max_number_bytes;
  /**
   * JSONTALLY_STRICT or JSONTALLY_LENIENT.
   */
  uint32_t dialect;
} jsontally_limits;

/**
 * What has been counted. After a refusal, that is up to and including the byte that passed the
 * limit, whose offset is therefore `bytes - 1`.
 */
typedef struct jsontally_tally {
  /**
   * The values.
   */
  uint64_t values;
  /**
   * The bytes that they were counted in.
   */
  uint64_t bytes;
  /**
   * NULL, or the name of the first hazard, after which every byte counted as a value. It is static.
   */
  const char *hazard;
  /**
   * The offset of the byte that completes that hazard.
   */
  uint64_t hazard_offset;
} jsontally_tally;

/**
 * Counts one body that arrives in chunks. It may be moved or copied, and needs no freeing.
 */
typedef struct jsontally_counter {
  /**
   * Private.
   */
  uint64_t started;
  /**
   * Private.
   */
  uint64_t state[255];
} jsontally_counter;

/**
 * What to refuse beyond the limits. A limit of 0 means zero, so start from jsontally_rules_of().
 */
typedef struct jsontally_rules {
  /**
   * The names of rules with commas between them, "ambiguous" for all, or NULL for none.
   */
  const char *refuse;
  /**
   * The names that the service reads, in UTF-8. With any, similar-name is on.
   */
  const char *const *names;
  /**
   * How many they are.
   */
  size_t names_len;
  /**
   * Members in one object.
   */
  uint64_t max_members;
  /**
   * Bytes between the quotes of one name.
   */
  uint64_t max_name_bytes;
} jsontally_rules;

/**
 * Why a checker refused a body. Its text is printable ASCII, and lives until the checker is
 * restarted or freed.
 */
typedef struct jsontally_breach {
  /**
   * The name of the rule, or of the limit: "members", "name" or "depth".
   */
  const char *name;
  /**
   * Such as ".users[2].role".
   */
  const char *path;
  /**
   * A sentence with all of this.
   */
  const char *message;
  /**
   * Where the name, the number or the escape begins, or where the body stops being JSON.
   */
  uint64_t offset;
} jsontally_breach;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * 80,000 values, depth 128 and 1 MiB, in the strict dialect.
 */
struct jsontally_limits jsontally_limits_default(void);

/**
 * Limits that count and never refuse, in the strict dialect.
 */
struct jsontally_limits jsontally_limits_none(void);

/**
 * Counts a whole body, and stops at the first byte that passes a limit.
 *
 * # Safety
 *
 * `data` points to `len` bytes that do not change during the call, or is NULL with a `len` of 0.
 * `limits` may be NULL for the defaults, and `tally` may be NULL.
 */
enum jsontally_status jsontally_check(const struct jsontally_limits *limits,
                                      const void *data,
                                      size_t len,
                                      struct jsontally_tally *tally);

/**
 * Starts `counter` on a new body.
 *
 * # Safety
 *
 * `counter` points to memory for one. `limits` may be NULL for the defaults.
 */
enum jsontally_status jsontally_counter_start(struct jsontally_counter *counter,
                                              const struct jsontally_limits *limits);

/**
 * Counts the next chunk. There is nothing to finish: the tally is right after every chunk. Once a
 * call has failed, each later one fails in the same way until the counter is started again.
 *
 * # Safety
 *
 * `counter` is started or zeroed, and no other thread is using it. `data`, `len` and `tally` are as
 * for jsontally_check().
 */
enum jsontally_status jsontally_counter_feed(struct jsontally_counter *counter,
                                             const void *data,
                                             size_t len,
                                             struct jsontally_tally *tally);

/**
 * A static name for any status: "ok", "values", "depth", "bytes", "string", "number", "breach" or
 * "bad argument".
 */
const char *jsontally_status_name(int32_t status);

/**
 * The rules in `refuse`, with no names and no limits.
 */
struct jsontally_rules jsontally_rules_of(const char *refuse);

/**
 * A new checker, which keeps no pointer of `rules`. It is NULL if `rules` is, or has a word that is no
 * rule, or a name that is NULL or not UTF-8.
 *
 * # Safety
 *
 * Each string ends in a NUL, and `names` points to `names_len` of them.
 */
struct jsontally_checker *jsontally_checker_new(const struct jsontally_rules *rules);

/**
 * Reads the next chunk, and ends the body if it `is_last`. Decode a body only after JSONTALLY_OK for its
 * last chunk, which may be empty. Once a call has failed, each later one fails until a restart.
 *
 * # Safety
 *
 * No other thread is using `checker`. `data` and `len` are as for jsontally_check(). `breach` may be
 * NULL, and is written only with JSONTALLY_BREACH.
 */
enum jsontally_status jsontally_checker_feed(struct jsontally_checker *checker,
                                             const void *data,
                                             size_t len,
                                             bool is_last,
                                             struct jsontally_breach *breach);

/**
 * Starts `checker` on another body.
 *
 * # Safety
 *
 * `checker` is NULL, or no other thread is using it.
 */
void jsontally_checker_restart(struct jsontally_checker *checker);

/**
 * Frees `checker`.
 *
 * # Safety
 *
 * `checker` is NULL, or comes from jsontally_checker_new() and is not used again.
 */
void jsontally_checker_free(struct jsontally_checker *checker);

#ifdef __cplusplus
} // extern "C"
#endif // __cplusplus

#endif /* JSONTALLY_H */
