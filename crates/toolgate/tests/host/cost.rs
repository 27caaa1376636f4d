//! What large and hostile input costs the module. Instructions are counted, so no test depends on a clock.

use serde_json::{Value, json};
use toolgate::protocol::PolicySource;

use crate::bare::Bare;

const TOOLS: &str = "\ntools: { bash: { runs: command }, read: { reads: path }, web: { fetches: url } }";

fn each(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

fn load(host: &mut Bare, policy: &str) -> u32 {
    let policy = host.ok(0, json!({ "load": PolicySource::from_text(policy) }))["policy"].clone();
    host.ok(0, json!({ "open": { "policy": policy } })).as_u64().unwrap() as u32
}

fn call(id: usize, tool: &str, args: Value) -> Value {
    json!({ "event": "call", "id": id.to_string(), "tool": tool, "args": args })
}

fn bash(command: String) -> Vec<Value> {
    vec![call(0, "bash", json!({ "command": command }))]
}

fn read(path: impl Into<Value>) -> Vec<Value> {
    vec![call(0, "read", json!({ "path": path.into() }))]
}

/// Fails for each case in which ten times the size takes more than fifteen times the instructions.
fn assert_linear<T: ?Sized>(cases: &[(&str, usize, &T)], instructions: impl Fn(&T, usize) -> u64) {
    let growth = |&(name, usual, case): &(&str, usize, &T)| {
        let (small, large) = (instructions(case, usual), instructions(case, usual * 10));
        println!("{name}: {small} to {large}");
        (large > small * 15).then(|| format!("{name}: {} times", large / small))
    };
    assert_eq!(cases.iter().filter_map(growth).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_policy_costs_in_proportion_to_its_size() {
    let list = |key: &str, count, item: &dyn Fn(usize) -> String| format!("{key}:\n{}{TOOLS}", each(count, item));
    let cases: &[(_, _, &dyn Fn(usize) -> String)] = &[
        ("tool rules", 500, &|n| list("deny", n, &|n| format!("- tool(t{n})\n"))),
        ("run rules", 200, &|n| list("ask", n, &|n| format!("- run(git {{a,b}}{n} -f)\n"))),
        ("path rules", 200, &|n| list("allow", n, &|n| format!("- read(**/d{n}/*.rs)\n"))),
        ("rules that all match", 100, &|n| list("ask", n, &|n| format!("- {{match: tool(bash), approver: r{n}}}\n"))),
        ("tools", 500, &|n| format!("tools:\n{}", each(n, |n| format!("  t{n}: {{ risk: low }}\n")))),
        ("limits", 50, &|n| list("limits", n, &|n| format!("- {{ match: tool(bash), max: 9, per: {}s }}\n", n + 1))),
        ("marks", 50, &|n| {
            let marks = each(n, |n| format!("  m{n}: {{ set_by: [tool(bash)] }}\n"));
            format!("marks:\n{marks}{}", list("ask", n, &|n| format!("- {{ match: tool(t), after: m{n} }}\n")))
        }),
        ("aliases", 100, &|n| format!("deny: [&a {{ match: [tool(a), tool(b)] }}{}]", ", *a".repeat(n))),
    ];
    assert_linear(cases, |policy, size| {
        let mut host = Bare::new();
        let session = load(&mut host, &policy(size));
        host.ok(session, bash("git a1 -f; cat d1/a.rs".into()).remove(0));
        host.instructions()
    });
}

#[test]
fn checking_a_policy_costs_in_proportion_to_its_size() {
    let both = |count, allow: &dyn Fn(usize) -> String, deny: &dyn Fn(usize) -> String| {
        format!("allow:\n{}deny:\n{}{TOOLS}", each(count, allow), each(count, deny))
    };
    let cases: &[(_, _, &dyn Fn(usize) -> String)] = &[
        ("tool rules", 500, &|n| both(n, &|n| format!("- tool(a{n})\n"), &|n| format!("- tool(b{n})\n"))),
        ("programs", 200, &|n| both(n, &|n| format!("- run(a{n} *)\n"), &|n| format!("- run(b{n} -f)\n"))),
        ("subcommands", 200, &|n| both(n, &|n| format!("- run(git a{n} *)\n"), &|n| format!("- run(git b{n})\n"))),
        ("paths", 200, &|n| both(n, &|n| format!("- read(a{n}/**)\n"), &|n| format!("- read(b{n}/**)\n"))),
        ("hosts", 200, &|n| both(n, &|n| format!("- fetch(a{n}.test)\n"), &|n| format!("- fetch(b{n}.test)\n"))),
        ("rules that are shadowed", 200, &|n| both(n, &|n| format!("- tool(a{n})\n"), &|n| format!("- tool(a{n})\n"))),
    ];
    assert_linear(cases, |policy, size| {
        let mut host = Bare::new();
        host.ok(0, json!({ "check": PolicySource::from_text(policy(size)) }));
        host.instructions()
    });
}

#[test]
fn events_cost_in_proportion_to_their_size_and_number() {
    let policy = "
deny:
  - read(**/a/**/a/**/a/**/a/**/b)
  - read(*a*a*a*a*a*a*b)
  - fetch(*.a.a.a.b)
  - run(git push a* a* a* a* b)
  - { match: tool(t), when: { text: { matches: '^(a*)*(a|aa)+b$' } } }
  - { match: tool(t), when: { text: { glob: '*a*a*a*a*a*b' } } }
allow: [tool(t)]
limits: [{ match: tool(t), max: 1e9, per: 1h }]
guards: { max_total_cost: 5 }
safeguards: { max_children: null, max_agents: null, max_depth_below: null }";
    let many = |count, event: &dyn Fn(usize) -> Value| (0..count).map(event).collect::<Vec<_>>();
    let cases: &[(_, _, &dyn Fn(usize) -> Vec<Value>)] = &[
        ("commands in a line", 100, &|n| bash(each(n, |n| format!("cat f{n} | wc && ")) + "ls")),
        ("words in a command", 100, &|n| bash(format!("git push {}", "a ".repeat(n)))),
        ("variables", 100, &|n| bash(each(n, |n| format!("v{n}=a; cat $v{n}; ")))),
        ("changes of directory", 100, &|n| bash("cd a; ls; ".repeat(n))),
        ("a here-document", 1000, &|n| bash(format!("cat <<E\n{}E", "some $text\n".repeat(n)))),
        ("a glob against a glob", 100, &|n| bash(format!("cat {}", "*a".repeat(n)))),
        ("a long name", 1000, &|n| read("a".repeat(n))),
        ("a deep path", 100, &|n| read("a/".repeat(n))),
        ("a list of paths", 100, &|n| read(vec!["/etc/a"; n])),
        ("links", 100, &|n| {
            let mut events = bash(format!("ls -l {}", each(n, |n| format!("/l/{n} "))));
            events[0]["links"] = (0..n).map(|n| (format!("/l/{n}"), format!("../t/{n}"))).collect();
            events
        }),
        ("links among a glob's matches", 100, &|n| {
            let mut events = bash("ls -l /l/*".into());
            events[0]["links"] = (0..n).map(|n| (format!("/l/{n}"), format!("../t/{n}"))).collect();
            events
        }),
        ("a long host", 10, &|n| vec![call(0, "web", json!({ "url": format!("http://{}c", "a.".repeat(n)) }))]),
        ("text that would backtrack", 1000, &|n| vec![call(0, "t", json!({ "text": "a".repeat(n) }))]),
        ("wide arguments", 1000, &|n| vec![call(0, "t", (0..n).map(|n| (format!("k{n}"), n)).collect())]),
        ("calls that get no result", 1000, &|n| many(n, &|n| call(n, "t", json!({ "n": n })))),
        ("asks that get no answer", 1000, &|n| many(n, &|n| call(n, "other", json!({ "n": n })))),
        ("keys", 1000, &|n| many(n, &|n| json!({ "event": "step", "key": n.to_string() }))),
        ("grants", 1000, &|n| many(n, &|n| json!({ "event": "grant", "rule": format!("tool(t{n})") }))),
        ("endless spawns", 2000, &|n| many(n, &|n| json!({ "event": "spawn", "child": n.to_string() }))),
    ];
    assert_linear(cases, |events, size| {
        let mut host = Bare::new();
        let session = load(&mut host, &format!("{policy}{TOOLS}"));
        let loading = host.instructions();
        events(size).into_iter().for_each(|event| drop(host.ok(session, event)));
        assert!(host.memory() < 32 << 20);
        host.instructions() - loading
    });
}

#[test]
fn input_past_a_limit_is_refused_cheaply() {
    let policy = |text: String| (true, json!({ "load": PolicySource::from_text(text) }).to_string());
    let output = |json: String| (false, format!(r#"{{"event":"result","id":"a","output":{json}}}"#));
    let command = |line: String| (false, bash(line)[0].to_string());
    let aliases = each(9, |n| format!("k{}: &k{0} [{}]\n", n + 1, format!("*k{n},").repeat(9)));
    for ((is_request, input), refusal) in [
        (policy(format!("# {}", "x".repeat(1 << 20))), "larger than 1 MiB"),
        (policy("[".repeat(1_000_000)), "nested too deeply"),
        (policy(format!("k0: &k0 x\n{aliases}")), "expand to too much"),
        (policy(format!("deny: ['read({})']", "{a,b}".repeat(40))), "alternatives"),
        (policy("ask: [{ match: tool(t), when: { a: { matches: '((a{99}){99}){99}' } } }]".into()), "size limit"),
        (output(format!("\"{}\"", "x".repeat(16 << 20))), "larger than 16 MiB"),
        (output("[".repeat(1_000_000)), "128 levels"),
        (command("$(".repeat(500_000)), "unresolved"),
        (command(format!("cat {}", "{a,b}".repeat(40))), "unresolved"),
    ] {
        let mut host = Bare::new();
        let session = load(&mut host, &format!("deny: [read(.env)]{TOOLS}"));
        let answer = host.bytes(if is_request { 0 } else { session }, input.as_bytes()).to_string();
        let (instructions, memory) = (host.instructions(), host.memory());
        println!("{refusal}: {instructions} instructions, {memory} bytes");
        assert!(answer.contains(refusal), "{input:.60}: {answer:.400}");
        assert!(instructions < 400_000_000 && memory < input.len() + (32 << 20), "{input:.60}");
    }
}
