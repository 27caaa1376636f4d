//! What spans sessions, in each built-in store.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use toolgate::protocol::json::Object;
use toolgate::protocol::{
    FullReport, Handle, Request, RequestChange, RequestState, Shadow, TraceOptions, TraceRow, Usage, Vars,
};
use toolgate::store::{LogQuery, MemoryStore, QueueQuery, QueueState, Store};
use toolgate::{Code, Context, ErrorCode, Fleet, Policy, Resolve, Response, Session, Spawn, Turn, Verdict};

use crate::{call, named, yes};

const DESK: &str = "
name: desk
tools: { refund: { risk: low }, lookup: { risk: low } }
limits: [{ id: daily, match: tool(refund), sum: amount, max: 500, per: month, by: $customer }]
budgets: [{ id: plan, by: $tenant, tokens: 100 }]
ask: [{ id: large, match: tool(refund), when: { amount: { gt: 300 } }, approver: manager }]
approval: { default_role: staff }
";

/// Runs each of these against a new store of each kind.
macro_rules! in_each_store {
    ($($test:ident,)*) => {
        mod memory {
            $(#[test] fn $test() { super::$test(&(std::sync::Arc::new(super::MemoryStore::default()) as _)); })*
        }
        #[cfg(feature = "sqlite")]
        mod sqlite {
            $(#[test] fn $test() {
                let folder = tempfile::tempdir().unwrap();
                let store = toolgate::store::SqliteStore::open(folder.path().join("store.db")).unwrap();
                super::$test(&(std::sync::Arc::new(store) as _));
            })*
        }
        /// One server for all, since starting one takes longer than they do.
        #[cfg(all(unix, feature = "postgres"))]
        #[test]
        fn in_postgres() {
            let Some(server) = crate::postgres::Server::new() else { return };
            let mut admin = postgres::Client::connect(&server.url(), postgres::NoTls).unwrap();
            $(
                admin.batch_execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public").unwrap();
                $test(&server.store());
            )*
        }
    };
}

in_each_store! {
    a_cap_is_shared_by_one_customers_sessions,
    a_tenants_budget_stops_all_its_sessions_and_no_others,
    the_queue_is_filtered_by_role_and_paged,
    an_approved_call_is_listed_and_finished_once,
    an_expiry_is_heard_logged_and_told,
    a_stop_holds_for_its_labels_until_it_is_lifted,
    a_session_resumes_and_verifies_under_its_own_policy,
    a_candidate_counts_beside_the_live_policy_and_then_takes_over,
    a_sub_agent_takes_a_stored_profile,
    the_log_is_searched_and_one_customer_is_deleted,
}

fn object(value: Value) -> Object {
    serde_json::from_value(value).unwrap()
}

fn desk() -> Policy {
    Policy::from_text(DESK).unwrap()
}

fn context(id: &str, tenant: &str, customer: &str) -> Context {
    let whose = object(json!({ "tenant": tenant, "customer": customer }));
    Context { vars: whose.clone(), labels: whose, ..named(id) }
}

fn chat(store: &Arc<dyn Store>, id: &str, tenant: &str, customer: &str) -> Session {
    desk().stored_session(store.clone(), context(id, tenant, customer)).unwrap()
}

fn refund(session: &Session, id: &str, amount: u64) -> toolgate::Decision {
    session.decide(call(id, "refund", json!({ "amount": amount, "order": id })))
}

fn as_manager(request: Option<String>) -> Resolve {
    Resolve { request, role: Some("manager".into()), by: Some("desk 1".into()), ..yes() }
}

fn a_cap_is_shared_by_one_customers_sessions(store: &Arc<dyn Store>) {
    let (first, second) = (chat(store, "a", "acme", "c1"), chat(store, "b", "acme", "c1"));
    let queued = refund(&first, "large", 400).request;
    assert_eq!(refund(&first, "1", 300).decision, Verdict::Allow);
    assert_eq!(refund(&second, "1", 201).rule.as_deref(), Some("daily"));
    assert_eq!(refund(&chat(store, "c", "acme", "c2"), "1", 300).decision, Verdict::Allow);
    assert_eq!(first.decide(as_manager(queued)).code, Code::UsageLimit, "an approval lifts no cap");

    let unreachable = second.tool("refund").gives_back_if(|error: &&str| *error == "refused");
    let unreachable =
        unreachable.wrap(|args: Object| Err::<(), _>(if args["amount"] == 200 { "refused" } else { "timed out" }));
    assert!(unreachable(json!({ "amount": 200 })).is_err() && unreachable(json!({ "amount": 50 })).is_err());

    store.prune(Duration::ZERO).unwrap();
    let usage =
        desk().usage(store.clone(), Context { vars: object(json!({ "customer": "c1" })), ..Context::default() });
    let [daily] = usage.unwrap().try_into().unwrap();
    assert_eq!((daily.id.as_deref(), daily.used, daily.left), (Some("daily"), 350.into(), Some(150.into())));
    assert!(daily.resets_at > store.now().ok());
}

