skill: notes
append: Sign it.
tasks:
  - {id: note, prompt: Write a note, checks: [{contains: Hello}, {contains: Regards}]}
models: [{model: sim/north, price: {input: 10, output: 10}, sim: {rate: 1, omits: {Regards: Sign it}}}]
gate: {families: 1}
fix: {check: Regards}
concurrency: 1
