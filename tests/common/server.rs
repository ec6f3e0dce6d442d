//! A private server. The unit tests of the command table use it too.

use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

/// A `redis-server` that listens only on a socket in a folder of its own.
pub struct Server {
    process: Child,
    folder: TempDir,
}

impl Server {
    pub fn start(options: &[&str]) -> Self {
        Self::start_program("redis-server", options)
    }

    pub fn start_program(program: &str, options: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let process = Command::new(program)
            .args(["--port", "0", "--save", "", "--unixsocket"])
            .arg(folder.path().join("socket"))
            .args(options)
            .current_dir(folder.path())
            .stdout(Stdio::null())
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {program}, which tests/run installs: {error}"));
        let server = Self { process, folder };
        let is_up = (0..1000).any(|_| {
            std::thread::sleep(Duration::from_millis(20));
            std::os::unix::net::UnixStream::connect(server.socket()).is_ok()
        });
        assert!(is_up, "{program} did not start");
        server
    }

    pub fn socket(&self) -> PathBuf {
        self.folder.path().join("socket")
    }

    pub fn url(&self) -> String {
        format!("unix://{}", self.socket().display())
    }

    pub fn connect(&self) -> redis::Connection {
        redis::Client::open(self.url()).unwrap().get_connection().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
