// Goes before Cap'n Proto's headers.
#pragma once

// Before 0.10 the headers use a comparison that Clang's C++20 finds only if it is declared first.
#if defined(__clang__) && WORLDKEEP_OLD_CAPNP
namespace kj {
class StringPtr;
bool operator==(const char* a, const StringPtr& b);
bool operator!=(const char* a, const StringPtr& b);
}  // namespace kj

#include <kj/string.h>

inline bool kj::operator==(const char* a, const StringPtr& b) { return b == StringPtr(a); }
inline bool kj::operator!=(const char* a, const StringPtr& b) { return !(b == StringPtr(a)); }
#endif
