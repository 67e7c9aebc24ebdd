#include "worldkeep/chunks/problem_sink.h"

#include <cstdio>

#include "worldkeep/codecs/internal/errors.h"
#include "worldkeep/codecs/internal/text.h"

namespace worldkeep {

void PrintProblem(const absl::Status& problem) {
  std::fprintf(stderr, "worldkeep: %s\n", Printable(MessageOf(problem)).c_str());
}

}  // namespace worldkeep
