// Dereferencing a failed result must abort, and say why.
#include <csignal>
#include <cstdlib>

#include "tputopo/slice.hpp"

int main() {
  // CTest counts a signal as a failure whatever the output.
  static_cast<void>(std::signal(SIGABRT, [](int) { std::_Exit(0); }));
  return tputopo::parse("v4-12")->hosts();
}
