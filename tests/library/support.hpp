// One suite for Catch2 2 and 3, and the helpers that its files share.
#pragma once

#if TPUTOPO_CATCH_MAJOR >= 3
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "tputopo/topology.hpp"

// NOLINTNEXTLINE(google-global-names-in-headers): every test file wants it.
using namespace tputopo;

using Row = std::map<std::string, std::string>;

inline std::vector<std::string> split_at(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream{text};
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

inline std::string data_file(const std::string& name) {
  const std::ifstream file{TPUTOPO_TEST_DATA "/" + name};
  REQUIRE(file.good());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

inline std::vector<std::string> data_lines(const std::string& name) {
  return split_at(data_file(name), '\n');
}

inline std::vector<Row> data_table(const std::string& name) {
  const std::vector<std::string> lines = data_lines(name);
  const std::vector<std::string> header = split_at(lines[0], '\t');
  std::vector<Row> rows(lines.size() - 1);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::vector<std::string> cells = split_at(lines[i + 1], '\t');
    for (std::size_t j = 0; j < cells.size(); ++j) rows[i][header[j]] = cells[j];
  }
  return rows;
}

/// The addresses that the reference blocks use.
inline std::vector<std::string> addresses(int count, const std::string& network = "10.0.") {
  std::vector<std::string> hosts;
  hosts.reserve(static_cast<std::size_t>(count));
  for (int i = 0; i < count; ++i)
    hosts.push_back(network + std::to_string(i / 250) + "." + std::to_string(i % 250 + 1));
  return hosts;
}

inline std::vector<Slice> every_slice() {
  std::vector<Slice> slices;
  for (const Slice named : named_slices()) {
    for (const Slice slice : variants_of(named)) slices.push_back(slice);
  }
  return slices;
}

inline Dump dump_of(const Block& block) {
  Dump dump;
  for (const Variable variable : block) dump.set(variable.name, variable.value);
  return dump;
}

inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

template <class T>
void check_refused(const Result<T>& result, ErrorCode code, std::string_view words) {
  CAPTURE(words);
  REQUIRE(!result);
  const std::string message{result.error().message()};
  CAPTURE(message);
  CHECK(result.error().code() == code);
  CHECK(mentions(message, words));
}

inline bool has_note(const Plan& plan, std::string_view code) {
  bool found = false;
  for (const Note& note : plan.notes()) found = found || note.code == code;
  return found;
}
