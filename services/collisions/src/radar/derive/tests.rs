use std::convert::Infallible;

use itertools::Itertools;
use umpire_gate::{GateConfig, Pass};

use super::*;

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
const LANGUAGES: [[&str; 5]; 10] = [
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
    }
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
