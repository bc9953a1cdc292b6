// The entries of an export, put in order.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "logs/exports.hpp"
#include "logs/log_time.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct ExportEntry {
  int line;
  std::string label;  ///< Such as "[pod/a/main]", or empty.
  std::string_view time;
  std::string_view text;  ///< It may have several lines.
};

class EntryStore {
 public:
  void add(const ExportEntry& entry);
  /// A further line of the latest entry.
  void extend(std::string_view text);
  /// As replay_export().
  std::vector<int> replay(const LinesVisitor& take);

 private:
  struct Kept {
    std::string text;  ///< After its time.
    std::optional<LogTime> time;
    int line;
    int time_size;
  };
  struct Stream {
    std::vector<Kept> entries;
    long long rises = 0;  ///< How much more often its times rise than fall.
    std::optional<LogTime> latest;
  };
  static void put_in_order(Stream& stream);
  void drop_oldest();

  std::map<std::string, Stream> streams_;
  Stream* latest_ = nullptr;
  std::size_t bytes_ = 0;
  std::size_t room_ = std::size_t{256} << 20U;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
