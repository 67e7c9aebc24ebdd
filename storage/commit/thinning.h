// Which restore points outlast history.
#pragma once

#include "storage/commit/transaction.h"

namespace worldkeep {

// Pins those that are to stay, and lets go of the others, and of worlds that have been forgotten.
void ThinRestorePoints(Transaction& transaction);

}  // namespace worldkeep
