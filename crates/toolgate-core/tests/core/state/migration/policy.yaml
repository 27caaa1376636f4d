# Every form of rule whose words once named a meter or an approval.
extends: full-auto
marks: { seen: { set_by: [tool(see)] }, checked: { set_by: [tool(check)] } }
limits:
  - { match: tool(plain), max: 1, then: deny }
  - { match: [tool(one), tool(other)], max: 1, per: 1h, then: deny }
  - { match: tool(sum), sum: n, max: 5, unless: [tool(free)], then: deny }
  - { match: tool(order), when: { n: { gt: 0, gte: 0, lt: 9, lte: $top } }, max: 1, then: deny }
  - { match: tool(value), when: { n: { in: [5, x] }, s: { eq: a } }, max: 1, then: deny }
  - { match: tool(text), when: { s: { glob: "a*", matches: "^a" } }, max: 1, then: deny }
  - { match: tool(there), when: { n: { exists: true }, z: { exists: false } }, max: 1, then: deny }
  - { match: tool(nested), when: { n: { not: { gt: 6, lt: 8 } }, l: { any: { gt: 0 }, all: { lt: 9 } } }, max: 1, then: deny }
  - match: tool(long)
    when:
      s:
        in:
          - a
          - a text that is so long that the words of this condition have to be cut short and then end in a digest
          - and another text that is so long that the words of this condition have to be cut short just the same
    max: 1
    then: deny
  - { match: tool(over), max: 0, then: ask }
ask:
  - { match: tool(asked), when: { n: { gt: 1 } }, after: seen, unless_after: checked }
  - { match: tool(boss), approver: boss }
