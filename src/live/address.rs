//! Where a server is and how to log in. No text that leaves this file holds the password.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use redis::{
    Client, ClientTlsConfig, Connection, ConnectionAddr, ConnectionInfo, ErrorKind, IntoConnectionInfo,
    ProtocolVersion, RedisError, TlsCertificates,
};

use crate::base::error::{Error, Result};

const FORMS: &str = "write redis://[user:password@]host[:port][/db], rediss://... for TLS, \
                     or unix:///path[?db=N&user=NAME&pass=PASSWORD]";

#[derive(Clone)]
pub(crate) struct Address(ConnectionInfo);

/// PEM files.
#[derive(Default)]
pub(crate) struct TlsFiles<'a> {
    pub authority: Option<&'a Path>,
    pub certificate_and_key: Option<(&'a Path, &'a Path)>,
}

impl Address {
    pub fn parse(url: &str, tls: &TlsFiles) -> Result<Self> {
        let invalid = |cause: &str| Error::new(format!("the server's URL is not valid: {cause}"));
        let parsed = redis::parse_redis_url(url).ok_or_else(|| invalid("it has no known form").help(FORMS))?;
        // A bare `/`, `?` or `#` ends the login early, and the password's start would be taken for a host and port.
        let tail = [Some(parsed.path()), parsed.query(), parsed.fragment()];
        if !parsed.scheme().ends_with("unix") && tail.into_iter().flatten().any(|part| part.contains('@')) {
            return Err(invalid("it has an `@` after the host").help("percent-encode the password: `/` is %2F"));
        }
        if parsed.fragment().is_some() {
            return Err(
                invalid("it has a `#`").help("write `#` in a password as %23; `--cacert` trusts a private authority")
            );
        }
        let info = parsed.into_connection_info().map_err(|error| invalid(&cause_of(&error)).help(FORMS))?;

        let mut login = info.redis_settings().clone().set_protocol(ProtocolVersion::RESP2).set_skip_set_lib_name();
        // The crate sends no AUTH without a password, which would silently act as the default user.
        if login.username().is_some() && login.password().is_none() {
            login = login.set_password("");
        }
        Self(info.set_redis_settings(login)).with_certificates(tls)
    }

    fn with_certificates(self, tls: &TlsFiles) -> Result<Self> {
        if tls.authority.is_none() && tls.certificate_and_key.is_none() {
            return Ok(self);
        }
        if !self.has_tls() {
            return Err(
                Error::new("certificates are given, but the URL asks for no TLS").help("start it with rediss://")
            );
        }
        let read = |path: &Path| {
            std::fs::read(path).map_err(|error| Error::new(format!("cannot read {}: {error}", path.display())))
        };
        let identity =
            |(certificate, key)| Ok(ClientTlsConfig { client_cert: read(certificate)?, client_key: read(key)? });
        let certificates = TlsCertificates {
            client_tls: tls.certificate_and_key.map(identity).transpose()?,
            root_cert: tls.authority.map(read).transpose()?,
        };
        let client = Client::build_with_tls(self.0, certificates)
            .map_err(|error| Error::new(format!("cannot use the certificates: {}", cause_of(&error))))?;
        Ok(Self(client.get_connection_info().clone()))
    }

    pub fn database(&self) -> i64 {
        self.0.redis_settings().db()
    }

    pub(super) fn of_database(&self, database: i64) -> Self {
        Self(self.0.clone().set_redis_settings(self.0.redis_settings().clone().set_db(database)))
    }

    pub(super) fn has_tls(&self) -> bool {
        matches!(self.0.addr(), ConnectionAddr::TcpTls { .. })
    }

    pub(super) fn host(&self) -> Option<&str> {
        match self.0.addr() {
            ConnectionAddr::Tcp(host, _) | ConnectionAddr::TcpTls { host, .. } => Some(host),
            _ => None,
        }
    }

