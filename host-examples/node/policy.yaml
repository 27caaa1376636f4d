name: examples/notes
description: An agent that keeps notes in one folder
extends: cautious
use: [secrets]

tools:
  read_file: { reads: path }
  write_file: { writes: path }
  bash: { runs: command }

explanation: { required: true }

# Low, so that the example meets them quickly.
safeguards:
  max_children: 1
  repeat_call_limit: 2
