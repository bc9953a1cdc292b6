// What the workers of a job have logged.
#include "check/facts/startup_errors.hpp"
#include "check/rules/rules.hpp"

namespace tputopo::detail {

void check_logged_errors(const Facts& facts, Judgement& judgement) {
  for (const auto& [error, where] : facts.logged_errors) {
    judgement.findings.warning(Code::startup_error, where, {"the TPU runtime should start"},
                               {"it says ", Quoted{error->fragment}, ": ", error->cause}, {error->fix});
  }
}

}  // namespace tputopo::detail
