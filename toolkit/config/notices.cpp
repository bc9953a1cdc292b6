#include "config/common.hpp"

tputopo::Notices tputopo::notices_about(const Slice& slice) {
  Config about;
  if (!slice.caveat().empty()) detail::add_note(about, {slice.caveat()});
  const int usual = detail::usual_chips_per_host(detail::row_of(slice));
  if (detail::has_two_layouts(slice) && slice.hosts() == 1) {
    detail::add_note(about, {"this is one host of ", slice.chips(), " chips; xpk means two hosts of ", usual,
                             " by the same name, and ", usual, " chips per host gives those"});
  } else if (detail::has_two_layouts(slice)) {
    detail::add_note(about, {"this is two hosts, as xpk means it; by default ", slice.name(),
                             " is one host of ", slice.chips(), " chips"});
  }
  return about.notices;
}
