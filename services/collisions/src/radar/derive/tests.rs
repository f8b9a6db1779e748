use std::convert::Infallible;

use itertools::Itertools;
use umpire_gate::{GateConfig, Pass};

use super::*;
use crate::radar::{Fleet, Part, Presence, notices};

/// Each file before and after. An empty text is no file.
struct Files<'a> {
    files: &'a [(&'a str, &'a str, &'a str)],
    paths: Vec<String>,
}

impl Diff for Files<'_> {
    type Error = Infallible;

    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn changed(&self) -> &[String] {
        &self.paths
    }

    fn read(&self, when: When, pass: Pass<'_>) -> Result<Text, Infallible> {
        let file = self.files.iter().find(|it| it.0 == pass.path());
        let text = file.map(|it| if when == When::Before { it.1 } else { it.2 });
        Ok(Ok(text.filter(|it| !it.is_empty()).map(Vec::from)))
    }
}

fn derived(files: &[(&str, &str, &str)]) -> (Derived, Vec<String>) {
    let paths = files.iter().map(|it| it.0.to_owned()).collect();
    let gate = Gate::new(&GateConfig::default()).expect("a gate");
    let Ok(derived) = derive(&Files { files, paths }, &gate, Limits::default());
    derived
}

fn moves(files: &[(&str, &str, &str)]) -> String {
    let moved = derived(files).0.moved.into_iter();
    let note = |compatible| if compatible { " compatible" } else { "" };
    let lines = moved.map(|it| format!("{} {:?}{}", it.symbol, it.change, note(it.compatible)));
    lines.sorted().join(", ")
}

/// Each language's home, with `ARG` where a parameter is added, that parameter, and a user.
const LANGUAGES: [[&str; 5]; 15] = [
    [
        "src/bill.ts",
        "export function charge(a: numberARG) {}\n",
        ", b: number",
        "src/Cart.vue",
        "<script setup>\nimport { charge } from '@/bill';\n</script>\n<template><a @click=\"charge(1)\" /></template>\n",
    ],
    [
        "src/lib/bill.ts",
        "export function charge(a: numberARG) {}\n",
        ", b: number",
        "src/routes/Cart.svelte",
        "<script>\nimport { charge } from '$lib/bill';\n</script>\n{charge(1)}\n",
    ],
    [
        "src/bill.rs",
        "pub fn charge(a: u8ARG) {}\n",
        ", b: u8",
        "src/cart.rs",
        "fn pay() { crate::bill::charge(1); }\n",
    ],
    [
        "shop/bill.py",
        "def charge(aARG):\n    pass\n",
        ", b",
        "web/cart.py",
        "from shop.bill import charge as take\ntake(1)\n",
    ],
    [
        "src/bill.js",
        "export function charge(aARG) {}\n",
        ", b",
        "src/ui/cart.js",
        "import { charge } from '../bill.js';\ncharge(1);\n",
    ],
    [
        "src/bill.ts",
        "export class Bill { charge(a: numberARG) {} }\n",
        ", b: number",
        "src/cart.tsx",
        "import { Bill } from './bill';\nfunction pay(bill: Bill) { bill.charge(1); }\n",
    ],
    [
        "bill/pay.go",
        "package bill\nfunc Charge(a intARG) {}\n",
        ", b int",
        "cart/cart.go",
        "package cart\nimport \"example.com/shop/bill\"\nfunc pay() { bill.Charge(1) }\n",
    ],
    [
        "main/shop/Bill.java",
        "package shop;\nclass Bill { static void charge(int aARG) {} }\n",
        ", int b",
        "more/shop/Cart.java",
        "package shop;\nclass Cart { void pay() { Bill.charge(1); } }\n",
    ],
    [
        "include/bill.h",
        "void charge(int aARG);\n",
        ", int b",
        "src/cart.c",
        "#include \"bill.h\"\nvoid pay(void) { charge(1); }\n",
    ],
    [
        "src/bill.hpp",
        "class Bill { public: void charge(int aARG); };\n",
        ", int b",
        "src/cart.cpp",
        "#include \"bill.hpp\"\nvoid pay(Bill bill) { bill.charge(1); }\n",
    ],
    [
        "Core/Bill.cs",
        "namespace Shop;\npublic class Bill { public void Charge(int aARG) {} }\n",
        ", int b",
        "Web/Cart.cs",
        "using Shop;\nclass Cart { void Pay(Bill bill) { bill.Charge(1); } }\n",
    ],
    [
        "lib/bill.rb",
        "class Bill\n  def self.charge(aARG)\n  end\nend\n",
        ", b",
        "app/cart.rb",
        "require 'bill'\nBill.charge(1)\n",
    ],
    [
        "core/shop/Bill.kt",
        "package shop\nclass Bill {\n    fun charge(a: IntARG) {}\n}\n",
        ", b: Int",
        "web/cart/Cart.kt",
        "package cart\nimport shop.Bill\nfun pay(bill: Bill) {\n    bill.charge(1)\n}\n",
    ],
    [
        "src/Shop/Bill.php",
        "<?php\nnamespace Shop;\nclass Bill { static function charge($aARG) {} }\n",
        ", $b",
        "src/Web/Cart.php",
        "<?php\nnamespace Web;\nuse Shop\\Bill;\nBill::charge(1);\n",
    ],
    [
        "Sources/Shop/Billing/Bill.swift",
        "struct Bill {\n    static func charge(amount: IntARG) {}\n}\n",
        ", to name: String",
        "Sources/Shop/Views/Cart.swift",
        "func pay() {\n    Bill.charge(amount: 1)\n}\n",
    ],
];

