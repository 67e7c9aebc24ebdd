#include "cli/output/progress_bar.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace worldkeep::cli {
namespace {

constexpr size_t kWidth = 30;
constexpr size_t kDecoration = 8;  // the brackets, the percentage and the spaces

}  // namespace

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)), visible_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (!visible_) return;
  std::fputs(fmt::format("\r{:{}}\r", "", label_.size() + kWidth + kDecoration).c_str(), stderr);
}

void ProgressBar::Update(uint64_t done, uint64_t total) {
  if (!visible_ || total == 0) return;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_draw_) return;
  next_draw_ = now + std::chrono::milliseconds(100);
  done = std::min(done, total);
  const std::string bar(done * kWidth / total, '#');
  std::fputs(fmt::format("\r{} [{:.<{}}] {:3}%", label_, bar, kWidth, done * 100 / total).c_str(),
             stderr);
}

std::function<void(uint64_t, uint64_t)> ProgressBar::Callback() {
  if (!visible_) return {};
  return std::bind_front(&ProgressBar::Update, this);
}

}  // namespace worldkeep::cli
