// [[clang::coro_await_elidable]] on a task type: put on where that is safe, and taken off where it is on.
#pragma once

#include <clang/AST/Decl.h>

#include "model/knob.h"
#include "worker/frontend/naming.h"
#include "worker/uses/callees.h"

namespace corosize {

/// For the class that `coroutine` returns. Specialisations of one template give knobs of one name and place.
Knob attributeKnob(const clang::FunctionDecl& coroutine, Callees& callees);

}  // namespace corosize
