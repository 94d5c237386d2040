- id: learnings-lint
  name: learnings lint
  description: Check an agent's logs for secrets, conflict markers and damage.
  entry: learnings lint
  language: python
  files: (^|/)(memory/learnings|\.learnings)/.*\.md$
  require_serial: true
