// Makes an oracle of json-c, reading a C string as json_tokener_parse does.
#include <json.h>

#include <memory>

#include "protocol.hpp"

static void visit(json_object *node, Walk &walk) {
  switch (json_object_get_type(node)) {
    case json_type_array:
      walk.open("[");
      for (size_t at = 0; at < json_object_array_length(node); at++) {
        visit(json_object_array_get_idx(node, at), walk);
      }
      return walk.close("]");
    case json_type_object: {
      walk.open("{");
      json_object_iter member;
      json_object_object_foreachC(node, member) {
        if (walk.member(member.key)) visit(member.val, walk);
      }
      return walk.close("}");
    }
    case json_type_string:
      return walk.string({json_object_get_string(node), size_t(json_object_get_string_len(node))});
    case json_type_int:
      if (json_object_get_int64(node) < 0) return walk.integer(json_object_get_int64(node));
      return walk.integer(json_object_get_uint64(node));
    case json_type_double:
      return walk.real(json_object_get_double(node));
    case json_type_boolean:
      return walk.boolean(json_object_get_boolean(node));
    case json_type_null:
      return walk.null();
  }
}

std::string version() { return json_c_version(); }

bool decode(const std::string &input, Walk &count, Walk &value) {
  // json_tokener_reset would keep half a surrogate pair for the next input.
  std::unique_ptr<json_tokener, void (*)(json_tokener *)> tokener(json_tokener_new(),
                                                                  json_tokener_free);
  json_object *tree = json_tokener_parse_ex(tokener.get(), input.c_str(), -1);
  if (json_tokener_get_error(tokener.get()) != json_tokener_success) {
    // Each level still holds its unfinished value, which is not yet part of the level above.
    for (int level = 0; level <= tokener->depth; level++) {
      if (json_object *unfinished = tokener->stack[level].current) visit(unfinished, count);
    }
    return false;
  }
  visit(tree, count);
  if (value.writes) visit(tree, value);
  json_object_put(tree);
  return true;
}
