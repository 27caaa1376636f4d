Feature: Guards
  A profile's guards can be asked alone, with no session. They never forbid a call outright:
  whatever they block, an approver can let run.

  Scenario Outline: A guard blocks what it is set against
    Given the policy `guards: { <guard> }`
    When the guards check <query>
    Then `allowed` is false
    And `requires_approval` is true
    And `reason` contains "<word>"

    Examples:
      | guard                             | query                                  | word      |
      | tool_denylist: [shell]            | {"tool": "shell"}                      | denylist  |
      | tool_allowlist: [search]          | {"tool": "shell"}                      | allowlist |
      | tool_allowlist: []                | {"tool": "search"}                     | allowlist |
      | max_tool_calls_per_step: 3        | {"tool": "shell", "calls_so_far": 3}   | limit     |
      | max_tool_calls_per_step: 0        | {"tool": "shell", "calls_so_far": 0}   | limit     |
      | max_total_cost: 10.0              | {"tool": "shell", "cost_so_far": 10.0} | Cost      |
      | require_approval_for_writes: true | {"tool": "shell", "is_write": true}    | Write     |
      | require_approval_for_apply: true  | {"tool": "__apply__"}                  | Apply     |

  Scenario Outline: A guard passes everything else, and gives no reason
    Given the policy `guards: { <guard> }`
    When the guards check <query>
    Then `allowed` is true
    And `requires_approval` is false
    And `reason` is null

    Examples:
      | guard                             | query                                                       |
      |                                   | {"tool": "anything"}                                        |
      |                                   | {"tool": "__apply__", "is_write": true, "cost_so_far": 900} |
      | tool_denylist: [shell]            | {"tool": "search"}                                          |
      | tool_allowlist: [search]          | {"tool": "search"}                                          |
      | max_tool_calls_per_step: 5        | {"tool": "shell", "calls_so_far": 3}                        |
      | max_tool_calls_per_step: 1        | {"tool": "shell"}                                           |
      | max_total_cost: 10.0              | {"tool": "shell", "cost_so_far": 5.0}                       |
      | max_total_cost: 0.01              | {"tool": "shell"}                                           |
      | require_approval_for_writes: true | {"tool": "shell", "is_write": false}                        |
      | require_approval_for_writes: true | {"tool": "shell"}                                           |
      | require_approval_for_apply: true  | {"tool": "shell"}                                           |

  Scenario Outline: Of two guards that block, the earlier gives the reason
    Given the policy `guards: { <later>, <earlier> }`
    When the guards check {"tool": "__apply__", "is_write": true, "cost_so_far": 2, "calls_so_far": 2}
    Then `reason` contains "<word>"
    And `reason` lacks "<other>"

    Examples:
      | earlier                           | later                             | word      | other     |
      | tool_denylist: [__apply__]        | tool_allowlist: [search]          | denylist  | allowlist |
      | tool_allowlist: [search]          | max_tool_calls_per_step: 1        | allowlist | limit     |
      | max_tool_calls_per_step: 1        | max_total_cost: 1                 | limit     | Cost      |
      | max_total_cost: 1                 | require_approval_for_writes: true | Cost      | Write     |
      | require_approval_for_writes: true | require_approval_for_apply: true  | Write     | Apply     |

  Scenario Outline: What has been used so far cannot be negative
    Given the policy `guards: {}`
    When the guards check {"tool": "shell", "<argument>": -1}
    Then it fails with "bad_argument"
    And `error.message` contains "<argument>"

    Examples:
      | argument     |
      | cost_so_far  |
      | calls_so_far |

  Scenario Outline: A negative limit does not load
    Given the policy `guards: { <limit>: -1 }`
    When the policy is loaded from YAML text
    Then it fails with "bad_policy"

    Examples:
      | limit                   |
      | max_tool_calls_per_step |
      | max_total_cost          |

  Scenario: A call limit may be zero
    Given the policy `guards: { max_tool_calls_per_step: 0 }`
    When the policy is loaded from YAML text
    Then `guards.max_tool_calls_per_step` is 0

  Scenario: There are no limits unless they are set
    Given the policy `guards: { tool_denylist: [shell] }`
    When the policy is loaded from YAML text
    Then `guards.tool_denylist` is ["shell"]
    And `guards.max_tool_calls_per_step` is null
    And `guards.max_total_cost` is null

  Scenario: A host builds an allowed result itself
    When a result is built by hand as allowed
    Then `allowed` is true
    And `reason` is null
    And `requires_approval` is false

  Scenario: A host builds a blocked result itself
    When a result is built by hand as blocked by "It is after hours."
    Then `allowed` is false
    And `reason` is "It is after hours."
    And `requires_approval` is true

  Scenario Outline: Guards are the same from every source
    Given the policy `<text>`
    When the policy is loaded from <source>
    Then `name` is "acme/careful"
    And `guards.max_total_cost` is 2.5
    When the guards check {"tool": "shell", "cost_so_far": 2.5}
    Then `reason` contains "Cost"

    Examples:
      | source         | text                                                        |
      | YAML text      | { name: acme/careful, guards: { max_total_cost: 2.5 } }     |
      | a YAML file    | { name: acme/careful, guards: { max_total_cost: 2.5 } }     |
      | the registry   | { name: acme/careful, guards: { max_total_cost: 2.5 } }     |
      | a plain object | {"name": "acme/careful", "guards": {"max_total_cost": 2.5}} |
