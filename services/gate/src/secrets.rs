//! Text that must not be shown or sent.

use std::sync::{LazyLock, OnceLock};

use bstr::ByteSlice;
use regex::bytes::{Regex, RegexBuilder};

const NEVER_SURFACE: &str = "a never-surface mark";

/// One shape of secret. A group named `value` is checked for being a placeholder.
struct Shape {
    name: &'static str,
    /// Lower-case text that every match holds. Compiling a pattern costs more than judging a small
    /// merge, so it waits until one of these turns up.
    hints: &'static [&'static str],
    pattern: &'static str,
    compiled: OnceLock<Regex>,
}

static SHAPES: LazyLock<Vec<Shape>> = LazyLock::new(|| {
    let shape = |name, hints, pattern| Shape {
        name,
        hints,
        pattern,
        compiled: OnceLock::new(),
    };
    vec![
        shape(
            "a private key",
            &["private key"],
            r"-----(BEGIN|END) [A-Z0-9 ]*PRIVATE KEY",
        ),
        shape(
            "a password in a URL",
            &["://"],
            r#"://[^\s:/@'"]*:(?P<value>[^\s/@'"]+)@[\w\[]"#,
        ),
        shape(
            "a cloud access key",
            &["akia", "asia", "aiza"],
            r"\b((AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{35})",
        ),
        shape(
            "an access token",
            &[
                "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_", "glpat-", "xox", "npm_", "hf_",
                "k_live_",
            ],
            r"\b(gh[pousr]_\w{30}|github_pat_\w{30}|glpat-[\w-]{20}|xox[abprs]-[\w-]{10}|(npm|hf)_[A-Za-z0-9]{30}|[sr]k_live_\w{16})",
        ),
        shape("an API key", &["sk-"], r"\bsk-(?P<value>[\w-]{20,})"),
        shape(
            "a signed token",
            &["eyj"],
            r"\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10}",
        ),
        shape(
            "a webhook address",
            &["hooks.slack.com"],
            r"hooks\.slack\.com/services/\w+/\w+/\w{16}",
        ),
        shape(
            "an authorization header",
            &["bearer "],
            r"(?i)\bbearer (?P<value>[\w.~+/=-]{20,})",
        ),
        shape(
            "a password or key",
            &["passw", "secret", "token", "key"],
            r#"(?i)(passw(or)?d|secret|token|(api|access|secret|private|account)[_-]?key)["']?[ \t]*(: *[&\w]+ *=|:=|=>|[:=])[ \t]*["'`](?P<value>[^\s"'`]{8,})["'`]"#,
        ),
        shape(
            "a password or key",
            &["passw", "secret", "token", "key"],
            r"(?im)(passw(or)?d|secret|token|(api|access|secret|private|account)[_-]?key)[ \t]*[:=][ \t]*(?P<value>[\w+/=!@#-]{8,})[ \t\r]*$",
        ),
    ]
});

/// What makes `text` unfit to show, in words that quote none of it.
pub fn sensitive(text: &[u8]) -> Option<&'static str> {
    let lower = text.to_ascii_lowercase();
    if has_mark(&lower) {
        return Some(NEVER_SURFACE);
    }
    let hinted = |shape: &&Shape| shape.hints.iter().any(|hint| lower.contains_str(hint));
    let found = SHAPES.iter().filter(hinted).find(|shape| shape.is_in(text));
    found.map(|shape| shape.name)
}

/// The mark covers the whole record that holds it, wherever in the file it stands.
pub fn marked_never_surface(file: &[u8]) -> Option<&'static str> {
    has_mark(&file.to_ascii_lowercase()).then_some(NEVER_SURFACE)
}

fn has_mark(lower: &[u8]) -> bool {
    lower.contains_str("never-surface") || lower.contains_str("never_surface")
}

impl Shape {
    fn is_in(&self, text: &[u8]) -> bool {
        let regex = self.compiled.get_or_init(|| {
            let regex = RegexBuilder::new(self.pattern).unicode(false).build();
            regex.expect("a built-in pattern is valid")
        });
        // In a URL any real word is a password; elsewhere a value has to look like one.
        let in_url = self.pattern.starts_with("://");
        regex.captures_iter(text).any(|found| {
            found.name("value").is_none_or(|value| {
                let value = value.as_bytes();
                !is_placeholder(value) && (in_url || !is_name(value))
            })
        })
    }
}

fn is_placeholder(value: &[u8]) -> bool {
    const WORDS: [&str; 6] = ["pass", "password", "passwd", "pwd", "secret", "token"];
    let lower = value.to_ascii_lowercase();
    WORDS.iter().any(|word| lower == word.as_bytes())
        || ["${", "{{", "example", "xxxx", "****", "your"]
            .iter()
            .any(|part| lower.contains_str(part))
        || matches!(value[0], b'$' | b'<' | b'{' | b'%')
}

/// Words joined into an identifier, as in `token = next_token`.
fn is_name(value: &[u8]) -> bool {
    (value.iter()).all(|byte| byte.is_ascii_alphabetic() || b"_-./".contains(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_named_without_being_quoted() {
        // Put together here, so that scanners of this repository do not trip on them.
        let filler = "a1B2c3D4e5".repeat(4);
        let secrets = [
            format!("-----BEGIN OPENSSH {} KEY-----", "PRIVATE"),
            "open('postgres://app:marmalade@db/app')".to_owned(),
            format!("id = AKIA{}", "Q7".repeat(8)),
            format!("ghp_{filler}"),
            format!("client('sk-{filler}')"),
            format!("Authorization: Bearer {filler}"),
            "const DB_PASSWORD: &str = \"hunter2hunter2\";".to_owned(),
            format!("  api_key: {filler}\r\n"),
            "<!-- Never-Surface -->".to_owned(),
        ];
        for text in secrets {
            assert!(sensitive(text.as_bytes()).is_some(), "{text}");
        }
    }

    #[test]
    fn code_about_secrets_is_not_a_secret() {
        for text in [
            "token = next_token",
            "password = request.form['password']",
            "postgres://user:password@localhost/db",
            "redis://:${REDIS_PASSWORD}@cache",
            "token: ${{ secrets.GITHUB_TOKEN }}",
            "api_key = \"YOUR_KEY_1234\"",
            "https://example.com:8080/@scope/name",
            "task-management-and-scheduling-system",
        ] {
            assert_eq!(sensitive(text.as_bytes()), None, "{text}");
        }
    }
}
