#include "worker/analyze.h"

#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <llvm/Demangle/Demangle.h>

#include "binary/stack_usage.h"
#include "project/flags.h"
#include "support/error.h"
#include "worker/frame/elisions.h"
#include "worker/frame/join.h"
#include "worker/frame/measure.h"
#include "worker/frontend/comments.h"
#include "worker/frontend/counters.h"
#include "worker/frontend/parse.h"
#include "worker/knobs/finder.h"
#include "worker/layout/lower.h"
#include "worker/lifetime/describe.h"
#include "worker/lint/loans.h"
#include "worker/tasks/calls.h"
#include "worker/tweaks/child.h"
#include "worker/tweaks/meaning.h"
#include "worker/tweaks/propose.h"
#include "worker/uses/mentions.h"
#include "worker/whole.h"

namespace corosize {
namespace {

class UnitAction : public clang::ASTFrontendAction {
 public:
  UnitAction(const Job& job, const Build& build) : job_(job), unit_(job.unit), build_(build) {}

  Report report;

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler, llvm::StringRef) override {
    return lowering_.emplace(compiler).consumer(/*generates=*/lowers());
  }

  void ExecuteAction() override {
    ASTFrontendAction::ExecuteAction();
    if (!getCompilerInstance().getDiagnostics().hasErrorOccurred()) analyze(getCompilerInstance().getASTContext());
  }

  bool lowers() const { return unit_.compiler.family != Family::Gcc && job_.depth != Depth::Calls; }

  bool proposes() const { return job_.proposes || job_.purpose == Purpose::Trial; }

  FrameModel model() {
    if (unit_.compiler.family == Family::Gcc) return FrameModel::Gcc;
    return getCompilerInstance().getCodeGenOpts().OptimizationLevel == 0 ? FrameModel::ClangUnoptimized
                                                                         : FrameModel::ClangOptimized;
  }

  void analyze(const clang::ASTContext& ast) {
    const Naming naming(ast, build_.root, unit_.directory);
    const Definitions definitions = findDefinitions(ast);
    Callees callees(naming, *unit_.library);
    // Another compiler lays them all out anyway.
    auto [functions, consumers] = unit_.compiler.family == Family::Ours
                                      ? findOwnChains(callees, definitions, job_.withVendored)
                                      : OwnChains{definitions.coroutines};
    if (job_.withSystem) functions = definitions.coroutines;
    if (job_.purpose != Purpose::Explanation || model() != FrameModel::ClangOptimized) consumers.clear();
    if (unit_.compiler.family == Family::Ours && !job_.ignored.empty())
      std::erase_if(functions,
                    [&](const clang::FunctionDecl* f) { return job_.ignored.contains(naming.function(*f)); });
    const auto wantsStack = [&](const std::string& symbol, Bytes size) {
      const clang::FunctionDecl* function = lowering_->functionOf(symbol);
      return proposes() && unit_.compiler.family == Family::Ours && function &&
             (size >= kLeastStackMove || job_.wereLarge.contains(naming.function(*function)));
    };
    // Before any symbol is asked for: Clang numbers some lambdas in the order in which it mangles them.
    Layouts lowered = lowers() ? lowering_->lower(functions, consumers, wantsStack) : Layouts();
    // An imported coroutine that this unit does not emit is for its module's unit to measure.
    if (lowers())
      std::erase_if(functions, [&](const clang::FunctionDecl* f) {
        return f->isInAnotherModuleUnit() && !lowered.frames.contains(lowering_->symbolOf(*f));
      });

    std::vector<Definition> declared;
    std::vector<bool> instantiated;
    for (const clang::FunctionDecl* function : functions) {
      declared.emplace_back(describeCoroutine(*function, naming)).symbol = lowering_->symbolOf(*function);
      instantiated.push_back(function->isTemplateInstantiation());
    }
    std::vector<Measured> measured;
    if (job_.depth != Depth::Calls) measured = measure(build_, lowered, declared, instantiated, report.skipped);
    const Toolchain toolchain = toolchainOf(unit_, ast.getTargetInfo().getTriple());

    if (job_.purpose == Purpose::Explanation) knobs_.emplace(callees, getCompilerInstance().getPreprocessor(), model());
    Joiner joiner({lowered.origins,
                   [&](const std::string& symbol) {
                     const clang::FunctionDecl* function = lowering_->functionOf(symbol);
                     if (function && knobs_) knobs_->noteInlined(*function);
                     return function ? describeLocals(*function, naming) : std::vector<SourceObject>();
                   },
                   [&](const std::string& symbol) {
                     const clang::FunctionDecl* function = lowering_->functionOf(symbol);
                     return function ? naming.function(*function) : llvm::demangle(symbol);
                   },
                   [&](const std::string& path) { return naming.path(path); }});
    FixContext fixContext(callees, getCompilerInstance().getPreprocessor(), model(), unit_, job_.usage);
    CallFinder calls(callees, definitions, [&](const clang::FunctionDecl& f) { return lowering_->symbolOf(f); },
                     {.acrossUnits = job_.purpose == Purpose::Explanation, .transfers = !fixContext.hasTailCalls});
    Comments comments(naming);
    TaskTypes tasks(ast, definitions);
    Mentions mentions(definitions, callees);
    Lending lending;
    const LintContext linting{naming,   callees, tasks,
                              mentions, lending, [&](const clang::FunctionDecl& f) { return lowering_->symbolOf(f); }};
    for (auto [index, one] : llvm::enumerate(measured)) {
      if (!one.hasFrame()) continue;
      Coroutine& coroutine = report.coroutines.emplace_back(Coroutine{one.definition, one.frame});
      coroutine.toolchain = toolchain;
      coroutine.units = {unit_.name};
      if (index >= functions.size() || job_.purpose == Purpose::Sizes) {
        if (one.layout) joinSizeOnly(*one.layout, coroutine);
        coroutine.calls.sites = {{.kind = CallKind::Unknown,
                                  .name = coroutine.name,
                                  .location = coroutine.location,
                                  .reason = Code::SourceNotAnalysed}};
        continue;
      }
      const clang::FunctionDecl& function = *functions[index];
      const Analysis analysis(function, effects_);
      if (job_.purpose == Purpose::Explanation) {
        static_cast<Lint&>(coroutine) = comments.describe(function, one.definition, coroutine.notes);
        describeCounters(function, naming, coroutine);
        findHazards(function, &analysis, linting, coroutine);
      }
      coroutine.calls = calls.callsOf(function);
      addVerdicts(lowered, coroutine.ourSymbol(), one.layout.has_value(), coroutine.calls);
      explain(analysis, std::move(one.layout), joiner, fixContext, coroutine);
      coroutine.stackUse = stackUseOf(coroutine.symbol, lowered.stacks);
    }
    if (job_.purpose != Purpose::Explanation) return;
    knobs_->addTo(report, unit_.name);
    for (const clang::FunctionDecl* function : definitions.own) lintPlain(*function, linting, comments, toolchain);
    calls.findConsumers();
    report.forwarders = calls.takeForwarders();
    report.overriders = calls.overriders();
    for (Forwarder& forwarder : report.forwarders) {
      forwarder.units = {unit_.name};
      addVerdicts(lowered, forwarder.symbol, lowered.elisions.contains(forwarder.symbol), forwarder.calls);
    }
    for (const clang::FunctionDecl* pattern : definitions.templates) {
      const Definition unused = describeDeclaration(*pattern, naming);
      report.skipped.push_back(
          {SkippedKind::Template, unused.name, unused.location, Code::NeverInstantiated, unused.system});
    }
  }

