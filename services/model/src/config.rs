//! The `[model]` and `[second_model]` sections of the configuration.

use std::num::NonZeroU32;
use std::str::FromStr;
use std::time::Duration;

use serde::Deserialize;

/// Which model to ask, and how hard to try. Keys are not settings: they come from the environment.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelConfig {
    /// Without a name, no model is contacted.
    pub name: Option<String>,
    pub provider: Provider,
    /// The server's address. Defaults to the provider's own.
    pub url: Option<String>,
    /// The environment variable that holds the key. Without it, only the provider's own host gets one.
    pub key_env: Option<String>,
    /// The time allowed for one attempt.
    #[serde(with = "humantime_serde")]
    pub timeout: Duration,
    /// Further attempts after a failure that may pass.
    pub retries: u32,
    /// The first wait between attempts. It doubles, with jitter.
    #[serde(with = "humantime_serde")]
    pub retry_wait: Duration,
    /// How long no call is made after the provider was found down or out of credit.
    #[serde(with = "humantime_serde")]
    pub cooldown: Duration,
    /// The most calls in flight from one process.
    pub concurrency: NonZeroU32,
    pub requests_per_minute: Option<NonZeroU32>,
    pub tokens_per_minute: Option<NonZeroU32>,
    /// A longer prompt is not sent, and its hunk escalates.
    pub max_input_tokens: u32,
    /// Includes a model's reasoning.
    pub max_output_tokens: u32,
    /// In place of `max_input_tokens`, for a second look or a round of mending. A brief is cut to fit.
    pub max_brief_tokens: u32,
    /// In place of `max_output_tokens`, for a round of mending.
    pub max_mend_tokens: u32,
    /// What an OpenAI-compatible server calls the output limit. Guessed from the address.
    pub limit_field: Option<LimitField>,
    /// Sent only if set, because many reasoning models refuse it.
    pub temperature: Option<f64>,
    /// How much the model may think, in the provider's own words, or `none`. Sent only if set.
    pub reasoning_effort: Option<String>,
}

/// The protocol that a server speaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    #[default]
    OpenAi,
    Anthropic,
    Ollama,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LimitField {
    MaxTokens,
    MaxCompletionTokens,
}

impl Default for ModelConfig {
    fn default() -> Self {
        ModelConfig {
            name: None,
            provider: Provider::default(),
            url: None,
            key_env: None,
            timeout: Duration::from_secs(120),
            retries: 2,
            retry_wait: Duration::from_millis(500),
            cooldown: Duration::from_secs(10),
            concurrency: const { NonZeroU32::new(8).expect("8 is not zero") },
            requests_per_minute: None,
            tokens_per_minute: None,
            max_input_tokens: 6000,
            max_output_tokens: 2000,
            max_brief_tokens: 24000,
            max_mend_tokens: 8000,
            limit_field: None,
            temperature: None,
            reasoning_effort: None,
        }
    }
}

impl ModelConfig {
    /// For one repository. Mends take long, so they leave half of the calls to hunks.
    pub fn mends_at_once(&self) -> usize {
        (self.concurrency.get() as usize / 2).max(2)
    }
}

impl FromStr for Provider {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name.to_lowercase().as_str() {
            "openai" => Ok(Provider::OpenAi),
            "anthropic" => Ok(Provider::Anthropic),
            "ollama" => Ok(Provider::Ollama),
            _ => Err("expected openai, anthropic or ollama"),
        }
    }
}
