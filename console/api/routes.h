// What the page can ask for. Each function adds one part's routes, which keep what they need.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "console/api/visit.h"
#include "console/console.h"

namespace worldkeep::console {

using Answer = absl::StatusOr<Response>;
// By the method and the path beneath /api/: "GET worlds". Any thread may call them.
using Routes = std::map<std::string, std::function<Answer(Visit&)>>;

void AddWorlds(Routes& routes, const LooksOf& looks);
void AddTimeline(Routes& routes);
void AddCells(Routes& routes, const LooksOf& looks);
void AddPlayers(Routes& routes, const std::map<std::string, PlayerFile>& files);
void AddSearch(Routes& routes);
void AddRollbacks(Routes& routes);
void AddHealth(Routes& routes);

}  // namespace worldkeep::console
