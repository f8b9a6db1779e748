//! Options that the sender of an event has picked by name, and hunks that they have written.

use bstr::{BStr, ByteSlice};
use itertools::Itertools;
use umpire_contracts::{Cause, DecidedBy, HunkChoice, Label, Resolution, Side};
use umpire_ledger::OTHER;

use crate::docket::{Decided, Docket, NO_REASON, Whole, is_choosable};
use crate::stop::Stop;
use crate::trees::Version;
use crate::view::View;

/// A person may drop a side, as no model may, but has to say why. Nothing is decided unless every
/// choice can be made.
pub(crate) fn make(
    view: &dyn View,
    docket: &mut Docket,
    resolution: &Resolution,
) -> Result<(), Stop> {
    let mut picks = Vec::new();
    for choice in &resolution.choices {
        picks.push(pick(docket, choice, resolution.reason(Some(choice)))?);
    }
    for (pick, choice) in picks.into_iter().zip(&resolution.choices) {
        let reason = resolution.reason(Some(choice)).unwrap_or(NO_REASON);
        let decided = |option| Decided {
            model: choice.model.clone(),
            ..Decided::free(Some(option), DecidedBy::Choice, reason.to_owned())
        };
        match pick {
            Pick::Option { file, hunk, option } => docket.files[file].decide(hunk, decided(option)),
            Pick::Text { file, hunk, text } => {
                let options = &mut docket.files[file].hunks[hunk].options;
                let option = options.len();
                options.push(written(text));
                docket.files[file].decide(hunk, decided(option));
            }
            Pick::Whole(whole) => {
                docket.reopen(&choice.path);
                let open = docket
                    .obstacles
                    .extract_if(.., |it| it.is_over(&choice.path))
                    .next();
                let of_side = |path: &BStr| match whole {
                    Whole::Side(side) => content(view, path, side),
                    Whole::Moved => Ok(None),
                };
                open.map_or(Ok(()), |it| {
                    docket.take(it, whole, DecidedBy::Choice, reason, of_side)
                })?;
            }
        }
    }
    Ok(())
}

/// New text counts as struck, since no veto has tried it.
fn written(text: String) -> umpire_merge::Resolution {
    umpire_merge::Resolution {
        name: OTHER.to_owned(),
        label: Label::Independent,
        text: text.into_bytes(),
        summary: "new text".to_owned(),
        veto: Some("it is new text, which only a review can pass".to_owned()),
    }
}

enum Pick {
    Text {
        file: usize,
        hunk: usize,
        text: String,
    },
    Option {
        file: usize,
        hunk: usize,
        option: usize,
    },
    Whole(Whole),
}

fn pick(docket: &Docket, choice: &HunkChoice, reason: Option<&str>) -> Result<Pick, Stop> {
    let HunkChoice { path, line, .. } = choice;
    let refuse = |why: String| Stop::new(Cause::ResolutionRefused, format!("{path}:{line}: {why}"));
    let name = choice.option.trim().to_lowercase();
    let no_such = |names: String| refuse(format!("there is no option `{name}`, only {names}"));
    let needs_reason = |veto: &str| refuse(format!("`{name}` needs a reason, since {veto}"));
    let mut obstacles = (docket.obstacles.iter()).chain(docket.taken.iter().map(|it| &it.obstacle));
    if let Some(obstacle) = obstacles.find(|it| it.is_over(path) && *line == 1) {
        let names = obstacle.options().map(Whole::name).join(", ");
        if names.is_empty() {
            return Err(refuse(format!(
                "it has no options: {}",
                obstacle.stop.reason()
            )));
        }
        let whole = obstacle.options().find(|whole| whole.name() == name);
        let whole = whole.ok_or_else(|| no_such(names))?;
        return match whole.veto() {
            Some(veto) if reason.is_none() => Err(needs_reason(&veto)),
            _ => Ok(Pick::Whole(whole)),
        };
    }
    let file = (docket.files.iter()).position(|file| file.path.to_str_lossy() == *path);
    let file = file.ok_or_else(|| {
        refuse("the file has no hunk, or that is not its path from the top".to_owned())
    })?;
    let hunks = &docket.files[file].hunks;
    let hunk = hunks.iter().position(|hunk| hunk.line == *line);
    let lines = hunks.iter().map(|hunk| hunk.line).join(", ");
    let hunk = hunk.ok_or_else(|| refuse(format!("no hunk starts there, only at {lines}")))?;
    if let Some(text) = choice.text.clone() {
        Stop::unless_fit_to_show(path.as_bytes(), text.as_bytes())?;
        return Ok(Pick::Text { file, hunk, text });
    }
    let options = &hunks[hunk].options;
    let option = options.iter().position(|option| option.name == name);
    let option = option.ok_or_else(|| no_such(options.iter().map(|it| &it.name).join(", ")))?;
    match (&options[option].veto, is_choosable(&options[option])) {
        (Some(veto), false) => Err(refuse(format!("`{name}` is struck: {veto}"))),
        (Some(veto), _) if reason.is_none() => Err(needs_reason(veto)),
        _ => Ok(Pick::Option { file, hunk, option }),
    }
}

/// A side's version of a file that has no hunks. Nothing if the side deleted it.
fn content(view: &dyn View, path: &BStr, side: Side) -> Result<Option<Vec<u8>>, Stop> {
    if view.conflicts().texts.iter().any(|text| text == path) {
        return Ok(Some(view.versions(path)?[side].clone()));
    }
    let version = Version::from(side);
    match (view.read(version, path)?, view.identity(version, path)?) {
        (None, Some(_)) => Err(Stop::in_file(
            Cause::ResolutionRefused,
            path,
            format!("the {side}'s version is past limits.file_bytes, or is no regular file"),
        )),
        (content, _) => Ok(content),
    }
}
