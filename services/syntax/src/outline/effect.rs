//! Which parts are statements, and whether one takes effect. These facts hold across languages,
//! and the kinds of node are those that the grammars name alike.

use bstr::ByteSlice;
use itertools::Itertools;

use super::part::{Inner, Part, Texture};
use super::statement::{Sign, Statement, Token, Voice};
use super::words::terms;
use crate::profile::{Is, Role, Words};
use crate::wildcard::{any, has};

/// The kinds whose children are statements.
const BODIES: &str = "block statement_block compound_statement class_body constructor_body
    interface_body enum_body switch_block declaration_list field_declaration_list do_group then else
    begin ensure method singleton_method do_block block_body class module function_body lambda_literal
    control_structure_body statements preproc_if preproc_ifdef preproc_else preproc_elif
    jsx_element element message_body service program source_file";
/// The kinds that are statements wherever they stand.
const BRANCHES: &str = "else_clause elif_clause else_if_clause catch_clause finally_clause";
const BARE_BRANCHES: &str =
    "if_statement else_clause elif_clause guard_statement for_statement while_statement";
const BARE_STEPS: &str =
    "command pipeline list call_expression assignment try_expression await_expression";
const OPERATIONS: &str = "*binary* *boolean_op* *unary* not_operator comparison* *ternary*
    conditional* negated_* augmented_* compound_assignment* update_expression prefix_expression
    *junction_expression additive_* multiplicative_* equality_* list";
const STRINGS: &str = "*string* *heredoc* *char_literal character_literal rune_literal regex";

/// What is an operator even among a macro's tokens.
const SIGNS: &str = "! && || == != <= >= + -";
/// What is one wherever it stands, though a grammar may give it no node of its own sort.
const COMPOUNDS: &str = "+= -= *= /= %= |= &= ^= <<= >>= ..= ..< >>";
const LOGIC: &str = "and or not AND OR NOT";
const FALSE: &str = "false False FALSE 0 None null nil NULL undefined";
const TRUE: &str = "true True TRUE 1";
const CONDITIONS: &str = "if #if else while unless until for foreach try begin lambda
    except catch rescue @media @supports";
/// The calls that do not return, as their first names.
const EXITS: [&[&str]; 7] = [
    &["panic"],
    &["todo"],
    &["unimplemented"],
    &["unreachable"],
    &["os", "Exit"],
    &["System", "exit"],
    &["std", "process", "exit"],
];
/// Words that declare a variable, of which a merge may need another than a side wrote.
const BINDERS: &str = "= := const let var val mut";

/// What test runners take for a test: an attribute, or the start of a function's name.
const TEST_MARKS: &str = "test Test Fact Theory TestMethod TestCase ParameterizedTest rstest";
const SKIPS: &str = "skip skipIf skipif skipUnless skipTest SkipTest Skip Skipf SkipNow xfail
    expectedFailure failing fails fixme todo pending ignore Ignore Disabled XCTSkip XCTSkipIf
    should_panic markTestSkipped markTestIncomplete GTEST_SKIP assumeTrue assumeFalse xit xtest xdescribe
    xcontext xspecify";

pub(super) fn is_body(part: &Part<'_>) -> bool {
    match part.inner {
        Inner::Root(..) | Inner::Block(..) => true,
        Inner::Node(node, format) => format.table.is(node, Is::Top) || has(BODIES, part.kind),
        _ => false,
    }
}

pub(super) fn is_statement(part: &Part<'_>, whole: &Part<'_>, in_body: bool) -> bool {
    let is_step = || part.kind.ends_with("_statement") || part.kind.ends_with("_declaration");
    match (part.inner, part.role) {
        (Inner::Block(..), _) => true,
        (Inner::Leaf | Inner::Text(_, Texture::Prose), _) => false,
        _ if matches!(whole.inner, Inner::Block(..)) => false,
        (_, Role::Other) if has(BRANCHES, part.kind) => true,
        // A function's name and parameters may stand beside its statements.
        (_, Role::Other) if in_body => {
            part.indent().is_some() || whole.role == Role::Other && whole.key.is_none()
        }
        (_, Role::Other) if is_case(whole) => is_step() && !is_body(part),
        // A shell's branches and Swift's have no node around their steps.
        (_, Role::Other) => {
            part.indent().is_some()
                && has(BARE_BRANCHES, whole.kind)
                && (is_step() && !is_body(part) || has(BARE_STEPS, part.kind))
        }
        _ => true,
    }
}

/// By its kind, since a case that nothing falls into or out of has another role.
fn is_case(part: &Part<'_>) -> bool {
    part.role == Role::Case
        || matches!(part.inner, Inner::Node(node, format) if format.table.is(node, Is::Case))
}

/// Whether it is an `else` that the grammar has put in no node with its branch.
pub(super) fn is_bare_else(part: &Part<'_>, whole: &Part<'_>) -> bool {
    part.text() == b"else" && whole.kind == "if_statement"
}

