//! Where HTML, Vue and Svelte use a script's names.

use std::ops::Range;

use bstr::ByteSlice;
use tree_sitter::Node;

use crate::profile::nodes::{self, children_at};
use crate::profile::{Imported, Markup, Piece};

pub(super) static PAGE: Markup = Markup {
    is_component: false,
    pieces: |node, file| match node.kind() {
        "attribute" if name(node, file).starts_with("on") => {
            Vec::from_iter(value(node).map(Piece::Code))
        }
        _ => Vec::from_iter(loaded_script(node, file)),
    },
    exposed: |_, _| Vec::new(),
    meant: |_| Vec::new(),
};

pub(super) static VUE: Markup = Markup {
    is_component: true,
    pieces: in_vue,
    exposed: |node, file| vue_names(node, file).unwrap_or_default(),
    meant: |word| match word.contains('-') {
        true => vec![pascal(word), camel(word)],
        false => Vec::new(),
    },
};

pub(super) static SVELTE: Markup = Markup {
    is_component: true,
    pieces: in_svelte,
    exposed: |node, file| Vec::from_iter(reactive_name(node, file)),
    meant: |word| Vec::from_iter(store(word).map(String::from)),
};

fn in_vue(node: Node<'_>, file: &[u8]) -> Vec<Piece> {
    match node.kind() {
        "interpolation" => code_in(node, ":raw_text"),
        "directive_attribute" => directive(node, file),
        "start_tag" | "self_closing_tag" => {
            let tag = name(node, file);
            let tag = if tag.contains('-') { pascal(&tag) } else { tag };
            Vec::from_iter(component(&tag))
        }
        _ => Vec::from_iter(loaded_script(node, file)),
    }
}

fn directive(node: Node<'_>, file: &[u8]) -> Vec<Piece> {
    const BUILT_IN: &str = "v-if v-else-if v-else v-show v-for v-on v-bind v-model v-slot v-text v-html v-pre v-once v-memo v-cloak";
    let written = nodes::of(file, node);
    let (heads, _) = written.split_once('=').unwrap_or((&written, ""));
    let heads = Vec::from_iter(heads.split_whitespace());
    let value = value(node);
    let (mut pieces, mut name) = (Vec::new(), "");
    // The grammar joins a directive that has no value to the next.
    for (at, head) in heads.iter().enumerate() {
        let head = head.split('.').next().unwrap_or_default();
        let argument;
        (name, argument) = head.split_once(':').unwrap_or((head, ""));
        let has_value = written.contains('=') && at + 1 == heads.len();
        if name.starts_with("v-") && !crate::wildcard::has(BUILT_IN, name) {
            pieces.push(Piece::Uses(camel(name)));
        } else if matches!(name, "" | "v-bind") && !argument.is_empty() && !has_value {
            // `:title` is short for `:title="title"`.
            pieces.push(Piece::Uses(camel(argument)));
        }
    }
    let Some(value) = value else { return pieces };
    let text = &file[value.clone()];
    let source = [" in ", " of "].iter().filter_map(|it| text.find(it)).min();
    match source.filter(|_| name == "v-for") {
        Some(at) => {
            let list = text[..at].trim_ascii_end();
            let (start, end) = match list.find_byte(b'(').filter(|_| list.ends_with(b")")) {
                Some(open) => (open + 1, list.len() - 1),
                None => (0, at),
            };
            let names = value.start + start..value.start + end;
            pieces.push(Piece::Binds(names, around(node, 2)));
            pieces.push(Piece::Code(value.start + at + " in ".len()..value.end));
        }
        None if name == "v-slot" || name.starts_with('#') => {
            pieces.push(Piece::Binds(value, around(node, 2)));
        }
        None => pieces.push(Piece::Code(value)),
    }
    pieces
}

