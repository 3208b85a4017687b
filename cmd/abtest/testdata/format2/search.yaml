skill: searched.txt
tasks:
  - {prompt: Say one, expected: one}
  - {prompt: Say two, expected: two}
  - {prompt: Say six, expected: six, split: holdout}
  - {prompt: Say ten, expected: ten, split: holdout}
models:
  - {model: sim/north, price: {input: 10, output: 10}, sim: {rate: 0.05, when: {exactly: 0.95}}}
  - {model: sim/south, price: {input: 10, output: 10}, sim: {rate: 0.05, when: {exactly: 0.95}}}
concurrency: 1
author: {model: sim/writer, price: {input: 10, output: 10}, sim: {edits: [Repeat exactly., Be kind.]}}
optimize: {steps: 2, batch: 8}
budget: {trials: 400}
