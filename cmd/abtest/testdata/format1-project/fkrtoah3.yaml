# `abtest run` measures this edit, and records its verdict with the lesson. Paths start at this file.
lesson: fkrtoah3
skill: ../../taught.txt
# The wording under test. If it is confirmed, exactly this is added to the end of the skill.
append: "Repeat exactly."

models:
  - {model: sim/north, price: {"input":10,"output":10}, sim: {"rate":0.05,"when":{"exactly":0.95}}}
  - {model: sim/south, price: {"input":10,"output":10}, sim: {"rate":0.05,"when":{"exactly":0.95}}}
concurrency: 1

# The edit may be shaped to fit a dev task. Keep in its prompt whatever provoked the mistake.
# A held-out task tests the same behaviour in another situation; do not shape the edit to it.
tasks:
  - {id: incident-42cb16, split: dev, prompt: Say six, expected: six}
  - {id: held-out-a9a99d, split: holdout, prompt: Say ten, expected: ten}
