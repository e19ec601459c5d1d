name: dev
description: Build it, a task at a time.
skills: [implement-next-task]
validators:
  - tests-pass
  - name: in-scope
    required: false
repeat_until: tasks-done
max_repeats: 100
on_complete:
  success: validate
