// The whole runtime in one header.
#pragma once

#include "corosize/budget.hpp"
#include "corosize/channel.hpp"
#include "corosize/frame_meter.hpp"
#include "corosize/frame_report.hpp"
#include "corosize/labels.hpp"
#include "corosize/runtime.hpp"
#include "corosize/sleep.hpp"
#include "corosize/spawn.hpp"
#include "corosize/task.hpp"
#include "corosize/waker.hpp"
#include "corosize/when_all.hpp"
#include "corosize/with_labels.hpp"
