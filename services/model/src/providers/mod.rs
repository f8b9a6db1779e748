//! Each provider's wire format, as pure functions over JSON.

mod anthropic;
mod fault;
mod ollama;
mod openai;
mod protocol;

pub(crate) use fault::{Fault, FaultKind};
pub(crate) use protocol::{FOREIGN, Protocol};

use crate::Provider;

impl Provider {
    pub(crate) fn protocol(self) -> &'static dyn Protocol {
        match self {
            Provider::OpenAi => &openai::OpenAi,
            Provider::Anthropic => &anthropic::Anthropic,
            Provider::Ollama => &ollama::Ollama,
        }
    }
}
