// Each target is a program that defines these two functions. It is linked with libFuzzer, or else
// with a plain loop of seeded damage.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

namespace worldkeep::fuzz {

// Valid inputs, which are generated.
std::vector<std::string> Seeds();

// Aborts on a finding. Returns whether the input was accepted.
bool Try(std::string_view input);

inline void Require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "does not hold: %s\n", what);
  std::abort();
}

// The first byte chooses among so many parsers.
inline size_t TakeChoice(std::string_view& input, size_t count) {
  const size_t choice = input.empty() ? 0 : static_cast<unsigned char>(input.front()) % count;
  input.remove_prefix(input.empty() ? 0 : 1);
  return choice;
}

inline std::string Choosing(size_t choice, std::string_view input) {
  return std::string(1, static_cast<char>(choice)).append(input);
}

}  // namespace worldkeep::fuzz
