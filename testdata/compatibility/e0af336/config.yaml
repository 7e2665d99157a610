version: 1
inherit: false
max-frame: 2k
max-chain: 6KiB
tolerance: 5%
rules:
  unbounded-channel: off
exclude:
  - third_party
  - "*.pb.cc"
never-suspends:
  - cache::lookup
overrides:
  - paths: [tests]
    max-frame: none
  - names: ["parse"]
    max-frame: 4096
    max-chain: none
    tolerance: 64
    rules: {large-chain: off}
whole-program: true
max-allocations: 2
calls:
  dispatch: [spin]
