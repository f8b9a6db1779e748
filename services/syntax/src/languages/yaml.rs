//! YAML.

use bstr::ByteSlice;

use crate::limits::ParseError;
use crate::profile::{Is, Profile, Reader, Trait, Words};

pub(super) static YAML: Profile = Profile {
    name: "YAML",
    files: "*.yaml *.yml",
    reader: Reader::Grammar(|| tree_sitter_yaml::LANGUAGE.into()),
    admit,
    kinds: &[PARTS],
    traits: &[Trait::NestsByIndent],
    words: Words {
        comments: "#",
        ..Words::NONE
    },
    ..Profile::PLAIN
};

#[rustfmt::skip]
const PARTS: &[(Is, &str)] = &[
    (Is::Key, "block_mapping_pair flow_pair"),
    (Is::Array, "block_sequence flow_sequence"),
    (Is::List, "flow_sequence flow_mapping"),
    (Is::String, "double_quote_scalar single_quote_scalar block_scalar plain_scalar"),
];

/// The scanner counts rows in 16 bits, and aborts once its stack of indents outgrows a fixed buffer.
fn admit(text: &[u8]) -> Result<(), ParseError> {
    const LONGEST: usize = i16::MAX as usize;
    const DEEPEST: usize = 120;
    if text
        .find_iter("\n")
        .count()
        .max(text.find_iter("\r").count())
        >= LONGEST
    {
        return Err(ParseError::TooLong(LONGEST));
    }
    let mut open = Vec::new();
    for line in text
        .split(|byte| b"\r\n".contains(byte))
        .filter(|line| !line.trim_ascii().is_empty())
    {
        let lead = line
            .iter()
            .take_while(|byte| b" \t-?:".contains(byte))
            .count();
        let mut columns = (0..line.len().min(lead + 1))
            .filter(|&at| line[at] != b' ' && (at == 0 || matches!(line[at - 1], b' ' | b'\t')))
            .peekable();
        if let Some(&first) = columns.peek().filter(|&&first| line[first] != b'#') {
            open.truncate(open.partition_point(|&column| column < first));
            open.extend(columns);
        }
        if open.len() > DEEPEST {
            return Err(ParseError::TooDeep(DEEPEST));
        }
    }
    Ok(())
}
