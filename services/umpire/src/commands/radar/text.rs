//! The radar's replies as lines of text.

use serde::Serialize;
use umpire_contracts::radar::{Collision, Session, View};

use crate::output::{self, Format, name};

pub(super) fn view(view: &View) -> Vec<String> {
    let attention = view.attention.iter().map(|it| {
        let disposition = name(it.disposition);
        format!("{}  {disposition:9}  {}", it.collision, it.headline)
    });
    let omitted = (view.omitted > 0).then(|| format!("and {} more", view.omitted));
    let collisions = view.collisions.iter().map(collision).chain(omitted);
    let sections: [(_, Vec<_>); 3] = [
        ("Attention", attention.collect()),
        ("Sessions", view.sessions.iter().map(session).collect()),
        ("Collisions", collisions.collect()),
    ];
    let mut lines = Vec::new();
    for (heading, rows) in sections.into_iter().filter(|(_, rows)| !rows.is_empty()) {
        lines.push(heading.to_owned());
        lines.extend(rows.iter().map(|row| format!("  {row}")));
    }
    if lines.is_empty() {
        lines.push("No session is live.".to_owned());
    }
    lines
}

pub(super) fn session(it: &Session) -> String {
    let mut parts = vec![it.repo.clone(), it.session.clone()];
    parts.extend((it.label != it.session).then(|| format!("({})", it.label)));
    parts.push(match it.live {
        true => format!("health {}", it.dependencies_current),
        false => "ended".to_owned(),
    });
    parts.extend(it.paused.then(|| "paused".to_owned()));
    parts.extend((it.rebrief_recommended).then(|| "re-brief recommended".to_owned()));
    parts.join("  ")
}

pub(super) fn collision(it: &Collision) -> String {
    let (severity, status) = (it.severity.as_str(), it.status.as_str());
    let (source, affected) = (&it.source_session, &it.affected_session);
    let what = if it.conflict { "conflict" } else { &it.symbol };
    let landed = if it.landed { "  landed" } else { "" };
    format!(
        "{}  {severity:6}  {status:9}  {source} -> {affected}  {what} in {}{landed}",
        it.id, it.path
    )
}

pub(super) fn two_sides(it: &Collision) -> Vec<String> {
    let origin = name(it.change_origin);
    let mut lines = vec![
        collision(it),
        format!(
            "What {} changed ({origin}): {}",
            it.source_label, it.what_changed
        ),
        format!("What was expected: {}", it.what_was_expected),
        format!("Files in the blast radius: {}", it.blast_radius),
        format!("Revision: {}", it.revision),
    ];
    lines.extend(it.closed_because.iter().map(|why| format!("Closed: {why}")));
    lines.push(format!("Recommended: {}", it.recommended_action));
    lines
}

/// Prints `message` as JSON, or else its lines.
pub(super) fn print(
    format: Format,
    message: &impl Serialize,
    lines: Vec<String>,
) -> anyhow::Result<()> {
    match format {
        Format::Json => output::print(&serde_json::to_string(message)?)?,
        Format::Text => (lines.iter()).try_for_each(|it| output::print(&output::one_line(it)))?,
    }
    Ok(())
}