/// A mark as it is compared. The branches of a chain read alike, whichever of them comes first.
pub(super) fn spelling<'a>(mark: &'a [u8], whole: &Part<'_>) -> &'a [u8] {
    match mark {
        b"elif" | b"elsif" | b"elseif" => b"if",
        b"else" if terms(whole.bare_text()).take(2).eq([&b"else"[..], b"if"]) => b"",
        _ => mark,
    }
}

pub(super) fn is_string(part: &Part<'_>) -> bool {
    part.is_exact() && any(STRINGS, part.kind)
}

/// Whether `part` is in brackets that decide what an operator applies to.
pub(super) fn groups(part: &Part<'_>, whole: &Part<'_>) -> bool {
    part.kind.starts_with("parenthesized")
        && any(OPERATIONS, whole.kind)
        && (part.parts().iter()).any(|inner| any(OPERATIONS, inner.kind))
}

/// Whether a mark is the operator of `whole`. Taking or following an address computes nothing.
pub(super) fn operates(mark: &[u8], whole: &Part<'_>) -> bool {
    let is_address = matches!(mark, b"&" | b"*") && whole.kind.contains("unary");
    match whole.inner {
        _ if is_in(COMPOUNDS, mark) && !whole.kind.contains("token") => true,
        Inner::Node(node, format) if format.table.is(node, Is::Tokens) => is_in(SIGNS, mark),
        _ => !is_address && !matches!(mark, b"[" | b"]" | b":") && any(OPERATIONS, whole.kind),
    }
}

pub(super) fn sign_of(word: &[u8], otherwise: Sign) -> Sign {
    match word {
        _ if is_in(LOGIC, word) => Sign::Operator,
        _ if is_constant(word) => Sign::Value,
        _ => otherwise,
    }
}

