#include "tests/stress/checker.h"

#include <fmt/core.h>

#include "tests/support/stamped.h"

namespace worldkeep::stress {
namespace {

using Kind = Event::Kind;

class Checker {
 public:
  Checker(const std::vector<Event>& events, const std::vector<Applied>& journal,
          Violations& violations)
      : violations_(violations) {
    for (const Applied& entry : journal) {
      if (!revisions_.emplace(entry.commit, entry.revision).second)
        Break("Once", "commit {} was applied again at revision {}", entry.commit, entry.revision);
      for (const int object : entry.objects) timelines_[object][entry.revision] = entry.commit;
      last_revision_ = entry.revision;
    }
    for (const Event& event : events) {
      if (event.kind == Kind::kSent) sent_[event.commit] = &event;
      if (event.kind == Kind::kClaimed) claims_.emplace(event.since, &event);
    }
  }

  void CheckEntry(const Applied& entry) {
    if (!sent_.contains(entry.commit))
      return Break("Intact", "nobody sent commit {}", entry.commit);
    const Event& sent = *sent_.at(entry.commit);
    for (const auto& [object, replaced] : sent.stamps) {
      if (!entry.objects.contains(object))
        Break("Atomic", "commit {} was applied without object {}", entry.commit, object);
      if (const int64_t before = StampAt(object, entry.revision - 1); before != replaced)
        Break("Fenced", "commit {} overwrote {} in object {}, having seen {}", entry.commit, before,
              object, replaced);
      if (sent.since != 0 && WasClaimedAgain(object, sent.since, entry.revision))
        Break("Fenced", "commit {} changed object {} under a claim that it had lost", entry.commit,
              object);
    }
  }

  void CheckEvent(const Event& event) {
    if (event.kind == Kind::kDone || event.kind == Kind::kRefused) return CheckAnswer(event);
    if (event.kind == Kind::kSent) return;
    if (event.revision > last_revision_ && !event.stamps.empty() && last_revision_ > 0)
      return Break("Durable", "revision {} was seen, and is gone", event.revision);
    for (const auto& [object, stamp] : event.stamps) {
      const int64_t right = StampAt(object, event.revision);
      if (stamp == right) continue;
      Break(event.kind == Kind::kMark ? "Gap-free"
            : stamp <= kAbsentStamp   ? "Intact"
                                      : "Atomic",
            "object {} read as {} at revision {}, where it was {}", object, stamp, event.revision,
            right);
    }
  }

 private:
  template <class... Arguments>
  void Break(const char* guarantee, fmt::format_string<Arguments...> format,
             Arguments&&... arguments) {
    violations_[guarantee].push_back(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  int64_t StampAt(int object, uint64_t revision) {
    const std::map<uint64_t, int64_t>& timeline = timelines_[object];
    const auto after = timeline.upper_bound(revision);
    return after == timeline.begin() ? kAbsentStamp : std::prev(after)->second;
  }

  // By a claim that was asked for after that time, and granted before that revision.
  bool WasClaimedAgain(int object, int64_t since, uint64_t revision) const {
    constexpr int kLookedAt = 200;
    auto claim = claims_.upper_bound(since);
    for (int i = 0; i < kLookedAt && claim != claims_.end(); ++i, ++claim) {
      if (claim->second->revision < revision && claim->second->stamps.contains(object)) return true;
    }
    return false;
  }

  // A commit that is sent again has several.
  void CheckAnswer(const Event& event) {
    const uint64_t applied = revisions_.contains(event.commit) ? revisions_.at(event.commit) : 0;
    if (event.revision == applied) return;
    if (applied == 0)
      return Break("Durable", "commit {} was acknowledged at revision {}, and is gone",
                   event.commit, event.revision);
    Break(
        "Once", "commit {} was applied at revision {}, and {}", event.commit, applied,
        event.kind == Kind::kRefused ? "refused" : fmt::format("answered with {}", event.revision));
  }

  Violations& violations_;
  std::map<int64_t, uint64_t> revisions_;  // by commit
  std::map<int, std::map<uint64_t, int64_t>> timelines_;
  uint64_t last_revision_ = 0;
  std::map<int64_t, const Event*> sent_;
  std::multimap<int64_t, const Event*> claims_;  // by when they were asked for
};

}  // namespace

void CheckProgress(const std::vector<Event>& events, std::chrono::seconds bound,
                   Violations& violations) {
  for (const Event& event : events) {
    const bool answers = event.kind == Kind::kDone || event.kind == Kind::kRefused;
    if (answers && std::chrono::nanoseconds(event.since) > bound) {
      violations["Bounded"].push_back(
          fmt::format("commit {} took {} ms", event.commit, event.since / 1'000'000));
    }
  }
}

void CheckEvents(const std::vector<Event>& events, const std::vector<Applied>& journal,
                 Violations& violations) {
  Checker checker(events, journal, violations);
  for (const Applied& entry : journal) checker.CheckEntry(entry);
  for (const Event& event : events) checker.CheckEvent(event);
}

}  // namespace worldkeep::stress
