// Reordering a dict in place, for OrderedDict.
#pragma once

#include "object/dict.h"

namespace imugi {

// Moves a live entry into an earlier gap. Dict::move_to_end() leaves a run of gaps at the front for this.
void move_into_gap(Dict& dict, Size position, Size gap);

}  // namespace imugi