/// Whether what follows the statement `at` among its siblings is never reached.
pub(super) fn cuts_off(all: &[Statement<'_>], at: usize, whole: &Part<'_>, in_body: bool) -> bool {
    let Statement { part, tokens, .. } = &all[at];
    let exits = |path: &&[&str]| {
        let mut names = terms(part.bare_text());
        path.iter()
            .all(|step| names.next() == Some(step.as_bytes()))
    };
    let ends = || part.is_final || part.role == Role::Other && EXITS.iter().any(exits);
    let always_ends = || {
        let test = Vec::from_iter(tokens.iter().filter(|it| it.sign != Sign::Mark));
        matches!(test[..], [word, value] if word.text == b"if" && is_in(TRUE, value.text))
            && all[at].children.iter().any(|&it| all[it].part.is_final)
    };
    // In Swift and C#, an `#if` stands beside what it leaves out. C#'s has its `#` apart.
    let leaves_out = || match part.kind {
        "directive" => never_runs(all, at),
        kind => kind == "preproc_if" && part.bare_text() == b"if false",
    };
    let is_markup = whole.kind.ends_with("element");
    (in_body && !is_markup || is_case(whole) || part.role == Role::Case)
        && !part.kind.ends_with("_modifier")
        && (ends() || always_ends() || leaves_out())
}

/// Whether it takes effect even after a statement that ends its block.
pub(super) fn is_reached_anyway(part: &Part<'_>, whole: &Part<'_>) -> bool {
    let is_hoisted = part.role == Role::Declaration && !matches!(whole.inner, Inner::Root(..));
    is_hoisted || is_label(part) || has("rescue ensure else", part.kind)
}

/// Whether a jump may lead to it.
pub(super) fn is_label(part: &Part<'_>) -> bool {
    part.kind.starts_with("labeled") || part.kind.starts_with("preproc") || part.kind == "directive"
}

/// Whether it stands under a condition that cannot hold.
pub(super) fn never_runs(all: &[Statement<'_>], at: usize) -> bool {
    let own = (all[at].tokens.iter()).filter(|it| it.sign != Sign::Mark || it.text == b"#if");
    let mut words = own.map(|it| it.text);
    let is_and = |word: &[u8]| matches!(word, b"&&" | b"and");
    let is_never = match words.next() {
        Some(b"if" | b"#if" | b"while") => {
            let is_test = |word: &&[u8]| !is_in("then do else end #endif", word);
            let test = Vec::from_iter(words.take_while(is_test));
            let has_or = test.iter().any(|word| matches!(*word, b"||" | b"or"));
            match test[..] {
                [only] => is_in(FALSE, only),
                [b"not" | b"!", only] => is_in(TRUE, only),
                [first, second, ..] if is_and(second) && is_in(FALSE, first) => !has_or,
                [.., before, last] => is_and(before) && is_in(FALSE, last) && !has_or,
                [] => false,
            }
        }
        _ => false,
    };
    let is_off = |&child: &usize| {
        let text = all[child].part.bare_text();
        matches!(text, b"#[cfg(any())]" | b"#[cfg(false)]" | b"#[cfg(FALSE)]")
            || all[child].part.role == Role::Key && terms(text).eq([&b"if"[..], b"false"])
    };
    is_never || all[at].children.iter().any(is_off)
}

impl Token<'_> {
    /// Whether a statement does something else for having it, whatever names it has.
    pub fn turns(&self) -> bool {
        self.sign == Sign::Operator || self.sign == Sign::Keyword && is_in(CONDITIONS, self.text)
    }

    pub fn negates(&self) -> bool {
        self.sign == Sign::Operator && is_in("! not NOT", self.text)
    }

    pub fn is_or(&self) -> bool {
        self.sign == Sign::Operator && is_in("|| or OR", self.text)
    }
}

impl Statement<'_> {
    /// Whether what is inside it may not run, or may fail unnoticed.
    pub fn is_condition(&self) -> bool {
        (self.tokens.first()).is_some_and(|first| is_in(CONDITIONS, first.text))
    }

    /// Whether the code in it does not run, as in a shell's `echo` or a function that nothing keeps
    /// or calls.
    pub fn is_idle(&self) -> bool {
        let mut words = self.tokens.iter().map(|it| it.text);
        let is_call = self.tokens.last().is_some_and(|it| it.text == b")");
        let first = words.find(|it| !is_in("_ =", it));
        let is_command = has("command redirected_statement", self.part.kind);
        self.part.role != Role::Declaration
            && first.is_some_and(|it| {
                it == b"=>"
                    || is_in("func function", it) && !is_call
                    || is_command && is_in("echo :", it)
            })
    }

    /// Whether it is an attribute or a decorator of its parent.
    pub fn is_attribute(&self) -> bool {
        matches!(self.part.role, Role::Attribute | Role::Decorator)
    }

    /// Whether it declares a test or a group of tests. `all` are the statements of its file.
    pub fn is_test(&self, all: &[Statement<'_>]) -> bool {
        let is_marked = |&child: &usize| {
            let mut names = terms(all[child].part.bare_text()).take(2);
            all[child].is_attribute() && names.any(|name| is_in(TEST_MARKS, name))
        };
        let key = self.part.key.as_deref().unwrap_or_default();
        let is_named = key.starts_with("test") || key.starts_with("Test");
        self.is_titled()
            || self.part.role == Role::Declaration && is_named
            || self.children.iter().any(is_marked)
    }

    /// Whether it tells a runner to skip the test that it is, or stands in, or to excuse its failure.
    pub fn skips(&self) -> bool {
        if self.voice == Voice::Comment {
            return self.part.text().starts_with(b"//go:build ignore");
        }
        // A runner finds its tests by their names, and passes over what says that it is none.
        let text = self.part.bare_text();
        if text.starts_with(b"del test")
            || text.starts_with(b"del Test")
            || terms(text).tail(2).eq([&b"__test__"[..], b"False"])
        {
            return true;
        }
        let is_setting = self.part.role == Role::Key && self.tokens.len() > 1;
        let is_call = self.part.role != Role::Declaration || self.is_titled();
        // A skip is called on the runner or on the test, so it is among the first few names.
        let reach = match self.is_attribute() {
            true => usize::MAX,
            false if self.part.bare_text().starts_with(b"pytestmark") => usize::MAX,
            false if is_setting => 1,
            false => 3,
        };
        let head = self
            .tokens
            .iter()
            .take_while(|it| it.text != b"(" || reach > 3);
        let mut names = head.filter(|it| it.is_term() && it.voice == Voice::Plain);
        is_call && names.by_ref().take(reach).any(|it| is_in(SKIPS, it.text))
    }

    /// Whether it is a test that has the runner skip all the others.
    pub fn skips_the_rest(&self) -> bool {
        let mut head = self.tokens.iter().take_while(|it| it.text != b"(");
        self.is_titled() && head.any(|it| is_in("only fit fdescribe", it.text))
    }

    /// Whether it is a call such as `it("pays", …)`.
    fn is_titled(&self) -> bool {
        let text = self.part.bare_text();
        let callee = terms(text).next().filter(|it| text.starts_with(it));
        let is_runner = |callee: &[u8]| {
            let plain = callee.strip_prefix(b"x").or(callee.strip_prefix(b"f"));
            is_in(Words::CODE.tests, plain.unwrap_or(callee))
        };
        let line = text.lines().next().unwrap_or_default();
        let has_title = line.find_byteset(b"\"'`").is_some() || line.ends_with(b"(");
        !self.is_line
            && callee.is_some_and(is_runner)
            && has_title
            && (self.part.role == Role::Declaration || !self.children.is_empty())
    }
}

/// Whether `word` only says how a variable is declared or given its value.
pub fn is_binder(word: &[u8]) -> bool {
    is_in(BINDERS, word)
}

/// Whether `word` is one of the constants that languages build in, such as `true`.
pub fn is_constant(word: &[u8]) -> bool {
    is_in(FALSE, word) || is_in(TRUE, word)
}

fn is_in(list: &str, word: &[u8]) -> bool {
    word.len() < 24 && word.to_str().is_ok_and(|word| has(list, word))
}
