#include "config/yaml.hpp"

#include <yaml-cpp/binary.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "base/file.hpp"
#include "base/messages.hpp"

namespace droves::scene {
namespace {

// Far above real use; they keep a few lines of nested aliases from filling the memory.
constexpr std::size_t deepest = 32;
constexpr std::size_t most_bytes = std::size_t{128} << 20U;

std::size_t own_bytes(const Value& value) {
  return sizeof(Value) + value.text.size() + value.key.size() + value.place.size();
}

/// Replaces `<<` by the entries that it brings. They go first, so that the map's own patterns override them.
void resolve_merge_key(Value& map) {
  const Value* merge = map.find("<<");
  if (merge == nullptr) return;
  Value merged;
  std::set<std::string_view> keys;
  for (const Value& entry : map.entries) keys.insert(entry.key);
  for (const Value& source : merge->kind == Value::Kind::list ? std::span(merge->items) : std::span(merge, 1)) {
    if (source.kind != Value::Kind::map) refuse(merge->place, "the merge key << takes a map, or a list of maps");
    for (const Value& entry : source.entries) {
      if (keys.insert(entry.key).second) merged.entries.push_back(entry);
    }
  }
  std::erase_if(map.entries, [](const Value& entry) { return entry.key == "<<"; });
  map.entries.insert(map.entries.begin(), merged.entries.begin(), merged.entries.end());
}

/// Builds values from the parser's events. yaml-cpp's own nodes accept repeated keys and may contain themselves.
class Builder final : public YAML::EventHandler {
 public:
  Builder(std::string source, Lines lines) : source_(std::move(source)), lines_(lines) {}

