// Builds a visitor for std::visit from lambdas.
#pragma once

namespace worldkeep {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace worldkeep
