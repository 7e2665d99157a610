// No fix is offered until it has been compiled and measured. Trials of many coroutines share each parse.
#pragma once

#include "fix/campaign.h"
#include "fix/trial.h"

namespace corosize {

/// Runs each campaign to its end.
llvm::Error runCampaigns(std::vector<Campaign>& campaigns, const Workbench& bench);

/// A campaign's trial, formatted as the project wants it. It is an error if the file has changed since it was read.
llvm::Expected<Fix> formattedTrial(const Campaign& campaign, const Workbench& bench);

/// Gives the wanted coroutines their fixes, refusals and advice. Each fix is an alternative to the others.
llvm::Error offerFixes(Report& report, llvm::function_ref<bool(const Coroutine&)> wanted, Workbench bench);

}  // namespace corosize
