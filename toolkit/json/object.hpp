// Writing JSON.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tputopo/core/concat.hpp"

namespace tputopo::detail {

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

  [[nodiscard]] std::string str() const { return '{' + members_ + '}'; }
  [[nodiscard]] std::string line() const { return str() + '\n'; }

 private:
  std::string members_;
};

/// `items` are already valid JSON.
inline std::string json_array(const std::vector<std::string>& items) {
  return '[' + listed(items, ",") + ']';
}

inline std::string json_array(const std::vector<int>& numbers) {
  std::string json = "[";
  for (const int number : numbers) json.append(json.size() == 1 ? "" : ",").append(std::to_string(number));
  return json + ']';
}

}  // namespace tputopo::detail
