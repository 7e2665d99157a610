// C++ names as people can read them.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace corosize {

/// Shortens a function's name towards `width` bytes, giving up what tells least first: nested template arguments,
/// namespaces in arguments, all template arguments, parameters, outer namespaces, then the class. Its own name stays
/// whole, even if that is wider.
std::string shorten(llvm::StringRef name, std::size_t width);

/// The same for a type or an expression, which at last is cut, and so always fits.
std::string abridge(llvm::StringRef words, std::size_t width);

/// A function's name in a list. However short it gets, it keeps its class, and the words by which it differs from the
/// others: "upload<...chunked...>" beside "upload<...multipart...>".
struct ListedName {
  std::string whole;
  std::vector<unsigned> kept;  ///< Indices of its tokens.

  std::string within(std::size_t width) const;
};
std::vector<ListedName> tellApart(llvm::ArrayRef<llvm::StringRef> names);

/// Whether shortening `name` could give `shortened`.
bool shortensTo(llvm::StringRef name, llvm::StringRef shortened);

/// "ns::Server<int>::serve(Socket) const" gives "ns::Server::serve".
std::string bareName(llvm::StringRef name);

/// Functions for a sentence: "`a`, `b`, `c` and 4 more".
std::string someOf(llvm::ArrayRef<std::string> names);

/// "1 frame", "2 frames".
std::string counted(std::size_t count, llvm::StringRef noun);

}  // namespace corosize
