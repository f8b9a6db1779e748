//! The environment variables that a command does not get.

/// How the names of Umpire's own variables start.
const OWN_PREFIXES: [&str; 2] = ["UMPIRE_", "NATS_"];
const PROVIDER_KEYS: [&str; 3] = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "OLLAMA_API_KEY"];
/// These would point the command's git at another repository, or sign it in to one.
const GIT_VARIABLES: [&str; 2] = ["GIT_", "SSH_AUTH_SOCK"];
/// How a word ends in the name of a variable that holds a key.
const KEY_WORDS: [&str; 8] = [
    "TOKEN",
    "SECRET",
    "PASSWORD",
    "PASSWD",
    "KEY",
    "CREDENTIALS",
    "AUTH",
    "JWT",
];

/// Umpire's own variables, git's and the model providers' are always withheld.
#[derive(Clone, Debug, Default)]
pub struct Withheld {
    /// The variables that the configuration names as holding keys.
    pub named: Vec<String>,
    /// If set, so is any other whose name tells of a key, apart from these.
    pub all_keys_but: Option<Vec<String>>,
}

impl Withheld {
    pub(crate) fn covers(&self, variable: &str) -> bool {
        let mut prefixes = OWN_PREFIXES.iter().chain(&GIT_VARIABLES);
        let is_among = |names: &[String]| names.iter().any(|name| name == variable);
        prefixes.any(|prefix| variable.starts_with(prefix))
            || PROVIDER_KEYS.contains(&variable)
            || is_among(&self.named)
            || (self.all_keys_but.as_ref())
                .is_some_and(|passed| tells_of_key(variable) && !is_among(passed))
    }
}

fn tells_of_key(variable: &str) -> bool {
    let upper = variable.to_ascii_uppercase();
    (upper.split('_')).any(|word| KEY_WORDS.iter().any(|key| word.ends_with(key)))
}
