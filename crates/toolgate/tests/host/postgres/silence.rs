//! A server that keeps its socket open, and says nothing.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::json;
use toolgate::store::PostgresStore;
use toolgate::{Code, Policy, Verdict};

use super::Server;
use crate::{call, named};

fn url_of(listener: &TcpListener) -> String {
    format!("postgres://test@{}/postgres?connect_timeout=2&query_timeout=2000", listener.local_addr().unwrap())
}

/// Forwards each connection, until its client sends the text in `stall_at`. An empty text is in all that it sends.
fn proxy(server: &Server, stall_at: Arc<Mutex<Option<&'static str>>>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, port) = (url_of(&listener), server.port);
    thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let mut upstream = TcpStream::connect(("127.0.0.1", port)).unwrap();
            let (mut from, mut to) = (upstream.try_clone().unwrap(), client.try_clone().unwrap());
            thread::spawn(move || io::copy(&mut from, &mut to));
            let stall_at = stall_at.clone();
            thread::spawn(move || {
                let mut buffer = [0; 65_536];
                while let Ok(length @ 1..) = client.read(&mut buffer) {
                    let text = String::from_utf8_lossy(&buffer[..length]);
                    if stall_at.lock().unwrap().is_some_and(|sign| text.contains(sign)) {
                        _ = io::copy(&mut client, &mut io::sink());
                        break;
                    }
                    _ = upstream.write_all(&buffer[..length]);
                }
                upstream.shutdown(std::net::Shutdown::Both)
            });
        }
    });
    url
}

#[test]
fn connecting_gives_up_on_a_silent_listener_and_closes_the_socket() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let error = PostgresStore::connect(&url_of(&listener)).err().unwrap();
    assert!(error.to_string().contains("did not answer in 2s"), "{error}");
    assert!(listener.accept().unwrap().0.read_to_end(&mut Vec::new()).unwrap() > 0);
}

#[test]
fn an_event_is_denied_wherever_the_server_falls_silent_and_the_next_goes_through() {
    let Some(server) = Server::new() else { return };
    server.store();
    let stall_at = Arc::new(Mutex::new(None));
    let store = Arc::new(PostgresStore::connect(&proxy(&server, stall_at.clone())).unwrap());
    let session = Policy::from_text("full-auto").unwrap().stored_session(store, named("s")).unwrap();
    for (number, sign) in ["", "toolgate_save", "COMMIT\0"].into_iter().enumerate() {
        *stall_at.lock().unwrap() = Some(sign);
        let denied = session.decide(call(&format!("lost-{number}"), "a", json!({ "n": number })));
        assert!(denied.code == Code::GateError && denied.reason.contains("did not answer"), "{sign}: {denied:?}");
        *stall_at.lock().unwrap() = None;
        let next = session.decide(call(&format!("next-{number}"), "b", json!({ "n": number })));
        assert_eq!(next.decision, Verdict::Allow, "{sign}: {next:?}");
    }
    assert_eq!(session.status().unwrap().agents[0].totals.calls, 3);
}
