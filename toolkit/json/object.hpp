// Writing JSON.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tputopo/core/concat.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// One JSON object on one line.
class JsonObject {
 public:
  /// `json` is already valid JSON.
  JsonObject& raw(std::string_view key, std::string_view json) {
    members_.append(members_.empty() ? "\"" : ",\"").append(key).append("\":").append(json);
    return *this;
  }
  JsonObject& text(std::string_view key, std::string_view value) { return raw(key, json_string(value)); }
  JsonObject& number(std::string_view key, long long value) { return raw(key, std::to_string(value)); }

  /// Null for no value, or for empty text.
  template <class Number>
  JsonObject& number_or_null(std::string_view key, const std::optional<Number>& value) {
    return value ? number(key, *value) : raw(key, "null");
  }
  JsonObject& text_or_null(std::string_view key, std::string_view value) {
    return value.empty() ? raw(key, "null") : text(key, value);
  }

  [[nodiscard]] std::string str() const { return '{' + members_ + '}'; }
  [[nodiscard]] std::string line() const { return str() + '\n'; }

 private:
  std::string members_;
};

/// `items` are already valid JSON.
inline std::string json_array(const std::vector<std::string>& items) {
  return '[' + listed(items, ",") + ']';
}

/// `write` gives the JSON of one item.
template <class Items, class Write>
std::string json_array(const Items& items, const Write& write) {
  std::string json = "[";
  for (const auto& item : items) json.append(json.size() == 1 ? "" : ",").append(write(item));
  return json + ']';
}

inline std::string json_array(const std::vector<int>& numbers) {
  return json_array(numbers, [](int number) { return std::to_string(number); });
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
