//! A connection to a server that goes dead at a chosen message.

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;

use crate::nats::soon;

/// Carries one client's traffic up to and including the first message that holds a marker. The
/// client hears no answer to that message, and nothing that it sends later arrives.
pub struct Relay {
    url: String,
    task: JoinHandle<[TcpStream; 2]>,
}

impl Relay {
    pub async fn until(server_url: &str, marker: String) -> Relay {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let url = format!("nats://{}", listener.local_addr().expect("an address"));
        let server = server_url.trim_start_matches("nats://").to_owned();
        let task = tokio::spawn(async move {
            let (mut client, _) = listener.accept().await.expect("a client");
            let mut server = TcpStream::connect(server).await.expect("the server");
            let (mut up, mut down) = (vec![0; 1 << 20], vec![0; 1 << 20]);
            loop {
                tokio::select! {
                    read = client.read(&mut up) => {
                        let sent = &up[..read.ok().filter(|&n| n > 0).expect("the marker")];
                        server.write_all(sent).await.expect("relay to the server");
                        if String::from_utf8_lossy(sent).contains(&marker) {
                            return [client, server];
                        }
                    }
                    read = server.read(&mut down) => {
                        let sent = &down[..read.ok().filter(|&n| n > 0).expect("a live server")];
                        client.write_all(sent).await.expect("relay to the client");
                    }
                }
            }
        });
        Relay { url, task }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Waits for the marker. Both connections stay open until the result is dropped.
    pub async fn cut(self) -> [TcpStream; 2] {
        soon("the marker", self.task).await.expect("the relay runs")
    }
}
