//! Three versions of a file, written as the cases of `umpire-merge` are: a first line that starts
//! with the path, and then the text, with `«base¦target¦source»` wherever the versions differ.

use bstr::ByteSlice;
use umpire_adjudicator::Piece;
use umpire_contracts::{Segment, Side, Sides};
use umpire_handback::{Markers, Style};
use umpire_merge::review::{ResolvedText, settle};
use umpire_merge::{Home, Merged, Origin, Vacated, merge_lines};
use umpire_syntax::Limits;

/// Judges the file, follows its definitions to another, and reviews the result.
pub fn merge(data: &[u8]) {
    let (path, versions) = versions(data);
    let (texts, limits) = (versions.each_ref().map(Vec::as_slice), Limits::default());
    let Ok(Merged::Conflicted(examined)) = umpire_merge::merge(path, texts, limits) else {
        return;
    };
    let mut choices = Vec::new();
    for hunk in &examined.hunks {
        let ruled = hunk.ruling.as_ref().map(|it| it.option);
        assert!(
            ruled.is_none_or(|it| hunk.options[it].veto.is_none()),
            "a rule took a struck option"
        );
        choices.extend(ruled.or(hunk.surviving().next().map(|it| it.0)));
    }
    let is_whole = choices.len() == examined.hunks.len();
    let composed = is_whole.then(|| examined.compose(&choices).ok()).flatten();

    let homes = [Home {
        path: path.into(),
        base: Vec::new(),
        merged: texts.target.into(),
    }];
    let deleted = Sides {
        target: &b""[..],
        ..texts
    };
    let vacated = Vacated {
        file: &Origin::new(path, deleted, [texts.base].into_iter()),
        region: deleted,
        mover: Side::Target,
    };
    let _ = vacated.follow(|| &homes, limits);

    let result = composed.unwrap_or_else(|| texts.source.into());
    let resolved = ResolvedText {
        path: path.into(),
        sides: versions,
        result,
    };
    if let Ok(account) = resolved.review(|| None, limits) {
        settle(vec![account], |_| Vec::new());
    }
}

/// Reads the input as git's markers, and as a person's file that decided hunks are filled in to.
pub fn markers(data: &[u8]) {
    let (path, versions) = versions(data);
    let texts = versions.each_ref().map(Vec::as_slice);
    umpire_git::segments(data, texts);
    let pieces = |is_decided: bool| {
        let piece = |segment| match segment {
            Segment::Merged(text) => Piece::Merged(text),
            Segment::Conflict(sides) => Piece::Hunk {
                line: 1,
                resolved: is_decided.then(|| sides.source.clone()),
                sides,
            },
        };
        Vec::from_iter(merge_lines(texts).into_iter().map(piece))
    };
    let (open, decided) = (pieces(false), pieces(true));
    for style in [Style::Merge, Style::Diff3, Style::ZealousDiff3] {
        let markers = Markers {
            style,
            ..Markers::PLAIN
        };
        for present in [&markers.render(&open), data] {
            let kept = umpire_handback::filled_in(present, &open, markers);
            assert_eq!(
                kept.as_bstr(),
                present.as_bstr(),
                "open hunks changed the file"
            );
            umpire_handback::filled_in(present, &decided, markers);
        }
    }
    let markers = Markers {
        style: Style::Diff3,
        size: Segment::MARKER_SIZE,
    };
    let result = markers.render(&open);
    if let Some(segments) = umpire_git::segments(&result, texts) {
        let hunks = segments
            .iter()
            .filter(|it| matches!(it, Segment::Conflict(_)));
        let written = open.iter().filter(|it| matches!(it, Piece::Hunk { .. }));
        assert_eq!(
            hunks.count(),
            written.count(),
            "content passed for a marker"
        );
    }
    ResolvedText {
        path: path.into(),
        sides: versions,
        result,
    }
    .markers();
}

pub(crate) fn versions(data: &[u8]) -> (&[u8], Sides<Vec<u8>>) {
    let (title, text) = data.split_once_str("\n").unwrap_or((data, b""));
    let version = |index: usize| {
        let mut stretches = text.split_str("«");
        let mut version = stretches.next().unwrap_or_default().to_vec();
        for stretch in stretches {
            let (own, shared) = stretch.split_once_str("»").unwrap_or((stretch, b""));
            version.extend(own.split_str("¦").nth(index).unwrap_or_default());
            version.extend(shared);
        }
        version
    };
    let versions = Sides {
        base: 0,
        target: 1,
        source: 2,
    }
    .map(version);
    (title.split_str(" ").next().unwrap_or_default(), versions)
}
