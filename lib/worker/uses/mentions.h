// Where does the project's own code in this unit name a member, a global or a function?
#pragma once

#include "worker/frontend/find.h"
#include "worker/uses/elements.h"

namespace corosize {

struct Mention {
  const clang::FunctionDecl* function = nullptr;
  const clang::Expr* expr = nullptr;
};

/// For `delete this`, the class of the object. Otherwise null.
const clang::CXXRecordDecl* selfDeletedBy(const clang::Stmt* stmt);

/// It reads the unit when it is first asked.
class Mentions {
 public:
  Mentions(const Definitions& definitions, Callees& callees) : definitions_(definitions), callees_(callees) {}

  llvm::ArrayRef<Mention> of(const clang::ValueDecl& named) { return find(index().named, named.getCanonicalDecl()); }

  /// The calls of objects of this class, such as a std::function.
  llvm::ArrayRef<Mention> callsOf(const clang::CXXRecordDecl& record) {
    return find(index().named, record.getCanonicalDecl());
  }

  /// Those that may run while the container's owner is in use, which leaves out its constructors and its destructor.
  llvm::ArrayRef<Change> changesOf(const Place& container) { return find(index().changes, container); }

  /// Whether objects of this class end when their last owner lets go.
  bool isCounted(const clang::CXXRecordDecl& record);

  /// One that destroys objects of this class as it removes them, or null.
  const Change* endOf(const clang::CXXRecordDecl& record);

  /// Whether it runs only before its object is in use, or after: a constructor, or what only those call.
  bool isSetUp(const clang::FunctionDecl& function, unsigned depth = 0);

 private:
  struct Index {
    std::map<const clang::Decl*, std::vector<Mention>> named;
    std::map<Place, std::vector<Change>> changes;
    llvm::DenseSet<const clang::Decl*> classes;  ///< Those of all values.
    llvm::DenseSet<const clang::Decl*> counted;
  };

  template <class Key, class Value>
  static llvm::ArrayRef<Value> find(const std::map<Key, std::vector<Value>>& map,
                                    const std::type_identity_t<Key>& key) {
    return map.contains(key) ? llvm::ArrayRef(map.at(key)) : llvm::ArrayRef<Value>();
  }

  const Index& index();
  void add(const clang::Expr& expr, const clang::FunctionDecl& function);

  const Definitions& definitions_;
  Callees& callees_;
  std::optional<Index> index_;
};

}  // namespace corosize
