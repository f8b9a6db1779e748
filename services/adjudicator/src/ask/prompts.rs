//! The prompt's files: fixed instructions, and a template for one hunk.

use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use sha2::{Digest, Sha256};

use super::view::View;

const TEMPLATE: &str = "hunk.jinja";

#[derive(Clone)]
pub struct Prompts {
    name: String,
    system: String,
    templates: Environment<'static>,
}

#[derive(Debug, thiserror::Error)]
pub enum PromptError {
    #[error("the prompt's template is faulty: {0}")]
    Template(String),
    #[error("{TEMPLATE} must show the `diff` of each side and each option")]
    HidesDiff,
    #[error("system.md is empty")]
    NoInstructions,
}

impl Prompts {
    /// Tries the template at once, so that a mistake in it stops start-up.
    pub fn new(system: &str, template: &str) -> Result<Prompts, PromptError> {
        // A checkout with other line ends must ask the same questions.
        let [system, template] = [system, template].map(|text| text.trim().replace("\r\n", "\n"));
        if system.is_empty() {
            return Err(PromptError::NoInstructions);
        }
        let digest = Sha256::digest(format!("{system}\0{template}"));
        let mut templates = Environment::new();
        templates.set_syntax(SyntaxConfig::builder().trim_blocks(true).build()?);
        templates.set_auto_escape_callback(|_| AutoEscape::None);
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        templates.add_template_owned(TEMPLATE, template)?;
        let prompts = Prompts {
            name: format!("hunk@{}", hex::encode(&digest[..6])),
            system,
            templates,
        };
        let sample = View::sample();
        let shown = prompts.render(&sample)?;
        if !sample.diffs().all(|diff| shown.contains(diff)) {
            return Err(PromptError::HidesDiff);
        }
        Ok(prompts)
    }

    /// What an outcome records. It changes with either file.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(super) fn system(&self) -> &str {
        &self.system
    }

    pub(super) fn render(&self, view: &View) -> Result<String, PromptError> {
        let template = self.templates.get_template(TEMPLATE)?;
        Ok(template.render(view.variables())?)
    }
}

impl From<minijinja::Error> for PromptError {
    // Only the summary is kept: the error's debug form lists the variables, which are hunk text.
    fn from(error: minijinja::Error) -> Self {
        PromptError::Template(error.to_string())
    }
}
