// Makes oracles of RapidJSON with its default flags.
#include <rapidjson/document.h>

#include "protocol.hpp"

using namespace rapidjson;

// Sees the events from which a Document is built, so an error does not hide a value.
struct Counting : BaseReaderHandler<UTF8<>, Counting> {
  uint64_t built = 0;

  bool Default() { return ++built; }
  bool Key(const char *, SizeType, bool) { return true; }
  bool EndObject(SizeType) { return true; }
  bool EndArray(SizeType) { return true; }
};

static std::string_view text_of(const Value &string) {
  return {string.GetString(), string.GetStringLength()};
}

static void visit(const Value &node, Walk &walk) {
  if (node.IsArray()) {
    walk.open("[");
    for (const Value &item : node.GetArray()) visit(item, walk);
    walk.close("]");
  } else if (node.IsObject()) {
    walk.open("{");
    for (const auto &member : node.GetObject()) {
      if (!walk.member(text_of(member.name))) continue;
      visit(walk.looks_up ? node[member.name] : member.value, walk);
    }
    walk.close("}");
  } else if (node.IsString()) {
    walk.string(text_of(node));
  } else if (node.IsInt64()) {
    walk.integer(node.GetInt64());
  } else if (node.IsUint64()) {
    walk.integer(node.GetUint64());
  } else if (node.IsDouble()) {
    walk.real(node.GetDouble());
  } else if (node.IsBool()) {
    walk.boolean(node.GetBool());
  } else {
    walk.null();
  }
}

std::string version() { return RAPIDJSON_VERSION_STRING; }

bool decode(const std::string &input, Walk &count, Walk &value) {
  Reader reader;
  // The streams that Document::Parse makes of a pointer and a length.
  MemoryStream bytes(input.data(), input.size());
  EncodedInputStream<UTF8<>, MemoryStream> stream(bytes);
  Counting events;
  bool accepted;
  recursing(input, value, [&] { accepted = !reader.Parse(stream, events).IsError(); });
  count.built = events.built;
  if (accepted && value.writes) visit(Document().Parse(input.data(), input.size()), value);
  return accepted;
}
