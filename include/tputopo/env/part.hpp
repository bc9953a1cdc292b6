// A part is a box of chips on one host, which a job treats as a small slice. The whole host is one too.
#pragma once

#include "tputopo/core/result.hpp"
#include "tputopo/env/job.hpp"
#include "tputopo/slice/devices.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// The bounds that public launchers give `chips` neighbours within a box of the host.
constexpr Bounds usual_box(const Slice& slice, Bounds within, int chips) {
  const bool pairs_along_x = row_of(slice).has(Feature::pair_along_x) && !has_two_layouts(one_host_of(slice));
  return chips == 2 && within.x == 2 && pairs_along_x ? Bounds{2, 1, 1} : part_of_host(within, chips);
}

/// The chips of a job on one host, and how some processes share them. Process r takes the r-th run.
class Part {
 public:
  /// `slice` is what the job runs as: a sub-slice, or the one host of its part.
  constexpr Part(const JobSettings& job, const Slice& slice, int processes)
      : job_(&job), slice_(slice), processes_(processes) {}

  [[nodiscard]] constexpr int processes() const { return processes_; }
  [[nodiscard]] constexpr bool is_chosen() const { return job_->chips.has_value(); }
  [[nodiscard]] constexpr bool is_whole_host() const { return job_->chip_count() == slice_.chips_per_host(); }
  /// Each process has one of the two devices of a chip, so visible numbers count devices.
  [[nodiscard]] constexpr bool is_by_device() const { return processes_ > job_->chip_count(); }
  [[nodiscard]] constexpr int chips_each() const {
    return is_by_device() ? 1 : job_->chip_count() / processes_;
  }

  [[nodiscard]] constexpr Bounds box() const {
    const Bounds host = slice_.chips_per_host_bounds();
    if (is_whole_host()) return host;
    return job_->job_bounds ? *job_->job_bounds : usual_box(slice_, host, job_->chip_count());
  }
  /// The box of one process.
  [[nodiscard]] constexpr Bounds share() const { return usual_box(slice_, box(), chips_each()); }
  /// The bounds of the processes over all hosts. The devices of a chip add a fourth field.
  [[nodiscard]] constexpr ShortText grid() const {
    ShortText text = ((is_whole_host() ? slice_.chip_bounds() : box()) / share()).text();
    if (is_by_device()) text.write({",", slice_.devices_per_chip()});
    return text;
  }

  constexpr void write_visible(TextWriter& out, int rank) const {
    for (int i = 0; i < chips_each(); ++i) out.write({i == 0 ? "" : ",", visible(rank, i)});
  }
  [[nodiscard]] constexpr int lowest_visible(int rank) const {
    int lowest = visible(rank, 0);
    for (int i = 1; i < chips_each(); ++i) lowest = visible(rank, i) < lowest ? visible(rank, i) : lowest;
    return lowest;
  }
  /// The same as the number of a device, which no process on other chips has, however it counts.
  [[nodiscard]] constexpr int lowest_device(int rank) const {
    return lowest_visible(rank) *
           (is_by_device() ? 1 : most_processes_per_host(slice_) / slice_.chips_per_host());
  }
  [[nodiscard]] constexpr int lowest_device() const {
    int lowest = lowest_device(0);
    for (int rank = 1; rank < processes_; ++rank)
      lowest = lowest_device(rank) < lowest ? lowest_device(rank) : lowest;
    return lowest;
  }

  /// What a process adds to a first port. Jobs that are started one by one have different chips, so those
  /// tell their ports apart.
  [[nodiscard]] constexpr int port_offset(int rank) const {
    return is_chosen() ? lowest_visible(rank) : rank;
  }
  [[nodiscard]] constexpr int port_count() const {
    int count = 0;
    for (int rank = 0; rank < processes_; ++rank)
      count = port_offset(rank) < count ? count : port_offset(rank) + 1;
    return count;
  }

 private:
  [[nodiscard]] constexpr int chip(int index) const {
    return is_chosen() ? job_->chip(static_cast<std::size_t>(index)) : index;
  }
  [[nodiscard]] constexpr int visible(int rank, int index) const {
    const int devices = slice_.devices_per_chip();
    return is_by_device() ? chip(rank / devices) * devices + rank % devices
                          : chip(rank * chips_each() + index);
  }

  const JobSettings* job_;
  Slice slice_;
  int processes_;
};

/// Refuses chips that the host lacks, and a job of `chips` that is no box of it.
constexpr MaybeError validate_part(const JobSettings& job, int chips) {
  const int available = job.slice.chips_per_host();
  for (std::size_t i = 0; job.chips && i < job.chips->size(); ++i) {
    if (!in_range(job.chip(i), available)) return out_of_range("chip", job.chip(i), available);
    for (std::size_t earlier = 0; earlier < i; ++earlier) {
      if (job.chip(earlier) != job.chip(i)) continue;
      return Error{ErrorCode::invalid_option,
                   {"chip ", job.chip(i), " is listed twice; list each chip once"}};
    }
  }
  const Bounds bounds = job.job_bounds ? *job.job_bounds : Bounds{};
  if (bounds.x < 1 || bounds.y < 1 || bounds.z < 1 || !divides(bounds, job.slice.chips_per_host_bounds())) {
    return Error{
        ErrorCode::unsupported,
        {"job bounds ", bounds.text(), " do not fit a host of ", Counted{available, "chip"}, ", which is ",
         job.slice.chips_per_host_bounds().text(), "; each axis must divide the host's"}};
  }
  if (chips < 1 || available % chips != 0) {
    Text<20> choices{"1"};
    for (int choice = 2; choice <= available; choice *= 2)
      choices.write({choice == available ? " or " : ", ", choice});
    return Error{
        ErrorCode::unsupported,
        {"a host of ", job.slice.name(), " has ", Counted{available, "chip"}, ", so a job can have ", choices,
         ", not ", chips,
         chips > available && job.slice.hosts() > 1 ? "; for a job on several hosts, use a sub-slice" : ""}};
  }
  if (job.job_bounds && bounds.product() != chips) {
    return Error{ErrorCode::unsupported,
                 {"job bounds ", bounds.text(), " hold ", Counted{bounds.product(), "chip"},
                  ", but a job has ", chips, "; make them agree"}};
  }

  return std::nullopt;
}

/// As many as can each own some of the job's chips on a host.
constexpr int most_processes(const JobSettings& job) {
  return job.chip_count() * (most_processes_per_host(job.slice) / job.slice.chips_per_host());
}

/// The processes that the job asks for, if they can share its chips evenly, and otherwise `by_default`.
constexpr Result<int> sharing_processes(const JobSettings& job, int by_default) {
  if (const MaybeError error = validate_part(job, job.chip_count())) return *error;
  const int wanted = job.processes_per_host.value_or(by_default);
  return wanted > 0 && job.chip_count() % wanted == 0 ? wanted : by_default;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
