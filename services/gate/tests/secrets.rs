//! The scan on a table of the ways to write a secret, each with several made-up values.
//!
//! In the tables, `@P` is a password, `@K` a key, `@R` 32 random characters and `↵` a line break.

use umpire_gate::{find_secret, marked_never_surface, or_withheld, sensitive};

const PASSWORDS: [&str; 8] = [
    "marmalade",
    "hunter22",
    "Summer2024!",
    "CorrectHorseBattery",
    "plum-kettle-orbit",
    "Tr0ub4dor&3",
    "k9$Lm.2&xQ",
    "xKqPzRmWvNtB",
];
const KEYS: [&str; 5] = [
    RANDOM,
    "4f9a1c77e0b35d28a6c4e19b70d3f582",
    "7c1e52a9-3b6d-4f08-9a41-d2e85b7c6f30",
    "Zm9yL3RoZS9zY2Fu+b25seQ/x1Q==",
    "qzvhtkwmrbxnplfd",
];
const RANDOM: &str = "q7Lw2ZrT9bKx4VmN8cHs1YdP6fGj3AeU";

fn texts(table: &str) -> Vec<String> {
    let forms = table
        .lines()
        .map(|it| it.replace('↵', "\n").replace("@R", RANDOM));
    let filled = forms.flat_map(|form| match (form.contains("@P"), form.contains("@K")) {
        (true, _) => PASSWORDS.map(|it| form.replace("@P", it)).to_vec(),
        (_, true) => KEYS.map(|it| form.replace("@K", it)).to_vec(),
        _ => vec![form],
    });
    filled.collect()
}

fn is_stopped(text: &str) -> bool {
    let found = sensitive(text.as_bytes());
    let in_a_file = format!("first\n{text}\nlast\n").replace('\n', "\r\n");
    assert_eq!(sensitive(in_a_file.as_bytes()), found, "{text}");
    found.is_some()
}

#[test]
fn every_way_to_write_a_secret_is_caught() {
    let mut all = texts(include_str!("secrets.txt"));
    // Put together here, so that scanners of this repository do not trip on them.
    all.push(format!("-----BEGIN OPENSSH {} KEY-----", "PRIVATE"));
    all.push(format!("id = AKIA{}", "Q7".repeat(8)));
    let missed: Vec<_> = all.iter().filter(|it| !is_stopped(it)).collect();
    assert!(missed.is_empty(), "of {}: {missed:#?}", all.len());
}

#[test]
fn code_about_secrets_is_not_a_secret() {
    let mut stopped = texts(include_str!("harmless.txt"));
    stopped.retain(|it| is_stopped(it));
    assert!(stopped.is_empty(), "{stopped:#?}");
}

#[test]
fn a_secret_is_named_and_placed_in_words_that_may_be_shown() {
    let secret = find_secret(b"one\ntwo\nDB_PASS = 'marmalade'").unwrap();
    assert_eq!((secret.kind, secret.line), ("a password or key", 3));
    for text in ["redis://app:marmalade@db", "<!-- Never-Surface -->"] {
        let note = or_withheld(text);
        assert!(note.starts_with("(withheld, as it holds a "), "{note}");
        assert_eq!(or_withheld(&note), note);
    }
    assert!(marked_never_surface(b"it holds a never-surface mark").is_some());
}

#[test]
fn no_cut_or_splice_of_the_tables_upsets_the_scan() {
    let all = texts(concat!(
        include_str!("secrets.txt"),
        include_str!("harmless.txt")
    ));
    for (text, other) in all.iter().zip(all.iter().cycle().skip(97)).step_by(7) {
        for at in 0..text.len() {
            let (start, end) = text.as_bytes().split_at(at);
            for piece in [start, end, &[start, other.as_bytes()].concat()] {
                let lines = piece.split(|&byte| byte == b'\n').count();
                assert!(find_secret(piece).is_none_or(|it| it.line <= lines));
            }
        }
    }
}
