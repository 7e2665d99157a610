max-frame: 512
max-chain: 1500
rules:
  lock-across-await: true
