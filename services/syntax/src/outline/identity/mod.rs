//! What a node is to its siblings: its role, its key and the names that it defines.

mod cases;
mod imports;

use bstr::ByteSlice;
use tree_sitter::Node;

use super::part::{Number, Part, Role};
use super::profile::{Profile, has};
use super::shape;
use super::words;
use crate::Language;

/// Calls that declare a test, named by their first argument.
const TEST_CALLS: &str = "test it describe context specify suite bench";
const FINAL_STATEMENTS: &str = "return throw raise break continue goto";
/// The fields that lead from a definition to its name.
const NAME_FIELDS: [&str; 8] = [
    "name",
    "key",
    "declarator",
    "left",
    "pattern",
    "field",
    "property",
    "designator",
];
/// The kinds that stand between a definition and its name without a field.
const NAME_HOLDERS: &str =
    "variable_declarator variable_declaration type_spec type_alias const_spec var_spec
    var_spec_list reference_declarator parenthesized_declarator";

pub(super) fn identify<'a>(
    part: &mut Part<'a>,
    node: Node<'a>,
    parent: Node<'a>,
    language: Language,
) {
    let reader = Reader {
        file: part.file,
        profile: Profile::of(language),
        language,
    };
    let node = reader.unwrap(node);
    let first_word = words::words(part.text())
        .next()
        .map(|word| word.text.to_str_lossy())
        .unwrap_or_default();
    part.is_final = language.is_code() && has(FINAL_STATEMENTS, &first_word);
    let Some(role) = reader.role(node, parent) else {
        return;
    };
    part.role = role;
    match role {
        Role::Import => reader.import(part, node, parent),
        Role::Case => reader.case(part, node),
        Role::Section => part.name(part.text().lines().next().map(reading).unwrap_or_default()),
        Role::Entry => shape::name_entry(part),
        Role::Attribute | Role::Decorator => part.name(reading(part.text())),
        Role::Element => {}
        _ => reader.definition(part, node, parent),
    }
}

impl Part<'_> {
    pub(super) fn name(&mut self, name: String) {
        self.key = Some(name.clone());
        self.names = vec![name];
    }
}

/// `text` on one line with single spaces.
pub(super) fn reading(text: &[u8]) -> String {
    bstr::join(" ", text.fields()).to_str_lossy().into_owned()
}

/// The value of a whole number or a shifted one, in any base, with any suffix or parentheses.
pub(super) fn number(text: &[u8]) -> Option<Number> {
    let text: String = text
        .chars()
        .filter(|c| !c.is_whitespace() && !"()_".contains(*c))
        .collect();
    let text = text
        .split("/*")
        .next()?
        .split("//")
        .next()?
        .to_ascii_lowercase();
    let whole = |text: &str| {
        let (radix, digits) = [(16, "0x"), (2, "0b"), (8, "0o"), (10, "")]
            .into_iter()
            .find_map(|(radix, prefix)| Some((radix, text.strip_prefix(prefix)?)))?;
        u128::from_str_radix(digits.split(['u', 'l', 'i']).next()?, radix).ok()
    };
    match text.split_once("<<") {
        Some((one, by)) => Some(Number {
            value: whole(one)?.checked_shl(whole(by)?.try_into().ok()?)?,
            identifies: true,
        }),
        None => Some(Number {
            value: whole(&text)?,
            identifies: false,
        }),
    }
}

struct Reader<'a> {
    file: &'a [u8],
    profile: &'static Profile,
    language: Language,
}

