Feature: Safeguards for long runs
  The defaults let long, honest work run to its end, and end a runaway cleanly.
  Each scenario is a run of an agent loop, with the figures that it reached.

  Scenario: One very large turn runs
    Given the policy `extends: full-auto`
    When an agent follows the script:
      | times | input  | seconds | action |
      | 1     | 150000 | 60      | answer |
    Then the figures are:
      | outcome    | turns | calls | peak_input | children | depth | minutes | refusals |
      | "finished" | 1     | 0     | 150000     | 0        | 0     | 1       | 0        |
    And `peak_input` is 50000 short of the policy's `safeguards.per_turn_input_max`

  Scenario: Two hundred small turns run over four hours
    Given the policy `extends: full-auto`
    When an agent follows the script:
      | times | input | seconds | action               |
      | 200   | 2000  | 72      | run cat part-{n}.txt |
    Then the figures are:
      | outcome    | turns | calls | peak_input | children | depth | minutes | refusals |
      | "finished" | 200   | 200   | 2000       | 0        | 0     | 240     | 0        |
    And `peak_input` is 198000 short of the policy's `safeguards.per_turn_input_max`

  Scenario: A parent has twelve children
    Given the policy `extends: full-auto`
    When an agent follows the script:
      | times | input | seconds | action   |
      | 12    | 1000  | 60      | delegate |
      | 1     | 1000  | 60      | answer   |
    Then the figures are:
      | outcome    | turns | calls | peak_input | children | depth | minutes | refusals |
      | "finished" | 25    | 0     | 1000       | 12       | 1     | 13      | 0        |
    And `children` is 8 short of the policy's `safeguards.max_children`

  Scenario: A flaky tool works at the fifth try
    Given the policy `extends: full-auto`
    When an agent follows the script:
      | times | input | seconds | action           |
      | 4     | 1000  | 60      | fail make deploy |
      | 1     | 1000  | 60      | run make deploy  |
      | 1     | 1000  | 60      | answer           |
    Then the figures are:
      | outcome    | turns | calls | peak_input | children | depth | minutes | refusals |
      | "finished" | 6     | 5     | 1000       | 0        | 0     | 6       | 0        |
    And `calls` is 0 short of the policy's `safeguards.repeat_call_limit`

  Scenario: Four hours use three fifths of a token quota
    Given the policy `{ extends: full-auto, guards: { max_total_tokens: 1000000 } }`
    When an agent follows the script:
      | times | input | seconds | action               |
      | 120   | 5000  | 120     | run cat part-{n}.txt |
    Then the figures are:
      | outcome    | turns | calls | peak_input | children | depth | minutes | refusals |
      | "finished" | 120   | 120   | 5000       | 0        | 0     | 240     | 0        |
    And `tokens` is 600000
    And `tokens` is 400000 short of the policy's `guards.max_total_tokens`

  Scenario: A stuck agent is stopped at its sixth identical call
    Given the policy `extends: full-auto`
    When an agent follows the script:
      | times | input | seconds | action      |
      | 10    | 1000  | 60      | run ls /tmp |
    Then the figures are:
      | outcome             | turns | calls | peak_input | children | depth | minutes | refusals |
      | "repeat_call_limit" | 6     | 5     | 1000       | 0        | 0     | 6       | 1        |
    And `refusal.decision` is "stop"
    And `refusal.limit` is {"agent": "root", "setting": "repeat_call_limit", "max": 5, "observed": 6}

  Scenario: Of a hundred children twenty start, and their parent goes on
    Given the policy `extends: full-auto`
    When an agent follows the script:
      | times | input | seconds | action   |
      | 100   | 1000  | 60      | delegate |
      | 1     | 1000  | 60      | answer   |
    Then the figures are:
      | outcome    | turns | calls | peak_input | children | depth | minutes | refusals |
      | "finished" | 121   | 0     | 1000       | 20       | 1     | 101     | 80       |
    And `refusal.decision` is "deny"
    And `refusal.code` is "spawn_limit"
    And `refusal.reason` begins with "Spawn limit exceeded"
    And `refusal.limit` is {"agent": "root", "setting": "max_children", "max": 20, "observed": 21}

  Scenario: Endless delegation ends six levels down, and every parent goes on
    Given the policy `extends: full-auto`
    When an agent follows the script:
      | times | input | seconds | action       |
      | 1     | 1000  | 60      | delegate all |
      | 1     | 1000  | 60      | answer       |
    Then the figures are:
      | outcome    | turns | calls | peak_input | children | depth | minutes | refusals |
      | "finished" | 14    | 0     | 1000       | 6        | 6     | 14      | 1        |
    And `refusal.decision` is "deny"
    And `refusal.code` is "depth_limit"
    And `refusal.reason` begins with "Depth limit exceeded"
    And `refusal.limit.max` is 6
    And `refusal.limit.observed` is 7

  Scenario: An oversized turn never reaches the model
    Given the policy `extends: full-auto`
    When an agent follows the script:
      | times | input  | seconds | action |
      | 1     | 500000 | 60      | answer |
    Then the figures are:
      | outcome                   | turns | calls | peak_input | children | depth | minutes | refusals |
      | "per_turn_input_exceeded" | 0     | 0     | 0          | 0        | 0     | 1       | 1        |
    And `refusal.decision` is "stop"
    And `refusal.limit` is {"agent": "root", "setting": "per_turn_input_max", "max": 200000, "observed": 500000}

  Scenario Outline: A profile raises or lowers each default
    Given the policy `{ extends: full-auto, safeguards: { <setting> } }`
    When an agent follows the script:
      | times   | input   | seconds | action   |
      | <times> | <input> | 60      | <action> |
    Then `<figure>` is <reached>

    Examples:
      | setting                    | times | input  | action       | figure   | reached |
      | repeat_call_limit: 2       | 10    | 1000   | run ls /tmp  | calls    | 2       |
      | repeat_call_limit: 8       | 10    | 1000   | run ls /tmp  | calls    | 8       |
      | max_children: 3            | 40    | 1000   | delegate     | children | 3       |
      | max_children: 30           | 40    | 1000   | delegate     | children | 30      |
      | max_depth_below: 2         | 1     | 1000   | delegate all | depth    | 2       |
      | max_depth_below: 9         | 1     | 1000   | delegate all | depth    | 9       |
      | per_turn_input_max: 100000 | 1     | 150000 | answer       | turns    | 0       |
      | per_turn_input_max: 600000 | 1     | 500000 | answer       | turns    | 1       |

  Scenario: A child's own profile sets its own limits
    Given the policy `extends: full-auto`
    When the host sends {"event": "spawn", "child": "reader", "profile": {"extends": "full-auto", "safeguards": {"per_turn_input_max": 600000}}}
    And the host sends {"event": "turn", "agent": "reader", "input_tokens": 500000}
    Then `decision` is "allow"
    When the host sends {"event": "turn", "input_tokens": 500000}
    Then `code` is "per_turn_input_exceeded"

  Scenario: A parent learns why its child was stopped, and goes on
    Given the policy `extends: full-auto`
    When the host sends {"event": "spawn", "child": "reader"}
    And the host sends {"event": "turn", "agent": "reader", "input_tokens": 500000}
    And the host sends {"event": "exit", "agent": "reader"}
    Then `stop_reason` is "per_turn_input_exceeded"
    And `limit` is {"agent": "reader", "setting": "per_turn_input_max", "max": 200000, "observed": 500000}
    When the model takes a turn
    Then `decision` is "allow"
