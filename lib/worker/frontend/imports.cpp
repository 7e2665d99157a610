#include "worker/frontend/imports.h"

#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Frontend/FrontendActions.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "project/modules.h"
#include "worker/frontend/parse.h"

namespace corosize {

namespace vfs = llvm::vfs;

class Imports::Files : public vfs::ProxyFileSystem {
 public:
  Files(llvm::IntrusiveRefCntPtr<vfs::FileSystem> files, Imports& imports)
      : ProxyFileSystem(std::move(files)), imports_(imports) {}

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override { return holderOf(path.str()).status(path); }
  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    return holderOf(path.str()).openFileForRead(path);
  }

 private:
  vfs::FileSystem& holderOf(const std::string& path) {
    if (!isUnder(path, imports_.directory())) return getUnderlyingFS();
    imports_.provide(path);
    return *vfs::getRealFileSystem();
  }

  Imports& imports_;
};

llvm::IntrusiveRefCntPtr<vfs::FileSystem> Imports::over(llvm::IntrusiveRefCntPtr<vfs::FileSystem> files) {
  return llvm::makeIntrusiveRefCnt<Files>(std::move(files), *this);
}

void Imports::provide(llvm::StringRef path) {
  std::string name = llvm::sys::path::stem(path).str();
  llvm::replace(name, '-', ':');
  // A module that is asked for again while it is compiled imports itself, and is then not found.
  if (!path.ends_with(".pcm") || !asked_.insert(name).second) return;
  std::optional<Unit> source = sourceOfModule(name, build_.unit);
  if (!source) return;
  if (llvm::Error error = compile(*source)) {
    const std::string words = llvm::toString(std::move(error));
    if (problem_.empty()) problem_ = text("it imports {0} from {1}, and {2}", name, source->name, words);
  } else if (llvm::none_of(build_.imported, [&](const Unit& known) { return known.importedAs == name; })) {
    build_.imported.push_back(std::move(*source));
  }
}

llvm::Error Imports::compile(const Unit& source) {
  if (!source.problem.empty()) return failure("{0}", source.problem);
  auto frontEnd = FrontEnd::create({source, build_.root, build_.overlay, build_.inputs, build_.imported},
                                   /*withWarnings=*/false, shared_from_this());
  if (!frontEnd) return frontEnd.takeError();
  frontEnd->invocation().getFrontendOpts().OutputFile = scratch_ / fileOfModule(source.importedAs);
  clang::GenerateModuleInterfaceAction action;
  return frontEnd->run(action);
}

}  // namespace corosize
