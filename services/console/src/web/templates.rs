//! The pages' templates. Every value in them is escaped.

use std::sync::LazyLock;

use jiff::Timestamp;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, Error};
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
    "layout.html",
    "ledger.html",
    "outcome.html",
    "outcomes.html",
    "parts.html",
    "sessions.html",
];

static TEMPLATES: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut templates = Environment::new();
    templates.set_auto_escape_callback(|_| AutoEscape::Html);
    templates.add_filter("query", query);
    templates.add_filter("ago", ago);
    templates.add_filter("count", count);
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
        match c {
            '\n' | '\t' | '\r' => shown.push(c),
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => shown.extend(c.escape_unicode()),
            c if c.is_control() => shown.extend(c.escape_unicode()),
            c => shown.push(c),
        }
    }
    shown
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
