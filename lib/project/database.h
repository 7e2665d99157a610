// From what the user typed to the units to analyse.
#pragma once

#include <llvm/Support/Error.h>

#include <optional>
#include <string>

#include "project/queries.h"
#include "project/unit.h"

namespace corosize {

struct ProjectRequest {
  const ParserQueries* parser = nullptr;  ///< Required.
  std::string buildDirectory;             ///< -p: a directory, or the database itself.
  Arguments files;                        ///< Sources, headers or directories. None means every unit.
  std::optional<Arguments> flags;         ///< What follows "--". With it, no database is read.
  Arguments extraArguments;
  std::string compiler;  ///< Overrides the database's.
  std::string root;      ///< By default the enclosing Git checkout, else the directory that holds all the sources.
  bool runCompiler = true;
};

/// The path of the one that is named, or else of the nearest.
llvm::Expected<std::string> findDatabase(const ProjectRequest& request);

llvm::Expected<Project> loadProject(const ProjectRequest& request);

/// The enclosing Git checkout or directory with a .corosize.yaml, or "".
std::string enclosingRoot(llvm::StringRef directory);

}  // namespace corosize
