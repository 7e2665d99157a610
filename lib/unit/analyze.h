// One unit, from its command to its coroutines. The whole pipeline is here:
//
//   parse -+-> source facts ----------------------+-> join -> Coroutine -> proposals
//          +-> layouts (our LLVM, or its compiler) +
#pragma once

#include "model/report.h"
#include "project/files.h"
#include "project/inputs.h"
#include "project/unit.h"

namespace corosize {

/// Call it in a worker: it leaks the syntax tree, sets LLVM's options, and may crash with the compiler.
/// Chains are left empty, since they cross units.
llvm::Expected<Report> analyzeUnit(const Unit& unit, const std::string& root, const Overlay& overlay, Inputs& inputs);

}  // namespace corosize
