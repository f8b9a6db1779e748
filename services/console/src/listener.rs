//! The socket.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};

use axum::Router;
use secrecy::SecretString;
use serde::Deserialize;
use tokio::net::TcpListener;

const USUAL_PORT: u16 = 7477;

pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
}

/// The `[console]` section of the configuration.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ConsoleConfig {
    /// Where HTTP is served. Without it: 127.0.0.1:7477, or a free port if that one is taken.
    pub listen: Option<SocketAddr>,
    /// The password of the web pages. Beyond loopback they are closed without one.
    pub token: Option<SecretString>,
    /// The names that the web pages are reached by, besides `localhost` and addresses.
    pub hosts: Vec<String>,
}

impl Listener {
    pub async fn bind(config: &ConsoleConfig) -> io::Result<Listener> {
        // Several workers on one machine should start without being told apart.
        let usual = [USUAL_PORT, 0].map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
        let socket = match config.listen {
            Some(address) => TcpListener::bind(address).await?,
            None => TcpListener::bind(usual.as_slice()).await?,
        };
        let address = socket.local_addr()?;
        Ok(Listener { socket, address })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until the future is dropped.
    pub async fn serve(self, routes: Router) -> io::Result<()> {
        axum::serve(self.socket, routes).await
    }
}
