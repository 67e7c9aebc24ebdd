// Named places at which a test program can plant a bug, to show that the tests would catch it.
#pragma once

#include <string_view>

namespace worldkeep {

// Does nothing. It is a weak symbol, which tests/stress/planted.cc replaces with one that may
// change `subject`. The name says what type that has.
void FaultPoint(std::string_view name, void* subject);

}  // namespace worldkeep
