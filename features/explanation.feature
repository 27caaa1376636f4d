Feature: An explanation after each tool result
  Where a policy asks for it, the model alternates: a tool, then what it learned, then the next tool.

  Scenario: Nothing is owed unless the policy asks for it
    Given the policy `extends: full-auto`
    And the model takes a turn
    And the model replies ""
    And the model calls "search" as "a"
    When "a" succeeds
    Then `ok` is true
    And `reminder` is null
    When the model takes a turn
    Then `tools` is "all"

  Scenario: A policy words its own reminder
    Given the policy `{ extends: full-auto, explanation: { required: true, reminder: Say what you saw. } }`
    And the model calls "search" as "a"
    When "a" succeeds
    Then `reminder` is "Say what you saw."

  Rule: With explanations required, a result is a debt

    Background:
      Given the policy `{ extends: trusted, explanation: { required: true }, tools: { search: { risk: low } } }`
      And the model takes a turn
      And the model replies ""

    Scenario Outline: Every result carries a reminder, and the next turn has no tools
      Given the model calls "search" as "a"
      When "a" <ends>
      Then `reminder` contains "REMINDER"
      And `reminder` contains "### Summary of Tool Result:"
      And `reminder` contains "before calling any other tools"
      When the model takes a turn
      Then `decision` is "allow"
      And `tools` is "none"

      Examples:
        | ends     |
        | succeeds |
        | fails    |

    Scenario: A reply with text brings the tools back
      Given the model calls "search" as "a"
      And "a" succeeds
      And the model takes a turn
      When the model replies "It found two files."
      Then `explained` is true
      When the model takes a turn
      Then `tools` is "all"
      When the model replies ""
      And the model calls "search" as "b"
      Then `decision` is "allow"

    Scenario: Blank replies leave the debt, and three of them stop the agent
      Given the model calls "search" as "a"
      And "a" succeeds
      And the model takes a turn
      When the model replies ""
      And the model takes a turn
      Then `tools` is "none"
      When the model replies " \n "
      And the model takes a turn
      Then `decision` is "allow"
      And `tools` is "none"
      When the model replies ""
      And the model takes a turn
      Then `decision` is "stop"
      And `code` is "explanation_missing"

    Scenario Outline: A call in a turn without tools is denied, whatever came with it
      Given the model calls "search" as "a"
      And "a" succeeds
      And the model takes a turn
      When the model replies "<text>"
      And the model calls "search" as "b"
      Then `decision` is "deny"
      And `code` is "explanation_required"

      Examples:
        | text                |
        |                     |
        | It found two files. |

    Scenario: A debt does not block a call that was already waiting for approval
      Given the model calls "deploy" as "a"
      And `decision` is "ask"
      And the model takes a turn
      And the model replies ""
      And the model calls "search" as "b"
      And "b" succeeds
      And `reminder` contains "REMINDER"
      When "a" is approved
      Then `decision` is "allow"
      When the model calls "deploy" as "a"
      Then `decision` is "allow"

    Scenario: Only the first call of a response runs, and the others are told why
      When the model calls "search" as "a"
      Then `decision` is "allow"
      When the model calls "search" as "b"
      Then `decision` is "deny"
      And `code` is "one_call_per_turn"
      And `result` contains "call"
      When the model calls "search" as "c"
      Then `code` is "one_call_per_turn"
      When "a" succeeds
      And the model takes a turn
      Then `tools` is "none"

    Scenario: A reply with no calls changes nothing when nothing is owed
      Given the model takes a turn
      When the model replies "Let me think."
      Then `explained` is false
      When the model takes a turn
      Then `tools` is "all"
      When the log is read
      Then `notices` is []

    Scenario: Dropping a call, withholding tools and restoring them are each logged
      Given the model calls "search" as "a"
      And the model calls "search" as "b"
      And "a" succeeds
      And the model takes a turn
      And the model replies "It found two files."
      And the model takes a turn
      When the log is read
      Then `notices` is ["call_dropped", "tools_withheld", "tools_restored"]
