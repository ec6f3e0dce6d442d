//! Logins, databases and TLS, and what is said when a server cannot be used.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Command, Stdio};

use redis::InfoDict;

use crate::common::{Ran, Server, keylint, project, repository};
use crate::servers::{entry, fill, free_ports, run, verify, wait_until};

const PASSWORD: &str = "hunter2-sesame";

fn try_verify(url: &str, options: &[&str]) -> Ran {
    keylint(&repository("fixtures/live/shop"), &[&["verify", "--url", url], options].concat())
}

#[track_caller]
fn assert_fails(ran: &Ran, cause: &str) {
    assert_eq!((ran.code, ran.stdout.as_str()), (2, ""), "{}", ran.stderr);
    assert!(ran.stderr.contains(cause) && !ran.stderr.contains("hunter2"), "{}", ran.stderr);
}

fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_keylint"));
    command.args(arguments).current_dir(repository("fixtures/live/shop")).env_remove("KEYLINT_REDIS_URL");
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn ran(output: std::process::Output) -> Ran {
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

#[test]
fn there_is_no_default_address_and_no_way_to_print_a_password() {
    assert_fails(&ran(command(&["verify"]).output().unwrap()), "no server is named");

    let [port] = free_ports();
    let url = format!("redis://:{PASSWORD}@127.0.0.1:{port}");
    assert_fails(&ran(command(&["verify", &url]).output().unwrap()), "a URL is given in place of a path");
    assert_fails(&try_verify(&format!("{url}/first"), &[]), "Invalid database number");
    assert_fails(&try_verify(&url, &["--cacert", "ca.pem"]), "asks for no TLS");
    let help = ran(command(&["verify", "--help"]).env("KEYLINT_REDIS_URL", &url).output().unwrap());
    assert!(help.stdout.contains("KEYLINT_REDIS_URL") && !help.stdout.contains(PASSWORD));
}

#[test]
fn a_refused_connection_is_an_error() {
    let [port] = free_ports();
    let ran = try_verify(&format!("redis://:{PASSWORD}@127.0.0.1:{port}"), &[]);
    assert_fails(&ran, &format!("cannot connect to 127.0.0.1:{port}: Connection refused"));
}

#[test]
fn another_protocol_is_an_error() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("redis://:{PASSWORD}@{}", listener.local_addr().unwrap());
    let web_server = std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        stream.write_all(format!("HTTP/1.1 400 {PASSWORD}\r\n\r\n").as_bytes()).unwrap();
        let _ = stream.read_to_end(&mut Vec::new());
    });
    assert_fails(&try_verify(&url, &[]), "does not speak the Redis protocol");
    web_server.join().unwrap();
}

#[test]
#[ignore = "needs redis-server"]
fn a_wrong_login_is_an_error() {
    let server = Server::start(&["--requirepass", "right"]);
    let url = server.url();
    assert_fails(&try_verify(&format!("{url}?pass={PASSWORD}"), &[]), "refused the login: wrong user name or password");
    assert_fails(&try_verify(&url, &[]), "needs a password");
    assert_fails(&try_verify(&format!("{url}?pass=right&db=99"), &[]), "DB index is out of range");

    let open = Server::start(&[]);
    assert_fails(&try_verify(&format!("{}?user=nobody", open.url()), &[]), "wrong user name");
    assert_fails(&try_verify(&format!("{}?pass={PASSWORD}", open.url()), &[]), "it has no password set");
    run::<()>(&open, "ACL SETUSER blind on nopass ~* +@all -scan");
    assert_fails(&try_verify(&format!("{}?user=blind", open.url()), &[]), "give the user `+scan`");

    // Such a server repeats the password in its error.
    let without_auth = Server::start(&["--rename-command", "AUTH", ""]);
    assert_fails(&try_verify(&format!("{}?pass={PASSWORD}", without_auth.url()), &[]), "did not accept AUTH");
}

