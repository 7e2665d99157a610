version: 1
inherit: true
max-frame: 2 KiB  # a comment
max-chain: none
tolerance: 5%
rules: {unconstrained: off}
exclude: [third_party, "*_{test,bench}.cpp", '[a-c]?']
never-suspends:
  - lib::Poll
overrides:
  - paths: tests
    names: ["ns::*"]
    max-frame: 8k
    rules:
      large-frame: on