    /// Another node of the same cluster, with the same login and TLS settings.
    pub(super) fn of_peer(&self, host: String, port: u16) -> Self {
        let place = match self.0.addr().clone() {
            ConnectionAddr::TcpTls { insecure, tls_params, .. } => {
                ConnectionAddr::TcpTls { host, port, insecure, tls_params }
            }
            _ => ConnectionAddr::Tcp(host, port),
        };
        Self(self.0.clone().set_addr(place))
    }

    pub(super) fn connect(&self, timeout: Duration) -> Result<Connection> {
        let connect = || {
            let connection = Client::open(self.0.clone())?.get_connection_with_timeout(timeout)?;
            connection.set_read_timeout(Some(timeout))?;
            connection.set_write_timeout(Some(timeout))?;
            Ok(connection)
        };
        connect().map_err(|error| self.failure(&error, timeout))
    }

    pub(super) fn failure(&self, error: &RedisError, timeout: Duration) -> Error {
        let cause = self.without_password(&cause_of(error));
        let tls_hint = if self.has_tls() { "redis:// is for a port without TLS" } else { "a TLS port needs rediss://" };
        match error.kind() {
            // The server's own words are left out: one that lacks AUTH repeats the arguments, cut short.
            ErrorKind::AuthenticationFailed => {
                let cause = match error.code() {
                    Some("WRONGPASS") => "wrong user name or password, or a disabled user",
                    Some("DENIED") => "it is in protected mode",
                    _ if cause.contains("without any password") => "it has no password set",
                    _ if cause.contains("max number of clients") => "it has too many clients",
                    _ => "it did not accept AUTH",
                };
                Error::new(format!("{self} refused the login: {cause}"))
                    .help("check the login in the URL, and percent-encode its special characters")
            }
            _ if error.is_timeout() => {
                Error::new(format!("{self} did not answer within {}", humantime::format_duration(timeout)))
                    .help(format!("`--timeout` waits longer; {tls_hint}"))
            }
            _ if error.is_connection_refusal() => Error::new(format!("cannot connect to {self}: {cause}"))
                .help("check the address, and that the server runs"),
            _ if cause.contains("invalid peer certificate") => Error::new(format!("cannot trust {self}: {cause}"))
                .help("`--cacert` names the authority that signed it"),
            _ if cause.contains("CertificateRequired") => {
                Error::new(format!("{self} asks for a client certificate")).help("give `--cert` and `--key`")
            }
            // The parser quotes the bytes that it could not read.
            ErrorKind::Parse => Error::new(format!("{self} does not speak the Redis protocol")).help(tls_hint),
            ErrorKind::Io => {
                let certificate_hint = if self.has_tls() { "; the server may want `--cert` and `--key`" } else { "" };
                Error::new(format!("the connection to {self} failed: {cause}"))
                    .help(format!("{tls_hint}{certificate_hint}"))
            }
            _ => Error::new(format!("cannot use {self}: {cause}")),
        }
    }

    pub(super) fn without_password(&self, text: &str) -> String {
        match self.0.redis_settings().password() {
            Some(password) if !password.is_empty() => text.replace(password, "***"),
            _ => text.to_owned(),
        }
    }
}

/// The crate puts the name of the error's kind between its description and its detail.
fn cause_of(error: &RedisError) -> String {
    error.to_string().replace(&format!(" - {:?}", error.kind()), "")
}

/// The host and port, or the socket's path.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.addr().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::testing::seeded(512))]

        #[test]
        fn no_part_of_a_password_is_shown_however_it_is_written(
            scheme in "redis|rediss|http|",
            user in "|app",
            password in "(7391)?[/?#@:%& \\[\\]\\\\]{0,2}(7391|qzx)[/?#@:%]?(qzx)?",
        ) {
            let url = format!("{scheme}://{user}:{password}@example.invalid/0");
            let shown = match Address::parse(&url, &TlsFiles::default()) {
                Ok(address) => address.to_string(),
                Err(error) => format!("{} {:?}", error.message, error.help),
            };
            prop_assert!(!shown.contains("7391") && !shown.contains("qzx"), "{}", shown);
        }
    }
}
