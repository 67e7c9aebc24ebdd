// Rows of values under headings: a table for a person, and a list of documents in JSON.
#pragma once

#include <string>
#include <vector>

#include "cli/output/output.h"

namespace worldkeep::cli {

class Table {
 public:
  // The keys in JSON. One that ends in "bytes" is shown as a size.
  explicit Table(std::vector<std::string> keys) : keys_(std::move(keys)) {}

  void Add(Array row) { rows_.push_back(std::move(row)); }
  size_t size() const { return rows_.size(); }
  // With runs of digits in the order of their numbers.
  void SortByFirstText();

  // Numbers are aligned to the right, and a column that has only nulls, falses and empty lists is
  // left out.
  void AddTo(CommandResult& result) const;
  Array Json() const;
  // With the list under this key.
  CommandResult As(const std::string& key) const;
  // Of its one row, with a line for each value.
  CommandResult AsOne() const;

 private:
  std::vector<std::string> keys_;
  std::vector<Array> rows_;
};

}  // namespace worldkeep::cli
