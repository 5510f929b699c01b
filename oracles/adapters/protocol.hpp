// The line protocol that the adapters of C and C++ libraries share.
#pragma once

#include <pthread.h>
#include <unistd.h>

#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// Is told of each value in turn. It counts them and, if asked to, writes them as JSON text.
class Walk {
 public:
  uint64_t built = 0;
  bool writes = false;
  // Whether a member's value is to come from the library's lookup, and not from iterating.
  bool looks_up = false;
  std::string text;
  size_t longest_text = 0;

  void null() { scalar("null"); }
  void boolean(bool value) { scalar(value ? "true" : "false"); }

  template <class Integer>
  void integer(Integer value) {
    char digits[32];
    scalar({digits, size_t(std::to_chars(digits, std::end(digits), value).ptr - digits)});
  }

  void real(double value) {
    if (!writes || __builtin_isnan(value)) return scalar("NaN");
    if (__builtin_isinf(value)) return scalar(value < 0 ? "-Infinity" : "Infinity");
    char digits[32];
    auto end = std::to_chars(digits, std::end(digits), value, std::chars_format::general).ptr;
    std::string_view spelling(digits, end - digits);
    scalar(spelling);
    if (spelling.find_first_of(".e") == spelling.npos) text += ".0";
  }

  void string(std::string_view value) {
    scalar("");
    if (writes) quote(value);
  }

  void open(const char *bracket) {
    scalar(bracket);
    if (looks_up) names.emplace_back();
  }

  void close(const char *bracket) {
    if (writes) text += bracket;
    if (looks_up) names.pop_back();
  }

  // Returns whether to go on to the member's value: a lookup asks for each name once.
  bool member(std::string_view name) {
    if (looks_up) {
      // Lookups take quadratic time, and loose matches can double the text at each level.
      if (names.back().size() > 4096 || text.size() > longest_text) writes = false;
      if (!writes || !names.back().emplace(name).second) return false;
    }
    if (writes) {
      separate();
      quote(name);
      text += ':';
    }
    return true;
  }

 private:
  std::vector<std::set<std::string>> names;

  void scalar(std::string_view spelling) {
    built++;
    if (!writes) return;
    separate();
    text += spelling;
  }

  void separate() {
    if (!text.empty() && !std::strchr("[{:", text.back())) text += ',';
  }

  void quote(std::string_view value) {
    text += '"';
    const char *plain = value.data(), *end = plain + value.size();
    for (const char *at = plain; at < end; at++) {
      unsigned char byte = *at;
      if (byte >= ' ' && byte != '"' && byte != '\\') continue;
      char escape[8];
      auto length = std::snprintf(escape, sizeof escape, byte < ' ' ? "\\u%04x" : "\\%c", byte);
      text.append(plain, at - plain).append(escape, length);
      plain = at + 1;
    }
    text.append(plain, end - plain);
    text += '"';
  }
};

// Runs `work` on a new stack of so many MiB.
template <class Work>
void on_stack(size_t mib, Work work) {
  pthread_attr_t sized;
  pthread_attr_init(&sized);
  pthread_attr_setstacksize(&sized, mib << 20);
  pthread_t thread;
  auto run = [](void *it) -> void * { return (*static_cast<Work *>(it))(), nullptr; };
  if (int error = pthread_create(&thread, &sized, run, &work)) {
    std::fprintf(stderr, "cannot make a stack of %zu MiB: %s\n", mib, std::strerror(error));
    std::exit(1);
  }
  pthread_join(thread, nullptr);
}

// For a call of the library that recurses without a limit. Where values are wanted, so is what a
// service would see, and that has the 8 MiB of a main thread. A short input cannot fill them.
template <class Call>
void recursing(const std::string &input, const Walk &value, Call call) {
  value.writes &&input.size() > 4096 ? on_stack(8, call) : call();
}

// Each adapter defines these. `decode` returns whether the input was accepted. It tells `count` of
// all that was built and, if `value.writes`, tells `value` what a service would see.
std::string version();
bool decode(const std::string &input, Walk &count, Walk &value);

// The way to decode, which is the adapter's argument.
inline std::string_view way;

// In coverage.c, which is linked in only for a fuzzer.
extern "C" void jsontally_report(size_t input_bytes);

inline void answer(const char *line, size_t length, bool wants_value) {
  static std::string input;
  input.resize(length / 2);
  char *bytes = input.data();
  for (size_t at = 0; at + 1 < length; at += 2) {
    // Bit 6 marks a letter, whose low bits are 9 less than its value.
    int high = line[at], low = line[at + 1];
    bytes[at / 2] = ((high & 15) + (high >> 6) * 9) << 4 | ((low & 15) + (low >> 6) * 9);
  }
  static Walk count, value;
  count.built = 0;
  if (wants_value) {
    value = Walk();
    value.writes = true;
    value.looks_up = way == "lookup";
    value.longest_text = 8 * length + 1024;
  }
  bool accepted = decode(input, count, value);
#ifdef JSONTALLY_COVERAGE
  jsontally_report(input.size());
#endif
  std::printf(accepted ? "ok %ju" : "rejected %ju", uintmax_t(count.built));
  if (accepted && value.writes && !value.text.empty()) {
    std::string hex(1 + 2 * value.text.size(), ' ');
    char *digit = hex.data() + 1;
    for (const char *byte = value.text.c_str(); *byte; byte++) {
      *digit++ = "0123456789abcdef"[*byte >> 4 & 15];
      *digit++ = "0123456789abcdef"[*byte & 15];
    }
    std::fwrite(hex.data(), 1, hex.size(), stdout);
  }
  putchar_unlocked('\n');
}

inline void serve() {
  const char *values = std::getenv("JSONTALLY_VALUES");
  bool wants_values = values && std::strcmp(values, "1") == 0;
  std::puts(version().c_str());
  std::string line;
  char block[1 << 16];
  for (ssize_t length; std::fflush(stdout) == 0 && (length = read(0, block, sizeof block)) > 0;) {
    char *start = block, *end = block + length;
    while (char *newline = static_cast<char *>(std::memchr(start, '\n', end - start))) {
      line.append(start, newline - start);
      answer(line.data(), line.size(), wants_values);
      line.clear();
      start = newline + 1;
    }
    line.append(start, end - start);
  }
}

int main(int, char **arguments) {
  way = arguments[1];
  // A decoder that recurses without a limit shows what it builds only if its stack holds.
  on_stack(512, serve);
}
