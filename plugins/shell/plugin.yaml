name: shell
description: Run shell commands
api: 1
permissions:
  run: ["*"]
tools:
  - name: Bash
    description: >-
      Run a bash command, with no input and no terminal. Returns its output and exit status.
      The working folder carries over to the next call; variables do not.
      Use Read, Edit, Glob and Grep for files.
    effect: run
    subject: { command: command }
    timeout: 660
    parameters:
      type: object
      required: [command]
      properties:
        command: { type: string }
        timeout: { type: number, exclusiveMinimum: 0, description: "Seconds. Default 120, at most 600." }
events:
  - { name: pre_tool_execution, matcher: Bash, mode: modify }
