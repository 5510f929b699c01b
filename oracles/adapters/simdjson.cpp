// Makes oracles of simdjson: its DOM, and On Demand asked for every value.
#include <simdjson.h>

#include "protocol.hpp"

using namespace simdjson;

static void visit(dom::element node, Walk &walk) {
  switch (node.type()) {
    case dom::element_type::ARRAY:
      walk.open("[");
      for (dom::element item : dom::array(node)) visit(item, walk);
      return walk.close("]");
    case dom::element_type::OBJECT:
      walk.open("{");
      for (auto [name, member] : dom::object(node)) {
        if (walk.member(name)) visit(walk.looks_up ? node[name].value() : member, walk);
      }
      return walk.close("}");
    case dom::element_type::STRING:
      return walk.string(std::string_view(node));
    case dom::element_type::INT64:
      return walk.integer(int64_t(node));
    case dom::element_type::UINT64:
      return walk.integer(uint64_t(node));
    case dom::element_type::DOUBLE:
      return walk.real(double(node));
    case dom::element_type::BOOL:
      return walk.boolean(bool(node));
    default:
      return walk.null();
  }
}

// A document and a value have the same methods and no common type. On Demand leaves the limit on
// depth to its caller.
template <class Node>
static bool demand(Node &node, Walk &walk, size_t levels_left = DEFAULT_MAX_DEPTH) {
  ondemand::json_type type;
  if (node.type().get(type)) return false;
  switch (type) {
    case ondemand::json_type::array: {
      ondemand::array items;
      if (levels_left == 0 || node.get_array().get(items)) return false;
      walk.open("[");
      for (auto next : items) {
        ondemand::value item;
        if (std::move(next).get(item) || !demand(item, walk, levels_left - 1)) return false;
      }
      return walk.close("]"), true;
    }
    case ondemand::json_type::object: {
      ondemand::object members;
      if (levels_left == 0 || node.get_object().get(members)) return false;
      walk.open("{");
      for (auto next : members) {
        ondemand::field member;
        std::string_view name;
        if (std::move(next).get(member) || member.unescaped_key().get(name)) return false;
        walk.member(name);
        if (!demand(member.value(), walk, levels_left - 1)) return false;
      }
      return walk.close("}"), true;
    }
    case ondemand::json_type::string: {
      std::string_view text;
      return !node.get_string().get(text) && (walk.string(text), true);
    }
    case ondemand::json_type::number: {
      ondemand::number number;
      if (node.get_number().get(number)) return false;
      if (number.is_int64()) return walk.integer(number.get_int64()), true;
      if (number.is_uint64()) return walk.integer(number.get_uint64()), true;
      return walk.real(number.get_double()), true;
    }
    case ondemand::json_type::boolean: {
      bool truth;
      return !node.get_bool().get(truth) && (walk.boolean(truth), true);
    }
    default: {
      bool is_null;
      return !node.is_null().get(is_null) && is_null && (walk.null(), true);
    }
  }
}

std::string version() {
  return std::to_string(SIMDJSON_VERSION_MAJOR) + '.' + std::to_string(SIMDJSON_VERSION_MINOR) +
         '.' + std::to_string(SIMDJSON_VERSION_REVISION);
}

bool decode(const std::string &input, Walk &count, Walk &value) {
  padded_string padded(input);
  if (way == "on-demand") {
    ondemand::parser parser;
    ondemand::document document;
    // It can be read only once, so one walk both counts and writes.
    Walk &walk = value.writes ? value : count;
    bool accepted = !parser.iterate(padded).get(document) && demand(document, walk);
    count.built = walk.built;
    return accepted;
  }
  dom::parser parser;
  dom::element tree;
  if (parser.parse(padded).get(tree)) return false;
  visit(tree, count);
  if (value.writes) visit(tree, value);
  return true;
}
