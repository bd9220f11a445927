/* What each command does with a described job. */
#pragma once

#include "harness/job.h"

JobAction action_describe; /* nothing more, for infer */
JobAction action_explain;
JobAction action_run;
JobAction action_bench;
JobAction action_check;
