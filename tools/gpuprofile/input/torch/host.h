// Where each thread of the host is, while a trace is gone through in the order of time.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "input/torch/stack_trie.h"
#include "input/torch/trace.h"

namespace gpuprofile::tool::torch {

class Host {
 public:
  /// Further ones are left out, as are their spans.
  static constexpr size_t max_threads = 4096;
  static constexpr size_t max_open_ranges = 128;
  static constexpr size_t max_open_functions = 1024;

  explicit Host(StackTrie& stacks) : stacks_(stacks) {}

  /// Never back in time.
  void move_to(int64_t time_ns) { now_ns_ = time_ns; }

  // Each span begins now.
  void enter_function(const Span& span);
  void enter_range(const Span& span, std::string name);
  void note_launch(int64_t thread);

  /// It lasts until the next call to any of these.
  RangePath ranges_of(int64_t thread);
  /// As docs/lines.md has it: backward work gets the stack of its forward operator.
  StackNode stack_of(int64_t thread);
  /// The latest threads to have launched from Python code of their own, newest last.
  const std::vector<int64_t>& launchers() const { return launchers_; }

 private:
  struct OpenFunction {
    int64_t start_ns = 0;
    int64_t end_ns = 0;
    TextId name{};
  };
  struct OpenRange {
    int64_t start_ns = 0;
    int64_t end_ns = 0;
    std::string name;
    /// For backward work, the stack of its forward operator.
    StackNode forward{};
  };
  struct Thread {
    std::vector<OpenFunction> functions;
    std::vector<OpenRange> ranges;

    /// All its Python code, if it has any, was called by PyTorch's autograd engine.
    bool works_for_another() const;
  };

  /// Without the spans that have ended.
  Thread& current(int64_t thread);
  StackNode with_functions(StackNode outer, const Thread& thread, int64_t since_ns);
  void remember_forward(const Span& span);
  StackNode forward_of(const Span& backward);

  StackTrie& stacks_;
  int64_t now_ns_ = 0;
  std::map<int64_t, Thread> threads_;
  Thread left_out_;
  std::vector<int64_t> launchers_;
  std::vector<std::string_view> path_;

  /// By sequence number and thread, since each thread counts for itself.
  using Forwards = std::map<std::pair<int64_t, int64_t>, StackNode>;
  Forwards forwards_;
  std::deque<Forwards::iterator> oldest_forwards_;
  /// PyTorch's own number for each thread, as far as that has come to light.
  std::map<int64_t, int64_t> forward_numbers_;
};

}  // namespace gpuprofile::tool::torch
