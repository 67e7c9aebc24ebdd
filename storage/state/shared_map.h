// An ordered map whose copies share what they have in common: a copy takes constant time, and a
// change logarithmic. So each state can have a table of its own. Threads may share one that does
// not change. A change ends the iterators of that copy alone.
#pragma once

#include <algorithm>
#include <iterator>
#include <memory>
#include <utility>
#include <variant>
#include <vector>

namespace worldkeep {

template <class Key, class Mapped = std::monostate>
class SharedMap {
  struct Node;

 public:
  using Entry = std::pair<const Key, Mapped>;

  // It is a range too: that of the entries from its own on.
  class Iterator {
   public:
    const Entry& operator*() const { return *ahead_.back()->entry; }
    const Entry* operator->() const { return &**this; }
    Iterator& operator++() {
      const Node* node = ahead_.back()->right.get();
      for (ahead_.pop_back(); node != nullptr; node = node->left.get()) ahead_.push_back(node);
      return *this;
    }
    bool operator==(std::default_sentinel_t /*end*/) const { return ahead_.empty(); }

    Iterator begin() const { return *this; }
    std::default_sentinel_t end() const { return {}; }

   private:
    friend SharedMap;
    std::vector<const Node*> ahead_;
  };

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  Iterator begin() const {
    Iterator first;
    for (const Node* node = root_.get(); node != nullptr; node = node->left.get())
      first.ahead_.push_back(node);
    return first;
  }
  std::default_sentinel_t end() const { return {}; }

  // The entries whose keys are not below this one.
  Iterator From(const Key& key) const {
    Iterator first;
    for (const Node* node = root_.get(); node != nullptr;) {
      const bool below = node->entry->first < key;
      if (!below) first.ahead_.push_back(node);
      node = (below ? node->right : node->left).get();
    }
    return first;
  }

  // The last entry whose key is below this one. Null if there is none.
  const Entry* Below(const Key& key) const {
    const Entry* last = nullptr;
    for (const Node* node = root_.get(); node != nullptr;) {
      const bool below = node->entry->first < key;
      if (below) last = node->entry.get();
      node = (below ? node->right : node->left).get();
    }
    return last;
  }

  // Null if there is none.
  const Mapped* Find(const Key& key) const {
    for (const Node* node = root_.get(); node != nullptr;) {
      const auto order = key <=> node->entry->first;
      if (std::is_eq(order)) return &node->entry->second;
      node = (std::is_lt(order) ? node->left : node->right).get();
    }
    return nullptr;
  }

  void Put(Key key, Mapped mapped = {}) {
    if (Find(key) == nullptr) ++size_;
    root_ = With(root_, std::make_shared<const Entry>(std::move(key), std::move(mapped)));
  }

  void Erase(const Key& key) {
    if (Find(key) == nullptr) return;
    root_ = Without(root_, key);
    --size_;
  }

 private:
  using Tree = std::shared_ptr<const Node>;  // an AVL tree
  using Item = std::shared_ptr<const Entry>;

  struct Node {
    Tree left;
    Item entry;
    Tree right;
    int height;
  };

  static int Height(const Tree& tree) { return tree ? tree->height : 0; }

  static Tree Join(const Tree& left, const Item& entry, const Tree& right) {
    return std::make_shared<const Node>(
        Node{left, entry, right, std::max(Height(left), Height(right)) + 1});
  }

  // The heights of the two differ by two at most.
  static Tree Balance(const Tree& left, const Item& entry, const Tree& right) {
    if (Height(left) > Height(right) + 1) {
      const Tree& inner = left->right;
      if (Height(left->left) >= Height(inner))
        return Join(left->left, left->entry, Join(inner, entry, right));
      return Join(Join(left->left, left->entry, inner->left), inner->entry,
                  Join(inner->right, entry, right));
    }
    if (Height(right) > Height(left) + 1) {
      const Tree& inner = right->left;
      if (Height(right->right) >= Height(inner))
        return Join(Join(left, entry, inner), right->entry, right->right);
      return Join(Join(left, entry, inner->left), inner->entry,
                  Join(inner->right, right->entry, right->right));
    }
    return Join(left, entry, right);
  }

  static Tree With(const Tree& tree, const Item& entry) {
    if (!tree) return Join(nullptr, entry, nullptr);
    const auto order = entry->first <=> tree->entry->first;
    if (std::is_eq(order)) return Join(tree->left, entry, tree->right);
    return std::is_lt(order) ? Balance(With(tree->left, entry), tree->entry, tree->right)
                             : Balance(tree->left, tree->entry, With(tree->right, entry));
  }

  // The key is in the tree.
  static Tree Without(const Tree& tree, const Key& key) {
    const auto order = key <=> tree->entry->first;
    if (std::is_lt(order)) return Balance(Without(tree->left, key), tree->entry, tree->right);
    if (std::is_gt(order)) return Balance(tree->left, tree->entry, Without(tree->right, key));
    if (!tree->right) return tree->left;
    const Node* next = tree->right.get();
    while (next->left) next = next->left.get();
    return Balance(tree->left, next->entry, Without(tree->right, next->entry->first));
  }

  Tree root_;
  size_t size_ = 0;
};

}  // namespace worldkeep