#[test]
#[ignore = "needs redis-server"]
fn a_server_that_stops_answering_is_an_error() {
    let server = Server::start(&[]);
    fill(&server, 20_000, "call('SET', 'tmp:' .. n, n)");
    let process: String = run::<InfoDict>(&server, "INFO server").get("process_id").unwrap();
    let sampling = command(&["verify", "--url", &server.url(), "--rate", "5000", "--timeout", "1s"]).spawn().unwrap();
    wait_until("sampling has begun", || run::<String>(&server, "INFO commandstats").contains("cmdstat_pttl"));
    assert!(Command::new("sh").args(["-c", &format!("kill -STOP {process}")]).status().unwrap().success());

    assert_fails(&ran(sampling.wait_with_output().unwrap()), "did not answer within 1s");
    let at_login = try_verify(&format!("{}?pass={PASSWORD}", server.url()), &["--timeout", "200ms"]);
    assert_fails(&at_login, "did not answer within 200ms");
}

#[test]
#[ignore = "needs redis-server"]
fn the_environment_names_the_server_and_its_database_chooses_the_store() {
    let [port] = free_ports();
    let server = Server::start(&["--bind", "127.0.0.1", "--port", &port]);
    run::<()>(&server, "ACL SETUSER app on >p/w@ ~* +@all");
    fill(&server, 7, "call('SELECT', 3) call('SET', 'doc:' .. n, n) call('SELECT', 0) call('SET', 'other', n)");
    let folder = project(&[("keylint.toml", "stores.index.db = 3\nkeys.'doc:{id}'.store = 'index'")]);

    let url = format!("redis://app:p%2Fw%40@127.0.0.1:{port}/3");
    let output = command(&["verify", "--format", "json"]).current_dir(&folder).env("KEYLINT_REDIS_URL", &url).output();
    let report: serde_json::Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
    assert_eq!(
        (&report["store"], &report["keys"][0]["count"], &report["total_keys"]),
        (&"index".into(), &7.into(), &7.into())
    );
    assert_fails(&keylint(folder.path(), &["verify", "--url", &url, "--store", "indx"]), "did you mean `index`");
}

#[test]
#[ignore = "needs redis-server and openssl"]
fn tls_checks_the_server_and_presents_a_client_certificate() {
    let folder = project(&[]);
    let file = |name: &str| folder.path().join(name).display().to_string();
    openssl(folder.path(), "-subj /CN=authority -keyout ca.key -out ca.pem");
    openssl(
        folder.path(),
        "-subj /CN=node -keyout node.key -out node.pem -CA ca.pem -CAkey ca.key \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    );
    let ([port], authority, certificate, key) = (free_ports(), file("ca.pem"), file("node.pem"), file("node.key"));
    let files = ["--tls-ca-cert-file", &authority, "--tls-cert-file", &certificate, "--tls-key-file", &key];
    let server = Server::start(&[&["--bind", "127.0.0.1", "--tls-port", &port], &files[..]].concat());
    fill(&server, 5, "call('SET', 'hold:' .. n, n)");

    let url = format!("rediss://127.0.0.1:{port}");
    let report = verify(
        &repository("fixtures/live/shop"),
        &url,
        &["--cacert", &authority, "--cert", &certificate, "--key", &key],
    );
    assert_eq!(entry(&report, "hold:{sku}")["count"], 5);
    assert_fails(&try_verify(&url, &[]), "`--cacert` names the authority");
    assert_fails(&try_verify(&url, &["--cacert", &authority]), "`--cert` and `--key`");
    assert_fails(&try_verify(&format!("redis://127.0.0.1:{port}"), &["--timeout", "2s"]), "rediss://");
}

fn openssl(folder: &Path, arguments: &str) {
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(' ');
    let output = Command::new("openssl").args(request.chain(arguments.split_whitespace())).current_dir(folder).output();
    assert!(output.as_ref().unwrap().status.success(), "{output:?}");
}