#[test]
fn a_new_call_meets_a_new_parameter_in_every_language() {
    for [home, text, parameter, user, call] in LANGUAGES {
        let [before, after] = ["", parameter].map(|it| text.replace("ARG", it));
        let moved = derived(&[(home, &before, &after)]).0.moved;
        let [moved] = &moved[..] else {
            panic!("{home}: {moved:?}");
        };
        assert_eq!(
            (moved.change, moved.compatible),
            (Change::Signature, false),
            "{home}"
        );

        let namesake = format!("far/away/other.{}", home.rsplit('.').next().unwrap());
        let foreign = before.replace("Bill", "Other");
        let files = [
            (home, &*before, &*before),
            (&namesake, &foreign, &foreign),
            (user, "", call),
        ];
        let found = derived(&files).0.depends_on;
        assert!(found.iter().all(|it| it.path == home), "{found:?}");
        let found = found.iter().find(|it| it.symbol == moved.symbol);
        assert!(found.is_some_and(|it| !it.uncertain), "{home}: {found:?}");
        assert_eq!(told(&[(home, &before, &after)], &files).len(), 1, "{home}");
    }
}

#[test]
fn a_component_that_is_deleted_is_told_to_its_new_user() {
    let (home, text) = ("src/price-tag.vue", "<template><b /></template>\n");
    let user = "<script setup>\nimport Tag from './price-tag.vue';\n</script>\n";
    let affected = [(home, text, text), ("src/Cart.vue", "", user)];
    assert_eq!(told(&[(home, text, "")], &affected).len(), 1);
    let restyled = "<template><i /></template>\n";
    assert_eq!(told(&[(home, text, restyled)], &affected), [""; 0]);
    let namesake = "admin/price-tag.vue";
    assert_eq!(told(&[(namesake, text, "")], &affected), [""; 0]);
}

/// What the session with the second diff hears of the first.
fn told(source: &[(&str, &str, &str)], affected: &[(&str, &str, &str)]) -> Vec<String> {
    let (mut fleet, since) = (Fleet::new("shop"), jiff::Timestamp::UNIX_EPOCH);
    for (session, files) in [("a3", source), ("a7", affected)] {
        fleet.set_presence(session, Presence::heard(None, session, None, since));
        let mut content = derived(files).0;
        screen::tidy(
            &mut content,
            &Gate::new(&GateConfig::default()).expect("a gate"),
        );
        let lists = fleet.rederived(session, since, Some(content), &[]);
        fleet.set_lists(session, Part::Derived, lists);
    }
    let session = fleet.session("a7").expect("a session");
    notices(&session, &fleet.plan("a7", since).changed)
}

