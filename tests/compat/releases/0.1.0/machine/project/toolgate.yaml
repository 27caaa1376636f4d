extends: trusted
marks: { untrusted: { set_by: [fetch(*)] } }
allow: [run(cargo test *)]
ask: [{ match: run(curl), after: untrusted }, { match: run(terraform), approver: ops }]
limits: [{ match: run(git status), max: 1 }]
