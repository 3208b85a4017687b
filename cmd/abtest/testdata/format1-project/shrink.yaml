skill: long.txt
tasks:
  - {prompt: Say one, expected: one}
  - {prompt: Say two, expected: two}
models:
  - {model: sim/north, price: {input: 10, output: 10}, sim: {rate: 0.05, when: {exactly: 0.95}}}
  - {model: sim/south, price: {input: 10, output: 10}, sim: {rate: 0.05, when: {exactly: 0.95}}}
author: {model: sim/writer, price: {input: 10, output: 10}, sim: {edits: [Be kind.]}}
optimize: {steps: 2, batch: 8}
gate: {min_effect: 0.3}
budget: {trials: 400}
concurrency: 1
