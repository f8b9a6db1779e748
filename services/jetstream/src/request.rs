//! Requests that get a reply at once and are not kept, such as a radar report.

use std::time::Duration;

use async_nats::{HeaderMap, Message, Request, RequestErrorKind};
use futures::StreamExt;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio_util::sync::CancellationToken;
use umpire_contracts::VERSION;
use umpire_contracts::service::RequestError;

use crate::{Bus, Error, Result};

const AT_ONCE: usize = 32;
const ERROR_CODE: &str = "Nats-Service-Error-Code";

/// Why a request was not carried out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// The request is at fault.
    #[error("{0}")]
    Invalid(String),
    /// The same request may work later.
    #[error("{0}")]
    Unavailable(String),
}

impl Bus {
    /// Starts taking requests on `<prefix>.<rest>`; each goes to one worker.
    ///
    /// The subscription is in place when this returns. The future that it gives does the
    /// answering, and ends once `stop` is cancelled and the requests in hand are done.
    pub async fn answer<Q, R, F, H>(
        &self,
        rest: &str,
        stop: CancellationToken,
        handle: H,
    ) -> Result<impl Future<Output = ()> + Send + use<Q, R, F, H>>
    where
        H: Fn(Q) -> F + Send + Sync + 'static,
        F: Future<Output = Result<R, Refusal>> + Send,
        Q: DeserializeOwned + Send,
        R: Serialize + Send,
    {
        self.answer_bytes(rest, stop, move |body| {
            let handling = crate::decode(&body).map(&handle);
            async { handling.map_err(Refusal::Invalid)?.await }
        })
        .await
    }

    /// Like [`Bus::answer`], for requests that have no `v` or are read in a way of their own.
    pub async fn answer_bytes<R, F, H>(
        &self,
        rest: &str,
        stop: CancellationToken,
        handle: H,
    ) -> Result<impl Future<Output = ()> + Send + use<R, F, H>>
    where
        H: Fn(bytes::Bytes) -> F + Send + Sync + 'static,
        F: Future<Output = Result<R, Refusal>> + Send,
        R: Serialize + Send,
    {
        let subject = self.subjects().named(rest);
        let requests = self.client().queue_subscribe(subject, "umpire".to_owned());
        let requests = requests.await.map_err(Error::unavailable)?;
        self.round_trip().await;
        let bus = self.clone();
        Ok(async move {
            let requests = requests.take_until(stop.cancelled());
            let answering = requests.for_each_concurrent(AT_ONCE, |request| async {
                let result = handle(request.payload.clone()).await;
                let body = result.and_then(|reply| bus.encode_reply(&reply));
                bus.reply(request, body).await;
            });
            answering.await;
        })
    }

    /// Sends a request to `<prefix>.<rest>` and waits for a worker's reply.
    pub async fn ask<R: DeserializeOwned>(
        &self,
        rest: &str,
        request: &impl Serialize,
    ) -> Result<R> {
        // The client would queue the request, and send it long after its sender had given up.
        if !self.is_connected() {
            return Err(Error::unavailable("the connection is down"));
        }
        let subject = self.subjects().named(rest);
        let request = Request::new()
            .payload(serde_json::to_vec(request)?.into())
            .timeout(Some(Duration::from_secs(60)));
        let reply = self.client().send_request(subject.clone(), request).await;
        let reply = reply.map_err(|error| match error.kind() {
            RequestErrorKind::NoResponders => Error::Unavailable(format!(
                "no worker answers on {subject}; is `umpire serve` running?"
            )),
            RequestErrorKind::MaxPayloadExceeded => Error::Invalid(error.to_string()),
            _ => Error::unavailable(error),
        })?;
        if reply
            .headers
            .is_none_or(|headers| headers.get(ERROR_CODE).is_none())
        {
            return Ok(serde_json::from_slice(&reply.payload)?);
        }
        let RequestError { code, error, .. } = serde_json::from_slice(&reply.payload)?;
        Err(match code {
            400 => Error::Invalid(error),
            _ => Error::Unavailable(error),
        })
    }

    /// Whether the server answers within `limit`. A hung one still counts as connected.
    pub async fn responds(&self, limit: Duration) -> bool {
        self.is_connected() && tokio::time::timeout(limit, self.round_trip()).await.is_ok()
    }

    /// Waits until the server has acted on all that was sent before.
    ///
    /// The client's `flush` only writes to the socket. A server reads a connection in order, so
    /// any reply will do, an error too; this is a request that a worker's account may make.
    async fn round_trip(&self) {
        let events = self.subjects().stream("events");
        let _ = self.jetstream().get_stream(events).await;
    }

    fn encode_reply(&self, reply: &impl Serialize) -> Result<Vec<u8>, Refusal> {
        let body = serde_json::to_vec(reply).map_err(Error::from)?;
        if body.len() > self.max_body() {
            return Err(Refusal::Invalid(
                "the reply is larger than the server's max_payload".to_owned(),
            ));
        }
        Ok(body)
    }

    async fn reply(&self, request: Message, body: Result<Vec<u8>, Refusal>) {
        let mut headers = HeaderMap::new();
        let body = body.unwrap_or_else(|refusal| {
            let (code, summary) = match refusal {
                Refusal::Invalid(_) => (400, "invalid request"),
                Refusal::Unavailable(_) => (503, "unavailable"),
            };
            tracing::warn!(subject = %request.subject, error = ?refusal.to_string(), "refused a request");
            headers.insert("Nats-Service-Error", summary);
            headers.insert(ERROR_CODE, code.to_string());
            let error = RequestError {
                v: VERSION,
                code,
                error: refusal.to_string(),
            };
            serde_json::to_vec(&error).unwrap_or_default()
        });
        if let Some(to) = request.reply
            && let Err(error) = self
                .client()
                .publish_with_headers(to, headers, body.into())
                .await
        {
            tracing::warn!(%error, "cannot reply");
        }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        match error {
            Error::Invalid(why) => Refusal::Invalid(why),
            other => Refusal::Unavailable(other.to_string()),
        }
    }
}
