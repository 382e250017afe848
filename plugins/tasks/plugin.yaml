name: tasks
description: Let the agent plan its work as tasks, kept with the conversation
api: 1
tools:
  - name: TaskCreate
    description: Add a task to this conversation's plan, which the user sees. Worth it for work of several steps.
    effect: none
    deferred: true
    parameters:
      type: object
      required: [title]
      additionalProperties: false
      properties:
        title: &title { type: string, maxLength: 500 }
        description: &text { type: string, maxLength: 20000 }
        blockedBy: { type: array, items: &id { type: [integer, string] }, description: Tasks that must finish first }
        taskDocPaths: { type: array, items: { type: string }, description: Files that say more }
  - name: TaskUpdate
    description: Change a task, and learn which are ready. Set in_progress as you start one and completed as you finish.
    effect: none
    deferred: true
    parameters:
      type: object
      required: [taskId]
      additionalProperties: false
      properties:
        taskId: *id
        status: { type: string, enum: [pending, in_progress, completed, deleted] }
        title: *title
        description: *text
        owner: { type: string, maxLength: 100, description: Claims a task that nobody has; empty releases it }
        addBlockedBy: &ids { type: array, items: *id }
        addBlocks: *ids
        removeBlockedBy: *ids
        comment: *text
  - name: TaskList
    description: List this conversation's tasks.
    effect: none
    deferred: true
    parameters:
      type: object
      properties:
        ready: { type: boolean, description: Only pending tasks that wait for nothing }
  - name: TaskGet
    description: Show all that is stored about a task.
    effect: none
    deferred: true
    parameters: { type: object, required: [taskId], properties: { taskId: *id } }
events:
  - { name: session_start, mode: observe, when: { notes: true } }
