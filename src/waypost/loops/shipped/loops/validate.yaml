name: validate
description: Show that it does what the spec says.
skills: [code-review, validate]
validators:
  - tasks-done
  - tests-pass
  - criteria-traced
  - check-clean
  - name: in-scope
    required: false
rework:
  loop: dev
  max: 3
human_gate: [diff]
on_complete:
  success: release
