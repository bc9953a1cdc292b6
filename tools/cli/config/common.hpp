// What the targets of `config` share.
#pragma once

#include <string_view>

#include "io/failure.hpp"
#include "options/command.hpp"

namespace tputopo::cli {

/// A shell command that installs JAX, brings the runtime up and says what this host sees.
inline constexpr std::string_view smoke_test_command =
    "python3 -m pip install --quiet \"jax[tpu]\" && python3 -c "
    "\"import jax; print(jax.process_index(), jax.device_count(), jax.local_devices())\"";

/// shellcheck would take the dollars and backticks of a user's quoted words for mistakes.
inline constexpr std::string_view literal_words_directive =
    "# shellcheck disable=SC1003,SC1111,SC1112,SC2016,SC2088\n";

inline Option name_option() { return {"name", "NAME", "What to call it, tpu-job by default"}; }

/// --name, which Google Cloud and Kubernetes both want as a DNS label.
inline std::string_view name_from(const Arguments& arguments) {
  const std::string_view name = arguments.text("name").value_or("tpu-job");
  bool valid = name.size() <= 63 && detail::is_letter(name.front()) && name.back() != '-';
  for (const char c : name) valid = valid && ((c >= 'a' && c <= 'z') || detail::is_digit(c) || c == '-');
  if (!valid) {
    fail({"--name ", detail::Quoted{name},
          " must be up to 63 lower-case letters, digits and inner '-', with a letter first"});
  }
  return name;
}

}  // namespace tputopo::cli
