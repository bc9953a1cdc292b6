// What runs on the hosts of one job, compared: which of them is the odd one out.
#pragma once

#include <map>
#include <vector>

#include "doctor/holders.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

class JobHosts {
 public:
  struct Host {
    Position where;
    Findings* findings;  ///< Those under its label. They must last until run().
    Findings* of_job;
    Holdings running;
    bool is_alone;  ///< It is a whole slice, and no part of multislice.
    int slice_id;
    std::optional<int> num_slices;
    bool shows_job_variables;
    std::size_t list_digest;  ///< Of the hosts that its job was started with; 0 if that is not known.
  };

  /// False if the host has been asked before. The later answer then replaces that one.
  bool add(const std::string& identity, Host host);
  /// `num_slices` is what the caller says.
  void run(std::optional<int> num_slices) const;

 private:
  std::vector<Host> hosts_;
  std::map<std::string, std::size_t> by_identity_;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
