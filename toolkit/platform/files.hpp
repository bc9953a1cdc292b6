// Reading files and walking folders.
#pragma once

#include <unistd.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/failure.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Closes a descriptor at the end of its scope.
struct Closing {
  explicit Closing(int descriptor) : fd(descriptor) {}
  Closing(const Closing&) = delete;
  Closing& operator=(const Closing&) = delete;
  ~Closing() {
    if (fd >= 0) ::close(fd);
  }

  int fd;
};

/// The bytes of a file; "-" is standard input. Fails past 64 MiB.
std::string read_bytes(const std::string& path);

/// Hands over a file of any size in pieces, each of whole lines unless one line is longer than a piece.
void read_lines(const std::string& path, const std::function<void(std::string_view lines)>& take);

/// 0 unless it is a regular file.
std::size_t size_of_file(const std::string& path);

/// The first few kilobytes of a file; empty if it cannot be read.
std::string read_start(const std::string& path);

/// The same without the white space around it, for a file of /sys or /proc that has one value.
std::string read_value(const std::string& path);

/// What a symbolic link says; empty if it is none.
std::string link_target(const std::string& path);

bool is_folder(const std::string& path);
bool is_regular_file(const std::string& path);

/// Whether the file has several names.
bool has_hard_links(const std::string& path);

/// The absolute path with no link in it; empty if there is no such file.
std::string real_path(const std::string& path);

struct FolderEntry {
  std::string name;
  bool is_folder;  ///< And not a link to one.
  bool is_file;    ///< Regular, or a link to such a file.
};

/// In the order of their names. Fails if the folder cannot be read.
std::vector<FolderEntry> list_folder(const std::string& path);

/// Only the names, in no order and without "." and "..", so that it touches no entry. None if the folder
/// cannot be read.
std::optional<std::vector<std::string>> names_in(const std::string& path);

/// An empty value if the variable is not set.
std::string_view variable(const char* name);

}  // namespace detail
TPUTOPO_END_NAMESPACE
