// Reads the fingerprints of model/fingerprint.h off a coroutine's syntax tree.
#pragma once

#include "model/fingerprint.h"
#include "worker/frontend/naming.h"
#include "worker/pointers/effects.h"
#include "worker/uses/callees.h"

namespace corosize {

/// They cover the lambdas in its body, and the coroutines that splits have made of it.
Fingerprints meaningOf(const clang::FunctionDecl& coroutine, Callees& callees, EffectTable& effects);

}  // namespace corosize
