//! Real `nats-server` processes on loopback.
//!
//! The program is `$NATS_SERVER`, or `nats-server` on the `PATH` or in `/usr/sbin`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};
use std::{env, process, thread};

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

/// How long a test waits for anything. It is only ever reached by a failing test.
pub const DEADLINE: Duration = Duration::from_secs(120);

/// One server with JetStream and a private data folder. Dropping it kills the process.
pub struct Nats {
    name: String,
    port: u16,
    dir: TempDir,
    child: Option<Child>,
}

/// Three servers that replicate each other.
pub struct Cluster {
    pub nodes: Vec<Nats>,
}

impl Nats {
    pub fn start() -> Nats {
        Nats::with_config("")
    }

    /// Starts a server with further lines of configuration, such as a `tls` or `accounts` block.
    pub fn with_config(extra: &str) -> Nats {
        Nats::named("solo", extra)
    }

    pub fn url(&self) -> String {
        format!("nats://127.0.0.1:{}", self.port)
    }

    /// The `server_name`, by which a cluster names its leaders.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn pid(&self) -> u32 {
        self.child.as_ref().expect("the server is running").id()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.dir.path().join("log")).expect("read the server's log")
    }

    /// Stops the process in its tracks, with its connections open.
    pub fn freeze(&self) {
        self.signal(Signal::STOP);
    }

    pub fn thaw(&self) {
        self.signal(Signal::CONT);
    }

    fn signal(&self, signal: Signal) {
        let child = self.child.as_ref().expect("the server is running");
        kill_process(Pid::from_child(child), signal).expect("signal the server");
    }

    /// Ends the process with SIGKILL and keeps its data.
    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            let _ = child.kill();
            let _ = child.wait();
        }
    }

    /// Kills the server and removes its streams, as the loss of its disk would.
    pub fn wipe(&mut self) {
        self.kill();
        fs::remove_dir_all(self.dir.path().join("jetstream")).expect("remove the server's data");
    }

    /// Kills the server if it runs, and starts it on the same port with the same data.
    pub fn restart(&mut self) {
        self.kill();
        let log = File::create(self.dir.path().join("log")).expect("create the server's log");
        let child = Command::new(program())
            .arg("-c")
            .arg(self.dir.path().join("nats.conf"))
            .stderr(log)
            .spawn()
            .expect("start nats-server");
        self.child = Some(child);
        let started = Instant::now();
        while !greets(self.port) {
            let ended = self.child.as_mut().and_then(|c| c.try_wait().ok()?);
            assert!(
                ended.is_none() && started.elapsed() < DEADLINE,
                "nats-server did not start:\n{}",
                self.log()
            );
            thread::sleep(Duration::from_millis(10));
        }
    }

    fn named(name: &str, extra: &str) -> Nats {
        let dir = TempDir::new().expect("create the server's folder");
        let port = free_port();
        let config = format!(
            "server_name: {name}\nlisten: 127.0.0.1:{port}\n\
             jetstream {{ store_dir: {:?}, max_file_store: 64G }}\n{extra}\n",
            dir.path()
        );
        fs::write(dir.path().join("nats.conf"), config).expect("write nats.conf");
        let mut nats = Nats {
            name: name.to_owned(),
            port,
            dir,
            child: None,
        };
        nats.restart();
        nats
    }
}

impl Drop for Nats {
    fn drop(&mut self) {
        self.kill();
    }
}

impl Cluster {
    /// Returns once all three listen. They may still be electing a leader.
    pub fn start() -> Cluster {
        let ports = [free_port(), free_port(), free_port()];
        let routes = ports.map(|port| format!("nats://127.0.0.1:{port}"));
        let nodes = ports.iter().enumerate().map(|(n, port)| {
            let cluster =
                format!("cluster {{ name: test, listen: 127.0.0.1:{port}, routes: {routes:?} }}");
            Nats::named(&format!("node{n}"), &cluster)
        });
        Cluster {
            nodes: nodes.collect(),
        }
    }

    /// Every node's address, separated by commas.
    pub fn url(&self) -> String {
        let urls: Vec<String> = self.nodes.iter().map(Nats::url).collect();
        urls.join(",")
    }

    pub fn node(&mut self, name: &str) -> &mut Nats {
        let found = self.nodes.iter_mut().find(|node| node.name == name);
        found.expect("a node of that name")
    }
}

/// The `nats-server` that tests run.
pub fn program() -> PathBuf {
    if let Some(path) = env::var_os("NATS_SERVER") {
        return path.into();
    }
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .chain([Path::new("/usr/sbin").to_owned()])
        .map(|folder| folder.join("nats-server"))
        .find(|path| path.is_file())
        .expect("nats-server is not installed: run scripts/test, or set NATS_SERVER")
}

/// A loopback port that nothing listens on.
///
/// It lies below the range that the system hands to outgoing connections, so that it stays free
/// while its server is down for a restart.
pub fn free_port() -> u16 {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    loop {
        let offset = process::id() % 200 * 100 + TAKEN.fetch_add(1, Ordering::Relaxed);
        let port = (11_000 + offset % 21_000) as u16;
        if TcpListener::bind(("127.0.0.1", port)).is_ok() {
            return port;
        }
    }
}

/// Polls until `probe` gives a value, and fails the test at [`DEADLINE`].
pub async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = probe().await {
            return value;
        }
        assert!(started.elapsed() < DEADLINE, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
}

/// Awaits `future`, and fails the test at [`DEADLINE`].
pub async fn soon<T>(what: &str, future: impl Future<Output = T>) -> T {
    let result = tokio::time::timeout(DEADLINE, future).await;
    result.unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}

fn greets(port: u16) -> bool {
    let mut line = String::new();
    TcpStream::connect(("127.0.0.1", port))
        .and_then(|stream| {
            stream.set_read_timeout(Some(Duration::from_secs(5)))?;
            BufReader::new(stream).read_line(&mut line)
        })
        .is_ok()
        && line.starts_with("INFO")
}
