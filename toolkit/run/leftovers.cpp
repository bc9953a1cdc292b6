#include <algorithm>

#include "base/names.hpp"
#include "check/mentions.hpp"
#include "run/leftovers.hpp"
#include "syntax/settings.hpp"
#include "tputopo/dialects/routes.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// "us-east5-b" or "us-central1-ai1a".
bool looks_like_zone(std::string_view word) {
  Fields parts{word, '-'};
  const std::string_view area = parts.next();
  const std::string_view region = parts.done() ? "" : parts.next();
  const std::string_view zone = parts.done() ? "" : parts.next();
  return is_one_of_any_case(area, "us,europe,asia,australia,northamerica,southamerica,africa,me") &&
         parts.done() && !region.empty() && is_digit(region.back()) &&
         (zone.size() == 1 || starts_with(zone, "ai"));
}

bool has_any_word(std::string_view key, std::string_view words) {
  for (Fields each{words, ','}; !each.done();) {
    if (has_word(key, each.next())) return true;
  }
  return false;
}

class LeftoverSearch {
 public:
  LeftoverSearch(const SearchedFile& file, const Slice& from, const Slice& to)
      : file_(file), from_(from), to_(to) {}

  std::vector<ManualStep> run(bool is_last) && {
    // A shape or a label alone may be that of any other slice.
    const bool is_only_text = file_.is_guide || file_.is_record;
    const bool is_surely_about =
        file_.is_changed || (is_last && !file_.is_code && !is_only_text && file_.traced.empty());
    const bool is_about_slice = search_words(is_surely_about);
    if (file_.is_code || (is_only_text && !file_.is_changed)) return std::move(steps_);
    if (is_about_slice && !is_surely_about) search_words(true);
    for (const Setting& setting : is_about_slice ? settings_in(text_) : std::vector<Setting>{}) {
      if (is_stale(setting))
        add(setting.value, {setting.name, " stays ", setting.value, "; see that it suits ", described(to_)});
    }
    if ((is_about_slice || file_.traced.empty()) && from_.hosts() > 1 && from_.hosts() != to_.hosts())
      search_worker_lists();
    return std::move(steps_);
  }

 private:
  /// What stands before a value on its line.
  [[nodiscard]] std::string_view lead_of(std::string_view value) const {
    const std::size_t offset = offset_in(text_, value);
    const std::string_view before =
        text_.substr(offset - std::min<std::size_t>(offset, 512), std::min<std::size_t>(offset, 512));
    return before.substr(before.rfind('\n') + 1);
  }

  void add(std::string_view value, Pieces message, bool is_reminder = false) {
    if (file_.traced.count(offset_in(text_, value)) != 0) return;
    const std::string_view lead = lead_of(value);
    const bool is_remark = contains(lead, "# ") || contains(lead, "// ") ||
                           starts_with(trim(lead), "echo ") || starts_with(trim(lead), "description") ||
                           (starts_with(trim(lead), "#") && !starts_with(lead, "#SBATCH"));
    steps_.push_back(
        {file_.source->located.locate(value),
         is_reminder || is_remark || file_.is_guide || file_.is_record ? Severity::note : Severity::warning,
         concat(message)});
  }

  /// True if the file is about the old slice, or was.
  bool search_words(bool is_about_slice) {
    std::set<std::string_view> zones;
    bool has_hardware = false;
    bool has_shape = false;
    bool has_name = false;
    for (std::string_view rest = text_; !rest.empty();) {
      std::string_view word = next_word(rest);
      strip_prefix(word, "-");  // Of `${NAME:-word}`.
      if (word.size() < 3 || word.size() > 64) continue;
      if (file_.is_changed && looks_like_zone(word) && zones.insert(word).second)
        add(word, {"the zone ", word, " stays; see that it has ", to_.name(), ", and quota for it"}, true);
      const auto named = looks_like_slice_name(word) ? std::optional{parse(word)} : std::nullopt;
      const bool is_name = named && *named && (*named)->name() == from_.name() && from_.name() != to_.name();
      const bool is_hardware = word == from_.gke_accelerator() || word == from_.machine_type();
      const bool is_part = is_hardware || word == from_.topology() || word == from_.runtime_version() ||
                           word == routes_of(from_.generation()).image_family;
      const bool still_fits = word == to_.topology() || word == to_.gke_accelerator() ||
                              word == to_.machine_type() || word == to_.runtime_version() ||
                              word == routes_of(to_.generation()).image_family;
      has_name = has_name || is_name;
      has_hardware = has_hardware || is_hardware;
      has_shape = has_shape || word == from_.topology();
      if (is_name || (is_about_slice && is_part && !still_fits))
        add(word, {word, " stays, because ",
                   file_.is_record ? "this file is a record or a backup"
                                   : "it is in no order or workload that `check` understands; change it if "
                                     "it means this slice"});
    }
    return is_about_slice || has_name || (has_hardware && has_shape);
  }

