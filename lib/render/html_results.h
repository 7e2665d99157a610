// The results of other commands, as the HTML report holds them. page/data.d.ts has the fields.
#pragma once

#include "render/html_links.h"
#include "tune/saved.h"
#include "validate/measurement.h"

namespace corosize {

Json pageDataOf(const SavedTuning& tuning, const PageIndex& index);

Json pageDataOf(const Measurement& measurement, const Report& report, const PageIndex& index);

}  // namespace corosize
