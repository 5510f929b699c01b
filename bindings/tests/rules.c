/* The checker, which unlike the calls in api.c allocates. */
#include <assert.h>
#include <jsontally.h>
#include <string.h>

int main(void) {
  const char *names[] = {"role"};
  jsontally_rules rules = jsontally_rules_of("not-json,repeated-name");
  rules.names = names;
  rules.names_len = 1;
  jsontally_checker *checker = jsontally_checker_new(&rules);
  jsontally_breach breach;
  assert(jsontally_checker_feed(checker, "[{\"Ro", 5, false, &breach) == JSONTALLY_OK);
  assert(jsontally_checker_feed(checker, "le\":1}]", 7, true, &breach) == JSONTALLY_BREACH);
  assert(strcmp(breach.name, "similar-name") == 0 && strcmp(breach.path, ".[0].Role") == 0);
  assert(breach.offset == 2);

  jsontally_checker_restart(checker);
  assert(jsontally_checker_feed(checker, "[1", 2, true, NULL) == JSONTALLY_BREACH);
  jsontally_checker_restart(checker);
  assert(jsontally_checker_feed(checker, NULL, 1, false, NULL) == JSONTALLY_BAD_ARGUMENT);
  assert(jsontally_checker_feed(checker, "1", 1, true, NULL) == JSONTALLY_BAD_ARGUMENT);
  jsontally_checker_restart(checker);
  assert(jsontally_checker_feed(checker, "1", 1, true, NULL) == JSONTALLY_OK);
  jsontally_checker_free(checker);

  rules.refuse = "repeated";
  assert(jsontally_checker_new(&rules) == NULL);
  assert(jsontally_checker_feed(NULL, "1", 1, true, NULL) == JSONTALLY_BAD_ARGUMENT);
}
