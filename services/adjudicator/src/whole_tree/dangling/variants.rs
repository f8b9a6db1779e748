//! An enum that gained a variant, in a language where a match must have an arm for each.

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_syntax::Trait;
use umpire_syntax::outline::words::{Class, places_of, terms, words};
use umpire_syntax::sketch::{indent, is_comment};
use umpire_syntax::symbols::Kind;

use super::report::{Broken, Report, Taken};
use super::scene::Scene;
use crate::trees::{TreeError, Version};
use crate::whole_tree::changed::Changed;

pub(super) fn unmatched(
    scene: &Scene<'_, '_>,
    home: &Changed<'_>,
    report: &mut Report<'_, '_>,
) -> Result<(), TreeError> {
    let (user, is_shared) = (
        scene.user,
        home.family().is_some_and(|it| scene.shared.contains(&it)),
    );
    if !is_shared || !home.has(Trait::CompleteMatches) {
        return Ok(());
    }
    let (Some(edit), Some(text)) = (home.edit(user.other())?, home.text(Version::Merged)?) else {
        return Ok(());
    };
    let grown = edit
        .runs
        .iter()
        .filter_map(|run| enum_around(text, run.after.start));
    for name in grown.unique() {
        let name = &*name.to_str_lossy();
        let state = &|version| {
            let parsed = home.definitions(version)?;
            let members = parsed.iter().flat_map(|it| it.members(name));
            let variants = members.filter(|it| it.kind == Kind::Variant);
            Ok(variants.map(|it| it.name.clone()).collect_vec())
        };
        for file in scene
            .changed_by(user)
            .filter(|it| it.family() == home.family())
        {
            let runs = file.edit(user)?.into_iter().flat_map(|it| &it.runs);
            let merged = file.text(Version::Merged)?.unwrap_or_default();
            let mut new = runs.map(|run| &merged[run.after.clone()]);
            if !merged.contains_str(name) || !new.any(|it| it.lines().any(opens_a_match)) {
                continue;
            }
            let (old, now) = (state(user.into())?, state(Version::Merged)?);
            report.add(&Taken { name, state }, file, |version| {
                let lines = file
                    .text(version)?
                    .unwrap_or_default()
                    .lines()
                    .collect_vec();
                let broken = |at: usize| {
                    let arms = patterns(&lines[at..])?;
                    let has = |variant: &&String| {
                        arms.iter()
                            .any(|it| places_of(variant.as_bytes(), it).next().is_some())
                    };
                    let missed = now.iter().find(|it| !has(it))?;
                    (old.len() > 1 && old.iter().all(|it| has(&it))).then(|| Broken {
                        line: at + 1,
                        likeness: lines[at].trim_ascii().as_bstr().to_string(),
                        deed: format!("has an arm for each variant of `{name}`"),
                        fault: format!("added `{missed}`"),
                    })
                };
                Ok(lines
                    .iter()
                    .positions(|it| opens_a_match(it))
                    .filter_map(broken)
                    .collect())
            })?;
        }
    }
    Ok(())
}

/// The name of the enum that the line at `offset` is directly in.
fn enum_around(text: &[u8], offset: usize) -> Option<&[u8]> {
    let is_code = |line: &&[u8]| !line.trim_ascii().is_empty();
    let depth = indent(text[offset..].lines().find(is_code)?);
    let mut above = text[..offset]
        .lines()
        .rev()
        .take_while(|_| depth > 0)
        .filter(is_code);
    let head = above.find(|it| indent(it) < depth)?;
    terms(head)
        .skip_while(|it| *it != b"enum")
        .skip(1)
        .find(|it| *it != b"class")
}

fn opens_a_match(line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(b"{")
        && !is_comment(line)
        && words(line).any(|it| matches!(it.text, b"match" | b"switch" | b"when"))
}

/// The patterns of the match that starts `lines`, unless one takes all that is left.
fn patterns<'t>(lines: &[&'t [u8]]) -> Option<Vec<&'t [u8]>> {
    let depth = indent(lines[0]);
    let inside = lines[1..]
        .iter()
        .filter(|it| !it.trim_ascii().is_empty() && !is_comment(it));
    let inside = inside.take_while(|it| indent(it) > depth || !it.trim_ascii().starts_with(b"}"));
    let arms = inside
        .min_set_by_key(|it| indent(it))
        .into_iter()
        .map(|&line| {
            let end = words(line).find(|it| matches!(it.text, b"=>" | b"->"));
            line[..end.map_or(line.len(), |it| it.range.start)].trim_ascii()
        });
    // It names no variant, but ends in `_`, `else`, `default` or a variable.
    let is_open = |arm: &[u8]| {
        let last = words(arm).filter(|it| it.class == Class::Name).last();
        !arm.contains_str("::")
            && !arm.contains(&b'.')
            && last.is_some_and(|it| !it.text[0].is_ascii_uppercase())
    };
    let arms = arms.collect_vec();
    (!arms.iter().any(|it| is_open(it))).then_some(arms)
}
