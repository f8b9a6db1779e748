//! Requests and replies as OpenAI Batch JSON lines.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{ModelConfig, Prompt, Provider};

/// The replies of a batch, by the id of their prompt.
#[derive(Debug, Default)]
pub struct Answers(HashMap<String, Value>);

#[derive(Debug, thiserror::Error)]
#[error("line {line} is not a line of Batch output: {problem}")]
pub struct AnswersError {
    line: usize,
    problem: String,
}

#[derive(Deserialize)]
struct OutputLine {
    custom_id: String,
    response: Option<OutputResponse>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct OutputResponse {
    status_code: Option<u16>,
    body: Value,
}

impl Answers {
    /// A request that failed counts as unanswered. Of two replies to one prompt, the later holds.
    pub fn parse(text: &str) -> Result<Answers, AnswersError> {
        let mut bodies = HashMap::new();
        for (line, text) in (1..).zip(text.lines()) {
            if text.trim().is_empty() {
                continue;
            }
            let error = |problem: String| AnswersError { line, problem };
            let output: OutputLine =
                serde_json::from_str(text).map_err(|cause| error(without_place(&cause)))?;
            match (output.response, output.error) {
                (Some(response), None) if response.status_code.is_none_or(|code| code == 200) => {
                    bodies.insert(output.custom_id, response.body);
                }
                (None, None) => return Err(error("it has no `response` or `error`".to_owned())),
                _ => {}
            }
        }
        Ok(Answers(bodies))
    }

    /// The chat completion that answers `prompt`.
    pub(crate) fn get(&self, prompt: &Prompt) -> Option<&Value> {
        self.0.get(&prompt.id())
    }
}

/// Adds a request to a Batch input file, unless it is there: a batch may not repeat an id.
/// Any number of processes may do this at once.
pub(crate) fn append_question(
    file: &Path,
    config: &ModelConfig,
    prompt: &Prompt,
) -> io::Result<()> {
    let mut options = File::options();
    let mut file = options.read(true).append(true).create(true).open(file)?;
    file.lock()?;
    let mut asked = String::new();
    // A pipe or a terminal has no past to read.
    if file.metadata()?.is_file() {
        file.read_to_string(&mut asked)?;
    }
    let id = prompt.id();
    if asked.contains(&format!("\"{id}\"")) {
        return Ok(());
    }
    let line = json!({
        "custom_id": id,
        "method": "POST",
        "url": "/v1/chat/completions",
        "body": Provider::OpenAi.protocol().request(config, prompt),
    });
    let is_mid_line = !asked.is_empty() && !asked.ends_with('\n');
    let start = if is_mid_line { "\n" } else { "" };
    file.write_all(format!("{start}{line}\n").as_bytes())
}

/// Each line is parsed alone, so serde would call every one line 1.
fn without_place(error: &serde_json::Error) -> String {
    error
        .to_string()
        .replace(" at line 1 column ", " at column ")
}
