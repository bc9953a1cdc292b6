// From a path to a text that is worth reading, and from that to its facts.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "check/checked_file.hpp"
#include "check/read/references.hpp"
#include "doctor/doctor.hpp"
#include "logs/facts.hpp"
#include "run/languages.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// The bytes that files would have after some edits, by their real paths.
using Overlay = std::map<std::string, std::string>;

/// As read_bytes(), but the overlay comes first.
std::string read_over(const Overlay& overlay, const std::string& path);

/// The files within `root`, through an overlay that must outlast them.
References references_within(const std::string& root, const Overlay& overlay);

/// One file of a run, with what each of the linter, the reader of logs and the doctor has found in it.
struct InputFile : CheckedFile {
  using CheckedFile::CheckedFile;

  References* references = nullptr;  ///< Null for a text that is in no folder.
  bool is_found = false;             ///< In a folder. Such a file may be passed over, and is no failure.
  Language language = Language::source;
  std::optional<Error> error;
  bool is_broken_manifest = false;
  /// If only some lines of a log were kept: the number in the file of each. Its messages have then been read.
  std::vector<int> real_lines;
  LogFacts logs;
  HostFacts hosts;
};

using InputFiles = std::vector<InputFile*>;

/// A folder in which a run has read something.
struct Root {
  References references;
  bool is_walked = false;  ///< As opposed to one in which only some files were named.
  /// The files of the run, without the root. Each says whether it was named.
  std::vector<std::pair<std::string, bool>> files = {};
};

using Roots = std::map<std::string, Root>;

/// One name for all the paths of a file.
std::string identity_of(const std::string& path);

/// Gives a file its text, from its bytes.
void decode_into(InputFile& file, std::string bytes);

/// Reads a large log from the disk in one pass, and gives the file its workers and the few lines that other
/// readers could use. False if it is small, or no log.
bool filter_into(InputFile& file);
/// The same for a text that has been decoded, if it is an export of Cloud Logging or the like.
void replay_if_export(InputFile& file);

/// The program that prints a compressed file; empty for any other.
std::string_view decompressor_of(std::string_view path);

/// Runs the readers of its language. What stops them becomes its error.
void read_facts(InputFile& file);

}  // namespace detail
TPUTOPO_END_NAMESPACE
