//! The scenarios of a feature, as runs of lines: a view of its sections.

use std::ops::RangeInclusive;

use bstr::ByteSlice;

use crate::limits::Limits;
use crate::outline::Outline;

/// A scenario, or a heading or background that scenarios share.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub name: String,
    /// From its first tag to the line before the next block, counted from 1.
    pub lines: RangeInclusive<u32>,
    /// For a background, the scenarios that run its steps.
    pub governs: Vec<String>,
}

/// Blocks that cover every line. `None` if the text is not a feature.
pub fn blocks(text: &[u8]) -> Option<Vec<Block>> {
    let outline = Outline::new(b".feature", text.to_vec(), Limits::default());
    outline.ok()?.scenarios()
}

impl Outline {
    /// Blocks that cover every line. `None` if the file is not a feature.
    pub fn scenarios(&self) -> Option<Vec<Block>> {
        let all = self.headings()?;
        let last = self.text().lines().count();
        let is_scenario =
            |&at: &usize| all.get(at + 1).is_none_or(|next| next.rank <= all[at].rank);
        let block = |at: usize| {
            let (own, next) = (&all[at], all.get(at + 1));
            let below =
                (at + 1..all.len()).take_while(|&it| own.governs && all[it].rank >= own.rank);
            let governed = below.filter(is_scenario).filter(|&it| !all[it].governs);
            Block {
                name: own.name.clone(),
                lines: own.line as u32..=next.map_or(last, |next| next.line - 1) as u32,
                governs: governed.map(|it| all[it].name.clone()).collect(),
            }
        };
        Some((0..all.len()).map(block).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scenario_takes_its_tags_and_a_background_its_scenarios() {
        let text = "\u{feff}Feature: Cart\r\n  Background:\r\n    Given a cart\r\n\r\n  @slow\r\n  \
                    Scenario: Add\r\n    When I add\r\n  Scenario: Pay\r\n    When I pay\r\n";
        let found = blocks(text.as_bytes()).unwrap();
        let found: Vec<_> = (found.iter())
            .map(|it| (it.name.as_str(), it.lines.clone(), it.governs.len()))
            .collect();
        let expected = [
            ("(feature)", 1..=1, 0),
            ("(background)", 2..=4, 2),
            ("Add", 5..=7, 0),
            ("Pay", 8..=9, 0),
        ];
        assert_eq!(found, expected);
    }
}
