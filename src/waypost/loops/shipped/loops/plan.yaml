name: plan
description: Agree on how to build it. A hotfix starts here, with one gate for the spec and the plan.
skills: [plan]
validators: [spec-complete, plan-complete]
human_gate: [spec, plan]
on_complete:
  success: dev
