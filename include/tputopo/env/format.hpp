// A block as text. Each format either reads back unchanged or refuses the value.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "tputopo/core/owning_result.hpp"
#include "tputopo/core/quoting.hpp"
#include "tputopo/env/block.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// How a block is written.
enum class Format {
  sh,      ///< For `.` or `eval` in any POSIX shell.
  fish,    ///< For `source` in fish.
  dotenv,  ///< For docker compose, python-dotenv and systemd.
  docker,  ///< Unquoted, for `docker run --env-file` and `kubectl --from-env-file`.
  k8s,     ///< A container's `env:` list.
  json,    ///< One object on one line.
};

namespace detail {

/// What surrounds a name and a value.
struct FormatSyntax {
  std::string_view name;
  std::string_view extension;
  std::string_view before_name;
  std::string_view before_value;
  std::string_view after_value;
  std::string_view before_unset;
};

// In the order of Format.
inline constexpr FormatSyntax format_table[] = {
    {"sh", "sh", "export ", "=", "\n", "unset "},
    {"fish", "fish", "set -gx ", " ", "\n", "set -eg "},
    {"dotenv", "env", "", "=", "\n", "# Must not be set: "},
    {"docker", "env", "", "=", "\n", "# Must not be set: "},
    {"k8s", "yaml", "- name: \"", "\"\n  value: ", "\n", "# Must not be set: "},
    {"json", "json", "\"", "\":", "", {}},
};

constexpr const FormatSyntax& syntax_of(Format format) {
  return format_table[static_cast<std::size_t>(format)];
}

// The three dotenv readers agree on single quotes unless the value has a quote, a backslash or "${". They
// agree on double quotes unless it has a dollar or ends in a backslash; a backtick there would run if it were
// sourced.
constexpr bool dotenv_can_single_quote(std::string_view value) {
  return !contains(value, '\'') && !contains(value, '\\') && !contains(value, "${");
}
constexpr bool dotenv_can_double_quote(std::string_view value) {
  return !contains(value, '$') && !contains(value, '`') && (value.empty() || value.back() != '\\');
}

constexpr bool has_noncharacter(std::string_view utf8) {
  for (; !utf8.empty(); utf8.remove_prefix(first_code_point(utf8).size)) {
    if (is_noncharacter(first_code_point(utf8).value)) return true;
  }
  return false;
}

/// Why `format` cannot carry the variable, or empty if it can.
constexpr std::string_view why_unrepresentable(Format format, const Variable& variable, bool plain) {
  const std::string_view value = variable.value;
  // Go's bufio.Scanner, which docker and kubectl read with, gives up at 64 KiB.
  if (format == Format::docker && variable.name.size() + value.size() + 2 > 65536)
    return "a line of over 64 KiB";
  if (plain || format == Format::sh || format == Format::fish) return {};
  if (!is_utf8(value)) return "bytes that are not UTF-8";
  if (format == Format::docker && (contains(value, '\n') || contains(value, '\r'))) return "a line break";
  if (format == Format::k8s && (contains(value, "$(") || contains(value, "$$"))) {
    return "'$(' or '$$', which Kubernetes would expand";
  }
  if (format != Format::dotenv) return {};
  if (contains(value, '\r')) return "a carriage return";
  if (has_noncharacter(value)) return "a Unicode noncharacter, for which systemd drops the whole file";
  if (dotenv_can_single_quote(value) || dotenv_can_double_quote(value)) return {};
  return "a mix of '$', quotes and backslashes that its readers disagree on";
}

constexpr MaybeError find_unrepresentable(const Variable& variable, Format format, bool plain = false) {
  const std::string_view why = why_unrepresentable(format, variable, plain);
  if (why.empty()) return std::nullopt;
  return Error{ErrorCode::unrepresentable,
               {"the ", syntax_of(format).name, " format cannot carry ", Quoted{variable.name},
                ", which has ", why, "; change the value, or use sh"}};
}

constexpr MaybeError find_unrepresentable(const Block& block, Format format) {
  if (static_cast<std::size_t>(format) >= std::size(format_table))
    return Error{ErrorCode::unsupported, {"this release has no such format; use a value of the enum"}};
  for (std::size_t i = 0; i < block.size(); ++i) {
    const Variable variable = BlockAccess::at(block, i);
    const bool plain = BlockAccess::is_plain(block, i);
    if (!why_unrepresentable(format, variable, plain).empty())
      return find_unrepresentable(variable, format, plain);
  }
  return std::nullopt;
}

template <class Out>
constexpr void write_value(Out& out, Format format, std::string_view value, bool plain) {
  const bool json = format == Format::json || format == Format::k8s;
  if (format == Format::docker || (plain && !json && !value.empty())) {
    out.append(value);
  } else if (json && plain) {
    out.append("\"");
    out.append(value);
    out.append("\"");
  } else if (json) {
    write_json_quoted(out, value);
  } else if (format == Format::fish) {
    write_backslashed(out, value, "'", "'\\");
  } else if (format == Format::sh || dotenv_can_single_quote(value)) {
    write_sh_quoted(out, value);
  } else {
    write_backslashed(out, value, "\"", "\"\\");
  }
}

template <class Out>
constexpr void write_variables(Out& out, const Block& block, Format format) {
  const FormatSyntax& syntax = syntax_of(format);
  for (std::size_t i = 0; i < block.size(); ++i) {
    const Variable variable = BlockAccess::at(block, i);
    if (format == Format::json && i != 0) out.append(",");
    out.append(syntax.before_name);
    out.append(variable.name);
    out.append(syntax.before_value);
    write_value(out, format, variable.value, BlockAccess::is_plain(block, i));
    out.append(syntax.after_value);
  }
}

/// Each name to unset after `separator`, the first after `opening` instead; then `closing` if there were any.
template <class Out>
constexpr void write_unset(Out& out, const Block& block, std::string_view opening, std::string_view separator,
                           std::string_view closing) {
  std::string_view before = opening;
  for (const std::string_view name : block.unset()) {
    out.append(before);
    out.append(name);
    before = separator;
  }
  if (block.unset().size() != 0) out.append(closing);
}

template <class Out>
constexpr void write_representable(Out& out, const Block& block, Format format) {
  if (format == Format::json) {
    const Process process = block.process();
    out.append(Text<80>{"{\"slice\":", process.slice, ",\"worker\":", process.worker,
                        ",\"local_rank\":", process.local_rank, ",\"env\":{"}
                   .view());
    write_variables(out, block, format);
    out.append("},\"unset\":[");
    write_unset(out, block, "\"", "\",\"", "\"");
    out.append("]");
    if (block.subslice()) out.append(Text<80>{",\"subslice\":", *block.subslice()}.view());
    out.append(",\"host\":\"");
    out.append(block.host());
    out.append("\"}\n");
    return;
  }
  // In fish, erasing a variable that is not there fails, and a later `set` keeps that status.
  write_unset(out, block, syntax_of(format).before_unset, " ", format == Format::fish ? " || true\n" : "\n");
  if (format == Format::k8s) out.append("env:\n");
  write_variables(out, block, format);
}

}  // namespace detail

