#pragma once

namespace imugi {

// A span of source text. Lines count from 1, columns are UTF-8 offsets from 0, and -1 means unknown.
struct Position {
  int line = -1;
  int end_line = -1;
  int column = -1;
  int end_column = -1;
};

}  // namespace imugi
