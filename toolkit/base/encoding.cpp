#include "base/encoding.hpp"

#include <iconv.h>
#include <cstdint>
#include <optional>

#include "base/failure.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

using namespace std::string_view_literals;

constexpr Encoding marked_encodings[] = {{"\xef\xbb\xbf"},
                                         {"\xff\xfe\0\0"sv, "UTF-32LE"},
                                         {"\0\0\xfe\xff"sv, "UTF-32BE"},
                                         {"\xff\xfe", "UTF-16LE"},
                                         {"\xfe\xff", "UTF-16BE"}};

/// None unless all of it is valid.
std::optional<std::string> converted(std::string bytes, const char* from, const char* to) {
  iconv_t converter = ::iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  std::string result(4 * bytes.size(), '\0');
  char* input = bytes.data();
  char* output = result.data();
  std::size_t unread = bytes.size();
  std::size_t room = result.size();
  ::iconv(converter, &input, &unread, &output, &room);
  ::iconv_close(converter);
  return unread == 0 ? std::optional{result.substr(0, result.size() - room)} : std::nullopt;
}

void normalize_line_ends(std::string& text, SavedForm* form) {
  std::size_t kept = text.find('\r');
  if (kept == std::string::npos) return;
  for (std::size_t i = kept; i < text.size(); ++i) {
    if (text[i] != '\r' || text[i + 1] != '\n') {
      text[kept++] = text[i] == '\r' ? '\n' : text[i];
    } else if (form != nullptr) {
      form->after_returns.push_back(kept);
    }
  }
  text.resize(kept);
}

}  // namespace

void require_readable_size(std::size_t size, std::string_view name) {
  if (size > largest_file)
    fail({name, " is over the limit of 64 MiB; pass only the part that describes the job"});
}

Encoding encoding_of(std::string_view bytes) {
  for (const Encoding& encoding : marked_encodings) {
    if (starts_with(bytes, encoding.mark)) return encoding;
  }
  return {};
}

std::string decode_text(std::string bytes, std::string_view name, SavedForm* form) {
  require_readable_size(bytes.size(), name);
  const Encoding encoding = encoding_of(bytes);
  bytes.erase(0, encoding.mark.size());
  if (encoding.name != nullptr) {
    std::optional<std::string> text = converted(std::move(bytes), encoding.name, "UTF-8");
    if (!text) fail({name, " is marked as ", encoding.name, " but cannot be read as that; save it as UTF-8"});
    bytes = *std::move(text);
  }
  if (form != nullptr) *form = {encoding};
  normalize_line_ends(bytes, form);
  return bytes;
}

std::string encode_text(std::string_view text, Encoding encoding) {
  return encoding.name == nullptr ? std::string{text}
                                  : converted(std::string{text}, "UTF-8", encoding.name).value();
}

void refuse_binary(std::string_view name) {
  fail({name, " is not text, or is UTF-16 with no byte-order mark; if it is text, save it as UTF-8"});
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
