# A changed header can grow frames anywhere, so the hook checks the project and not the staged files.
- id: corosize
  name: corosize
  description: Fail if a C++20 coroutine frame grew or is over its budget
  language: python
  entry: corosize check
  types: [c++]
  pass_filenames: false
