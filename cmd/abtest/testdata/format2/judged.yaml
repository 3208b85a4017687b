skill: judged.txt
tasks:
  - {prompt: Say one, checks: [{judge: Says the word}]}
  - {prompt: Say two, checks: [{judge: Says the word}]}
models: [{model: alpha, family: alpha, base_url: "http://127.0.0.1:18731/v1"}]
judge: {model: judge, family: judge, base_url: "http://127.0.0.1:18731/v1"}
