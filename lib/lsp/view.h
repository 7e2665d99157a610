// What an editor shows of one file. It is worked out with the analysis, so that a request only looks it up.
#pragma once

#include "analyzer/analyzer.h"
#include "lsp/text.h"

namespace corosize {

struct View {
  using Range = llvm::lsp::Range;

  struct Hint {
    Position position;
    std::string label;
  };
  struct Hover {
    Range range;
    std::string words;
  };
  struct Action {
    std::string title;
    bool isSafe = false;
    std::vector<llvm::lsp::TextEdit> edits;
  };
  struct Diagnostic {
    Range range;
    Range scope;  ///< On these lines its actions are offered.
    std::string rule;
    std::string message;
    std::vector<llvm::lsp::DiagnosticRelatedInformation> notes;
    std::vector<Action> actions;
  };

  Text text;  ///< What was analysed.
  std::vector<Hint> hints;
  std::vector<Hover> hovers;  ///< The first that fits is meant.
  std::vector<Diagnostic> diagnostics;
};

/// `analyzer` has checked a unit in which the file at `path` has these `contents`.
View viewOf(const std::string& path, std::string contents, const Analyzer& analyzer);

}  // namespace corosize
