name: slash
description: Turn /name into a prompt that a Markdown file holds
api: 1
group: Shaping the agent
permissions:
  read: [$PROJECT, $JIG_CONFIG/commands, ~/.claude/commands]
  host: [tools, permits]
commands:
  - name: slash list
    aliases: [slash]
    description: List the slash commands
events:
  # A shell snippet may have to wait for the user's approval.
  - { name: pre_send_message, matcher: "/[^\\s/]+(\\s.*)?", mode: modify, timeout: 86400 }
