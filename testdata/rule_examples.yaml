# The budgets that have no default, for the examples in docs/rules.md.
max-stack: 64k
overrides:
  - {names: ["*::download"], max-chain: 1400}
  - {names: ["*::reply"], max-allocations: 2}
