--- !Passed
Pass:            coro-split
Name:            CoroSplit
DebugLoc:        { File: a.cpp, Line: 3, Column: 0 }
Function:        _Z1fv
Args:
  - frame_size:      '96'
  - align:           '16'
...
