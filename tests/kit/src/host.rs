//! A git host on loopback, which stalls or hangs up on request.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

/// Serves one repository over git's own protocol.
pub struct GitHost {
    url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mood {
    Well,
    /// It hangs up on every caller.
    Down,
    /// A transfer stops after this many bytes, until the mood changes.
    Stalling(usize),
}

struct State {
    mood: Mood,
    calls: usize,
    stalled: usize,
}

impl GitHost {
    pub fn serving(repository: &Path) -> GitHost {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
        let url = format!("git://{}/.git", listener.local_addr().expect("an address"));
        let state = Arc::new(Mutex::new(State {
            mood: Mood::Well,
            calls: 0,
            stalled: 0,
        }));
        let (shared, folder) = (state.clone(), repository.to_owned());
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (state, folder) = (shared.clone(), folder.clone());
                thread::spawn(move || transfer(client, folder, &state));
            }
        });
        GitHost { url, state }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn switch_to(&self, mood: Mood) {
        lock(&self.state).mood = mood;
    }

    pub fn calls(&self) -> usize {
        lock(&self.state).calls
    }

    /// The transfers that have stopped, and whose clients are still there.
    pub fn stalled(&self) -> usize {
        lock(&self.state).stalled
    }
}

impl Drop for GitHost {
    fn drop(&mut self) {
        self.switch_to(Mood::Down);
    }
}

fn transfer(mut client: TcpStream, folder: PathBuf, state: &Mutex<State>) -> io::Result<()> {
    lock(state).calls += 1;
    if lock(state).mood == Mood::Down {
        return Ok(());
    }
    let mut daemon = Command::new("git")
        .args([
            "daemon",
            "--inetd",
            "--export-all",
            "--log-destination=none",
        ])
        .arg(format!("--base-path={}", folder.display()))
        .stdin(OwnedFd::from(client.try_clone()?))
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    let mut output = daemon.stdout.take().expect("a pipe");
    let (mut sent, mut chunk) = (0, [0; 1 << 14]);
    while let Ok(size @ 1..) = output.read(&mut chunk) {
        sent += size;
        if !may_go_on(&client, sent, state) || client.write_all(&chunk[..size]).is_err() {
            break;
        }
    }
    drop(output);
    let _ = client.shutdown(std::net::Shutdown::Both);
    daemon.wait().map(drop)
}

/// Waits for as long as the transfer is to stall. False if the client leaves meanwhile.
fn may_go_on(client: &TcpStream, sent: usize, state: &Mutex<State>) -> bool {
    let is_stalling = || matches!(lock(state).mood, Mood::Stalling(after) if sent > after);
    let has_left = || {
        let _ = client.set_read_timeout(Some(Duration::from_millis(20)));
        client.peek(&mut [0]).map_or_else(
            |error| error.kind() != io::ErrorKind::WouldBlock,
            |size| size == 0,
        )
    };
    if !is_stalling() {
        return true;
    }
    lock(state).stalled += 1;
    while is_stalling() && !has_left() {
        thread::sleep(Duration::from_millis(20));
    }
    lock(state).stalled -= 1;
    !is_stalling()
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
