//! The pages' templates. Every value in them is escaped.

use std::sync::LazyLock;

use jiff::Timestamp;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, Error, UndefinedBehavior};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

macro_rules! embedded {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../templates/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = embedded![
    "activity.html",
    "attention.html",
    "collision.html",
    "failure.html",
    "finish.html",
    "hunk.html",
    "layout.html",
    "ledger.html",
    "outcome.html",
    "outcomes.html",
    "parts.html",
    "sessions.html",
    "timeline.html",
];

static TEMPLATES: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Chainable);
    templates.set_auto_escape_callback(|_| AutoEscape::Html);
    templates.add_filter("query", query);
    templates.add_filter("ago", ago);
    templates.add_filter("count", count);
    templates.add_filter("duration", duration);
    templates.add_filter("words", |name: &str| name.replace('_', " "));
    for (name, text) in FILES {
        (templates.add_template(name, text)).expect("the built-in templates are valid");
    }
    templates
});

pub(super) fn render(name: &str, view: &impl Serialize) -> Result<String, Error> {
    Ok(visible(&TEMPLATES.get_template(name)?.render(Serde(view))?))
}

/// Text as a value in a URL's query.
pub(super) fn query(text: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// Spells out the characters that would hide or reorder the code that someone is judging.
fn visible(html: &str) -> String {
    let mut shown = String::with_capacity(html.len());
    for c in html.chars() {
        match is_hidden(c) {
            true => shown.extend(c.escape_unicode()),
            false => shown.push(c),
        }
    }
    shown
}

fn is_hidden(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || c.is_control() && !matches!(c, '\n' | '\t' | '\r')
}

/// Whether a file's text is the same after a trip through a page and its form.
pub(super) fn survives(text: &str) -> bool {
    !text.contains(|c| is_hidden(c) || c == char::REPLACEMENT_CHARACTER)
}

fn duration(seconds: f64) -> String {
    match seconds {
        ..0.9995 => format!("{:.0} ms", seconds * 1000.0),
        ..120.0 => format!("{seconds:.0} s"),
        ..7200.0 => format!("{:.0} min", seconds / 60.0),
        ..172_800.0 => format!("{:.0} h", seconds / 3600.0),
        _ => format!("{:.0} days", seconds / 86400.0),
    }
}

fn ago(time: &str) -> String {
    let Ok(time) = time.parse::<Timestamp>() else {
        return time.to_owned();
    };
    match (Timestamp::now().as_second() - time.as_second()) / 60 {
        ..1 => "just now".to_owned(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        minutes @ 60..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}

fn count(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}
