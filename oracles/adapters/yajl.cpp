// Makes oracles of YAJL: its events, and its tree, whose parser also allows comments.
#include <yajl/yajl_parse.h>
#include <yajl/yajl_tree.h>
#include <yajl/yajl_version.h>

#include "protocol.hpp"

template <class... Ignored>
static int on_value(void *count, Ignored...) {
  static_cast<Walk *>(count)->built++;
  return 1;
}

static bool read_events(const std::string &input, Walk &count) {
  yajl_callbacks callbacks{};
  callbacks.yajl_null = callbacks.yajl_start_map = callbacks.yajl_start_array = on_value;
  callbacks.yajl_boolean = on_value;
  callbacks.yajl_number = on_value;
  callbacks.yajl_string = on_value;
  yajl_handle parser = yajl_alloc(&callbacks, nullptr, &count);
  auto bytes = reinterpret_cast<const unsigned char *>(input.data());
  bool accepted = yajl_parse(parser, bytes, input.size()) == yajl_status_ok &&
                  yajl_complete_parse(parser) == yajl_status_ok;
  yajl_free(parser);
  return accepted;
}

static void visit(yajl_val node, Walk &walk) {
  if (YAJL_IS_ARRAY(node)) {
    walk.open("[");
    for (size_t at = 0; at < node->u.array.len; at++) visit(node->u.array.values[at], walk);
    walk.close("]");
  } else if (YAJL_IS_OBJECT(node)) {
    walk.open("{");
    const auto &members = node->u.object;
    for (size_t at = 0; at < members.len; at++) {
      const char *path[] = {members.keys[at], nullptr};
      if (!walk.member(members.keys[at])) continue;
      visit(walk.looks_up ? yajl_tree_get(node, path, yajl_t_any) : members.values[at], walk);
    }
    walk.close("}");
  } else if (YAJL_IS_STRING(node)) {
    walk.string(node->u.string);
  } else if (YAJL_IS_INTEGER(node)) {
    walk.integer(YAJL_GET_INTEGER(node));
  } else if (YAJL_IS_NUMBER(node)) {
    walk.real(YAJL_GET_DOUBLE(node));
  } else if (YAJL_IS_NULL(node)) {
    walk.null();
  } else {
    walk.boolean(YAJL_IS_TRUE(node));
  }
}

std::string version() {
  int number = yajl_version();
  return std::to_string(number / 10000) + '.' + std::to_string(number / 100 % 100) + '.' +
         std::to_string(number % 100);
}

bool decode(const std::string &input, Walk &count, Walk &value) {
  if (way == "events") return read_events(input, count);
  yajl_val tree;
  recursing(input, value, [&] { tree = yajl_tree_parse(input.c_str(), nullptr, 0); });
  if (!tree) return false;
  visit(tree, count);
  if (value.writes) visit(tree, value);
  recursing(input, value, [&] { yajl_tree_free(tree); });
  return true;
}