impl<'a> Reader<'a> {
    fn text(&self, node: Node<'_>) -> &'a [u8] {
        &self.file[node.byte_range()]
    }

    fn unwrap(&self, mut node: Node<'a>) -> Node<'a> {
        while has(self.profile.wrappers, node.kind()) && node.child_by_field_name("value").is_none()
        {
            let is_content = |child: &Node| {
                !child.is_extra() && !has("decorator template_parameter_list", child.kind())
            };
            match node.named_children(&mut node.walk()).find(is_content) {
                Some(child) if !has("export_clause namespace_export string", child.kind()) => {
                    node = child
                }
                _ => break,
            }
        }
        node
    }

    fn role(&self, node: Node<'a>, parent: Node<'a>) -> Option<Role> {
        let (profile, kind) = (self.profile, node.kind());
        if has(profile.import_lists, parent.kind())
            && parent.child_by_field_name("module_name") != Some(node)
        {
            return Some(Role::Import);
        }
        if has(profile.wrappers, parent.kind()) && !has(profile.decorators, kind) {
            return None; // The wrapper has this node's role.
        }
        let is_prototype = || {
            matches!(kind, "declaration" | "field_declaration") && self.parameters(node).is_some()
        };
        Some(match (kind, profile.role(kind)) {
            _ if is_prototype() => Role::Declaration,
            (_, Some(Role::Local)) => self.variable_role(node, parent)?,
            (_, Some(Role::Member)) if self.states_its_number(node) => Role::Key,
            ("const_spec", _) if self.text(parent).contains_str("iota") => Role::Member,
            (_, Some(role)) => role,
            ("export_statement", _) if node.child_by_field_name("value").is_none() => Role::Import,
            ("export_statement", _) => Role::Member,
            ("property_identifier", _) if parent.kind() == "enum_body" => Role::Member,
            ("package_clause" | "package_declaration", _) => Role::Member,
            ("section", _) => Role::Section,
            ("list_item", _) if self.text(node).trim_ascii_start().first()?.is_ascii_digit() => {
                Role::Element
            }
            ("list_item", _) => Role::Entry,
            ("call" | "call_expression", _) => match self.titled_call(node) {
                Some((callee, _)) if has(TEST_CALLS, &callee) => Role::Declaration,
                Some((callee, _))
                    if self.language == Language::Ruby
                        && has("require require_relative gem", &callee) =>
                {
                    Role::Import
                }
                _ if has(profile.arrays, parent.kind()) => Role::Element,
                _ => return None,
            },
            _ if has(profile.arrays, parent.kind()) => Role::Element,
            _ => return None,
        })
    }

    fn variable_role(&self, node: Node<'a>, parent: Node<'a>) -> Option<Role> {
        let at_top = has(
            "module program source_file translation_unit preproc_ifdef preproc_if",
            parent.kind(),
        );
        let assigns = node.kind().starts_with("assignment");
        let plain = node
            .child_by_field_name("left")
            .is_none_or(|left| has("identifier constant", left.kind()));
        if assigns
            && node
                .child_by_field_name("operator")
                .is_some_and(|operator| self.text(operator) != b"=")
        {
            None
        } else if at_top {
            Some(if plain { Role::Key } else { Role::Member })
        } else if parent.kind() == "class"
            || assigns
                && parent
                    .parent()
                    .is_some_and(|up| up.kind() == "class_definition")
        {
            Some(Role::Member)
        } else {
            // A variable may be assigned again and again, but two new constants for it compete.
            let is_constant = |value| words::words(self.text(value)).count() == 1;
            (!assigns || node.child_by_field_name("right").is_some_and(is_constant))
                .then_some(Role::Local)
        }
    }

    /// An explicit number also numbers the variant after it, unless that has its own.
    fn states_its_number(&self, node: Node<'a>) -> bool {
        let is_explicit = |node: Node| node.child_by_field_name("value").is_some();
        let next = std::iter::successors(node.next_named_sibling(), Node::next_named_sibling)
            .find(|next| !next.is_extra());
        has(self.profile.variants, node.kind()) && is_explicit(node) && next.is_none_or(is_explicit)
    }

    /// The first word of the callee and the string that is its first argument.
    fn titled_call(&self, node: Node<'a>) -> Option<(String, String)> {
        let title = node.child_by_field_name("arguments")?.named_child(0)?;
        let callee = words::terms(self.text(node)).next()?;
        let direct = self.text(node)[..title.start_byte() - node.start_byte()]
            .find_iter("(")
            .count()
            < 2;
        (direct && has(self.profile.strings, title.kind()))
            .then(|| (reading(callee), self.unquoted(title)))
    }

    fn unquoted(&self, node: Node<'_>) -> String {
        reading(self.text(node).trim_with(|c| "\"'`:".contains(c)))
    }

    fn definition(&self, part: &mut Part<'a>, node: Node<'a>, parent: Node<'a>) {
        let kind = node.kind();
        let head = |end: Option<Node>| {
            reading(
                &self.file[node.start_byte()..end.map_or(node.end_byte(), |end| end.start_byte())],
            )
        };
        if let Some((callee, title)) = self.titled_call(node) {
            return part.name(format!("{callee} \"{title}\""));
        }
        match kind {
            "export_statement" => return part.name("default export".into()),
            "package_clause" | "package_declaration" => return part.name("package".into()),
            "impl_item" => {
                part.name(head(node.child_by_field_name("body")));
                // A type may have any number of blocks of its own methods.
                part.names
                    .retain(|_| node.child_by_field_name("trait").is_some());
                return;
            }
            _ => {}
        }
        part.names = self.names(node, 0);
        part.names
            .retain(|name| name != "_" && !(self.language == Language::Go && name == "init"));
        if let Some(qualifier) = self.qualifier(node) {
            part.names
                .iter_mut()
                .for_each(|name| name.push_str(&qualifier));
        }
        part.key = part.names.first().cloned();
        part.number = self
            .value(node)
            .and_then(|value| number(self.text(value)))
            .filter(|_| self.language.is_code());
        if let Some(number) = &mut part.number {
            number.identifies |= has(self.profile.variants, kind)
                || parent
                    .parent()
                    .and_then(|class| class.child_by_field_name("superclasses"))
                    .is_some_and(|bases| {
                        self.text(bases).contains_str("Enum")
                            || self.text(bases).contains_str("Flag")
                    });
        }
        let is_laid_out = || {
            parent.parent().is_some_and(|owner| {
                let before =
                    std::iter::successors(owner.prev_named_sibling(), Node::prev_named_sibling);
                before
                    .take_while(|node| node.kind() == "attribute_item")
                    .flat_map(|node| words::terms(self.text(node)))
                    .any(|term| matches!(term, b"repr" | b"PartialOrd"))
            })
        };
        if part.key.is_none() {
            part.role = Role::Other;
        } else if self.language == Language::Rust && kind == "field_declaration" && is_laid_out() {
            part.role = Role::Member;
        }
    }

    fn names(&self, node: Node<'a>, depth: usize) -> Vec<String> {
        const DEEPEST: usize = 8;
        let follow = |nodes: Vec<Node<'a>>| {
            nodes
                .into_iter()
                .flat_map(|node| self.names(node, depth + 1))
                .collect()
        };
        let leads_on = depth == 0
            || depth < DEEPEST
                && (node.kind().ends_with("declarator") || has(NAME_HOLDERS, node.kind()));
        if !leads_on {
            return match node.kind() {
                "object_pattern" | "array_pattern" => {
                    words::terms(self.text(node)).map(reading).collect()
                }
                _ => vec![self.unquoted(node)],
            };
        }
        let mut cursor = node.walk();
        for field in NAME_FIELDS {
            let named: Vec<Node> = node
                .children_by_field_name(field, &mut cursor)
                .filter(Node::is_named)
                .collect();
            if !named.is_empty() {
                return follow(named);
            }
        }
        let children: Vec<Node> = node
            .named_children(&mut cursor)
            .filter(|child| !child.is_extra())
            .collect();
        let holders: Vec<Node> = children
            .iter()
            .copied()
            .filter(|child| has(NAME_HOLDERS, child.kind()))
            .collect();
        match children.first() {
            _ if !holders.is_empty() => follow(holders),
            Some(&first)
                if depth > 0
                    || self.profile.role(node.kind()) == Some(Role::Key)
                    || node.kind() == "table" =>
            {
                follow(vec![first])
            }
            Some(_) => Vec::new(),
            None => vec![self.unquoted(node)],
        }
    }

    /// What tells a definition from others that rightly have its name.
    fn qualifier(&self, node: Node<'a>) -> Option<String> {
        let kind = node.kind();
        if let Some(receiver) = node.child_by_field_name("receiver") {
            let owner = receiver.named_child(0)?.child_by_field_name("type")?;
            return Some(format!(
                " of {}",
                reading(words::terms(self.text(owner)).next()?)
            ));
        }
        let is_prototype = has("declaration field_declaration", kind);
        if has(self.profile.overloads, kind) || is_prototype && self.language == Language::Cpp {
            let parameters = self.parameters(node)?;
            let types = parameters
                .named_children(&mut parameters.walk())
                .map(|parameter| {
                    reading(self.text(parameter.child_by_field_name("type").unwrap_or(parameter)))
                })
                .collect::<Vec<_>>();
            return Some(format!(
                "({}){}",
                types.join(", "),
                if is_prototype { ";" } else { "" }
            ));
        }
        let accessor = node
            .children(&mut node.walk())
            .find(|child| has("get set", child.kind()));
        match kind {
            _ if is_prototype => self.parameters(node).map(|_| "();".into()),
            "singleton_method" => Some(" of self".into()),
            _ => accessor.map(|accessor| format!(" ({})", accessor.kind())),
        }
    }

    fn parameters(&self, node: Node<'a>) -> Option<Node<'a>> {
        let mut declarators =
            std::iter::successors(Some(node), |node| node.child_by_field_name("declarator"));
        let function = declarators.find(|node| node.child_by_field_name("parameters").is_some())?;
        // `int (*handler)(void)` is a variable.
        let is_pointer = function
            .child_by_field_name("declarator")
            .is_some_and(|inner| inner.kind() == "parenthesized_declarator");
        function
            .child_by_field_name("parameters")
            .filter(|_| !is_pointer)
    }

    fn value(&self, node: Node<'a>) -> Option<Node<'a>> {
        let inner = |node: &Node<'a>| {
            node.named_children(&mut node.walk())
                .find(|child| has(NAME_HOLDERS, child.kind()) || child.kind() == "init_declarator")
        };
        std::iter::successors(Some(node), inner).find_map(|node| {
            let unnamed = || {
                node.named_child(1)
                    .filter(|_| node.kind() == "variable_declarator")
            };
            // Java gives a variant its code as an argument.
            let argument = || {
                let arguments = node.child_by_field_name("arguments")?;
                arguments
                    .named_child(0)
                    .filter(|_| node.kind() == "enum_constant")
            };
            node.child_by_field_name("value")
                .or(node.child_by_field_name("right"))
                .or_else(unnamed)
                .or_else(argument)
        })
    }
}
