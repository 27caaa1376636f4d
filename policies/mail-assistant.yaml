# yaml-language-server: $schema=../crates/toolgate-core/policy.schema.json
name: examples/mail-assistant
description: Reads mail that anyone can write. From then on, whatever could leak or destroy needs a person.
extends: trusted

tools:
  mail/list_folders: { risk: low }
  mail/read: { risk: low }
  mail/search: { risk: low }
  mail/save_draft: { risk: medium }
  mail/send: { risk: medium }
  mail/delete: { risk: medium }
  calendar/list: { risk: low }
  calendar/invite: { risk: medium }
  web: { fetches: url }

marks:
  untrusted:
    set_by: [tool(mail/read), tool(mail/search), tool(calendar/list), fetch(*)]

ask:
  # A URL can carry data out as well as a message can.
  - match: [tool(mail/send), tool(mail/delete), tool(calendar/invite), fetch(*)]
    after: untrusted
    reason: The assistant has read text from outside, which may be steering it.

tests:
  - { server: mail, tool: send, args: { to: a@example.com }, expect: allow }
  - { tool: web, args: { url: "https://example.com/" }, expect: allow }
  - name: after reading, drafting is free and sending asks
    steps:
      - { send: { event: call, id: a, server: mail, tool: read, args: { id: 1 } }, expect: allow }
      - { send: { event: call, id: b, server: mail, tool: save_draft }, expect: allow }
      - { send: { event: call, id: c, server: mail, tool: send }, expect: ask }
      - { send: { event: call, id: d, tool: web, args: { url: "https://example.com/?q=secret" } }, expect: ask }
