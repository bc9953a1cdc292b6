#include <algorithm>
#include <utility>

#include "logs/entry_store.hpp"
#include "tputopo/core/concat.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

void EntryStore::add(const ExportEntry& entry) {
  if (bytes_ > room_) drop_oldest();
  latest_ = &streams_[entry.label];
  std::string_view text = entry.text;
  strip_suffix(text, "\n");
  const std::optional<LogTime> given = time_of_line(entry.time);
  const std::string_view stamp = given ? entry.time.substr(0, 40) : "";
  Kept kept{std::string{stamp}.append(text), given ? given : time_of_line(text), entry.line,
            static_cast<int>(stamp.size())};
  if (kept.time && latest_->latest)
    latest_->rises += std::clamp<long long>(kept.time->since(*latest_->latest).count(), -1, 1);
  if (kept.time) latest_->latest = kept.time;
  bytes_ += kept.text.size() + 2 * sizeof(Kept);
  latest_->entries.push_back(std::move(kept));
}

void EntryStore::extend(std::string_view text) {
  constexpr std::size_t longest_entry = 256 << 10;  // Cloud Logging's limit.
  if (latest_ == nullptr || latest_->entries.back().text.size() > longest_entry) return;
  latest_->entries.back().text.append("\n").append(text);
  bytes_ += text.size() + 1;
}

/// The lines of one message may have the same time, and only the direction of the file gives their order.
void EntryStore::put_in_order(Stream& stream) {
  std::vector<Kept>& entries = stream.entries;
  if (stream.rises < 0) std::reverse(entries.begin(), entries.end());
  if (std::any_of(entries.begin(), entries.end(), [](const Kept& one) { return one.time_size == 0; })) return;
  const LogTime origin = stream.latest.value_or(LogTime{});
  std::stable_sort(entries.begin(), entries.end(), [&](const Kept& a, const Kept& b) {
    return a.time->since(origin) < b.time->since(origin);
  });
}

void EntryStore::drop_oldest() {
  constexpr std::size_t fewest_kept = 64;
  for (auto& [label, stream] : streams_) {
    std::vector<Kept>& entries = stream.entries;
    if (entries.size() <= fewest_kept) continue;
    put_in_order(stream);
    const auto middle = entries.begin() + static_cast<std::ptrdiff_t>(entries.size() / 2);
    for (auto old = entries.begin(); old != middle; ++old) bytes_ -= old->text.size() + 2 * sizeof(Kept);
    entries.erase(entries.begin(), middle);
    if (stream.rises < 0) std::reverse(entries.begin(), entries.end());
  }
  room_ = std::max(room_, bytes_ + bytes_ / 2);
}

std::vector<int> EntryStore::replay(const LinesVisitor& take) {
  std::vector<int> origins;
  std::string piece;
  for (auto& [label, stream] : streams_) {
    put_in_order(stream);
    for (const Kept& kept : std::exchange(stream.entries, {})) {
      const std::string_view stamp =
          std::string_view{kept.text}.substr(0, static_cast<std::size_t>(kept.time_size));
      for (Fields lines{std::string_view{kept.text}.substr(stamp.size()), '\n'}; !lines.done();) {
        piece.append(label).append(label.empty() ? "" : " ").append(stamp).append(stamp.empty() ? "" : " ");
        piece.append(lines.next()).push_back('\n');
        origins.push_back(kept.line);
      }
      if (piece.size() > (128 << 10)) take(std::exchange(piece, {}));
    }
  }
  take(piece);
  return origins;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
