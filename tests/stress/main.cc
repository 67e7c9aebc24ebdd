#include <iostream>

#include "tests/stress/client.h"
#include "tests/stress/run.h"
#include "util/errors.h"
#include "util/text.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep::stress {
namespace {

constexpr const char* kUsage = R"(Usage: worldkeep-stress [--seed N] [--rounds N] [--only FAULT]
         [--memory MIB] [--progress SECONDS] [--program FILE]
         [--engine URI [--step-down COMMAND]]
Runs a service and three clients, with one of these in each round: kills, power_losses, stops,
pauses, client_kills, client_pauses, cuts, bad_clients, clock_jumps. With an engine it runs two
nodes, strikes the leader, and has step_downs for power_losses. Prints what breaks each
guarantee, as JSON.
)";

std::optional<Options> Parse(const std::vector<std::string>& words) {
  Options options{std::filesystem::canonical("/proc/self/exe").replace_filename("worldkeep")};
  const std::map<std::string, uint64_t*> numbers = {{"--seed", &options.seed},
                                                    {"--rounds", &options.rounds},
                                                    {"--memory", &options.memory_mib},
                                                    {"--progress", &options.progress}};
  const std::map<std::string, std::string*> texts = {{"--only", &options.only},
                                                     {"--engine", &options.engine},
                                                     {"--step-down", &options.step_down}};
  if (words.size() % 2 != 0) return std::nullopt;
  for (size_t i = 0; i < words.size(); i += 2) {
    const std::optional<uint64_t> number = ParseInteger<uint64_t>(words[i + 1]);
    if (words[i] == "--program") {
      options.program = words[i + 1];
    } else if (texts.contains(words[i])) {
      *texts.at(words[i]) = words[i + 1];
    } else if (numbers.contains(words[i]) && number) {
      *numbers.at(words[i]) = *number;
    } else {
      return std::nullopt;
    }
  }
  return options;
}

absl::StatusOr<int> Main(const std::vector<std::string>& words) {
  constexpr size_t kListed = 3;
  if (words.size() == 5 && words[0] == "client")
    return RunClient(words[1], std::stoll(words[2]), std::stoull(words[3]), words[4]);
  const std::optional<Options> options = Parse(words);
  if (!options) {
    std::cerr << kUsage;
    return 2;
  }
  WK_ASSIGN_OR_RETURN(Report report, Run(*options));
  Document counts;
  for (const auto& [name, count] : report.counts) counts.Append(name, static_cast<int32_t>(count));
  Document violations;
  for (const char* name :
       {"Durable", "Atomic", "Once", "Fenced", "Gap-free", "Intact", "Lossless", "Bounded"}) {
    Array first;
    for (size_t i = 0;
         report.violations.contains(name) && i < std::min(kListed, report.violations[name].size());
         ++i)
      first.emplace_back(Printable(report.violations[name][i]));
    violations.Append(name, std::move(first));
  }
  std::cout << ToJson({{"counts", counts}, {"violations", violations}}).value() << '\n';
  return report.violations.empty() ? 0 : 1;
}

}  // namespace

}  // namespace worldkeep::stress

int main(int argc, char** argv) {
  try {
    const absl::StatusOr<int> status = worldkeep::stress::Main({argv + 1, argv + argc});
    if (status.ok()) return *status;
    std::cerr << "worldkeep-stress: " << status.status().message() << '\n';
  } catch (const std::exception& error) {
    std::cerr << "worldkeep-stress: " << error.what() << '\n';
  }
  return 1;
}