fn a_tenants_budget_stops_all_its_sessions_and_no_others(store: &Arc<dyn Store>) {
    let sessions = [chat(store, "a", "acme", "c1"), chat(store, "b", "acme", "c2"), chat(store, "c", "other", "c3")];
    for session in &sessions {
        let usage = Some(Usage { input_tokens: Some(50), ..Usage::default() });
        session.report(Response { usage, ..Response::default() }).unwrap();
    }
    let turns = sessions.each_ref().map(|session| session.decide(Turn::default()).code);
    assert_eq!(turns, [Code::TokenLimit, Code::TokenLimit, Code::WithinLimits]);
    assert_eq!(chat(store, "new", "acme", "c4").decide(Turn::default()).decision, Verdict::Stop);
    assert_eq!(sessions[2].usage().unwrap()[1].used, 50.into());

    sessions[0].report(Vars::new(object(json!({ "tenant": "other" })))).unwrap();
    assert_eq!(sessions[0].decide(Turn::default()).decision, Verdict::Allow);
}

fn the_queue_is_filtered_by_role_and_paged(store: &Arc<dyn Store>) {
    for n in 0..5 {
        let session = chat(store, &format!("s{n}"), "acme", "c1");
        refund(&session, "1", 400);
        session.decide(call("2", "export", json!({})));
    }
    let fleet = Fleet::new(store.clone()).unwrap();
    let (mut query, mut pages) = (QueueQuery::default().role("manager").limit(2), Vec::new());
    while let page @ [.., last] = fleet.queue(&query).unwrap().as_slice() {
        pages.push(String::from_iter(page.iter().map(|it| it.session.as_str())));
        fleet
            .resume(&last.session)
            .unwrap()
            .decide(Resolve { approve: false, ..as_manager(Some(last.pending.request.clone())) });
        query = query.after(last);
    }
    assert_eq!(pages, ["s0s1", "s2s3", "s4"]);
    assert_eq!(fleet.queue(&QueueQuery::default().role("staff")).unwrap().len(), 5);
}

fn an_approved_call_is_listed_and_finished_once(store: &Arc<dyn Store>) {
    let request = refund(&chat(store, "a", "acme", "c1"), "1", 400).request;
    let fleet = Fleet::new(store.clone()).unwrap();
    let edit = Some(object(json!({ "amount": 350 })));
    fleet.resume("a").unwrap().decide(Resolve { args: edit, ..as_manager(request.clone()) });
    assert_eq!(fleet.queue(&QueueQuery::default()).unwrap(), []);

    let approved = QueueQuery::default().state(QueueState::Approved);
    let [listed] = fleet.queue(&approved).unwrap().try_into().unwrap();
    let session = fleet.resume(&listed.session).unwrap();
    let finish = || session.finish(listed.pending.clone(), Default::default(), Ok::<_, ()>).result;
    assert_eq!([finish(), finish()], [Some(Ok(json!({ "amount": 350 }))), None]);
    assert_eq!(fleet.queue(&approved).unwrap(), []);
    assert_eq!(session.outcomes().unwrap()[0].state, RequestState::Done);
    let late = session.send(as_manager(request)).unwrap_err();
    assert!(late.to_string().contains("approved by `desk 1` just now, and its call has run"), "{late}");
}

