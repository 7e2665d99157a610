// The order of a class's members that leaves no padding between them: the most strictly aligned first.
//
//   struct Op { bool done; void* next; int id; };    24 bytes
//   struct Op { void* next; int id; bool done; };    16 bytes
#pragma once

#include <clang/AST/DeclCXX.h>

#include "model/knob.h"
#include "worker/frontend/naming.h"

namespace corosize {

/// Its `hoped` is 0 if no order is better than the present one.
Knob orderKnob(const clang::CXXRecordDecl& record, const Naming& naming);

}  // namespace corosize
