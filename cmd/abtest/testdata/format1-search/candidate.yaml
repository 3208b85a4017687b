skill: prompt.txt
tasks:
  - {prompt: Say one, expected: one}
  - {prompt: Say two, expected: two}
  - {prompt: Say six, expected: six}
  - {prompt: Say ten, expected: ten}
models:
  - {model: sim/north, price: {input: 10, output: 10}, sim: {rate: 0.05, add: {exactly: 0.7}}}
  - {model: sim/south, price: {input: 10, output: 10}, sim: {rate: 0.05, add: {exactly: 0.7}}}
author:
  model: sim/writer
  price: {input: 10, output: 10}
  sim: {edits: [Repeat exactly., Be calm., Be kind., {op: delete, anchor: Nowhere.}]}
optimize: {batch: 8, minibatch: 4, max_edits: 2}
concurrency: 1
