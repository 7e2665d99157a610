#include "worker/knobs/finder.h"

#include "support/error.h"
#include "worker/knobs/attribute.h"
#include "worker/knobs/order.h"

namespace corosize {

using namespace clang;

namespace {

/// A macro that sizes less than this is not worth a compile.
constexpr Bytes kLeastSized = 32;

const CXXRecordDecl* recordOf(QualType type) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return record ? record->getDefinition() : nullptr;
}

Member memberOf(const FieldDecl& field, const Naming& naming) {
  const auto nameOf = [](const NamedDecl& decl) { return decl.getName().empty() ? "(unnamed)" : decl.getName(); };
  return {text("{0}::{1}", nameOf(*field.getParent()), nameOf(field)), naming.type(field.getType()),
          naming.sizeOf(field.getType()), naming.locate(field.getLocation())};
}

void addMembers(const CXXRecordDecl& record, const Naming& naming, std::vector<Member>& members) {
  if (isStandard(record)) return;  // Its insides mean nothing to a reader, who cannot change them.
  for (const CXXBaseSpecifier& base : record.bases())
    if (const CXXRecordDecl* inner = recordOf(base.getType()); inner && !base.isVirtual())
      addMembers(*inner, naming, members);
  for (const FieldDecl* field : record.fields())
    if (!field->isBitField() && !field->isZeroSize(naming.ast()) && !record.isUnion())
      members.push_back(memberOf(*field, naming));
}

void addParts(const CXXRecordDecl& record, const Naming& naming, llvm::DenseSet<const Decl*>& seen,
              std::vector<Member>& parts) {
  if (!seen.insert(&record).second) return;
  for (const CXXBaseSpecifier& base : record.bases())
    if (const CXXRecordDecl* inner = recordOf(base.getType())) addParts(*inner, naming, seen, parts);
  for (const FieldDecl* field : record.fields()) {
    if (!isStandard(record) && !field->isZeroSize(naming.ast())) parts.push_back(memberOf(*field, naming));
    if (const CXXRecordDecl* inner = recordOf(field->getType())) addParts(*inner, naming, seen, parts);
  }
}

}  // namespace

void KnobFinder::noteFrame(const Body& body, llvm::ArrayRef<Placement> placements) {
  const QualType promise = coroutineBodyOf(*body.function)->getPromiseDecl()->getType();
  noteMachinery(promise);
  if (const CXXRecordDecl* record = recordOf(promise); record && anatomies_[record].parts.empty()) {
    llvm::DenseSet<const Decl*> seen;
    addParts(*record, naming_, seen, anatomies_[record].parts);
  }
  for (const Placement& placement : placements) {
    if (!placement.object) continue;
    const Object& object = body.objects[*placement.object];
    noteObject(object);
    if (placement.occupant.cause == Cause::Awaiter) noteMachinery(object.type);
  }
  if (model_ == FrameModel::ClangOptimized) noteTask(body);
}

void KnobFinder::noteInlined(const FunctionDecl& function) {
  if (const FunctionDecl* definition = function.getDefinition(); definition && seen_.insert(definition).second)
    for (const Object& object : collectObjects(*definition).objects) noteObject(object);
}

void KnobFinder::noteObject(const Object& object) {
  if (naming_.sizeOf(object.type) < kLeastSized) return;
  macros_.search(object.variable ? object.variable->getTypeSourceInfo() : nullptr, object.type);
  noteParts(object.type, /*isMachinery=*/false);
}

/// Promises and awaiters are machinery: each of their bytes is in many frames.
void KnobFinder::noteMachinery(QualType type) {
  const CXXRecordDecl* record = recordOf(type);
  if (!record) return;
  const auto [at, isNew] = anatomies_.try_emplace(record);
  if (!isNew) return;
  at->second = {naming_.type(type.getUnqualifiedType()), naming_.sizeOf(type)};
  addMembers(*record, naming_, at->second.members);
  noteParts(type, /*isMachinery=*/true);
}

void KnobFinder::noteParts(QualType type, bool isMachinery) {
  const CXXRecordDecl* record = recordOf(type);
  if (!record || record->isInvalidDecl()) return;
  const bool isNew = seen_.insert(record).second;
  const bool isNewMachinery = isMachinery && !orders_.contains(record);
  if (isNewMachinery) orders_[record] = orderKnob(*record, naming_);
  if (!isNew && !isNewMachinery) return;
  const auto notePart = [&](const TypeSourceInfo* written, QualType part) {
    if (isNew && !isStandard(*record) && naming_.sizeOf(part) >= kLeastSized) macros_.search(written, part);
    noteParts(part, isMachinery);
  };
  for (const CXXBaseSpecifier& base : record->bases()) notePart(base.getTypeSourceInfo(), base.getType());
  for (const FieldDecl* field : record->fields()) notePart(field->getTypeSourceInfo(), field->getType());
}

/// The attribute acts only where a coroutine awaits a call at once, and then on the types of both.
void KnobFinder::noteTask(const Body& body) {
  const CXXRecordDecl* task = recordOf(body.function->getReturnType());
  if (!task || isStandard(*task)) return;
  if (!tasks_.contains(task)) tasks_[task] = attributeKnob(*body.function, callees_);
  for (const CoroutineSuspendExpr* await : body.suspensions) {
    const auto* call = await ? dyn_cast<CallExpr>(await->getOperand()->IgnoreUnlessSpelledInSource()) : nullptr;
    const CXXRecordDecl* callee = call ? recordOf(call->getType()) : nullptr;
    if (!callee) continue;
    awaited_.insert(callee);
    if (callee->hasAttr<CoroAwaitElidableAttr>()) awaited_.insert(task);
  }
}

void KnobFinder::addTo(Report& report, const std::string& unit) {
  report.knobs = macros_.take();
  for (auto& [task, knob] : tasks_) report.knobs.emplace_back(std::move(knob)).hoped = awaited_.count(task);
  llvm::copy_if(llvm::make_second_range(orders_), std::back_inserter(report.knobs),
                [](const Knob& knob) { return knob.hoped != 0; });
  for (Knob& knob : report.knobs) knob.units = {unit};
  llvm::append_range(report.anatomies, llvm::make_second_range(anatomies_));
}

}  // namespace corosize
