// A coroutine's calls as people think of them: from one coroutine to the next, with no plain function between.
//
//   Task get() { return std::invoke(fetch); }      serve -> fetch, via get, on two lines
//   Task serve() { co_await get(); co_await get(); }
#pragma once

#include "chain/graph.h"

namespace corosize {

struct Link {
  const Call* written = nullptr;
  Step step;                              ///< Its callee is a coroutine.
  const AwaitGraph::Node* via = nullptr;  ///< The first plain function on the way.
  std::vector<unsigned> lines;            ///< Of all the caller's calls that lead there, `written` first.
  Bytes bytes = 0;                        ///< What it adds to the peak,
  std::uint64_t alive = 1;                ///< with this many frames.
  bool runs = true;                       ///< Otherwise it waits to be started, and has no callees yet.
  Bytes peak = 0;                         ///< Of one of them, as far as that counts here.

  /// Otherwise it is idle, or closes a recursion, and its own worst path is no part of the caller's.
  bool isWhole() const { return peak == step.callee->chain.peakBytes; }
};

struct Links {
  std::vector<Link> worst;   ///< Those that are alive at the peak, the largest first.
  std::vector<Link> others;  ///< To other coroutines, the highest peak first.
};

Links linksOf(const AwaitGraph::Node& node);

}  // namespace corosize
