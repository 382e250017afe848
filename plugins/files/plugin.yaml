name: files
description: Read, write, edit and search files
api: 1
permissions:
  read: ["/"]
  write: ["/"]
  run: [rg]
  host: [permits]
tools:
  - name: Read
    description: Read a text file, with line numbers, or look at an image. Long files come in parts.
    effect: read
    subject: { path: file_path }
    parameters:
      type: object
      required: [file_path]
      properties:
        file_path: { type: string }
        offset: { type: integer, minimum: 0, description: "First line, from 1" }
        limit: { type: integer, minimum: 1, description: Number of lines }
  - name: Write
    description: Create a file or replace all of it. Missing folders are made.
    effect: write
    subject: { path: file_path }
    parameters:
      type: object
      required: [file_path, content]
      properties:
        file_path: { type: string }
        content: { type: string }
  - name: Edit
    description: >-
      Replace exact text in a file. old_string must occur once, unless replace_all is set.
      Copy it without the line numbers that Read adds.
    effect: write
    subject: { path: file_path }
    parameters:
      type: object
      required: [file_path, old_string, new_string]
      properties:
        file_path: { type: string }
        old_string: { type: string }
        new_string: { type: string }
        replace_all: { type: boolean }
  - name: Glob
    description: List the files that match a pattern such as src/**/*.ts. Ignored files are left out.
    effect: read
    subject: { path: path }
    parameters:
      type: object
      required: [pattern]
      properties:
        pattern: { type: string }
        path: { type: string, description: Folder to search }
  - name: Grep
    description: Search files line by line for a JavaScript regular expression. Ignored files are left out.
    effect: read
    subject: { path: path }
    timeout: 60
    parameters:
      type: object
      required: [pattern]
      properties:
        pattern: { type: string }
        path: { type: string, description: File or folder to search }
        glob: { type: string, description: "Only such files, as in *.ts" }
        output_mode: { enum: [content, files_with_matches, count] }
        ignore_case: { type: boolean }
        context: { type: integer, minimum: 0, maximum: 50, description: Lines around each match }
        head_limit: { type: integer, minimum: 1, description: Default 200 }
        offset: { type: integer, minimum: 0 }
events:
  - { name: turn_start, mode: modify, when: { notes: true } }
