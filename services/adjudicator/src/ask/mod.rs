//! Step 7: putting a hunk to the model.

use bstr::BStr;
use umpire_contracts::{Cause, Parent, Sides, Tokens};
use umpire_model::Account;

use crate::judge::Hunk;

pub enum Asker {}

pub struct Question<'a> {
    pub path: &'a BStr,
    pub hunk: &'a Hunk,
    pub blobs: &'a Sides<Vec<u8>>,
    pub target: &'a Parent,
    pub source: &'a Parent,
    pub account: &'a Account,
}

pub struct Answer {
    pub decision: Decision,
    pub tokens: Tokens,
    pub model: Option<String>,
    pub prompt: Option<String>,
    pub warnings: Vec<String>,
}

pub enum Decision {
    Chosen { option: usize, reason: String },
    Clash { reason: String },
    Doubt { cause: Cause, detail: String },
    Unanswered,
}

impl Asker {
    pub async fn ask(&self, _question: Question<'_>) -> Answer {
        match *self {}
    }
}
