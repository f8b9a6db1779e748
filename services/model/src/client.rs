//! A live model: each attempt is admitted, paid for, paced, sent and settled.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use umpire_contracts::Tokens;

use crate::breaker::Breaker;
use crate::http::Endpoint;
use crate::pace::Pacer;
use crate::providers::{Fault, FaultKind, Protocol};
use crate::retry::Retries;
use crate::{Account, Budget, Model, ModelConfig, ModelError, Prompt, Response, SetupError};

/// A model behind an HTTP API.
pub struct Client {
    name: String,
    identity: String,
    config: ModelConfig,
    protocol: &'static dyn Protocol,
    endpoint: Endpoint,
    budget: Arc<dyn Budget>,
    slots: Semaphore,
    pacer: Pacer,
    breaker: Breaker,
}

/// One call, and what its attempts have cost so far.
struct Call<'a> {
    body: Value,
    allowance: Tokens,
    account: &'a Account,
    tokens: Tokens,
    warnings: Vec<String>,
}

impl Client {
    /// Contacts nothing. `environment` looks up the variable that holds the key.
    pub fn new(
        config: ModelConfig,
        budget: Arc<dyn Budget>,
        environment: impl Fn(&str) -> Option<String>,
    ) -> Result<Client, SetupError> {
        let name = config.name.clone().filter(|name| !name.is_empty());
        let name = name.ok_or(SetupError::NoName)?;
        let protocol = config.provider.protocol();
        let endpoint = Endpoint::new(&config, protocol, environment)?;
        let identity = json!([
            endpoint.address(),
            name,
            config.temperature,
            config.reasoning_effort
        ]);
        Ok(Client {
            name,
            identity: identity.to_string(),
            protocol,
            endpoint,
            budget,
            slots: Semaphore::new(config.concurrency.get() as usize),
            pacer: Pacer::new(&config),
            breaker: Breaker::new(config.cooldown),
            config,
        })
    }

    async fn persist(&self, call: &mut Call<'_>) -> Result<String, ModelError> {
        let _slot = self.slots.acquire().await.expect("slots are never closed");
        self.breaker.admit().map_err(ModelError::Unavailable)?;
        let mut retries = Retries::new(&self.config);
        loop {
            let fault = match self.attempt(call).await? {
                Ok(reply) => {
                    self.breaker.close();
                    return self.protocol.text(&reply);
                }
                Err(fault) => fault,
            };
            let may_pass = matches!(fault.kind, FaultKind::Busy | FaultKind::Lost);
            match retries.next_wait(fault.wait) {
                Some(wait) if may_pass && !self.breaker.is_open() => {
                    tracing::debug!(model = self.name, fault.message, ?wait, "trying again");
                    tokio::time::sleep(wait).await;
                }
                _ => return Err(self.give_up(fault)),
            }
        }
    }

    /// The outer error means that nothing was sent.
    async fn attempt(&self, call: &mut Call<'_>) -> Result<Result<Value, Fault>, ModelError> {
        let most = call.allowance.total();
        let reservation = self.budget.reserve(call.account, most).await?;
        self.pacer.admit(most).await;
        let reply = self.endpoint.post(&call.body).await;
        // What a provider may have billed without saying so counts as spent.
        let used = match &reply {
            Ok(reply) => self.protocol.usage(reply).unwrap_or(call.allowance),
            Err(fault) if fault.kind == FaultKind::Lost => call.allowance,
            Err(_) => Tokens::default(),
        };
        call.tokens += used;
        call.warnings = self.budget.settle(reservation, used.total()).await;
        Ok(reply)
    }

    fn give_up(&self, Fault { kind, message, .. }: Fault) -> ModelError {
        tracing::warn!(model = self.name, fault = message, "the model call failed");
        match kind {
            FaultKind::Busy | FaultKind::Lost => self.breaker.count_failure(&message),
            FaultKind::Closed => self.breaker.open(&message),
            FaultKind::TooLarge | FaultKind::Refused => self.breaker.close(),
        }
        match kind {
            FaultKind::TooLarge => ModelError::TooLarge(message),
            _ => ModelError::Unavailable(message),
        }
    }
}

#[async_trait]
impl Model for Client {
    fn name(&self) -> &str {
        &self.name
    }

    fn identity(&self) -> Option<&str> {
        Some(&self.identity)
    }

    async fn complete(&self, prompt: &Prompt, account: &Account) -> Response {
        let allowance = match prompt.allowance(&self.config) {
            Ok(allowance) => allowance,
            Err(error) => return Response::free(Err(error)),
        };
        let mut call = Call {
            body: self.protocol.request(&self.config, prompt),
            allowance,
            account,
            tokens: Tokens::default(),
            warnings: Vec::new(),
        };
        Response {
            text: self.persist(&mut call).await,
            tokens: call.tokens,
            warnings: call.warnings,
        }
    }
}