/// The props that `defineProps` declares, and what the options of a component give it.
fn vue_names(node: Node<'_>, file: &[u8]) -> Option<Vec<String>> {
    let field = |node: Node<'_>, name| Some(nodes::of(file, node.child_by_field_name(name)?));
    let holder = match node.kind() {
        "call_expression" if field(node, "function")? == "defineProps" => {
            let types = node.child_by_field_name("type_arguments");
            let given = types.or(node.child_by_field_name("arguments"))?;
            let given = given.named_child(0)?;
            declared_type(given, file).unwrap_or(given)
        }
        "pair" => match &*field(node, "key")? {
            "props" | "computed" | "methods" | "inject" | "components" => {
                node.child_by_field_name("value")?
            }
            "data" | "setup" => returned(node.child_by_field_name("value")?)?,
            _ => return None,
        },
        "method_definition" if matches!(&*field(node, "name")?, "data" | "setup") => {
            returned(node)?
        }
        _ => return None,
    };
    let key = |member: Node<'_>| {
        let written = match member.kind() {
            "string" | "shorthand_property_identifier" => nodes::of(file, member),
            _ => field(member, "key").or_else(|| field(member, "name"))?,
        };
        Some(written.trim_matches(['"', '\'']).to_owned())
    };
    let mut cursor = holder.walk();
    let members = holder.named_children(&mut cursor);
    Some(members.filter_map(key).collect())
}

/// The members of the type that `name` is, if its script declares that at the top.
fn declared_type<'a>(name: Node<'a>, file: &[u8]) -> Option<Node<'a>> {
    let root = std::iter::successors(Some(name), Node::parent).last()?;
    let mut cursor = root.walk();
    root.named_children(&mut cursor).find_map(|statement| {
        let declared = statement.child_by_field_name("declaration");
        let field = |name| declared.unwrap_or(statement).child_by_field_name(name);
        let is_it = file[field("name")?.byte_range()] == file[name.byte_range()];
        field("body").or(field("value")).filter(|_| is_it)
    })
}