fn an_expiry_is_heard_logged_and_told(store: &Arc<dyn Store>) {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let listener = || {
        let heard = heard.clone();
        move |news: &toolgate::protocol::RequestNews| heard.lock().unwrap().push(news.change)
    };
    let policy = Policy::from_text("approval: { timeout: 1ms }").unwrap();
    let session = policy.stored_session(store.clone(), named("a")).unwrap().on_request(listener());
    session.decide(call("1", "export", json!({})));
    std::thread::sleep(Duration::from_millis(10));

    let fleet = Fleet::new(store.clone()).unwrap().on_request(|_| panic!("a faulty listener")).on_request(listener());
    assert_eq!([fleet.expire().unwrap(), fleet.expire().unwrap()], [1, 0]);
    assert_eq!(*heard.lock().unwrap(), [RequestChange::Made, RequestChange::Expired]);
    assert!(store.log("a").unwrap().last().unwrap().contains(r#""event":"expire""#));
    assert!(session.decide(Turn::default()).warning.unwrap().contains("not approved in time"));
}

fn a_stop_holds_for_its_labels_until_it_is_lifted(store: &Arc<dyn Store>) {
    let (stopped, other) = (chat(store, "a", "42", "c1"), chat(store, "b", "other", "c2"));
    let request = refund(&stopped, "1", 400).request;
    let (fleet, tenant) = (Fleet::new(store.clone()).unwrap(), object(json!({ "tenant": 42 })));
    fleet.stop(tenant.clone(), Some("Unpaid.")).unwrap();
    let stop = refund(&stopped, "2", 1);
    assert_eq!((stop.decision, stop.code, stop.reason.ends_with("Unpaid.")), (Verdict::Stop, Code::Halted, true));
    assert_eq!(stopped.decide(as_manager(request.clone())).code, Code::Halted);
    assert_eq!(other.decide(Turn::default()).decision, Verdict::Allow);

    other.report(Shadow::new(true)).unwrap();
    fleet.stop(Object::new(), None).unwrap();
    assert_eq!(other.decide(Turn::default()).decision, Verdict::Stop, "shadow mode is no way around a stop");

    assert_eq!(fleet.lift_stop(object(json!({ "tennant": 42 }))).unwrap_err().code(), ErrorCode::BadArgument);
    fleet.lift_stop(Object::new()).unwrap();
    assert_eq!(fleet.lift_stop(tenant).unwrap().stops, []);
    assert_eq!(stopped.decide(as_manager(request)).code, Code::Approved);
    assert_all_verifies(store);
}

/// Every line of every log gets its answer again, under the store's own policies.
#[track_caller]
fn assert_all_verifies(store: &Arc<dyn Store>) {
    let any = Policy::from_text("cautious").unwrap();
    let options = TraceOptions { verify: Some(true), ..TraceOptions::default() }.into();
    let reader: Handle = any.request(|_| Request::OpenTrace { policy: any.source().clone(), options }).unwrap();
    for record in Fleet::new(store.clone()).unwrap().policies().unwrap() {
        any.request::<Value>(|_| Request::AddPolicy { reader, record }).unwrap();
    }
    let lines = Vec::from_iter(store.sessions().unwrap().iter().flat_map(|id| store.log(id).unwrap()));
    let feed = |_| Request::Feed { reader, file: "log".into(), text: lines.join("\n"), end: true };
    any.request::<Vec<TraceRow>>(feed).unwrap();
    let full: FullReport = any.request(|_| Request::Finish { reader }).unwrap();
    assert_eq!(full.report.verification.as_ref().unwrap().reproduced, lines.len() as u64, "{full:#?}");
}

fn a_session_resumes_and_verifies_under_its_own_policy(store: &Arc<dyn Store>) {
    let (free, pro) = (Policy::from_text("deny: [tool(export)]").unwrap(), Policy::from_text("full-auto").unwrap());
    free.stored_session(store.clone(), named("free")).unwrap();
    pro.stored_session(store.clone(), named("pro")).unwrap();
    refund(&chat(store, "desk", "acme", "c1"), "1", 200);
    let fleet = Fleet::new(store.clone()).unwrap();
    let export = |id, session: &str| fleet.resume(session).unwrap().decide(call(id, "export", json!({}))).decision;
    assert_eq!([export("1", "free"), export("1", "pro")], [Verdict::Deny, Verdict::Allow]);

    let upgraded = pro.resume(store.clone(), "free").unwrap();
    assert!(upgraded.start(named("free")).unwrap().warning.unwrap().contains("last ran under another policy"));
    upgraded.decide(Turn::default());
    assert_eq!((export("2", "free"), upgraded.start(named("free")).unwrap().warning), (Verdict::Allow, None));
    assert_all_verifies(store);
}

fn a_candidate_counts_beside_the_live_policy_and_then_takes_over(store: &Arc<dyn Store>) {
    let limit = "limits: [{ id: twice, match: tool(lookup), max: 2, by: $customer }]";
    let candidate = Policy::from_text(&format!("extends: full-auto\n{limit}")).unwrap();
    let (fleet, tenant) = (Fleet::new(store.clone()).unwrap(), object(json!({ "tenant": "acme" })));
    fleet.try_candidate(tenant.clone(), &candidate).unwrap();
    let look_up = |id: &str, tenant| chat(store, id, tenant, "c1").decide(call("1", "lookup", json!({}))).decision;
    assert_eq!([look_up("a", "acme"), look_up("b", "acme"), look_up("c", "acme")], [Verdict::Allow; 3]);

    let mut query = LogQuery::default();
    query.differs = true;
    let [differing] = store.search(&query).unwrap().try_into().unwrap();
    let line: Value = differing.line.parse().unwrap();
    assert_eq!((differing.session.as_str(), &line["candidate"]["rule"]), ("c", &json!("twice")));

    assert_eq!(fleet.roll_out(tenant.clone(), &candidate).unwrap().candidates, []);
    assert_eq!([look_up("d", "acme"), look_up("e", "other")], [Verdict::Deny, Verdict::Allow]);
    assert_eq!(desk().resume(store.clone(), "a").unwrap().status().unwrap().policy, candidate.profile().digest);
    fleet.end_rollout(tenant).unwrap();
    assert_eq!(look_up("d", "acme"), Verdict::Allow);
    assert_all_verifies(store);
}

fn a_sub_agent_takes_a_stored_profile(store: &Arc<dyn Store>) {
    let profiles = Fleet::new(store.clone()).unwrap().profiles();
    profiles.create("{ name: acme/base, deny: [tool(refund)] }").unwrap();
    profiles.create("{ name: acme/reader, extends: acme/base }").unwrap();
    assert_eq!(profiles.delete("acme/base").unwrap_err().code(), ErrorCode::Validation);
    assert!(Fleet::new(store.clone()).unwrap().profiles().get("acme/reader").is_ok());

    let session = chat(store, "a", "acme", "c1");
    let spawn = |profile: &str| Spawn { child: "k".into(), profile: Some(profile.into()), budget: None };
    assert!(session.send(spawn("acme/raeder")).unwrap_err().to_string().contains("`acme/raeder`"));
    assert_eq!(session.decide(spawn("acme/reader")).decision, Verdict::Allow);
    profiles.update("{ name: acme/base }").unwrap();
    assert_eq!(refund(&session.for_agent("k"), "1", 1).code, Code::DenyRule);
    assert_all_verifies(store);
}

fn the_log_is_searched_and_one_customer_is_deleted(store: &Arc<dyn Store>) {
    for (id, customer) in [("a", "c1"), ("b", "c1"), ("c", "c2")] {
        let session = chat(store, id, "acme", customer);
        refund(&session, "1", 300);
        refund(&session, "2", 400);
    }
    let search = |narrow: &dyn Fn(&mut LogQuery)| {
        let mut query = LogQuery::default();
        narrow(&mut query);
        store.search(&query).unwrap()
    };
    let places = |narrow: &dyn Fn(&mut LogQuery)| {
        Vec::from_iter(search(narrow).iter().map(|found| format!("{}{}", found.session, found.seq))).join(" ")
    };
    assert_eq!(places(&|query| query.verdict = Some(Verdict::Allow)), "c2 a2");
    assert_eq!(places(&|query| query.rule = Some("daily".into())), "c3 b3 b2 a3");
    assert_eq!(places(&|query| query.labels = object(json!({ "customer": "c2" }))), "c3 c2 c1");
    let newest = search(&|query| query.limit = 1).remove(0);
    assert_eq!(places(&|query| query.since = Some(newest.at + 1)), "");
    assert!(!places(&|query| query.until = Some(newest.at)).contains("c3"));
    assert!(places(&|query| *query = LogQuery::default().after(&newest)).starts_with("c2"));

    assert!(store.delete(&Object::new()).is_err());
    assert_eq!(store.delete(&object(json!({ "customer": "c1" }))).unwrap(), 2);
    assert_eq!((store.sessions().unwrap(), store.log("a").unwrap()), (vec!["c".to_owned()], vec![]));
}
