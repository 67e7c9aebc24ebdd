// Gathers what changes during a tick, and makes the TickChanges of it once somebody asks.
#pragma once

#include "worldkeep/chunks/tick_changes.h"

namespace worldkeep {

class TickRecorder {
 public:
  // To add to. Its lists may have repeats, and need no order.
  TickChanges& next() { return next_; }
  void Unloaded(ColumnPos position);

  void EndTick();
  const TickChanges& last();

 private:
  TickChanges next_;
  TickChanges last_;
  bool last_normalized_ = true;
};

}  // namespace worldkeep