/// Every Format.
inline constexpr auto all_formats = detail::enumerators<Format, std::size(detail::format_table)>();

/// The format's name on the command line: "sh", "k8s".
constexpr std::string_view name_of(Format format) { return detail::syntax_of(format).name; }

/// The format of that name: "sh", "json".
constexpr Result<Format> parse_format(std::string_view name) {
  Text<80> names;
  int index = 0;
  for (const detail::FormatSyntax& syntax : detail::format_table) {
    if (syntax.name == name) return static_cast<Format>(index);
    names.write({index++ == 0 ? "" : ", ", syntax.name});
  }
  return Error{ErrorCode::unsupported,
               {"there is no format ", detail::Quoted{name}, "; choose from ", names}};
}

/// What `tputopo env --out-dir` calls the file of a process: "slice0-worker1-rank2.sh".
constexpr Text<63> file_name_of(Process process, Format format) {
  return {"slice", process.slice,      "-worker", process.worker,
          "-rank", process.local_rank, ".",       detail::syntax_of(format).extension};
}

/// Appends the block to anything with `append(std::string_view)`, such as a std::string. If the format cannot
/// carry a value, it appends nothing and returns the error.
template <class Out>
[[nodiscard]] constexpr std::optional<Error> write_block(Out& out, const Block& block, Format format) {
  if (const detail::MaybeError error = detail::find_unrepresentable(block, format)) return *error;
  detail::write_representable(out, block, format);
  return std::nullopt;
}

/// The block as a string.
inline Result<std::string> to_string(const Block& block, Format format) {
  std::string text;
  if (const std::optional<Error> error = write_block(text, block, format)) return *error;
  return text;
}

/// The block in a fixed buffer, to embed at compile time.
template <std::size_t Capacity>
constexpr Result<Text<Capacity>> to_text(const Block& block, Format format) {
  detail::TextWriter measure{nullptr, 0};
  if (const std::optional<Error> error = write_block(measure, block, format)) return *error;
  if (measure.size() > Capacity) {
    return Error{ErrorCode::capacity,
                 {"this block needs a capacity of ", measure.size(), ", not ", Capacity}};
  }
  Text<Capacity> text;
  detail::write_representable(text, block, format);
  return text;
}

TPUTOPO_END_NAMESPACE