  /// Whether its key says that it counts something of a slice, and its value fits only the old one.
  [[nodiscard]] bool is_stale(const Setting& setting) const {
    const auto was = [&](const auto& old, const auto& now) {
      return setting.value == concat({old}) && old != now;
    };
    const std::string& key = setting.key;
    if (contains(key, "chips_per_") && ends_with(key, "_bounds"))
      return was(from_.chips_per_host_bounds().text(), to_.chips_per_host_bounds().text());
    if (ends_with(key, "_bounds"))
      return was(from_.host_bounds().text(), to_.host_bounds().text()) ||
             was(from_.chip_bounds().text(), to_.chip_bounds().text());
    if (has_any_word(key, "hostname,addresse,host") && contains(setting.value, ','))
      return std::count(setting.value.begin(), setting.value.end(), ',') + 1 == from_.hosts() &&
             from_.hosts() != to_.hosts();
    if (const int worker = read_natural(setting.value); key == "worker")
      return worker >= to_.hosts() && worker < from_.hosts();
    const bool is_of_tpus =
        file_.is_loose || has_any_word(key, "tpu,slice") || contains(lead_of(setting.value), " resize ");
    if (key == "reservation") return from_.generation() != to_.generation();
    if (has_any_word(key, "batch,id,index,rank,port,cpu,gpu")) return false;
    if (key == "tpu") return was(from_.chips(), to_.chips()) && from_.hosts() > 1;  // A quota.
    if (has_any_word(key, "chip,device,core,world_size") &&
        (was(from_.chips(), to_.chips()) || was(from_.devices(), to_.devices()) ||
         was(from_.chips_per_host(), to_.chips_per_host())))
      return true;
    return was(from_.hosts(), to_.hosts()) &&
           (has_any_word(key, "host,processe,nnode,world_size") ||
            (is_of_tpus &&
             (has_any_word(key, "node,worker,vm,pod") || is_one_of(key, "parallelism,completions,size"))));
  }

  /// As in --worker=0,1,2,3 and `for worker in $(seq 0 3)`.
  void search_worker_lists() {
    if (!contains(text_, "--worker")) return;
    const int last = from_.hosts() - 1;
    std::string commas = "0";
    for (int worker = 1; worker <= last; ++worker) commas += concat({",", worker});
    std::string blanks = commas;
    std::replace(blanks.begin(), blanks.end(), ',', ' ');
    for (const std::string& list :
         {commas, blanks, concat({"0-", last}), concat({"0..", last}), concat({"seq 0 ", last})}) {
      for (std::size_t at = text_.find(list); at != npos; at = text_.find(list, at + 1)) {
        const std::string_view found = text_.substr(at, list.size());
        const std::string_view lead = lead_of(found);
        const std::string_view after = text_.substr(at + list.size(), 2);
        if (lead.empty() || !contains("={(\"' ", lead.back()) ||
            std::any_of(after.begin(), after.end(), is_digit) || !(has_any_word(lead, "worker,host,for")) ||
            has_any_word(lead, "chip,device,bound"))
          continue;
        add(found, {"this counts the workers of ", from_.name(), ", and ", to_.name(), " has ", to_.hosts()});
      }
    }
  }

  const SearchedFile& file_;
  const Slice& from_;
  const Slice& to_;
  const std::string_view text_ = file_.source->text;
  std::vector<ManualStep> steps_;
};

}  // namespace

std::vector<ManualStep> leftovers_in(const SearchedFile& file, const Slice& from, const Slice& to,
                                     bool is_last) {
  return LeftoverSearch{file, from, to}.run(is_last);
}

std::string described(const Slice& slice) {
  return concat({slice.name(), " (", slice.topology(), ", ", Counted{slice.hosts(), "host"}, " of ",
                 Counted{slice.chips_per_host(), "chip"}, ")"});
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
