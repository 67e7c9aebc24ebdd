#pragma once

namespace worldkeep::cli {

// From now on the calling thread takes only the processor time that the games leave over.
void YieldToGames();

}  // namespace worldkeep::cli
