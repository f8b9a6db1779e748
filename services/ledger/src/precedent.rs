//! Promoted proposals: the `[[precedent]]` entries of a repository's `.umpire.toml`.

use itertools::Itertools;
use serde::Deserialize;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, value};

use crate::proposals::Matter;
use crate::row::{spaced, way};
use crate::{Proposal, Situation};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Precedents {
    entries: Vec<Precedent>,
}

/// The other sections of the file have other readers.
#[derive(Deserialize)]
struct File {
    #[serde(default)]
    precedent: Precedents,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Precedent {
    pub a: String,
    pub b: String,
    pub case: String,
    pub chose: String,
    /// The rows that earned it.
    pub evidence: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum PrecedentError {
    #[error(transparent)]
    Read(#[from] toml::de::Error),
    #[error("`precedent` must be written as [[precedent]] entries")]
    NotEntries,
    #[error("a precedent for this pair and case already chooses {0:?}; remove it first")]
    Contradicted(String),
}

impl Precedents {
    /// Reads the text of a `.umpire.toml`.
    pub fn parse(text: &str) -> Result<Precedents, PrecedentError> {
        Ok(toml::from_str::<File>(text)?.precedent)
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The position of the option that a precedent picks, among the names of those that survived
    /// the vetoes. Precedents that contradict each other pick nothing.
    pub fn pick(&self, situation: &Situation, surviving: &[&str]) -> Option<(usize, &Precedent)> {
        let matter = Matter::new(&situation.a, &situation.b, &situation.case);
        let precedent = self.on(&matter).next()?;
        let chose = self
            .on(&matter)
            .map(|p| way(&p.chose))
            .all_equal_value()
            .ok()?;
        let position = (surviving.iter()).position(|name| way(&situation.choice(name)) == chose)?;
        Some((position, precedent))
    }

    /// The text of a `.umpire.toml` with the proposal added, and all else as it was; or nothing
    /// if it is there already.
    pub fn promote(text: &str, proposal: &Proposal) -> Result<Option<String>, PrecedentError> {
        let matter = Matter::new(&proposal.a, &proposal.b, &proposal.case);
        match Precedents::parse(text)?.on(&matter).next() {
            Some(old) if way(&old.chose) == way(&proposal.chose) => return Ok(None),
            Some(old) => return Err(PrecedentError::Contradicted(old.chose.clone())),
            None => {}
        }
        // Appending leaves the maintainer's own comments and line ends untouched.
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let gap = match text {
            "" => 0,
            _ if text.ends_with('\n') => 1,
            _ => 2,
        };
        let entry = entry(proposal).replace('\n', line_end);
        let promoted = format!("{text}{}{entry}", line_end.repeat(gap));
        Precedents::parse(&promoted).map_err(|_| PrecedentError::NotEntries)?;
        Ok(Some(promoted))
    }

    fn on(&self, matter: &Matter) -> impl Iterator<Item = &Precedent> {
        (self.entries.iter()).filter(move |p| Matter::new(&p.a, &p.b, &p.case) == *matter)
    }
}

impl Precedent {
    /// The sentence that an outcome gives for following it.
    pub fn reason(&self) -> String {
        let Precedent {
            a, b, case, chose, ..
        } = self;
        format!(
            "Where one side {a} and the other {b} ({case}), the repository's precedent chooses \
             {chose}, on the evidence of {} rows.",
            self.evidence.len()
        )
    }
}

fn entry(proposal: &Proposal) -> String {
    let mut evidence = Array::from_iter(proposal.rows.iter().map(|row| {
        spaced(&format!(
            "{}, {}, by {}: {}",
            row.date, row.met_in, row.by, row.why
        ))
    }));
    (evidence.iter_mut()).for_each(|item| item.decor_mut().set_prefix("\n    "));
    evidence.set_trailing_comma(true);
    evidence.set_trailing("\n");
    let mut table = Table::new();
    table["a"] = value(&proposal.a);
    table["b"] = value(&proposal.b);
    table["case"] = value(&proposal.case);
    table["chose"] = value(&proposal.chose);
    table["evidence"] = value(evidence);
    let mut document = DocumentMut::new();
    document["precedent"] = Item::ArrayOfTables(ArrayOfTables::from_iter([table]));
    document.to_string()
}
