//! The `[claims]` section of a repository's `.umpire.toml`.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use itertools::Itertools;
use serde::Deserialize;

use super::claim::normalize;

/// Where a repository's claims are written, and which overlaps are meant.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Section")]
pub struct Layout {
    pub(super) layers: Vec<Layer>,
    pub(super) safe_overrides: Vec<SafeOverride>,
    pub(super) allow: Vec<Allow>,
}

/// A layout as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Section {
    #[serde(default)]
    layer: Vec<Layer>,
    #[serde(default = "usual_overrides")]
    safe_override: Vec<SafeOverride>,
    #[serde(default)]
    allow: Vec<Allow>,
}

/// Owners that write their paths at the same step of an install.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Layer {
    pub name: String,
    pub manifests: Globs,
    pub keys: Vec<String>,
    pub path_key: Option<String>,
    pub directory_key: Option<String>,
    /// Read only the entries in which this key is true.
    pub only_if: Option<String>,
    /// Leave out the entries in which this key is true.
    pub unless: Option<String>,
    pub lists: Globs,
    pub staged: Globs,
    pub exclude: Globs,
    /// The owners are never installed together, so they are not compared with each other.
    pub alternatives: bool,
    /// The layer replaces earlier layers' files on purpose.
    pub overrides: bool,
}

/// A file in `path` takes the place of the file with the same name in `over`, by design.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SafeOverride {
    pub path: String,
    pub over: String,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Allow {
    pub path: String,
    /// If given, both owners must match.
    #[serde(default)]
    pub owners: Globs,
    pub reason: String,
    #[serde(skip)]
    pub pattern: Globs,
}

/// Patterns in which `*` stays within one path component and `**` crosses them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub(super) struct Globs {
    pub written: Vec<String>,
    set: GlobSet,
}

/// The other sections of the file have other readers.
#[derive(Deserialize)]
struct File {
    claims: Option<Layout>,
}

impl Layout {
    /// Reads the text of a `.umpire.toml`. Without a `[claims]` section there is no layout.
    pub fn parse(text: &str) -> Result<Option<Self>, toml::de::Error> {
        Ok(toml::from_str::<File>(text)?.claims)
    }

    /// The layers' names, in order.
    pub fn layer_names(&self) -> Vec<&str> {
        self.layers.iter().map(|layer| &*layer.name).collect()
    }

    /// The folders whose files override others by design.
    pub fn safe_folders(&self) -> Vec<&str> {
        self.safe_overrides.iter().map(|safe| &*safe.path).collect()
    }

    /// Whether a change to this file can change the claims.
    pub fn depends_on(&self, path: &str) -> bool {
        self.layers.iter().any(|layer| {
            layer.manifests.matches(path)
                || layer.lists.matches(path)
                || layer.staged_folder(path).is_some()
        })
    }

    fn check_layers(&self) -> Result<(), String> {
        for (index, layer) in self.layers.iter().enumerate() {
            let fail = |key, problem| Err(field_error("layer", index, key, problem));
            if layer.name.trim().is_empty() {
                return fail("name", "every layer needs a name");
            }
            if self.layer_names()[..index].contains(&&*layer.name) {
                return fail("name", "an earlier layer has this name");
            }
            if layer.manifests.is_empty() && layer.lists.is_empty() && layer.staged.is_empty() {
                return fail("manifests", "give `manifests`, `lists` or `staged`");
            }
            if layer.manifests.is_empty() != layer.keys.is_empty() {
                return fail("keys", "`manifests` and `keys` need each other");
            }
            if layer.overrides && index + 1 < self.layers.len() {
                return fail("overrides", "only the last layer may override");
            }
        }
        Ok(())
    }

    fn prepare_exceptions(&mut self) -> Result<(), String> {
        for (index, safe) in self.safe_overrides.iter_mut().enumerate() {
            for (key, folder) in [("path", &mut safe.path), ("over", &mut safe.over)] {
                *folder = normalize(folder.trim_end_matches('*'))
                    .map_err(|problem| field_error("safe_override", index, key, &problem))?;
            }
        }
        for (index, allow) in self.allow.iter_mut().enumerate() {
            if allow.reason.trim().is_empty() {
                let problem = "say why these owners may share the path";
                return Err(field_error("allow", index, "reason", problem));
            }
            allow.pattern = normalize(&allow.path)
                .and_then(|path| Globs::try_from(vec![path]))
                .map_err(|problem| field_error("allow", index, "path", &problem))?;
        }
        Ok(())
    }
}

impl TryFrom<Section> for Layout {
    type Error = String;

    fn try_from(section: Section) -> Result<Self, String> {
        let mut layout = Layout {
            layers: section.layer,
            safe_overrides: section.safe_override,
            allow: section.allow,
        };
        if layout.layers.is_empty() {
            layout.layers = Layout::default().layers;
        }
        layout.check_layers()?;
        layout.prepare_exceptions()?;
        Ok(layout)
    }
}

impl Default for Layout {
    fn default() -> Self {
        let file = toml::from_str::<File>(include_str!("default.toml"));
        (file.ok().and_then(|file| file.claims)).expect("the built-in layout is valid")
    }
}

impl Layer {
    /// The staged folder that holds a file.
    pub(super) fn staged_folder<'a>(&self, file: &'a str) -> Option<&'a str> {
        super::claim::parents(file).find(|folder| self.staged.matches(folder))
    }
}

impl Globs {
    pub(super) fn is_empty(&self) -> bool {
        self.written.is_empty()
    }

    pub(super) fn matches(&self, path: &str) -> bool {
        self.set.is_match(path)
    }

    /// The folders under which all matches lie, none inside another; `""` is the root.
    pub(super) fn folders(&self) -> Vec<String> {
        let mut folders = Vec::<String>::new();
        let fixed_parts = self.written.iter().map(|pattern| {
            let fixed = pattern.split(['*', '?', '[', '{', '\\']).next();
            let fixed = fixed.unwrap_or_default();
            fixed.rfind('/').map_or("", |end| &fixed[..=end])
        });
        for folder in fixed_parts.sorted() {
            if !folders.last().is_some_and(|last| folder.starts_with(last)) {
                folders.push(folder.to_owned());
            }
        }
        folders
    }
}

impl TryFrom<Vec<String>> for Globs {
    type Error = String;

    fn try_from(patterns: Vec<String>) -> Result<Self, String> {
        let mut set = GlobSetBuilder::new();
        let mut written = Vec::new();
        for pattern in patterns {
            let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
            if pattern.split('/').any(|component| component == "..") {
                return Err(format!("{pattern:?} leaves the repository"));
            }
            let glob = GlobBuilder::new(pattern.trim_start_matches('/'))
                .literal_separator(true)
                .build()
                .map_err(|error| error.to_string())?;
            written.push(glob.glob().to_owned());
            set.add(glob);
        }
        let set = set.build().map_err(|error| error.to_string())?;
        Ok(Globs { written, set })
    }
}

fn usual_overrides() -> Vec<SafeOverride> {
    let safe = |name| SafeOverride {
        path: format!("/etc/{name}"),
        over: format!("/usr/lib/{name}"),
    };
    vec![safe("init.d"), safe("environment.d")]
}

fn field_error(table: &str, index: usize, key: &str, problem: &str) -> String {
    format!("claims.{table}[{index}].{key}: {problem}")
}