  void explain(const Analysis& analysis, std::optional<Layout> layout, Joiner& joiner, FixContext& fixContext,
               Coroutine& coroutine) {
    const SourceFrame frame = describeFrame(analysis, fixContext.naming);
    const Estimate estimate = estimateFrame(frame, model());
    coroutine.estimate = estimate.size;
    if (!layout) {
      layout = layoutOf(estimate, frame);
    } else if (layout->fields.empty()) {
      fillUnknownLayout(*layout, estimate, frame, coroutine);
    }
    llvm::append_range(coroutine.notes, caveatsOf(unit_));
    const std::vector<Placement> placements =
        joiner.join(frame, std::move(*layout), model(), coroutine, coroutine.calls, coroutine);
    if (knobs_) knobs_->noteFrame(analysis.body, placements);
    if (!proposes()) return;
    static_cast<Remedies&>(coroutine) = propose(analysis, frame, placements, coroutine, coroutine, fixContext);
    coroutine.isProposed = true;
    // A trial may leave nothing more to propose, and is compared all the same.
    if (!coroutine.proposals.empty() ||
        (job_.purpose == Purpose::Trial && !coroutine.system && !job_.ignored.contains(coroutine.name)))
      coroutine.fingerprints = meaningOf(*analysis.body.function, fixContext.callees, fixContext.effects);
    coroutine.isSplitOff = isChild(analysis.body.function);
  }

  void lintPlain(const clang::FunctionDecl& function, const LintContext& context, Comments& comments,
                 const Toolchain& toolchain) {
    Lint found;
    if (function.getBody() && !function.isImplicit()) findHazards(function, nullptr, context, found);
    if (found.hazards.empty() && found.suspects.empty() && found.lateUses.empty()) return;
    const Definition definition = describeDeclaration(function, context.naming);
    std::vector<Reason> notes;
    found.suppressions = comments.describe(function, definition, notes).suppressions;
    report.functions.push_back({{.symbol = found.lateUses.empty() ? "" : context.symbolOf(function),
                                 .name = definition.name,
                                 .location = definition.location},
                                std::move(found),
                                toolchain,
                                {unit_.name}});
  }

  void addVerdicts(Layouts& lowered, const std::string& symbol, bool isOptimised, Calls& calls) {
    applyElisions(lowered.elisions[symbol], isOptimised && unit_.compiler.family == Family::Ours, calls);
    for (Call& call : calls.sites)
      if (call.kind == CallKind::Allocated && call.reason.code() != Code::Continuation &&
          model() != FrameModel::ClangOptimized)
        call.reason = model() == FrameModel::Gcc ? Code::GccElidesNothing : Code::NotOptimised;
  }

  const Job& job_;
  const Unit& unit_;
  const Build& build_;
  std::optional<Lowering> lowering_;
  std::optional<KnobFinder> knobs_;
  EffectTable effects_;
};

}  // namespace

llvm::Expected<Report> analyzeUnit(const Job& job, const std::string& root, Inputs& inputs) {
  const Unit& unit = job.unit;
  std::vector<Unit> imported;
  const Build build{unit, root, job.overlay, inputs, imported};
  if (job.purpose == Purpose::Stack) return measureStacks(build);
  auto frontEnd = FrontEnd::create(build);
  if (!frontEnd) return frontEnd.takeError();
  if (unit.namedByUser && !frontEnd->invocation().getLangOpts().Coroutines)
    return failure("its flags turn coroutines off; add -std=c++20 or later");
  prepareForLowering(frontEnd->invocation());
  UnitAction action(job, build);
  if (llvm::Error error = frontEnd->run(action)) return error;
  if (llvm::Error error = checkWarnings(build)) return error;
  return std::move(action.report);
}

}  // namespace corosize
