// What the standard library's types own and keep, going by their names and template arguments.
#pragma once

#include <optional>

#include "source/syntax.h"

namespace corosize {

using Types = llvm::SmallVector<clang::QualType, 4>;

/// Whether `name` is one of the words of `list`, which starts and ends with a space.
bool listed(llvm::StringRef list, llvm::StringRef name);

/// The types among a class's template arguments; none for null.
Types templateTypes(const clang::CXXRecordDecl* record);

/// Those of a function and of the class that it is a member of, if any.
Types instantiatedWith(const clang::FunctionDecl& callee, const clang::CXXRecordDecl* owner);

/// The type of argument `index` as the callee sees it, with the object as a pointer.
clang::QualType parameterType(const Invocation& call, unsigned index);

/// Whether this standard class or function keeps what it is given, or runs unknown code with it.
bool keeps(const clang::NamedDecl* decl);

/// For a class that owns all that it points to (a string, a container, a stream), the types that it stores.
std::optional<Types> ownedElements(const clang::CXXRecordDecl& record);

/// Whether destroying a value of this type does nothing but free memory.
bool destructorOnlyFrees(clang::QualType type);

}  // namespace corosize
