// A progress bar on standard error, if that is a terminal. It clears itself when destroyed. For one
// thread at a time.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

namespace worldkeep::cli {

class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ~ProgressBar();

  // Whether it is worth finding out the total.
  bool visible() const { return visible_; }

  void Update(uint64_t done, uint64_t total);

  // Calls Update. Empty if the bar is not visible.
  std::function<void(uint64_t, uint64_t)> Callback();

 private:
  std::string label_;
  bool visible_;
  std::chrono::steady_clock::time_point next_draw_;
};

}  // namespace worldkeep::cli