  [[nodiscard]] std::string place_of(const YAML::Mark& mark) const {
    return place_in(source_, lines_ == Lines::named ? mark.line + 1 : 0);
  }
  Value take_result() { return result_ ? std::move(*result_) : Value{.place = source_}; }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // At a stray comma the parser reports empty documents without end.
    if (mark.pos == document_start_) refuse(place_of(mark), "not valid YAML: a comma stands outside any brackets");
    document_start_ = mark.pos;
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { finish({.place = place_of(mark)}, anchor); }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    if (tag == "tag:yaml.org,2002:binary") {
      const std::vector<unsigned char> bytes = YAML::DecodeBase64(text);
      return finish({.kind = Value::Kind::scalar, .place = place_of(mark), .text = {bytes.begin(), bytes.end()}},
                    anchor);
    }
    check_tag(tag, mark);
    expect_decoded(text, place_of(mark));
    const bool is_quoted = tag == "!" || tag.ends_with(":str");
    finish({.kind = Value::Kind::scalar, .place = place_of(mark), .text = text, .is_quoted = is_quoted}, anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) refuse(place_of(mark), "an alias stands inside its own anchor");
    count_copy(found->second, open_.size(), place_of(mark));
    finish(found->second, YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    check_tag(tag, mark);
    open(Value::Kind::list, mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    check_tag(tag, mark);
    open(Value::Kind::map, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Collection {
    Value value;
    YAML::anchor_t anchor;
    std::optional<Value> waiting_key{};
    std::map<std::string, std::string> key_places{};
  };

  /// To pass over `!degrees` or `!include` would read something else than was meant.
  void check_tag(const std::string& tag, const YAML::Mark& mark) const {
    constexpr std::string_view standard = "tag:yaml.org,2002:";
    static const Names harmless{"str", "int", "float", "bool", "map", "seq", "python/tuple"};
    if (tag.size() <= 1 || (tag.starts_with(standard) && contains(harmless, tag.substr(standard.size())))) return;
    refuse(place_of(mark), "the tag " + quote(tag) + " is not known; write the plain value");
  }

  void count(const Value& value, std::size_t depth, const std::string& place) {
    bytes_ += own_bytes(value);
    if (depth > deepest) refuse(place, "lists and maps are nested more than " + std::to_string(deepest) + " deep");
    if (bytes_ > most_bytes) refuse(place, "the config is too large once its aliases are expanded");
  }

  void count_copy(const Value& value, std::size_t depth, const std::string& place) {
    count(value, depth, place);
    for (const Value& item : value.items) count_copy(item, depth + 1, place);
    for (const Value& entry : value.entries) count_copy(entry, depth + 1, place);
  }

  void open(Value::Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor) {
    open_.push_back({{.kind = kind, .place = place_of(mark)}, anchor});
    count(open_.back().value, open_.size(), place_of(mark));
  }

  void close() {
    Collection collection = std::move(open_.back());
    open_.pop_back();
    resolve_merge_key(collection.value);
    finish(std::move(collection.value), collection.anchor);
  }

  void finish(Value value, YAML::anchor_t anchor) {
    count(value, open_.size(), value.place);
    if (anchor != YAML::NullAnchor) {
      count_copy(value, open_.size(), value.place);
      anchors_[anchor] = value;
    }
    if (open_.empty()) {
      finish_document(std::move(value));
    } else if (open_.back().value.kind == Value::Kind::list) {
      open_.back().value.items.push_back(std::move(value));
    } else {
      add_to_map(open_.back(), std::move(value));
    }
  }

  void finish_document(Value value) {
    if (value.kind == Value::Kind::empty) return;
    if (result_) refuse(value.place, "a second YAML document starts here; a config is one document");
    result_ = std::move(value);
  }

  static void add_to_map(Collection& map, Value value) {
    if (map.waiting_key) {
      value.key = map.waiting_key->text;
      value.place = map.waiting_key->place;  // an empty value has no line of its own
      map.value.entries.push_back(std::move(value));
      map.waiting_key.reset();
      return;
    }
    if (value.kind != Value::Kind::scalar) {
      refuse(value.place, "a key must be text; put quotes around a pattern that starts with [");
    }
    const auto [first, is_new] = map.key_places.emplace(value.text, value.place);
    if (!is_new) refuse(value.place, "the key " + quote(value.text) + " is repeated; it is also at " + first->second);
    map.waiting_key = std::move(value);
  }

  std::string source_;
  Lines lines_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, Value> anchors_;
  std::size_t bytes_ = 0;
  int document_start_ = -1;
  std::optional<Value> result_;
};

std::string advice_on(const std::string& complaint, const std::string& text) {
  if (complaint.find("anchor") != std::string::npos || complaint.find("alias") != std::string::npos) {
    return "; a pattern that starts with * needs quotes";
  }
  if (complaint.find("EOF in scalar") != std::string::npos) return "; a quote is not closed";
  if (text.starts_with("```")) return "; remove the Markdown fence";
  if (text.find("\u00A0") != std::string::npos) return "; replace the no-break spaces in it by plain ones";
  if (text.find("\n\t") != std::string::npos) return "; indent with spaces, not tabs";
  return "";
}

bool is_flat(const Value& value) { return value.items.empty() && value.entries.empty(); }

void emit(const Value& value, YAML::Emitter& yaml) {
  if (value.kind == Value::Kind::empty) {
    yaml << YAML::Null;
  } else if (value.kind == Value::Kind::scalar && decode_text(value.text) != value.text) {
    yaml << YAML::Binary(reinterpret_cast<const unsigned char*>(value.text.data()),
                         value.text.size());  // a folder's name
  } else if (value.kind == Value::Kind::scalar) {
    const bool needs_quotes = parse_number(value.text) || contains({"true", "false"}, lower_case(value.text));
    yaml << (value.is_quoted && needs_quotes ? YAML::DoubleQuoted : YAML::Auto) << value.text;
  } else if (value.kind == Value::Kind::list) {
    // In brackets the parser stumbles over some signs that the emitter leaves without quotes.
    const auto is_number = [](const Value& item) { return parse_number(item.text).has_value(); };
    yaml << (std::ranges::all_of(value.items, is_number) ? YAML::Flow : YAML::Block) << YAML::BeginSeq;
    for (const Value& item : value.items) emit(item, yaml);
    yaml << YAML::EndSeq;
  } else {
    yaml << (is_flat(value) ? YAML::Flow : YAML::Block) << YAML::BeginMap;
    for (const Value& entry : value.entries) emit(entry, yaml << YAML::Key << entry.key << YAML::Value);
    yaml << YAML::EndMap;
  }
}

}  // namespace

std::string yaml_text(const Value& value) {
  YAML::Emitter yaml;
  emit(value, yaml);
  return std::string(yaml.c_str()) + '\n';
}

std::string yaml_binary(const std::string& bytes) {
  return "!!binary " + YAML::EncodeBase64(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

Value parse_yaml(const std::string& text, const std::string& source, Lines lines) {
  Builder builder(source, lines);
  // Before a last line end, yaml-cpp lets a quote stay open, and takes the rest of the file for its text.
  std::istringstream stream(text.substr(0, text.find_last_not_of(" \t\r\n") + 1));
  try {
    YAML::Parser parser(stream);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    refuse(builder.place_of(error.mark), "not valid YAML: " + error.msg + advice_on(error.msg, text));
  }
  return builder.take_result();
}

}  // namespace droves::scene
