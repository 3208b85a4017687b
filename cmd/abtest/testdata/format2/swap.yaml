skill: swapped.txt
tasks:
  - {prompt: Say one, expected: one}
  - {prompt: Say two, expected: two}
models: [{model: sim/north, price: {input: 10, output: 10}, sim: {rate: 0.05}, after: {model: sim/south, price: {input: 10, output: 10}, sim: {rate: 0.95}}}]
concurrency: 1
