#include <array>
#include <map>

#include "cli/commands/commands.h"
#include "compare/object_diff.h"
#include "compare/scope_walk.h"

namespace worldkeep::cli {
namespace {

struct DiffFlags : CommonFlags, ScopeFlags {
  std::optional<When> from;
  std::optional<When> to;
  size_t limit = 10;
};

// Beyond so many objects it only counts.
constexpr size_t kMaxListed = 10'000;

class Differences {
 public:
  explicit Differences(size_t details) : details_(details) {}

  void Add(const StoredObject& then, const StoredObject& now) {
    const auto found = DiffObject(then, now, objects_.size() < kMaxListed ? details_ : 0);
    if (!found.ok()) result_.left_out.push_back(MessageOf(found.status()));
    if (!found.ok() || !*found) return;
    const ObjectDiff& diff = **found;
    unread_.Add(now.address, diff.unread);
    ++effects_[diff.effect];
    for (const auto& [what, count] : diff.counts) counts_[what] += count;
    if (objects_.size() == kMaxListed) return;
    std::string line = fmt::format("{:<7}  {}", NameOf(diff.effect), PlaceOf(now.address));
    for (const auto& [what, count] : diff.counts)
      line += fmt::format("; {} {}", what, Grouped(count));
    result_.lines.push_back(line);
    for (const std::string& detail : diff.details) result_.lines.push_back("    " + detail);
    Document object = JsonOf(now.address);
    object.Append("effect", NameOf(diff.effect));
    object.Append("counts", JsonOf(diff.counts));
    object.Append("details", Texts(diff.details));
    objects_.emplace_back(std::move(object));
  }

  std::vector<std::string>& gaps() { return result_.left_out; }

  CommandResult Finish(const Point& from, const Point& to) {
    Rows rows = {{"from", DescribePoint(from)}, {"to", DescribePoint(to)}};
    result_.json = {{"from_revision", Count(from.revision.number)},
                    {"to_revision", Count(to.revision.number)}};
    for (const Effect effect : {Effect::kAdded, Effect::kChanged, Effect::kRemoved}) {
      result_.json.Append(NameOf(effect), Count(effects_[effect]));
      rows.emplace_back(NameOf(effect), Grouped(effects_[effect]));
    }
    for (const auto& [what, count] : counts_) rows.emplace_back("  " + what, Grouped(count));
    if (objects_.size() == kMaxListed)
      result_.notes.push_back(fmt::format(
          "only the first {} objects are listed; the totals are of all", Grouped(kMaxListed)));
    std::ranges::copy(unread_.Lines(kAnyContents), std::back_inserter(result_.left_out));
    result_.json.Append("counts", JsonOf(counts_));
    result_.json.Append("objects", std::move(objects_));
    for (std::string& line : Aligned(rows)) result_.lines.push_back(std::move(line));
    return std::move(result_);
  }

 private:
  size_t details_;
  CommandResult result_;
  Array objects_;
  std::map<Effect, uint64_t> effects_;
  Counts counts_;
  UnreadTally unread_;
};

absl::StatusOr<CommandResult> RunDiff(const DiffFlags& flags, RemoteStore& store) {
  WK_ASSIGN_OR_RETURN(const Scope scope, ChooseScope(store, flags));
  WK_ASSIGN_OR_RETURN(const auto from, PastReader::Open(store, *flags.from, scope));
  // The present as it is, even amid a job.
  WK_ASSIGN_OR_RETURN(const Point end, store.Resolve({flags.to.value_or(When()), scope}));
  WK_ASSIGN_OR_RETURN(const auto to, PastReader::Open(store, When(end.revision.number), scope));
  WK_ASSIGN_OR_RETURN(const UniverseInfo now, to->Describe());
  Differences differences(flags.limit);
  differences.gaps() = from->FollowRenames(now, scope);
  WK_ASSIGN_OR_RETURN(const UniverseInfo then, from->Describe());

  std::vector<std::string> worlds = scope.WorldsOf(then, differences.gaps());
  std::vector<std::string> groups = scope.GroupsOf(then);
  std::ranges::copy(scope.WorldsOf(now, differences.gaps()), std::back_inserter(worlds));
  std::ranges::copy(scope.GroupsOf(now), std::back_inserter(groups));
  if (!scope.world.empty() && worlds.empty())
    return FailedPrecondition("neither point has a world \"{}\"", scope.world);
  std::erase_if(worlds, [&](const std::string& name) {
    const std::array sides = {then.FindWorld(name), now.FindWorld(name)};
    return scope.is_everything() && std::ranges::any_of(sides, [](const WorldInfo* world) {
             return world != nullptr && !world->unreadable.empty();
           });
  });
  for (const ScopePart& part : PartsOf(scope, worlds, groups)) {
    WK_RETURN_IF_ERROR(LoadDiffering(IfItHas(from.get(), then, part), IfItHas(to.get(), now, part),
                                     part, differences.gaps(),
                                     [&](const StoredObject& a, const StoredObject& b) {
                                       differences.Add(a, b);
                                       return absl::OkStatus();
                                     }));
  }
  return differences.Finish(from->point(), to->point());
}

}  // namespace

void DeclareDiff(const Command& program) {
  auto [command, flags] = program.Add("diff", RunDiff, "Show what differs between two points",
                                      "diff 2h --area 0,0,99,99");
  command.Point("FROM", flags.from, "The earlier point: a revision, a snapshot, a time or an age")
      .Point("[TO]", flags.to, "The later point (default now)")
      .Scope(flags, "Only this world")
      .Limit(flags.limit, 0, "The differences to list for each object (default 10)");
}

}  // namespace worldkeep::cli
