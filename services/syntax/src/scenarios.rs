//! The scenarios of a Gherkin feature, as runs of lines.

use std::ops::RangeInclusive;

use gherkin::{Feature, GherkinEnv};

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
    let text = str::from_utf8(text).ok()?.trim_start_matches('\u{feff}');
    let text = text.replace("\r\n", "\n");
    let feature = Feature::parse(&text, GherkinEnv::default()).ok()?;
    let names = |scenarios: &[gherkin::Scenario]| -> Vec<String> {
        scenarios.iter().map(|it| it.name.clone()).collect()
    };
    let mut starts = vec![(1, "(feature)".to_owned(), Vec::new())];
    let mut all = names(&feature.scenarios);
    for rule in &feature.rules {
        let name = format!("(rule) {}", rule.name);
        starts.push((rule.position.line, name.clone(), Vec::new()));
        let background = rule.background.iter();
        starts
            .extend(background.map(|it| (it.position.line, name.clone(), names(&rule.scenarios))));
        all.extend(names(&rule.scenarios));
    }
    starts.extend(
        feature
            .background
            .map(|it| (it.position.line, "(background)".to_owned(), all)),
    );
    let in_rules = feature.rules.iter().flat_map(|rule| &rule.scenarios);
    let scenarios = feature.scenarios.iter().chain(in_rules);
    starts.extend(scenarios.map(|it| (it.position.line, it.name.clone(), Vec::new())));
    starts.sort();

    let lines: Vec<&str> = text.lines().collect();
    let mut end = lines.len();
    let mut blocks = Vec::new();
    for (start, name, governs) in starts.into_iter().rev() {
        let above = lines.iter().take(start.saturating_sub(1)).rev();
        let lead = above.take_while(|line| line.trim_start().starts_with(['@', '#']));
        let start = start - lead.count();
        blocks.push(Block {
            name,
            lines: start as u32..=end as u32,
            governs,
        });
        end = start.saturating_sub(1);
    }
    blocks.reverse();
    Some(blocks)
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
