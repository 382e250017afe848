name: shell
description: Run shell commands
api: 1
permissions:
  run: ["*"]
  host: [conversation]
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
        run_in_background: { type: boolean, description: "For servers and long work. No timeout." }
  - name: BashOutput
    description: Read a background job's new output and its status. Without an id, list the jobs.
    effect: none
    deferred: true
    timeout: 660
    parameters:
      type: object
      properties:
        id: { type: string }
        cursor: { type: integer, minimum: 0, description: "Default: where the last read stopped." }
        filter: { type: string, description: A regular expression for the lines to show. }
        wait: { type: number, minimum: 0, maximum: 600, description: Seconds to wait for the job to end. }
  - name: BashKill
    description: End a background job, and all that it started.
    effect: none
    deferred: true
    parameters:
      type: object
      required: [id]
      properties:
        id: { type: string }
events:
  - { name: session_end, mode: observe, when: { notes: true } }
  - { name: pre_tool_execution, matcher: Bash, mode: modify }
