name: spec
description: Agree on what to build.
skills: [spec]
validators: [spec-complete]
human_gate: [spec]
on_complete:
  success: plan
