// Put it on the heap. The object lives as long as before, and each run of its declaration costs an allocation.
//
//   Parser parser(limits);   =>   const std::unique_ptr<Parser> parser_storage(new Parser(limits));
//                                 auto& parser = *parser_storage;
#pragma once

#include <llvm/Support/Error.h>

#include "fix/subject.h"

namespace corosize {

llvm::Expected<Variants> moveToHeap(const Subject& subject, unsigned object);

}  // namespace corosize
