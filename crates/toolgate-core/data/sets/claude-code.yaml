description: What the tools of Claude Code do.
tools:
  Bash: { runs: command }
  PowerShell: { runs: command, dialect: powershell }
  Monitor: { runs: "command?", fetches: "ws.url?" }

  Read: { reads: file_path }
  LS: { reads: "path?" }
  LSP: { reads: "filePath?" }
  NotebookRead: { reads: notebook_path }
  # It lists names only, and its pattern can leave the folder.
  Glob:
    - { when: { pattern: { matches: '^[/~]|^[A-Za-z]:|\.\.' } }, reads: ["path?", pattern] }
    - { reads: "path?" }
  Grep:
    - { when: { glob: { matches: '^[^!*?\[{]+$' } }, reads: ["path?", glob], recursive: true }
    - { reads: "path?", recursive: true }

  "{Write,Edit,MultiEdit}": { writes: file_path }
  NotebookEdit: { writes: notebook_path }
  EnterWorktree: { risk: medium }
  ExitWorktree:
    - { when: { discard_changes: { eq: true } }, risk: high }
    - { risk: medium }

  WebFetch: { fetches: url, is_write: false }
  WebSearch: { risk: medium, is_write: false }
  "{ReadMcpResourceTool,ReadMcpResourceDirTool}": { risk: medium, is_write: false }

  # Each call that a sub-agent or a skill makes is judged by itself.
  "{Agent,Task,Skill,SlashCommand}": { risk: low, is_write: false }

  # These stay inside the conversation.
  "{AskUserQuestion,EnterPlanMode,ExitPlanMode,ReportFindings,StructuredOutput,ScheduleWakeup}": { risk: low, is_write: false }
  "{TodoRead,TodoWrite,TaskCreate,TaskGet,TaskList,TaskUpdate,CronList,ReadNotifications}": { risk: low, is_write: false }
  "{TaskOutput,BashOutput,TaskStop,KillShell,KillBash}": { risk: low, is_write: false }
  "{ToolSearch,ListAgents,ListMcpResourcesTool,RefreshMcpTools}": { risk: low, is_write: false }

safeguards:
  polling:
    - { match: "tool({TaskOutput,BashOutput,TaskGet,TaskList,ReadNotifications,ScheduleWakeup})", for: 2h }
