skill: open.txt
append: Repeat exactly.
gate: {goal: improved}
tasks:
  - {prompt: Say one, expected: one}
  - {prompt: Say two, expected: two}
models:
  - {model: sim/north, price: {input: 10, output: 10}, sim: {rate: 0.05, when: {exactly: 0.95}}}
  - {model: sim/south, price: {input: 10, output: 10}, sim: {rate: 0.05, when: {exactly: 0.95}}}
concurrency: 1
