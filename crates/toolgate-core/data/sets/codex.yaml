description: What the tools of Codex do.
tools:
  # Hooks see every shell tool under this name.
  Bash: { runs: command, cwd: workdir }
  "{shell,shell_command,local_shell}": { runs: command, cwd: workdir }
  exec_command: { runs: cmd, cwd: workdir }
  # With nothing to type, it only waits for output. What a program makes of typed text cannot be known.
  write_stdin:
    - { when: { chars: { matches: '[^\x03]' } }, risk: high }
    - { risk: low, is_write: false }

  apply_patch:
    - { when: { command: { exists: true } }, patches: command }
    - { patches: input }
  view_image: { reads: path }

  web_search: { risk: medium, is_write: false }
  read_mcp_resource: { risk: medium, is_write: false }

  # Each call that a sub-agent makes is judged by itself.
  "{spawn_agent,send_input,send_message,followup_task,wait_agent,wait}": { risk: low, is_write: false }
  "{list_agents,resume_agent,interrupt_agent,close_agent}": { risk: low, is_write: false }

  # These stay inside the conversation.
  "{update_plan,request_user_input,get_goal,create_goal,update_goal}": { risk: low, is_write: false }
  "{tool_search,list_mcp_resources,list_mcp_resource_templates}": { risk: low, is_write: false }

safeguards:
  polling:
    - { match: "tool({wait,wait_agent,list_agents})", for: 2h }
    - { match: tool(write_stdin), when: { chars: { not: { matches: '[\s\S]' } } }, for: 2h }