#[test]
fn only_a_use_that_no_longer_suits_is_told() {
    let python = [
        "bill.py",
        "def charge(a, b=1):\n    return 1\n",
        "cart.py",
        "from bill import charge\ncharge(1)\n",
    ];
    let rust = [
        "src/bill.rs",
        "pub struct Bill { pub a: u8 }\npub trait Pay { fn pay(&self); }\npub fn sum() -> u8 { 1 }\n",
        "src/cart.rs",
        "use crate::bill::{Bill, sum};\nfn f(bill: Bill) -> u8 { bill.a + sum() }\n",
    ];
    let literal = [
        rust[0],
        rust[1],
        rust[2],
        "use crate::bill::Bill;\nfn f() { Bill { a: 1 }; }\n",
    ];
    let heir = [
        rust[0],
        rust[1],
        rust[2],
        "use crate::bill::Pay;\nimpl Pay for u8 { fn pay(&self) {} }\n",
    ];
    let swift = [
        "Sources/Shop/Bill.swift",
        "struct Bill {\n    static func charge(to name: String, _ sum: Int) {}\n}\n",
        "Tests/ShopTests/Cart.swift",
        "import Shop\nfunc pay() {\n    Bill.charge(to: \"a\", 1)\n}\n",
    ];
    let shell = [
        "ci/lib.sh",
        "charge_card() {\n  true\n}\n",
        "ci/run.sh",
        ". ./lib.sh\ncharge_card 1\n",
    ];
    for ([home, text, user, call], from, to, expected) in [
        (python, "return 1", "return 2", ""),
        (python, "b=1", "c=1", ""),
        (python, ", b=1", "", ""),
        (python, "a, b=1", "amount: int, b=1", ""),
        (python, "b=1", "b", "The shape changed"),
        (python, "def", "async def", "The shape changed"),
        (python, "charge", "take", "was removed"),
        (rust, "a: u8", "a: u8, pub b: u8", ""),
        (rust, "a: u8", "a: String", "Bill.a in"),
        (rust, "-> u8", "-> Option<u8>", "sum in"),
        (rust, "pub fn", "pub const fn", ""),
        (literal, "a: u8", "a: u8, pub b: u8", "It now requires `b`."),
        (
            heir,
            "self);",
            "self); fn owe(&self);",
            "It now requires `owe`.",
        ),
        (heir, "self);", "self); fn owe(&self) {}", ""),
        (heir, "&self", "&self, sum: u8", "Pay.pay in"),
        (swift, "to name", "to payee", ""),
        (swift, "(to", "(tip: Int = 0, to", ""),
        (swift, "(to", "(tip: Int, to", "The shape changed"),
        (swift, "to name", "from name", "The shape changed"),
        (shell, "true", "false", ""),
        (shell, "charge_card", "take", "was removed"),
    ] {
        let uses = [(home, text, text), (user, "", call)];
        let told = told(&[(home, text, &text.replace(from, to))], &uses).concat();
        let is_right = told.contains(expected) && told.is_empty() == expected.is_empty();
        assert!(is_right, "{home}, {to:?}: {told:?}");
    }
}

#[test]
fn one_change_is_one_notice_however_many_symbols_it_moved() {
    let home = "class Bill:\n    def charge(self):\n        pass\ndef refund():\n    pass\n";
    let user = "from bill import Bill, refund\nbill = Bill()\nbill.charge()\nrefund()\n";
    let moved = [("bill.py", home, ""), ("pay.py", "", home)];
    assert_eq!(
        told(&moved, &[("bill.py", home, home), ("cart.py", "", user)]),
        [
            "a3 changed what your work depends on. Bill in bill.py: It moved to pay.py. \
          refund in bill.py: It moved to pay.py."
        ]
    );
}

#[test]
fn a_patch_gives_back_the_edited_text_and_never_a_secret() {
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let text = "([abc]\n){0,8}[ab]?";
    let round_trip = runner.run(&(text, text), |(before, after)| {
        let edit = edits::between("a", Some(before.as_bytes()), Some(after.as_bytes()));
        assert_eq!(edits::apply(&edit, before.as_bytes()), Some(after.into()));
        Ok(())
    });
    assert_eq!(round_trip, Ok(()));
    let found = derived(&[("db.txt", "a\n", "postgres://app:marmalade@db\n")]).0;
    assert_eq!((found.edits.len(), &found.edits[0].patch), (1, &None));
}