fn returned(function: Node<'_>) -> Option<Node<'_>> {
    let body = function.child_by_field_name("body")?;
    match body.kind() {
        "parenthesized_expression" => body.named_child(0),
        _ => children_at(body, ":return_statement").pop()?.named_child(0),
    }
}

fn in_svelte(node: Node<'_>, file: &[u8]) -> Vec<Piece> {
    const RAW: &str = ":svelte_raw_text";
    let binds = |part: Node<'_>, up| Piece::Binds(part.byte_range(), around(node, up));
    let raw = || children_at(node, RAW).into_iter();
    match node.kind() {
        "expression" | "attribute_name" | "if_start" | "else_if_start" | "key_start"
        | "html_tag" | "render_tag" | "debug_tag" => code_in(node, RAW),
        "then_start" | "catch_start" | "const_tag" => raw().map(|it| binds(it, 1)).collect(),
        "snippet_start" => {
            let names = children_at(node, ":snippet_name").into_iter();
            let names = names.map(|it| binds(it, 2));
            names.chain(raw().map(|it| binds(it, 1))).collect()
        }
        "each_start" | "await_start" => block_head(node, file).unwrap_or_default(),
        "start_tag" | "self_closing_tag" => Vec::from_iter(component(&name(node, file))),
        "attribute" => {
            let written = name(node, file);
            let (verb, rest) = written.split_once(':').unwrap_or_default();
            let used = rest.split(['|', '.']).next().unwrap_or_default();
            let is_short = node.named_child_count() == 1;
            Vec::from_iter(match verb {
                "use" | "transition" | "in" | "out" | "animate" => Some(Piece::Uses(used.into())),
                "bind" | "class" | "style" if is_short => Some(Piece::Uses(used.into())),
                "let" if is_short => {
                    let start = node.start_byte() + "let:".len();
                    Some(Piece::Binds(start..node.end_byte(), around(node, 2)))
                }
                "let" => children_at(node, ":expression")
                    .pop()
                    .and_then(|it| Some(binds(it.named_child(0)?, 2))),
                _ => None,
            })
        }
        _ => Vec::new(),
    }
}

/// `items as item, at (item.id)`, or `promise then value`.
fn block_head(node: Node<'_>, file: &[u8]) -> Option<Vec<Piece>> {
    let first = children_at(node, ":svelte_raw_text").pop()?;
    let last = node.child_by_field_name("parameter").unwrap_or(first);
    let head = first.start_byte()..last.end_byte();
    let words = match node.kind() {
        "each_start" => &[" as "][..],
        _ => &[" then ", " catch "],
    };
    let text = &file[head.clone()];
    let Some((at, word)) = words.iter().find_map(|it| Some((text.rfind(it)?, it))) else {
        return Some(vec![Piece::Code(head)]);
    };
    let names = head.start + at + word.len();
    let key = file[names..head.end].find(" (").map(|at| names + at);
    let pieces = [
        Piece::Code(head.start..head.start + at),
        Piece::Binds(names..key.unwrap_or(head.end), around(node, 1)),
    ];
    let key = key.map(|start| Piece::Code(start..head.end));
    Some(pieces.into_iter().chain(key).collect())
}

/// `$: total = …` declares `total`.
fn reactive_name(node: Node<'_>, file: &[u8]) -> Option<String> {
    if node.kind() != "labeled_statement" || !file[node.byte_range()].starts_with(b"$:") {
        return None;
    }
    let assignment = node.child_by_field_name("body")?.named_child(0)?;
    let left = assignment.child_by_field_name("left")?;
    (assignment.kind() == "assignment_expression" && left.kind() == "identifier")
        .then(|| nodes::of(file, left).into())
}

/// `$cart` reads the store `cart`.
fn store(word: &str) -> Option<&str> {
    const RUNES: &str = "state derived effect props bindable inspect host";
    word.strip_prefix('$')
        .filter(|name| name.starts_with(char::is_alphabetic) && !crate::wildcard::has(RUNES, name))
}

/// The file of `<script src="…">`. Unless it is a module, the page has all of its names.
fn loaded_script(node: Node<'_>, file: &[u8]) -> Option<Piece> {
    let tag = node.child(0).filter(|_| node.kind() == "script_element")?;
    let attribute = |wanted: &str| {
        let mut all = children_at(tag, "").into_iter();
        let found = all.find(|it| name(*it, file) == wanted)?;
        Some(nodes::between(file, value(found)?))
    };
    let source = attribute("src").filter(|it| !it.contains("//"))?;
    let path = source.split(['?', '#']).next()?;
    let start = if path.starts_with(['.', '/', '@']) {
        ""
    } else {
        "./"
    };
    let what = match attribute("type").as_deref() {
        Some("module") => Imported::Module,
        _ => Imported::All,
    };
    Some(Piece::Imports(format!("{start}{path}"), what))
}

/// A tag in lower case is the browser's own.
fn component(tag: &str) -> Option<Piece> {
    let owner = tag.split('.').next()?;
    (nodes::is_capitalised(tag) || owner != tag).then(|| Piece::Uses(owner.into()))
}

/// Of a tag or an attribute.
fn name(node: Node<'_>, file: &[u8]) -> String {
    let name = node.named_child(0).map(|it| nodes::of(file, it));
    name.unwrap_or_default().into_owned()
}

/// Of an attribute, without its quotes.
fn value(attribute: Node<'_>) -> Option<Range<usize>> {
    let holder = children_at(attribute, ":quoted_attribute_value").pop();
    let value = children_at(holder.unwrap_or(attribute), ":attribute_value").pop()?;
    Some(value.byte_range())
}

fn code_in(node: Node<'_>, place: &str) -> Vec<Piece> {
    let parts = children_at(node, place).into_iter();
    parts.map(|it| Piece::Code(it.byte_range())).collect()
}

/// The bytes of what holds `node`, so many levels `up`.
fn around(node: Node<'_>, up: usize) -> Range<usize> {
    let holders = std::iter::successors(Some(node), Node::parent);
    holders.take(up + 1).last().unwrap_or(node).byte_range()
}

fn camel(kebab: &str) -> String {
    let (first, rest) = kebab.split_once('-').unwrap_or((kebab, ""));
    first.to_owned() + &pascal(rest)
}

fn pascal(kebab: &str) -> String {
    let letters = kebab.split('-').flat_map(|word| {
        let mut rest = word.chars();
        let first = rest.next().map(|it| it.to_ascii_uppercase());
        first.into_iter().chain(rest)
    });
    letters.collect()
}
