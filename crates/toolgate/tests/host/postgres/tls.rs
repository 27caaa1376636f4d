//! `sslmode` and `sslrootcert`, against a server that requires TLS.

use toolgate::store::PostgresStore;

use super::Server;

/// In `query`, `@` stands for the server's folder. With no `refusal`, it has to connect.
#[track_caller]
fn check(server: &Server, host: &str, query: &str, refusal: Option<&str>) {
    let query = query.replace('@', server.file("").to_str().unwrap());
    let url = format!("postgres://test@{host}:{}/postgres?hostaddr=127.0.0.1&{query}", server.port);
    match (PostgresStore::connect(&url).err(), refusal) {
        (None, None) => {}
        (Some(error), Some(cause)) if error.to_string().contains(cause) => {}
        (error, _) => panic!("{url}: {error:?}"),
    }
}

#[test]
fn each_mode_checks_as_much_as_libpq_does() {
    let Some(server) = Server::new() else { return };
    check(&server, "localhost", "sslmode=require", Some("does not support TLS"));
    server.certificate("right", "-subj /CN=right");
    server.certificate("wrong", "-subj /CN=wrong");
    let extensions = "-addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost";
    server.certificate("server", &format!("-subj /CN=other.test -CA right.crt -CAkey right.key {extensions}"));
    server.require_tls("server");

    for (host, query, refusal) in [
        ("localhost", "", None),
        ("localhost", "sslmode=disable", Some("no encryption")),
        ("localhost", "sslmode=allow", None),
        ("localhost", "sslmode=prefer", None),
        ("localhost", "sslmode=prefer&sslrootcert=@wrong.crt", Some("UnknownIssuer")),
        ("other.test", "sslmode=require", None),
        ("other.test", "sslmode=require&sslrootcert=@right.crt", None),
        ("localhost", "sslmode=require&sslrootcert=@wrong.crt", Some("UnknownIssuer")),
        ("localhost", "sslmode=require&sslrootcert=@absent.crt", Some("absent.crt cannot be read")),
        ("other.test", "sslmode=verify-ca&sslrootcert=@right.crt", None),
        ("localhost", "sslmode=verify-ca&sslrootcert=@wrong.crt", Some("UnknownIssuer")),
        ("localhost", "sslmode=verify-ca&sslrootcert=@right.key", Some("no certificate")),
        ("localhost", "sslmode=verify-full&sslrootcert=@right.crt", None),
        ("localhost", "sslmode=verify-full&sslrootcert=@wrong.crt", Some("UnknownIssuer")),
        ("other.test", "sslmode=verify-full&sslrootcert=@right.crt", Some("not valid for name")),
        ("127.0.0.1", "sslmode=verify-full&sslrootcert=@right.crt", Some("not valid for name")),
        ("localhost", "sslrootcert=system", Some("UnknownIssuer")),
        ("localhost", "sslmode=require&sslrootcert=system", Some("needs `sslmode=verify-full`")),
        ("localhost", "sslmode=verify", Some("`sslmode` has to be")),
    ] {
        check(&server, host, query, refusal);
    }

    let pairs = |root: &str| {
        let place = format!("host=localhost hostaddr=127.0.0.1 port={} dbname=postgres", server.port);
        let root = server.file(root);
        PostgresStore::connect(&format!("sslmode = verify-full {place} sslrootcert='{}' user=test", root.display()))
    };
    assert!(pairs("right.crt").is_ok());
    assert!(pairs("wrong.crt").err().unwrap().to_string().contains("UnknownIssuer"));
}

#[test]
fn the_certificates_that_postgresqls_manual_makes_are_taken() {
    let Some(server) = Server::new() else { return };
    server.certificate("own", "-subj /CN=localhost");
    server.certificate("twin", "-subj /CN=localhost");
    server.require_tls("own");
    check(&server, "localhost", "sslmode=verify-full&sslrootcert=@own.crt", None);
    check(&server, "other.test", "sslmode=verify-full&sslrootcert=@own.crt", Some("not valid for name"));
    check(&server, "localhost", "sslmode=verify-full&sslrootcert=@twin.crt", Some("invalid peer certificate"));

    // With no extensions, OpenSSL before 3.2 makes a certificate of X.509's version 1.
    server.openssl("req -new -newkey rsa:2048 -nodes -keyout bare.key -out bare.csr -subj /CN=bare");
    server.openssl("x509 -req -in bare.csr -CA own.crt -CAkey own.key -out bare.crt");
    server.require_tls("bare");
    check(&server, "localhost", "sslmode=require", None);
}