#[test]
fn each_kind_of_edit_is_told_apart() {
    let old =
        "class Cart:\n    def add(self, a):\n        return 1\n    def pay(self):\n        pass\n";
    for (from, to, expected) in [
        ("return 1", "return 2", "Cart.add Modified"),
        ("self, a", "self, a, b=1", "Cart.add Signature compatible"),
        ("self, a", "self, b", "Cart.add Signature"),
        ("def add", "async def add", "Cart.add Signature"),
        ("def pay", "def settle", "Cart.pay Removed"),
        ("return 1", "# Always.\n        return  1", ""),
        ("self, a", "\n        self,\n        a,\n    ", ""),
        ("\n", "\r\n", ""),
        ("class", "\u{feff}class", ""),
        ("pass\n", "pass\n    def ship(self):\n        pass\n", ""),
    ] {
        assert_eq!(
            moves(&[("cart.py", old, &old.replace(from, to))]),
            expected,
            "{to}"
        );
    }
}

#[test]
fn only_modifiers_that_matter_to_a_caller_break_it() {
    let class = |modifiers| format!("class A {{ {modifiers} void f() {{}} }}");
    for (old, new, expected) in [
        (
            "public",
            "@Deprecated public final",
            "A.f Signature compatible",
        ),
        ("private", "public", "A.f Signature compatible"),
        ("public", "", "A.f Signature"),
        ("static", "", "A.f Signature"),
    ] {
        assert_eq!(moves(&[("A.java", &class(old), &class(new))]), expected);
    }
}

#[test]
fn a_definition_that_its_users_still_reach_is_not_removed() {
    let go = "package a\nfunc F() {}\n";
    assert_eq!(moves(&[("a/x.go", go, ""), ("a/y.go", "", go)]), "");
    assert_eq!(
        moves(&[("a/x.go", go, ""), ("b/y.go", "", go)]),
        "F Removed"
    );
    let script = "function f() {}\nmodule.exports = { f };\n";
    for left in [
        "module.exports = require('./y.js');\n",
        "const { f } = require('./y.js');\nfunction g() {}\nmodule.exports = { f, g };\n",
    ] {
        assert_eq!(moves(&[("x.js", script, left), ("y.js", "", script)]), "");
    }
    let python = "def f():\n    pass\n";
    assert_eq!(
        moves(&[("x.py", python, "from y import f\n"), ("y.py", "", python)]),
        ""
    );
    assert_eq!(
        moves(&[("x.py", python, ""), ("y.py", "", python)]),
        "f Removed"
    );
}

#[test]
fn tests_implementations_and_constructors_are_dependencies() {
    let home = "export interface Store { get(): void; }\n\
                export class Cart { constructor(a) {} pay() {} ship() {} }\n";
    let heirs = "import { Store, Cart } from './home';\n\
                 class Disk implements Store { get() {} }\nclass Big extends Cart { pay() {} }\n";
    let test = "import { Cart } from './home';\nnew Cart(1);\n";
    let files = [
        ("home.ts", home, home),
        ("heirs.ts", "", heirs),
        ("a.test.ts", "", test),
    ];
    let found = derived(&files).0.depends_on.into_iter();
    assert_eq!(
        found
            .map(|it| format!("{} {:?}", it.symbol, it.relation))
            .join(", "),
        "Cart Extends, Cart.constructor Tests, Cart.pay Extends, Store Implements, \
         Store.get Implements"
    );
    let demanding = home.replace("get(): void;", "get(): void; put(): void;");
    assert_eq!(
        moves(&[("home.ts", home, &demanding)]),
        "Store Signature compatible"
    );
}

#[test]
fn a_gated_or_marked_file_gives_no_symbols() {
    let (found, warnings) = derived(&[
        ("ProcessContext.ts", "function a() {}", ""),
        ("b.ts", "// never-surface\nfunction b() {}", ""),
    ]);
    assert_eq!(found, Derived::default());
    assert_eq!(
        warnings[0],
        "ProcessContext.ts was not read: it is protected"
    );
    assert_eq!(warnings.len(), 2);
}
