// A million entities in our store, in EnTT and in plain arrays.
#include <map>

#include "bench/benchmarks.h"
#include "bench/ecs_workload.h"
#include "util/errors.h"

namespace worldkeep::bench {
namespace {

constexpr int kEcsRounds = 9;
constexpr int kPasses = 10;  // of each loop, in a round

using Times = std::map<std::string, std::map<std::string, std::vector<double>>>;

struct Arrays {
  [[gnu::noinline]] void Move() {
    for (size_t i = 0; i < positions.size(); ++i) kMove(positions[i], velocities[i]);
  }

  std::vector<Position> positions{kEntities};
  std::vector<Velocity> velocities{kEntities};
};

// What a contender has done, so that one that did less is found out.
struct Work {
  int marked = 0;
  int still_marked = 0;
  int in_first_column = 0;
  int64_t checksum = 0;

  friend bool operator==(const Work&, const Work&) = default;
};

int64_t Iterate(const std::string& name, const std::unique_ptr<Contender>& contender,
                Times& samples) {
  contender->CreateMixed();
  for (int pass = 0; pass < 2 * kPasses; ++pass)
    samples["iterate"][name].push_back(Milliseconds([&] { contender->RunSevenSystems(); }));
  return contender->Checksum();
}

Work Measure(const std::string& name, std::unique_ptr<Contender> (*make)(bool), Times& samples) {
  Work work;
  std::unique_ptr<Contender> contender = make(false);
  samples["create"][name].push_back(Milliseconds([&] { contender->Create(); }));
  if (name == "worldkeep") {
    Arrays arrays;
    for (int pass = 0; pass < kPasses; ++pass) {
      samples["one_system"][name].push_back(Milliseconds([&] { contender->Move(); }));
      samples["one_system"]["arrays"].push_back(Milliseconds([&] { arrays.Move(); }));
    }
  }
  const double adding = Milliseconds([&] { contender->AddMarks(); });
  work.marked = contender->CountMarks();
  samples["add_remove"][name].push_back(adding + Milliseconds([&] { contender->RemoveMarks(); }));
  work.still_marked = contender->CountMarks();
  contender = make(false);
  samples["create_saved"][name].push_back(Milliseconds([&] { contender->CreateSaved(); }));
  work.in_first_column = contender->CountInFirstColumn();
  contender = make(false);
  work.checksum = Iterate(name, contender, samples);
  return work;
}

}  // namespace

absl::StatusOr<Document> Ecs(const Options& options) {
  const bool has_entt = NewEntt() != nullptr;
  Times samples;
  for (int round = 0; round < kEcsRounds; ++round) {
    const Work ours = Measure("worldkeep", NewWorldkeep, samples);
    const std::unique_ptr<Contender> slow = NewWorldkeep(true);
    samples["create"]["worldkeep_from_holders"].push_back(Milliseconds([&] { slow->Create(); }));
    slow->AddMarks();
    if (ours.checksum == 0 || ours.marked != kEntities || slow->CountMarks() != kEntities ||
        (has_entt && (Measure("entt", NewEntt, samples) != ours ||
                      Iterate("entt_groups", NewEntt(true), samples) != ours.checksum)))
      return FailedPrecondition("the contenders did not do the same work");
  }

  Document figures;
  for (const auto& [task, by_contender] : samples) {
    Document row;
    for (const auto& [name, times] : by_contender) row.Append(name, Summary(times));
    figures.Append(task, std::move(row));
  }
  const auto ratio = [&](const char* task, const char* theirs, const char* ours = "worldkeep") {
    return Median(samples[task][ours]) / Median(samples[task][theirs]);
  };
  Document ratios = {{"iterate_vs_arrays", ratio("one_system", "arrays")}};
  if (has_entt) {
    ratios.Append("iterate_vs_entt",
                  std::max(ratio("iterate", "entt"), ratio("iterate", "entt_groups")));
    for (const char* task : {"add_remove", "create", "create_saved"})
      ratios.Append(fmt::format("{}_vs_entt", task), ratio(task, "entt"));
    ratios.Append("create_from_holders_vs_entt", ratio("create", "entt", "worldkeep_from_holders"));
  }
  WK_ASSIGN_OR_RETURN(Document particles, ParticleTicks());
  WK_ASSIGN_OR_RETURN(Document autosave, AutosavePause(options));
  return Document{{"entities", kEntities},
                  {"entt", has_entt ? "installed" : "not installed"},
                  {"milliseconds", std::move(figures)},
                  {"particles", std::move(particles)},
                  {"autosave", std::move(autosave)},
                  {"ratios", std::move(ratios)}};
}

}  // namespace worldkeep::bench
