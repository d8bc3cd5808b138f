schema_version: '1.1'
name: writes-notes
tags: [notes]
execution:
  prompt: Write notes.
context:
  add_dirs: [graders]
graders:
  - {type: regex, name: heading, pattern: Mended, flags: m, weight: 2}
  - {type: tool_used, name: fired, tool: Skill, input_match: release, min: 1}
