//! A folder whose files form one chain, each naming the one before it, which both sides continue.
//! The files' own fields show that, whatever those are called.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use itertools::Itertools;
use umpire_syntax::sketch::indent;

use super::changed::{Changed, finding, line_of};
use crate::trees::{Finding, TreeError, Version};

/// Only so many lines are a file's head, and only so many of each side's new files are compared.
const HEAD: usize = 40;
const MOST_NEW: usize = 8;
/// So many old files are read to tell whether the folder may be a chain, and so many if it may.
const READ: [usize; 2] = [3, 1000];

type Fields<'t> = BTreeMap<&'t [u8], &'t [u8]>;

/// `new` has the files that the target added to one folder, and those that the source did.
pub(super) fn forked(new: [Vec<&Changed<'_>>; 2]) -> Result<Vec<Finding>, TreeError> {
    let [targets, sources] = new.each_ref().map(|it| it.iter().copied().take(MOST_NEW));
    for (rival, file) in targets.cartesian_product(sources) {
        let text = file.text(Version::Merged)?.unwrap_or_default();
        let (own, others) = (
            fields(text),
            fields(rival.text(Version::Merged)?.unwrap_or_default()),
        );
        let shared = own.keys().copied().filter(|it| others.contains_key(it));
        let (links, ids): (Vec<_>, Vec<_>) = shared.partition(|it| own[it] == others[it]);
        let keys = || links.iter().cartesian_product(&ids);
        if keys().next().is_none() {
            continue;
        }
        // In a chain, the link differs from one file to the next.
        let may_link = |text: &Vec<u8>| {
            let old = fields(text);
            keys().any(|(link, id)| {
                old.contains_key(id) && old.get(link).is_some_and(|it| *it != own[link])
            })
        };
        if !file.neighbours(READ[0])?.iter().any(may_link) {
            continue;
        }
        let texts = file.neighbours(READ[1])?;
        let old = texts.iter().map(|it| fields(it)).collect_vec();
        let is_fork = |&(link, id): &(&&[u8], &&[u8])| {
            let chain = old
                .iter()
                .filter_map(|it| Some((*it.get(link)?, *it.get(id)?)));
            let (parents, names): (Vec<_>, Vec<_>) = chain.unzip();
            let roots = parents.iter().filter(|it| !names.contains(it));
            names.contains(&own[link])
                && roots.count() == 1
                && parents.iter().chain([&own[link]]).all_unique()
        };
        if let Some((link, _)) = keys().find(is_fork) {
            let (parent, [target, source]) = (own[link], [rival, file].map(Changed::shown_path));
            let name = parent.to_str_lossy();
            let detail = format!(
                "the target's {target} and the source's {source} both follow `{name}`, in a folder where no two files do"
            );
            return Ok(vec![finding(
                detail,
                &[rival, file],
                &name,
                Some(line_of(text, parent)),
            )]);
        }
    }
    Ok(Vec::new())
}

/// The outer lines of a file's head that give something one plain value.
fn fields(text: &[u8]) -> Fields<'_> {
    let outer = text.lines().take(HEAD).filter(|it| indent(it) <= 4);
    let pairs = outer.filter_map(|line| {
        let (key, value) = line.split_at(line.rfind_byteset("=:")?);
        let value = value[1..].trim_with(|it| it.is_whitespace() || "\"',;".contains(it));
        let is_plain = value
            .iter()
            .all(|it| it.is_ascii_alphanumeric() || b"-_.".contains(it));
        (is_plain && !value.is_empty()).then_some((key.trim_ascii(), value))
    });
    pairs.unique_by(|it| it.0).collect()
}
