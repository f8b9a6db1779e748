//! Gherkin features, in any of its spoken languages.

use gherkin::{Background, Feature, GherkinEnv, Scenario};

use crate::profile::{Blocks, Heading, Profile, Reader, Words};

pub(super) static GHERKIN: Profile = Profile {
    name: "Gherkin",
    files: "*.feature",
    reader: Reader::Lines(Blocks::Under(headings)),
    words: Words {
        comments: "#",
        ..Words::NONE
    },
    ..Profile::PLAIN
};

fn headings(text: &[u8]) -> Option<Vec<Heading>> {
    let text = str::from_utf8(text).ok()?.trim_start_matches('\u{feff}');
    let feature = Feature::parse(text.replace("\r\n", "\n"), GherkinEnv::default()).ok()?;
    let lines: Vec<&str> = text.lines().collect();
    // A heading starts at its first tag or comment.
    let heading = |line: usize, rank, name: &str, governs| {
        let above = lines.iter().take(line.saturating_sub(1)).rev();
        let lead = above.take_while(|line| line.trim_start().starts_with(['@', '#']));
        Heading {
            line: line - lead.count(),
            rank,
            name: name.to_owned(),
            governs,
        }
    };
    let group = |name: &str, background: &Option<Background>, scenarios: &[Scenario], rank| {
        let shared = background
            .iter()
            .map(|it| heading(it.position.line, rank, name, true));
        let own = scenarios
            .iter()
            .map(|it| heading(it.position.line, rank, &it.name, false));
        shared.chain(own).collect::<Vec<_>>()
    };
    let mut found = vec![heading(1, 1, "(feature)", false)];
    found.extend(group(
        "(background)",
        &feature.background,
        &feature.scenarios,
        2,
    ));
    for rule in &feature.rules {
        let name = format!("(rule) {}", rule.name);
        found.push(heading(rule.position.line, 2, &name, false));
        found.extend(group(&name, &rule.background, &rule.scenarios, 3));
    }
    found.sort_by_key(|heading| heading.line);
    Some(found)
}
