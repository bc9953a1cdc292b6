#include "syntax/log_prefixes.hpp"

#include <algorithm>
#include <string>
#include "tputopo/core/ascii.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

bool has_time_of_day(std::string_view text) {
  for (std::size_t i = 1; i + 4 < text.size(); ++i) {
    if (text[i] == ':' && text[i + 3] == ':' && is_digit(text[i - 1]) && is_digit(text[i + 1]) &&
        is_digit(text[i + 4]))
      return true;
  }
  return false;
}

/// The size of the timestamp or label that `text` starts with, or 0.
std::size_t prefix_part(std::string_view text, bool& is_label) {
  text = text.substr(0, 256);
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  std::size_t size = 0;
  is_label = true;
  if (starts_with(text, "[") || starts_with(text, "(")) {
    size = text.find(text.front() == '[' ? ']' : ')') + 1;
    // Open MPI's "[1,0]<stdout>:" and torchrun's "[rank0]:".
    if (size != 0 && starts_with(text.substr(size), "<std")) size = text.find('>', size) + 1;
    if (size != 0 && starts_with(text.substr(size), ":")) ++size;
    is_label = !has_time_of_day(text.substr(0, size));
  } else if (word.empty() || contains(word, '=')) {
    return 0;
  } else if (is_digit(word.front()) && word.find_first_not_of("0123456789-/:.,+TZ") == npos &&
             (has_time_of_day(word) || (word.size() == 10 && contains("-/", word[4])))) {
    size = word.size();
    is_label = false;
  } else if (is_one_of(word, "stdout,stderr") && is_one_of(trim(text.substr(word.size(), 3)), "F,P")) {
    size = word.size() + 2;  // The kubelet's files.
    is_label = false;
  } else if (word.back() == ':' && std::any_of(word.begin(), word.end(), is_digit) &&
             std::none_of(word.begin(), word.end(), is_upper)) {
    size = word.size();  // srun's task, or pdsh's host.
  } else if (starts_with(trim(text.substr(word.size())), "| ")) {
    size = text.find('|') + 1;  // docker compose.
  }
  return size;
}

std::string_view strip_prefixes(std::string_view line, std::string* label) {
  for (int parts = 0; parts < 6; ++parts) {
    const PrefixPart part = take_log_prefix(line);
    if (part.text.empty()) break;
    if (part.is_label && label != nullptr) label->append(part.text);
  }
  return line;
}

}  // namespace

PrefixPart take_log_prefix(std::string_view& line) {
  const std::string_view text = line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
  bool is_label = false;
  const std::size_t size = prefix_part(text, is_label);
  if (size == 0) return {};
  line = text.substr(size);
  if (starts_with(line, " ") || starts_with(line, "\t")) line.remove_prefix(1);
  return {text.substr(0, size), is_label};
}

std::string without_colours(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t code = std::min(text.find("\x1b[", at), text.size());
    plain += text.substr(at, code - at);
    at = std::min(text.find_first_not_of("0123456789;?", std::min(code + 2, text.size())), text.size());
    if (at < text.size() && is_letter(text[at])) ++at;
  }
  return plain;
}

std::string_view without_log_prefix(std::string_view line) { return strip_prefixes(line, nullptr); }

std::string label_of_line(std::string_view line) {
  std::string label;
  strip_prefixes(line, &label);
  return label;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
