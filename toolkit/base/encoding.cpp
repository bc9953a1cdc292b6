#include "base/encoding.hpp"

#include <algorithm>
#include <optional>

#include "base/failure.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

using namespace std::string_view_literals;

struct WideEncoding {
  std::size_t unit;
  bool big_endian;
};

std::optional<WideEncoding> find_wide_encoding(std::string_view bytes) {
  if (starts_with(bytes, "\xff\xfe\0\0"sv)) return WideEncoding{4, false};
  if (starts_with(bytes, "\0\0\xfe\xff"sv)) return WideEncoding{4, true};
  if (starts_with(bytes, "\xff\xfe")) return WideEncoding{2, false};
  if (starts_with(bytes, "\xfe\xff")) return WideEncoding{2, true};
  // With no mark, two ASCII characters give UTF-16 away; `env -0` has no NULs that close together.
  if (bytes.size() < 4) return std::nullopt;
  if (bytes[0] != 0 && bytes[1] == 0 && bytes[2] != 0 && bytes[3] == 0) return WideEncoding{2, false};
  if (bytes[0] == 0 && bytes[1] != 0 && bytes[2] == 0 && bytes[3] != 0) return WideEncoding{2, true};
  return std::nullopt;
}

std::string from_wide(std::string_view bytes, WideEncoding encoding, std::string_view name) {
  const auto refuse = [&] {
    fail({name, " looks like UTF-", 8 * encoding.unit, " but is cut short or damaged; save it as UTF-8"});
  };
  const auto take = [&] {
    if (bytes.size() < encoding.unit) refuse();
    unsigned unit = 0;
    for (std::size_t i = 0; i < encoding.unit; ++i) {
      unit = unit << 8U | static_cast<unsigned char>(bytes[encoding.big_endian ? i : encoding.unit - 1 - i]);
    }
    bytes.remove_prefix(encoding.unit);
    return unit;
  };
  std::string text;
  while (!bytes.empty()) {
    unsigned c = take();
    if (c >= 0xd800 && c < 0xdc00) {
      const unsigned low = take();
      if (low < 0xdc00 || low > 0xdfff) refuse();
      c = 0x10000 + ((c - 0xd800) << 10U) + (low - 0xdc00);
    }
    if (c > 0x10ffff) refuse();
    append_utf8(text, c);
  }
  return text;
}

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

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

void append_utf8(std::string& text, unsigned c) {
  if (c < 0x80) {
    text += static_cast<char>(c);
    return;
  }
  const unsigned tail = 1U + static_cast<unsigned>(c >= 0x800) + static_cast<unsigned>(c >= 0x10000);
  text += static_cast<char>((0xff80U >> tail & 0xffU) | c >> (6 * tail));
  for (unsigned i = tail; i-- > 0;) text += static_cast<char>(0x80U | (c >> (6 * i) & 0x3fU));
}

void require_readable_size(std::size_t size, std::string_view name) {
  if (size > largest_file)
    fail({name, " is over the limit of 64 MiB; pass only the part that describes the job"});
}

std::string decode_text(std::string bytes, std::string_view name, SavedForm* form) {
  require_readable_size(bytes.size(), name);
  const std::optional<WideEncoding> encoding = find_wide_encoding(bytes);
  if (encoding) bytes = from_wide(bytes, *encoding, name);
  const bool has_mark = starts_with(bytes, byte_order_mark);
  if (has_mark) bytes.erase(0, byte_order_mark.size());
  if (form != nullptr) *form = {encoding ? encoding->unit : 1, has_mark};
  normalize_line_ends(bytes, form);
  return bytes;
}

std::size_t SavedOffsets::operator()(std::size_t offset) {
  const std::vector<std::size_t>& ends = form_.after_returns;
  const auto returns =
      static_cast<std::size_t>(std::lower_bound(ends.begin(), ends.end(), offset) - ends.begin());
  if (form_.unit == 1) return (form_.has_mark ? byte_order_mark.size() : 0) + offset + returns;
  for (; reached_ < offset; ++reached_) {
    const bool is_pair = form_.unit == 2 && static_cast<unsigned char>(text_[reached_]) >= 0xf0;
    if (!is_utf8_continuation(text_[reached_])) units_ += is_pair ? 2 : 1;
  }
  return ((form_.has_mark ? 1 : 0) + units_ + returns) * form_.unit;
}

std::string encoded_like(std::string_view bytes, std::string_view ascii) {
  const WideEncoding encoding = find_wide_encoding(bytes).value_or(WideEncoding{1, false});
  std::string encoded(ascii.size() * encoding.unit, '\0');
  for (std::size_t i = 0; i < ascii.size(); ++i)
    encoded[i * encoding.unit + (encoding.big_endian ? encoding.unit - 1 : 0)] = ascii[i];
  return encoded;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
