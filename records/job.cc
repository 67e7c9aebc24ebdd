#include "records/job.h"

#include <algorithm>

#include "util/errors.h"
#include "util/text.h"

namespace worldkeep {
namespace {

constexpr size_t kMaxSamples = 20;
constexpr size_t kMaxTexts = 200;
constexpr size_t kMaxCounts = 1000;
constexpr size_t kMaxTextBytes = 2400;

// Printable can make a text four times as long.
std::string Short(const std::string& text) { return Printable(text.substr(0, kMaxTextBytes / 4)); }

}  // namespace

void JobReport::AddChange(const Address& address, Effect effect, const Counts& more) {
  ++(effect == Effect::kAdded ? added : effect == Effect::kRemoved ? removed : changed);
  if (samples.size() < kMaxSamples)
    samples.push_back(Short(fmt::format("{}: {}", address.ToString(), NameOf(effect))));
  for (const auto& [what, count] : more) {
    const std::string key = Short(what);
    counts[counts.size() < kMaxCounts || counts.contains(key) ? key : "others"] += count;
  }
}

void JobReport::Note(const std::string& note) {
  if (notes.size() < kMaxTexts && std::ranges::count(notes, Short(note)) == 0)
    notes.push_back(Short(note));
}

void JobReport::LeaveOut(const std::string& what) {
  if (++left_out_count <= kMaxTexts) left_out.push_back(Short(what));
}

absl::Status JobReport::Check() const {
  const auto fits = [](const std::string& text) { return text.size() <= kMaxTextBytes; };
  bool within = counts.size() <= kMaxCounts + 1;
  for (const auto& [what, count] : counts) within = within && fits(what);
  for (const auto* texts : {&samples, &notes, &left_out})
    within = within && texts->size() <= kMaxTexts && std::ranges::all_of(*texts, fits);
  if (within) return absl::OkStatus();
  return Invalid(
      "a job's report is beyond the limit of {} counts, {} texts in a list or {} bytes in a text",
      kMaxCounts, kMaxTexts, kMaxTextBytes);
}

std::string Job::SnapshotName() const {
  if (is_restore_point()) return point.name.empty() ? fmt::format("import-{}", after) : point.name;
  return fmt::format("before-{}-{}", NameOf(order.kind), before);
}

}  // namespace worldkeep
