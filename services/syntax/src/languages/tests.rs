use super::{FORMATS, LANGUAGES};
use crate::profile::{Profile, compile};

fn profiles() -> impl Iterator<Item = &'static Profile> {
    (LANGUAGES.iter().map(|(_, profile)| *profile)).chain(FORMATS.iter().copied())
}

/// Each kind that a profile names, with a place in it or nothing.
fn named(profile: &Profile) -> Vec<(&'static str, &'static str)> {
    let lists = profile.kinds.iter().copied().flatten().map(|row| row.1);
    let selected = profile
        .meanings
        .iter()
        .copied()
        .flatten()
        .map(|it| it.kinds);
    let mut named: Vec<_> = lists.chain(selected).map(|list| (list, "")).collect();
    if let Some(names) = profile.names {
        let pairs = [
            names.binds,
            names.binds_only,
            names.labels,
            names.named_arguments,
        ];
        named.extend(pairs.concat());
        named.extend(names.defines.iter().map(|row| (row.0, row.2)));
        named.extend(names.supertypes.iter().map(|row| (row.0, row.1)));
        named.extend(names.literal_fields.iter().map(|row| (row.0, row.1)));
        let triples = names.members.iter().chain(names.calls);
        named.extend(triples.flat_map(|row| [(row.0, row.1), (row.0, row.2)]));
    }
    let each =
        |(list, place): (&'static str, _)| list.split_whitespace().map(move |kind| (kind, place));
    named.into_iter().flat_map(each).collect()
}

#[test]
fn every_kind_and_field_in_a_profile_is_in_a_grammar_of_its_family() {
    // Those that share a file share their tables.
    let family = |profile: &Profile| {
        profile
            .names
            .map_or(profile.words.comments, |names| names.family)
    };
    let mut unknown = Vec::new();
    for (_, profile) in LANGUAGES {
        let relatives = profiles().filter(|other| family(other) == family(profile));
        let grammars: Vec<_> = relatives.filter_map(Profile::grammar).collect();
        for (kind, place) in named(profile) {
            let is_known = |grammar: &tree_sitter::Language| {
                let has = |kind: &str| {
                    let name = kind.trim_matches('\'');
                    kind.contains('*') || grammar.id_for_node_kind(name, name == kind) != 0
                };
                has(kind)
                    && match place.strip_prefix(':') {
                        Some(child) => has(child),
                        None => place.is_empty() || grammar.field_id_for_name(place).is_some(),
                    }
            };
            if !grammars.iter().any(is_known) {
                unknown.push((profile.name, kind, place));
            }
        }
    }
    assert_eq!(unknown, []);
}

#[test]
fn every_pattern_compiles_and_every_meaning_has_a_bit() {
    for profile in profiles() {
        let meanings = profile.meanings.concat();
        assert!(meanings.len() < 64, "{}", profile.name);
        for meaning in meanings {
            for pattern in [
                meaning.pattern,
                meaning.unless,
                meaning.after,
                meaning.not_under,
            ] {
                assert_eq!(compile(pattern).as_str(), pattern);
            }
        }
    }
}
