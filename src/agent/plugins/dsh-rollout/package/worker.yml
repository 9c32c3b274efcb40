# For `dsh --profile headless --patch THIS_FILE`: the same agent, which takes Spanwheel's tasks in place of one of yours.
- id: headless-startup
  disabled: true
- id: headless-runner
  disabled: true
