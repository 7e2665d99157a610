// Turns the analyses of a function into plain values.
#pragma once

#include "source/facts.h"
#include "source/liveness.h"
#include "source/naming.h"

namespace corosize {

/// The analyses of one coroutine, which refer to the syntax tree.
struct Analysis {
  Analysis(const clang::FunctionDecl& coroutine, EffectTable& effects);
  Analysis(const Analysis&) = delete;

  Body body;
  ControlFlow control;
  PointerFlow flow;
  std::vector<Liveness> liveness;
};

/// The result's objects are in the order of `analysis.body.objects`.
SourceFrame describeFrame(const Analysis& analysis, const Naming& naming);

/// The objects of a plain function that has been inlined into a coroutine.
std::vector<SourceObject> describeLocals(const clang::FunctionDecl& function, const Naming& naming);

/// Its name and place, which a template has too.
Coroutine describeDeclaration(const clang::FunctionDecl& coroutine, const Naming& naming);

/// The parts of a Coroutine that need no analysis.
Coroutine describeCoroutine(const clang::FunctionDecl& coroutine, const Naming& naming);

/// "passed to `use` on :12, which may keep it"; "" if it does not escape.
std::string describeEscape(const Escape& escape, const Naming& naming);

}  // namespace corosize
