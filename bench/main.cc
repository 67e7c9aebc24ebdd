#include <CLI/CLI.hpp>

#include <iostream>
#include <map>

#include "bench/benchmarks.h"
#include "util/errors.h"
#include "worldkeep/codecs/json.h"

namespace worldkeep::bench {
namespace {

void PrintFields(const Document& document, int indent) {
  for (const auto& [key, value] : document.fields()) {
    std::cout << fmt::format("{:{}}{:<{}}", "", indent, key, 40 - indent);
    if (const auto* number = value.As<double>()) std::cout << fmt::format("{:.3f}", *number);
    if (const auto* number = value.As<int32_t>()) std::cout << *number;
    if (const auto* text = value.As<std::string>()) std::cout << *text;
    std::cout << '\n';
    if (const auto* inner = value.As<Document>()) PrintFields(*inner, indent + 2);
  }
}

int Run(int argc, char** argv) {
  const std::map<std::string, absl::StatusOr<Document> (*)(const Options&)> benchmarks = {
      {"admin", Admin},     {"backup", Backup}, {"cluster", Cluster},
      {"console", Console}, {"ecs", Ecs},       {"flight", Flight},
      {"live", Live},       {"load", Load},     {"luanti", Luanti},
      {"memory", Memory},   {"save", Save},     {"scale", Scale},
      {"size", Size},       {"world", Game},    {"neighbours", Neighbours}};
  std::string name;
  std::string saves;
  Options options{std::filesystem::canonical("/proc/self/exe").replace_filename("worldkeep"), {}};
  bool json = false;
  CLI::App app("Measures worldkeep. docs/performance.md describes each benchmark.");
  app.add_option("NAME", name)->required()->check(CLI::IsMember(benchmarks));
  app.add_option("--saves", saves,
                 "A Hytale save, or a folder of them; default: generated terrain");
  app.add_option("--engine", options.engine,
                 "For `cluster`: the address of an empty database, which it fills")
      ->envname("WORLDKEEP_TEST_MONGODB");
  app.add_option("--only", options.only, "For `neighbours`: these kinds of bad client alone");
  app.add_flag("--json", json, "Print one JSON document");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  if (!saves.empty()) options.saves = saves;
  const absl::StatusOr<Document> result = benchmarks.at(name)(options);
  if (!result.ok()) {
    std::cerr << "worldkeep-bench: " << result.status().message() << '\n';
    return 1;
  }
  if (json) {
    std::cout << ToJson(*result).value() << '\n';
  } else {
    PrintFields(*result, 0);
  }
  return 0;
}

}  // namespace
}  // namespace worldkeep::bench

int main(int argc, char** argv) {
  try {
    return worldkeep::bench::Run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "worldkeep-bench: " << error.what() << '\n';
    return 1;
  }
}
