#include "tests/stress/event.h"

#include <fstream>
#include <sstream>

namespace worldkeep::stress {

std::vector<Address> AllObjects() {
  std::vector<Address> all(kObjects);
  for (int i = 0; i < kObjects; ++i)
    all[i] = i < kColumns ? Address::Column(kWorld, {i, 0})
                          : Address::Player({1, static_cast<uint64_t>(i)});
  return all;
}

std::string Event::ToLine() const {
  std::ostringstream line;
  line << static_cast<char>(kind) << ' ' << commit << ' ' << revision << ' ' << since;
  for (const auto& [object, stamp] : stamps) line << ' ' << object << ' ' << stamp;
  return line.str() + '\n';
}

std::vector<Event> Event::ReadAll(const std::filesystem::path& log) {
  std::vector<Event> events;
  std::ifstream file(log);
  for (std::string line; std::getline(file, line) && !file.eof();) {
    Event& event = events.emplace_back(Event{Kind{line.at(0)}});
    std::istringstream words(line.substr(1));
    words >> event.commit >> event.revision >> event.since;
    for (int object = 0; words >> object;) words >> event.stamps[object];
  }
  return events;
}

}  // namespace worldkeep::stress
