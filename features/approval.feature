Feature: The approval gate
  The gate says yes or no to one call, and prompts a person only where its settings leave that open.

  Scenario: auto_approve says yes before anything else is looked at
    Given an approval gate with {"auto_approve": true, "tool_overrides": {"deploy": false}}
    When the gate is asked about {"tool": "deploy", "risk": "critical", "requires_approval": true}
    Then `approved` is true
    And `prompted` is false
    And `last_decision.code` is "auto_approve"

  Scenario Outline: An override is the answer, whatever the risk or flag
    Given an approval gate with {"tool_overrides": {"deploy": <answer>}}
    When the gate is asked about {"tool": "deploy", "risk": "<risk>", "requires_approval": <flagged>}
    Then `approved` is <answer>
    And `prompted` is false
    And `last_decision.code` is "tool_override"

    Examples:
      | answer | risk     | flagged |
      | true   | critical | false   |
      | true   | low      | true    |
      | false  | low      | false   |
      | false  | critical | true    |

  Scenario Outline: A flagged tool prompts, and so does a risk at or above the threshold
    Given an approval gate with <settings>
    And the person types "y\n"
    When the gate is asked about <call>
    Then `prompted` is true
    And `approved` is true

    Examples:
      | settings                             | call                                          |
      | {}                                   | {"tool": "deploy", "requires_approval": true} |
      | {}                                   | {"tool": "deploy", "risk": "medium"}          |
      | {}                                   | {"tool": "deploy", "risk": "critical"}        |
      | {"risk_threshold": "low"}            | {"tool": "deploy"}                            |
      | {"risk_threshold": "high"}           | {"tool": "deploy", "risk": "high"}            |
      | {"tool_overrides": {"search": true}} | {"tool": "deploy", "risk": "high"}            |

  Scenario Outline: Anything else is a silent yes
    Given an approval gate with <settings>
    When the gate is asked about <call>
    Then `approved` is true
    And `prompted` is false
    And `last_decision.code` is "below_threshold"

    Examples:
      | settings                       | call                                 |
      | {}                             | {"tool": "search"}                   |
      | {"risk_threshold": "high"}     | {"tool": "search", "risk": "medium"} |
      | {"risk_threshold": "critical"} | {"tool": "search", "risk": "high"}   |

  Scenario: The prompt shows the tool, the risk and the arguments
    Given an approval gate with {}
    When the gate is asked about {"tool": "deploy", "risk": "high", "args": {"region": "eu-west"}}
    Then `prompt` contains "deploy"
    And `prompt` contains "high"
    And `prompt` contains "region"
    And `prompt` contains "eu-west"

  Scenario: The prompt shows characters that would otherwise act on the terminal
    Given an approval gate with {}
    When the gate is asked about {"tool": "de\u001bploy", "risk": "high", "args": {"note": "a\rb\u202ec\u009bd"}}
    Then `prompt` lacks "\u001b"
    And `prompt` lacks "\r"
    And `prompt` lacks "\u202e"
    And `prompt` lacks "\u009b"
    And `prompt` contains "202e"

  Scenario Outline: Only y and yes approve
    Given an approval gate with {}
    And the person types "<line>\n"
    When the gate is asked about {"tool": "deploy", "risk": "high"}
    Then `approved` is <approved>
    And `last_decision.code` is "<code>"

    Examples:
      | line       | approved | code     |
      | y          | true     | approved |
      | yes        | true     | approved |
      | n          | false    | refused  |
      |            | false    | refused  |
      | yes please | false    | refused  |
      | s          | false    | refused  |
      | e {}       | false    | refused  |

  Scenario: The end of the input refuses
    Given an approval gate with {}
    When the gate is asked about {"tool": "deploy", "risk": "high"}
    Then `prompted` is true
    And `approved` is false

  Scenario: A read error refuses
    Given an approval gate with {}
    And the input fails
    When the gate is asked about {"tool": "deploy", "risk": "high"}
    Then `approved` is false

  Scenario: The gate keeps its latest decision
    Given an approval gate with {}
    And the person types "y\nn\n"
    When the gate is asked about {"tool": "deploy", "risk": "high"}
    Then `last_decision` is {"tool": "deploy", "approved": true, "code": "approved"}
    When the gate is asked about {"tool": "refund", "risk": "high"}
    Then `last_decision` is {"tool": "refund", "approved": false, "code": "refused"}
    When the gate is asked about {"tool": "search"}
    Then `last_decision` is {"tool": "search", "approved": true, "code": "below_threshold"}

  Scenario: An unknown risk is an error, not a low risk
    Given an approval gate with {}
    When the gate is asked about {"tool": "deploy", "risk": "severe"}
    Then it fails with "bad_argument"
    And `error.message` contains "severe"
