use super::*;
use crate::limits::{Limits, ParseError};

fn outline(path: &str, text: &str) -> Outline {
    Outline::new(path.as_bytes(), text.into(), Limits::default()).unwrap()
}

/// Each named part as `role name`, sorted.
fn named(path: &str, text: &str) -> Vec<String> {
    let mut found = Vec::new();
    outline(path, text).visit(std::slice::from_ref(&(0..text.len())), |_, parts| {
        for part in parts {
            let number = part
                .number
                .map(|number| format!(" = {}", number.value))
                .unwrap_or_default();
            found.extend(
                part.names
                    .iter()
                    .map(|name| format!("{:?} {name}{number}", part.role)),
            );
        }
    });
    found.sort();
    found.dedup();
    found
}

#[test]
fn parts_are_named_in_every_language() {
    let cases: &[(&str, &str, &[&str])] = &[
        (
            "a.rs",
            "use a::{b as c, d};\nconst F: u8 = 1 << 2;\nenum E { A, B = 3 }\nimpl X for E {}\nfn f() { match 1 { 1 | 2 => {} E::A => {} } }",
            &[
                "Declaration E",
                "Declaration f",
                "Declaration impl X for E",
                "Import c",
                "Import d",
                "Key B = 3",
                "Key F = 4",
                "Key case 1",
                "Key case 2",
                "Key case E::A",
                "Member A",
            ],
        ),
        (
            "a.py",
            "import os.path\nfrom m import a as b\nN = 2\n@d\ndef f():\n    x = 1\nclass C:\n    y = {'k': g}\n",
            &[
                "Declaration C",
                "Declaration f",
                "Decorator @d",
                "Import b",
                "Import os.path",
                "Key N = 2",
                "Key k",
                "Local x = 1",
                "Member y",
            ],
        ),
        (
            "a.ts",
            "import a, { b } from 'm';\nimport './x.css';\nexport const c = 1;\nexport { d };\nenum E { A, B = 2 }\ntest('t', () => {});\ninterface I { p: string }\n",
            &[
                "Declaration E",
                "Declaration I",
                "Declaration p",
                "Declaration test \"t\"",
                "Import a",
                "Import b",
                "Import d (export)",
                "Key B = 2",
                "Key c = 1",
                "Member A",
                "Member import './x.css'",
            ],
        ),
        (
            "a.go",
            "package p\nimport (\n\tx \"a/b\"\n\t\"c/d/v2\"\n)\nconst (\n\tA = iota\n\tB\n)\ntype T struct{ f int }\nfunc (t *T) M() { switch 1 {\ncase 1, 2:\n} }\n",
            &[
                "Case case 1",
                "Case case 2",
                "Declaration M of T",
                "Declaration T",
                "Declaration f",
                "Import d",
                "Import x",
                "Key A",
                "Key B",
                "Member A",
                "Member B",
                "Member package",
            ],
        ),
        (
            "A.java",
            "import a.B;\nclass A { static final int N = 0x10; void m(int a, String b) {} enum E { X } }",
            &[
                "Declaration A",
                "Declaration E",
                "Declaration m(int, String)",
                "Import B",
                "Key N = 16",
                "Member X",
                "Member a",
                "Member b",
            ],
        ),
        (
            "a.c",
            "#include <a.h>\n#define F (1ULL<<3) /* x */\nint *p(void);\nstruct s { int f; };\nint g(void) { switch (1) { case 'a': break; } }\n",
            &[
                "Declaration g",
                "Declaration p();",
                "Declaration s",
                "Import #include <a.h>",
                "Key F = 8",
                "Key case 'a'",
                "Key case 97",
                "Member f",
            ],
        ),
        (
            "a.cpp",
            "class C { void m(int a); int f; };\nvoid C::m(int a) {}\n",
            &[
                "Declaration C",
                "Declaration C::m(int)",
                "Declaration m(int);",
                "Member f",
            ],
        ),
        (
            "a.cs",
            "using A.B;\nclass C { const int N = 1; int P { get; } void M(int a) {} }",
            &[
                "Declaration C",
                "Declaration M(int)",
                "Declaration P",
                "Import using A.B",
                "Key N = 1",
            ],
        ),
        (
            "a.rb",
            "require 'a'\nclass C\n  N = 1\n  def m\n    case 1\n    when :a, :b\n      { k: 1 }\n    end\n  end\nend\n",
            &[
                "Declaration C",
                "Declaration m",
                "Import a",
                "Key case :a",
                "Key case :b",
                "Key k = 1",
                "Member N = 1",
            ],
        ),
        ("a.json", "{\"a\": {\"b\": 1}}", &["Key a", "Key b"]),
        ("a.yaml", "a:\n  'b': 1\n", &["Key a", "Key b"]),
        (
            "a.toml",
            "[t.u]\n\"k\" = 1\n",
            &["Declaration t.u", "Key k"],
        ),
        (
            "a.md",
            "# H\n\n- one\n  two\n",
            &["Entry one two", "Section # H"],
        ),
        (
            "a.proto",
            "message M {\n  string id = 1;\n}\n",
            &["Declaration M", "Key id"],
        ),
        ("a.ini", "[s]\nk = v\n", &["Declaration [s]", "Key k"]),
        (
            "CHANGES.rst",
            "One\n---\n\n- a\n  b\n",
            &["Entry a b", "Section One"],
        ),
    ];
    for (path, text, expected) in cases {
        assert_eq!(named(path, text), *expected, "{path}");
    }
}

#[test]
fn only_formatting_is_alike() {
    let alike = |path, one, other| {
        outline(path, one)
            .root()
            .is_like(&outline(path, other).root())
    };
    assert!(alike("a.js", "f('a', b)", "f(\n  \"a\",\n  b,\n);"));
    assert!(alike("a.md", "one two\nthree\n", "one\ntwo three\n"));
    assert!(!alike("a.js", "f(',')", "f(', ')"));
    assert!(!alike("a.js", "[a, b]", "[a, , b]"));
    assert!(!alike("a.c", "int a = f('a');", "int a = f(\"a\");"));
    assert!(!alike("a.py", "if a:\n  b\n  c\n", "if a:\n  b\nc\n"));
    assert!(!alike("a.py", "t[k]\n", "t[k,]\n"));
    assert!(!alike(
        "a.yaml",
        "a:\n  b: 1\n  c: 2\n",
        "a:\n  b: 1\nc: 2\n"
    ));
    assert!(!alike("a.rs", "fn f() { a() }", "fn f() { a(); }"));
    assert!(!alike("a.rs", "fn f() {} // one", "fn f() {} // two"));
}

#[test]
fn nesting_past_the_limit_is_refused_in_a_file_with_no_grammar() {
    let text: String = (0..20)
        .map(|depth| format!("{}a\n", " ".repeat(depth)))
        .collect();
    let limits = Limits {
        nesting: 10,
        ..Limits::default()
    };
    assert_eq!(
        Outline::new(b"a.conf", text.into(), limits).err(),
        Some(ParseError::TooDeep(10))
    );
}
