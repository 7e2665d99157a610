// Collects what `corosize tune` can try in one unit, from the types that its frames hold.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringSet.h>

#include "worker/frame/join.h"
#include "worker/knobs/macro.h"
#include "worker/lifetime/objects.h"
#include "worker/uses/callees.h"

namespace corosize {

class KnobFinder {
 public:
  KnobFinder(Callees& callees, clang::Preprocessor& preprocessor, FrameModel model)
      : naming_(callees.naming), callees_(callees), model_(model), macros_(naming_, preprocessor) {}

  void noteFrame(const Body& body, llvm::ArrayRef<Placement> placements);

  /// For a plain function whose locals have been inlined into a frame.
  void noteInlined(const clang::FunctionDecl& function);

  void addTo(Report& report, const std::string& unit);

 private:
  void noteObject(const Object& object);
  void noteParts(clang::QualType type, bool isMachinery);
  void noteMachinery(clang::QualType type);
  void noteTask(const Body& body);

  const Naming& naming_;
  Callees& callees_;
  FrameModel model_;
  MacroFinder macros_;
  llvm::DenseSet<const clang::Decl*> seen_;
  llvm::MapVector<const clang::CXXRecordDecl*, Knob> orders_;
  llvm::MapVector<const clang::CXXRecordDecl*, Knob> tasks_;
  llvm::DenseSet<const clang::CXXRecordDecl*> awaited_;
  llvm::MapVector<const clang::CXXRecordDecl*, Anatomy> anatomies_;
};

}  // namespace corosize
