// In a sentence, {0} is the first fact, and the one after the last fact is the clause that follows.
//
//   {1? on :#}        " on :12" if the fact is "12", and nothing if it is empty
//   {0?`#`|it}        the same, with words for when it is empty
//   {2=1?is|are}      by whether the fact is "1"
#include "render/wording.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace corosize {
namespace {

llvm::StringRef sentenceOf(Code code) {
  switch (code) {
    case Code::Unclassified: return "";

    case Code::Parameter: return "parameter";
    case Code::ParameterUntilStart: return "parameter, needed only until the body starts";
    case Code::Awaited: return "awaited";
    case Code::UsedAfter: return "used after";
    case Code::UsedAfterOn: return "used after, on :{0}";
    case Code::UsedAgainInLoop: return "used again in the loop, on :{0}";
    case Code::ExpressionGoesOn: return "its expression goes on after the suspension";
    case Code::BorrowedBy: return "borrowed by `{0}`";
    case Code::PerhapsBorrowedBy: return "borrowed by `{0}` (a guess)";
    case Code::BorrowedByPointer: return "borrowed by a pointer that is used after";
    case Code::OnlyDestructor: return "only its destructor runs after";
    case Code::SetAsideEarly: return "its storage is set aside before its initialiser suspends";
    case Code::LivesToEndOfExpression: return "lives until the end of its full expression";
    case Code::NotUsedUntil: return "in scope, not used until :{0}";
    case Code::NeverUsed: return "in scope, never used";
    case Code::LastUsedOn: return "in scope, last used on :{0}";
    case Code::EscapesInLoop: return "its address escapes in a loop that suspends";
    case Code::UnboundedArgument: return "a by-value argument has no lifetime bounds";
    case Code::GccKeepsLocals: return "GCC keeps every local in the frame";
    case Code::ValueKept: return "its value is kept for later code";
    case Code::KeptWithoutCause: return "its scope spans no suspension, yet the compiler keeps it";
    case Code::SearchLimit:
      return "LLVM's search for the end of its lifetime hit its limit, dom-tree-reachability-max-bbs-to-explore";
    case Code::SharedCleanUp: return "LLVM sees a path from it to a suspension, through shared clean-up code";
    case Code::JumpPassesDeclaration: return "a jump can pass its declaration, so it has no lifetime bounds";
    case Code::UnboundedTemporary: return "Clang gives this temporary no lifetime bounds";
    case Code::Register: return "a register value";
    case Code::InlinedRegister: return "a register value of inlined `{0}`";
    case Code::Bookkeeping: return "the compiler's own bookkeeping";
    case Code::MatchesNothing: return "it matches nothing in the source";
    case Code::CompilerDoesNotSay: return "the compiler does not say what is here";
    case Code::ElidedChild: return "an elided child's frame";
    case Code::UnboundedChild: return "an elided child's frame, which Clang gives no lifetime bounds";
    case Code::InlinedLocal: return "local of `{0}`{1?, inlined on :#}";

    case Code::GccSharesNothing: return "GCC shares no slots";
    case Code::NotSharedUnoptimised: return "Clang shares no slots at -O0";
    case Code::NotSharedUnbounded: return "Clang gives them no lifetime bounds, so they count as alive throughout";
    case Code::MeetAtTerminate:
      return "each is alive where a destructor may throw during unwinding; those paths meet in one call of "
             "std::terminate, so LLVM takes them all to be alive there (noexcept destructors avoid it)";
    case Code::MeetAtThrow:
      return "each is alive at a call that never returns, such as a throw; those paths end in one block, so LLVM takes "
             "them all to be alive there";
    case Code::MeetInCleanUp:
      return "LLVM sees their lifetimes overlap in shared clean-up code, or their alignments differ";

    case Code::ItsAddress: return "its address is {0}";
    case Code::AddressOf: return "the address of `{0}` is {1}";
    case Code::KeptBy: return "kept by {0?`#`|a function}{1? on :#}";
    case Code::StoredOutside: return "stored outside the coroutine{0? on :#}";
    case Code::PassedToUnknown: return "passed to {0?`#`|a function}{1? on :#}, which may keep it";
    case Code::GivenToUnknown: return "given{0? on :#} to code that may keep it";
    case Code::OpenToOtherBuilds: return "open to code that another build or instantiation compiles";

    case Code::FromOurClang: return "approximate, from {0}: {1}";
    case Code::FromSource: return "approximate, from the source alone: {0}";
    case Code::CompilerFailed: return "{0}";
    case Code::NotEmitted: return "{0} gave no frame for it, which usually means that nothing uses it";
    case Code::RoundedSize: return "approximate: {0} gave only a size rounded up to the alignment";
    case Code::UntestedCompiler:
      return "approximate: {0} is newer than any that corosize was tested with, and only its description of the frame "
             "gives this size";
    case Code::WithoutLto: return "measured without link-time optimisation, whose inlining may change the size";
    case Code::WithoutCfi:
      return "measured without -fsanitize=cfi, whose checks need that optimisation and may change the size";
    case Code::SlotsFromSource:
      return "the compiler gave only the size; the slots are the source model's, which comes to the same";
    case Code::OnlyGccCompiles: return "only GCC compiles this coroutine, so its source was not analysed";
    case Code::BadBudget: return "its budget is ignored: {0}";
    case Code::OverSizeClass:
      return "{0} B over the size class of {1} B, so jemalloc gives it {2} B{3?; glibc's per-thread cache ends at # B}";

    case Code::AnalysisFailed:
    case Code::BadCommand: return "{0}";
    case Code::FrameNotFound:
      return "corosize found no frame for `{0}` ({1}:{2}) in what {3} made of it; try another version with --compiler";
    case Code::NeverInstantiated: return "it is a template that is never instantiated";
    case Code::NoFrame: return "{0} gives it no frame: {1}";
    case Code::PreprocessedAway: return "its preprocessor leaves it out";
    case Code::NotInstantiated: return "it does not instantiate it";
    case Code::DebugUnreadable: return "{0}, so {1}";
    case Code::NoFrameType:
      return "the file does not give its size; build with -g, or with Clang before 22 add -fsave-optimization-record "
             "-foptimization-record-passes=coro-split and give the objects";
    case Code::ListedUnderOtherName: return "its frame is listed under the name that it gives it";

    case Code::DefinedElsewhere: return "its definition is in another unit";
    case Code::TaskNotElidable: return "its task type is not [[clang::coro_await_elidable]]";
    case Code::CallerNotElidable: return "the caller's task type is not [[clang::coro_await_elidable]]";
    case Code::ThroughPlainFunction: return "it is called through a plain function";
    case Code::NotAwaitedAtOnce: return "its task is not awaited at once, as in `co_await f()`";
    case Code::OptimiserDeclined: return "the optimiser declined, and does not say why";
    case Code::NotInlined: return "the callee is not inlined here";
    case Code::DestructionUnseen:
      return "the callee is inlined, but the frame is not seen to be destroyed on every path";
    case Code::ColdCall: return "the call is cold: the optimiser expects it to run too seldom";
    case Code::RecursiveCall: return "the call is recursive";
    case Code::TaskIsReturned: return "its task is returned, so it is not destroyed here";
    case Code::UnsafeToElide: return "eliding it would not be safe, since {0}";
    case Code::CallerUnsafeToElide: return "the caller's task type cannot safely take part in elision, since {0}";
    case Code::GccElidesNothing: return "GCC elides no frames";
    case Code::NotOptimised: return "nothing is elided at -O0";

    case Code::Callee: return "{0}: {1}";
    case Code::NotDefined: return "no analysed unit defines it";
    case Code::KeptInLoop: return "a loop keeps an unknown number alive";
    case Code::VirtualCall: return "it is a virtual call";
    case Code::ThroughPointer: return "it is called through a pointer";
    case Code::UnseenConstructor: return "it is defined in another unit, and may make tasks";
    case Code::PassedIn: return "the caller makes this task";
    case Code::AwaitsCallersTask: return "a task that its caller makes";
    case Code::MadeElsewhere: return "this task is made elsewhere";
    case Code::ReturnsOthersTask: return "it returns a task that is made elsewhere";
    case Code::MayFillContainer: return "it may put tasks into `{0}`";
    case Code::MayKeepTask: return "it may keep a task in a way that is not followed";
    case Code::RunsStarter: return "it runs a plain function that starts a coroutine";
    case Code::StartsCoroutine: return "it is a plain function that starts a coroutine";
    case Code::MayStartUnseen: return "no analysed unit defines it, so it may start a coroutine";
    case Code::CallsPointer: return "it calls through a pointer, to a function that may start a coroutine";
    case Code::SourceNotAnalysed: return "its source was not analysed";
    case Code::MoreOverriders: return "it is a virtual call, and --whole-program does not rule out other overriders";
    case Code::TaskIsMember: return "this task belongs to an object, and is made elsewhere";
    case Code::Continuation: return "it is a continuation, which may run any number of times at once";

    case Code::LoopGrowsStack:
      return "the loop at {0}:{1} can overflow the thread's stack: `{2}` can finish without suspending, and this build "
             "does not make symmetric transfer a tail call";

    case Code::Stays: return "`{0}` stays: {1}";
    case Code::StaysOffHeap: return "--heap cannot move `{0}`: {1}";
    case Code::BodyInMacro: return "its body is written inside a macro";
    case Code::BlockInMacro: return "its block comes from a macro";
    case Code::InStatementExpression: return "it is inside a statement expression";
    case Code::BlockIncludesFile: return "its block includes another file";
    case Code::DeclaredInOtherFile: return "it is declared in another file";
    case Code::NoDeclaration: return "it has no declaration to move";
    case Code::JumpEnters: return "a jump can enter the code on :{0}";
    case Code::MacroStatements: return "a macro on :{0} makes several statements, which cannot be parted";
    case Code::DirectiveWithinUses: return "a preprocessor directive lies within its uses";
    case Code::DirectiveBeforeUse: return "a preprocessor directive lies before its first use";
    case Code::UsedAcross: return "its declaration cannot be moved past the suspension";
    case Code::UsedAcrossUpTo:
      return "the statements from its declaration up to :{0} must stay together, and one of them suspends";
    case Code::InitialiserCannotMove: return "its initialiser cannot be moved past the suspension that follows it";
    case Code::SharedDeclaration: return "its declaration declares other names too";
    case Code::DeclaredInStatement: return "its declaration is part of another statement";
    case Code::UsesCounter: return "its declaration uses `__COUNTER__`";
    case Code::Unused: return "it is never used, so remove it";
    case Code::MentionedInLeftOutCode: return "code that is not compiled mentions it";
    case Code::FirstUseInMacro: return "its first use is inside a macro";
    case Code::NameMayChangeMeaning: return "a name in its declaration might mean something else after :{0}";
    case Code::NameLeavesScope: return "a name that is declared on :{0} would go out of scope with it";
    case Code::StillPointedTo: return "`{0}` may still point to `{1}`";
    case Code::CannotCarry:
      return "`{0}` is declared among its uses and is needed later, and no edit can hand it out of the new scope";
    case Code::SuspensionWithinUses: return "a lambda cannot hold the suspension that lies within its uses";
    case Code::ComputedJump: return "a computed jump cannot move into a lambda";
    case Code::DependsOnCaller: return "`{0}` depends on the function that calls it";
    case Code::MacroJumps: return "a macro on :{0} jumps, which it could not do from a lambda";
    case Code::CannotReturnValue: return "a lambda cannot hand out the value of the co_return on :{0}";
    case Code::SeveralJumps: return "its uses are left by several kinds of jump, which one lambda cannot tell apart";
    case Code::JumpMayBeUndone: return "a destructor may throw while the jump on :{0} leaves its `try`";
    case Code::JumpBeforeSplit: return "its last use is in the statement that suspends, and a jump comes first";
    case Code::PartOfSuspension: return "it is part of the expression that suspends, or of one that cannot stand alone";
    case Code::ExtendedByReference: return "a reference keeps `{0}` alive";
    case Code::ExpressionHoldsStatements: return "its expression holds statements or directives";
    case Code::ValuePointsTo: return "the value of its expression points to `{0}`";
    case Code::ImplicitCall: return "the call that brings `{0}` in is one that the compiler adds";
    case Code::OwnOperatorNew: return "its class has its own operator new";
    case Code::DestructorMayThrow: return "its destructor may throw, and that of unique_ptr may not";
    case Code::AlignmentLost: return "`new` would not give it its alignment";
    case Code::ReportsFailedAllocation:
      return "this coroutine reports a failed allocation to its caller, which `new` would not";
    case Code::SeenByDecltype: return "decltype on :{0} could see a reference";
    case Code::MovedFrom: return "it is moved from on :{0}, where a reference would be copied";
    case Code::KeepsTemporary: return "it keeps a temporary alive";
    case Code::NotPlainDeclaration: return "its declaration is not a plain one";
    case Code::DeclarationMayDiffer: return "its declaration may differ in another build";
    case Code::NameTaken: return "the name `{0}` is taken";
    case Code::SizeNotStated: return "its declaration does not state its size";
    case Code::InitialiserConverts: return "its initialiser converts or copies";
    case Code::NoCommonEdit: return "no one edit helps every instantiation and unit";
    case Code::DoesNotCompile: return "the edit that was tried does not compile, or draws a warning that is an error";
    case Code::SavesNothing: return "the edits that were tried save nothing with this compiler";
    case Code::CannotMeasure: return "no fix can be measured, since its compiler gave no size";
    case Code::NeedsHeap: return "`{0}` can go on the heap with --heap";
    case Code::NeedsUnsafe: return "{0?`#`|the code}{1? on :#} stays without --unsafe: {2}";
    case Code::NeedsSplit: return "--split can move {0} B into a coroutine that is allocated only when it runs";
    case Code::AllNeeded: return "{0} B are needed at one suspension; the largest part is {1} B for `{2}`{3? (#)}";
    case Code::NoFixKnown: return "no edit saves {0} B or more; the largest part is {1} B for `{2}`{3? (#)}";

    case Code::NameChanges: return "after the edit that was tried, a name{0? on :#} would mean something else";
    case Code::CallChanges:
      return "after the edit that was tried, the code{0? on :#} would call another function or convert otherwise";
    case Code::ConstantChanges: return "after the edit that was tried, a constant{0? on :#} would have another value";
    case Code::LinesMerge: return "after the edit that was tried, line numbers that the program reads would be equal";
    case Code::AwaitChanges: return "after the edit that was tried, the await{0? on :#} would wait by other functions";
    case Code::ObjectRelocates:
      return "a lambda would return an object that may keep its own address, and the compiler may copy it on the way";
    case Code::GccMiscompiles:
      return "a coroutine would await in a condition and have no variable of its own, which GCC before 13 miscompiles";
    case Code::ChildStartsByCall:
      return "this task type starts a child by a call, so each pass through the loop that does not suspend would "
             "deepen "
             "the stack";
    case Code::ChildEndsOtherwise: return "the child's task type treats an exception otherwise than this one does";

    case Code::NotSplit: return "--split cannot move the code on {0}: {1}";
    case Code::StaysUnsplit: return "--split cannot move `{0}`: {1}";
    case Code::WaitsNowhereElse: return "it is in scope wherever this one waits, so that would only rename the frame";
    case Code::DoesNotWait: return "the code around it never waits";
    case Code::IsGenerator: return "this is a generator, which cannot await its own kind";
    case Code::Yields: return "the co_yield on :{0} speaks to this coroutine";
    case Code::FrameDestroysItself: return "this task type is detached: its frame can destroy itself at the end";
    case Code::MayGiveFrameAway: return "this task type's `{0}` may hand its frame to other code";
    case Code::FrameOutlivesTask:
      return "this task type is not seen to destroy its frame with the task, and the `library` table does not list it";
    case Code::CannotAwaitOwnKind:
      return "no awaiter of this task type is in sight; a template has one only if the unit awaits it";
    case Code::AllocationFailsQuietly: return "this task type reports a failed allocation to its caller";
    case Code::LosesExceptions: return "this task type is not seen to pass an exception on to whoever awaits it";
    case Code::LeavesHandler: return "the handlers of the `try` on :{0} would not get the same exceptions";
    case Code::TaskTypeNotWritten: return "the return type does not show how to write a task without a result";
    case Code::MayReschedule: return "awaiting this task type may let other tasks run before or after it";
    case Code::PromiseHasEffects: return "the task type's `{0}` has effects, which another coroutine would repeat";
    case Code::MayLoseExceptions: return "the task type's `{0}` may pass only some exceptions on";
    case Code::PromiseSeesArguments: return "the promise or its allocation takes the coroutine's arguments";
    case Code::AwaitSeesCoroutine: return "the await on :{0} can tell which coroutine it is in";
    case Code::CancelsSooner:
      return "a cancelled task would stop on :{0}, before the code up to its next await has run";
    case Code::OthersRunFirst: return "events that the code up to :{0} makes ready would run before what follows it";
    case Code::NotInLibrary:
      return "a split needs entries under `library` in .corosize.yaml.{0? `tasks: [#]` asserts that awaiting such a "
             "task is like calling a function: it runs at once, its caller goes on as soon as it ends, its exception "
             "reaches the caller, it is destroyed with the caller, and it inherits whatever the caller's promise "
             "knows.}{1? `awaitables: [#]` asserts that each of these resumes whichever coroutine awaits it, and that "
             "nothing else uses that coroutine's handle or promise.}";
    case Code::WithLibraryEntry: return "a split would make it {0} B (measured), and needs the `library` entries below";
    case Code::OnlyOwnerResumes:
      return "the await on :{0} keeps no handle, so whoever resumes this coroutine would not resume its child";
    case Code::SkipsDestructor:
      return "an exception in the child would end the program without running the destructor of `{0}`";
    case Code::ChildDeepensStack:
      return "each pass through :{0} that does not suspend could deepen the stack: {1?this build does not make "
             "symmetric transfer a tail call|this task type resumes its caller by a call}";

    case Code::DestructorRunsSooner: return "the destructor of `{0}` would run sooner, and does more than free memory";
    case Code::DestructorMayDiffer: return "the destructor of `{0}` may do more in another build";
    case Code::BystanderEnds: return "`{0}` would end with it, and cannot be carried out";
    case Code::MovesIntoLoop:
      return "`{0}` would move into the loop, and lose any value that it carries from one iteration to the next";
    case Code::NamesTheLambda: return "`__func__`, a source location or the name of a local type would name the lambda";
    case Code::ThrowMayCopy: return "a thrown variable might be copied instead of moved";
    case Code::DependsOnArguments: return "the code on :{0} may differ in another instantiation";
    case Code::MacroMayDiffer: return "a macro on :{0} may do more in another build";
    case Code::CodeLeftOut: return "another build may compile other code on :{0}";
    case Code::WitnessSeesStore: return "the optimised code stores the address of `{0}` outside the coroutine, on :{1}";
    case Code::WitnessSeesUse: return "the optimised code may still use `{0}` on :{1}";
    case Code::TooMuchStack: return "the coroutine would keep {0} B on the thread's stack, and max-stack allows {1} B";
    case Code::HeaderNotProved: return "it edits a header, and was not proved in every unit at once";
    case Code::MayNest:
      return "{0?`#`|the call} on :{1} may run another coroutine while {2} B of moved objects are on the stack";
    case Code::UnseenMayNest:
      return "{0?`#`|the call} on :{1} reaches a function with no body here, which may run another coroutine while {2} "
             "B of moved objects are on the stack";
    case Code::OrderMayChange: return "GCC may evaluate the parts of the statement on :{0} in another order";
    case Code::LosesAttribute: return "the moved code would lose the coroutine's attribute `{0}`";
    case Code::ReturnHasEffects:
      return "the promise's `{0}` does more than keep a result, and a child would run it once more, or later";
    case Code::MayHoldLock:
      return "{0?`#`|the call} on :{1} may return with a lock held, and the task may resume on another thread";
    case Code::UnknownConstruct: return "the code on :{0} uses a construct that corosize has no proof for";

    case Code::SizedByConstant: return "`{0}` of `{1}` holds {2} B of {3} B; {4} sets its size ({5}:{6})";
    case Code::PassByReference:
      return "passing `{0}` by reference would take its {1} B out of this frame; the {2} {2=1?call|calls} from "
             "coroutines {2=1?is|are all} awaited at once, but check any from plain functions";
    case Code::SplitBranch:
      return "only the branch on :{0} needs `{1}`; as a coroutine of its own, it would take {2} B of {3} B out of this "
             "frame and cost an allocation only when it is taken";
    case Code::MergeAwaits:
      return "each branch from :{0} ends by awaiting `{1}`; one await after them would free {2} B of slots";
    case Code::RaiseSearchLimit:
      return "compiling with `-mllvm {0}` lets LLVM see more lifetimes end: {1} B -> {2} B (measured)";

    case Code::ChangesBehaviour: return "changes the {0=1?library's|program's} behaviour: `{1}` is {2} now";
    case Code::ChangesCode: return "changes the code of every function: measure its speed";
    case Code::InternalOption: return "an internal option of LLVM, which a release may drop";
    case Code::ChangesOrder: return "changes the order of initialisation, and what a list in braces means";
    case Code::HoldsChildThroughout: return "a caller holds its children's bytes for all its life";
    case Code::AllocatesAgain: return "each elided call allocates again";
    case Code::NotSettable: return "it is defined whatever the build says; put an #ifndef around it";
    case Code::CannotReorder: return "its members are not plain declarations, one each";
    case Code::BreaksUnit: return "{0} does not compile with it: {1}";
    case Code::LosesFrame: return "`{0}` has no size with it";
    case Code::HelpsNothing: return "no frame gets smaller, and no allocation goes";
  }
  return "";
}

std::string fillGap(llvm::StringRef gap, llvm::ArrayRef<std::string> facts) {
  const std::size_t number = gap.front() - '0';
  std::string fact = number < facts.size() ? facts[number] : "";
  if (!gap.contains('?')) return fact;
  const auto [test, choices] = gap.split('?');
  const auto [yes, no] = choices.split('|');
  if (test.contains('=') ? fact != test.split('=').second : fact.empty()) return no.str();
  return yes.contains('#') ? (yes.split('#').first + fact + yes.split('#').second).str() : yes.str();
}

std::string word(const Clause& clause, const std::string& following) {
  if (!clause.saved.empty()) return clause.saved;
  std::vector<std::string> facts = clause.facts;
  facts.push_back(following);
  std::string words;
  llvm::StringRef rest = sentenceOf(clause.code);
  for (; rest.contains('{'); rest = rest.split('}').second)
    words += rest.split('{').first.str() + fillGap(rest.split('{').second.split('}').first, facts);
  return words + rest.str();
}

}  // namespace

std::string word(const Reason& reason) {
  std::string words;
  for (const Clause& clause : llvm::reverse(reason.clauses)) words = word(clause, words);
  return words;
}

std::string wordAll(llvm::ArrayRef<Reason> reasons, llvm::StringRef separator) {
  std::string words;
  for (const Reason& reason : reasons) words += (words.empty() ? "" : separator.str()) + word(reason);
  return words;
}

}  // namespace corosize
