// Timing whole processes, on files that are made for the purpose.
#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "support.hpp"

using Words = std::vector<std::string>;

inline std::string scratch_path(const std::string& name) {
  return std::filesystem::temp_directory_path() / ("tputopo-" + std::to_string(getpid()) + "-" + name);
}

/// A file that lasts as long as this object.
struct Scratch {
  explicit Scratch(const std::string& name, const std::string& text = "") : path(scratch_path(name)) {
    std::ofstream{path} << text;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { unlink(path.c_str()); }

  std::string path;
};

inline bool run(Words words, const std::string& output = "/dev/null") {
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  int status = -1;
  if (posix_spawnp(&child, argv[0], &files, nullptr, argv.data(), environ) == 0) waitpid(child, &status, 0);
  posix_spawn_file_actions_destroy(&files);
  return status == 0;
}

inline void time_process(benchmark::State& state, const Words& words) {
  while (state.KeepRunning()) {
    if (!run(words)) state.SkipWithError("the command failed");
  }
}

/// A folder that lasts as long as this object.
struct Tree {
  /// `file` gives the path and the text of each of `count` files.
  template <class File>
  Tree(const std::string& name, int count, const File& file)
      : path(scratch_path(name + std::to_string(count))) {
    for (int i = 0; i < count; ++i) {
      const auto [own, text] = file(i);
      std::filesystem::create_directories((std::filesystem::path{path} / own).parent_path());
      std::ofstream{std::filesystem::path{path} / own} << text;
    }
  }
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;
  ~Tree() { std::filesystem::remove_all(path); }

  std::string path;
};
