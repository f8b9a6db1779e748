//! The claims in one TOML manifest.

use toml::{Table, Value};

use super::claim::Claim;
use super::gathered::{Gathered, Problem};
use super::layout::Layer;

/// Adds a manifest's claims for one layer. A bad field is a problem, and the rest still counts.
pub(super) fn read(text: &str, owner: &str, index: usize, layer: &Layer, found: &mut Gathered) {
    let mut reader = Reader {
        owner,
        index,
        layer,
        found,
    };
    match text.parse::<Table>() {
        Ok(table) => {
            let root = Value::Table(table);
            for key in &layer.keys {
                reader.descend(&root, "", &key.split('.').collect::<Vec<_>>());
            }
        }
        Err(error) => {
            let start = error.span().map_or(0, |span| span.start);
            let breaks = text.bytes().take(start).filter(|&byte| byte == b'\n');
            reader.problem(&format!("line {}", breaks.count() + 1), error.message());
        }
    }
}

struct Reader<'a> {
    owner: &'a str,
    index: usize,
    layer: &'a Layer,
    found: &'a mut Gathered,
}

impl Reader<'_> {
    /// Follows a dotted key through tables and arrays of tables alike.
    fn descend(&mut self, value: &Value, field: &str, keys: &[&str]) {
        let Some((key, rest)) = keys.split_first() else {
            return self.paths(value, field);
        };
        match value {
            Value::Table(table) => {
                if let Some(inner) = table.get(*key) {
                    let dot = if field.is_empty() { "" } else { "." };
                    self.descend(inner, &format!("{field}{dot}{key}"), rest);
                }
            }
            Value::Array(items) => {
                for (position, item) in items.iter().enumerate() {
                    self.descend(item, &format!("{field}[{position}]"), keys);
                }
            }
            other => self.wrong_type(field, "a table", other),
        }
    }

    fn paths(&mut self, value: &Value, field: &str) {
        match value {
            Value::String(path) => self.bare_path(path, field),
            // `[files]` written for `[[files]]` would otherwise claim a file named "path".
            Value::Table(entry) if entry.contains_key(self.path_key()) => self.entry(entry, field),
            Value::Table(by_path) => by_path.keys().for_each(|path| self.bare_path(path, field)),
            Value::Array(items) => {
                for (position, item) in items.iter().enumerate() {
                    let field = format!("{field}[{position}]");
                    match item {
                        Value::String(path) => self.bare_path(path, &field),
                        Value::Table(entry) => self.entry(entry, &field),
                        other => self.wrong_type(&field, "a path", other),
                    }
                }
            }
            other => self.wrong_type(field, "a path, a list or a table of paths", other),
        }
    }

    fn bare_path(&mut self, path: &str, field: &str) {
        if self.layer.only_if.is_none() {
            self.claim(path, false, field);
        }
    }

    fn entry(&mut self, entry: &Table, field: &str) {
        let layer = self.layer;
        let directory_key = layer.directory_key.as_deref().unwrap_or("directory");
        let directory = self.flag(entry, directory_key, field);
        let wanted = (layer.only_if.as_ref()).is_none_or(|key| self.flag(entry, key, field))
            && (layer.unless.as_ref()).is_none_or(|key| !self.flag(entry, key, field));
        let field = format!("{field}.{}", self.path_key());
        match entry.get(self.path_key()) {
            Some(Value::String(path)) if wanted => self.claim(path, directory, &field),
            Some(Value::String(_)) => {}
            Some(other) => self.wrong_type(&field, "a path", other),
            None => self.problem(&field, "missing"),
        }
    }

    fn flag(&mut self, entry: &Table, key: &str, field: &str) -> bool {
        match entry.get(key) {
            Some(Value::Boolean(set)) => return *set,
            Some(other) => self.wrong_type(&format!("{field}.{key}"), "true or false", other),
            None => {}
        }
        false
    }

    fn path_key(&self) -> &str {
        self.layer.path_key.as_deref().unwrap_or("path")
    }

    fn claim(&mut self, path: &str, directory: bool, field: &str) {
        match Claim::new(self.index, self.owner, path) {
            Ok(mut claim) => {
                claim.directory |= directory;
                self.found.claims.push(claim);
            }
            Err(problem) => self.problem(field, &problem),
        }
    }

    fn wrong_type(&mut self, field: &str, expected: &str, value: &Value) {
        let problem = format!("expected {expected}, found {}", value.type_str());
        self.problem(field, &problem);
    }

    fn problem(&mut self, field: &str, problem: &str) {
        let problem = Problem::new(self.owner, format!("{field}: {problem}"));
        self.found.problems.insert(problem);
    }
}
