#include "worldkeep/chunks/problem_sink.h"

#include <cstdio>

#include "util/errors.h"
#include "util/text.h"

namespace worldkeep {

void PrintProblem(const absl::Status& problem) {
  std::fprintf(stderr, "worldkeep: %s\n", Printable(MessageOf(problem)).c_str());
}

}  // namespace worldkeep
