// What the standard library's types own and can run, going by their names and template arguments.
#pragma once

#include "worker/frontend/syntax.h"

namespace corosize {

using Types = llvm::SmallVector<clang::QualType, 4>;

/// Whether `name` is one of the words of `list`, which starts and ends with a space.
bool listed(llvm::StringRef list, llvm::StringRef name);

/// The types among a class's template arguments; none for null.
Types templateTypes(const clang::CXXRecordDecl* record);

/// Standard, and not the program's own specialisation of std::hash or the like.
bool isFromLibrary(const clang::Decl& decl);

/// Whether the members of this class are judged by library.h, and never followed.
bool hasEntries(const clang::CXXRecordDecl& record);

bool isStream(const clang::CXXRecordDecl* record);

/// For a class that owns all that it points to (a string, a container, a stream), the types that it stores.
std::optional<Types> ownedElements(const clang::CXXRecordDecl& record);

/// A unique_ptr to void, or to a class of which it may hold a derived one.
bool ownsUnknownType(const clang::CXXRecordDecl& record);

/// Whether a container can copy, compare and destroy such values without running code of the program's.
bool isInertElement(clang::QualType type);

/// The same for an argument, from which elements may be made, also through a pointer or an iterator.
bool isInertArgument(clang::QualType type);

/// Whether a class or enumeration of the program's occurs in the type.
bool namesOwnType(clang::QualType type);

/// Whether destroying a value of this type does nothing but free memory.
bool destructorOnlyFrees(clang::QualType type);

/// Whether making, moving and destroying a value of this type runs no code of the program's.
bool isPlain(clang::QualType type);

/// Whether the class or a base has an `operator new` or `operator delete`.
bool hasOwnAllocator(const clang::CXXRecordDecl* record);

}  // namespace corosize
