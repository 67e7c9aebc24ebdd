#pragma once

#include <functional>

#include "worldkeep/codecs/document.h"

namespace worldkeep {

// Takes the events of the service's log. It runs on any thread, and must not block.
using EventSink = std::function<void(const Document&)>;

}  // namespace worldkeep
