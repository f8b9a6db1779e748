use itertools::Itertools;
use proptest::prelude::*;

use super::*;
use crate::Limits;
use crate::{Document, Language};

fn symbols(language: Language, text: &str) -> Symbols {
    let document = Document::parse(language, text, Limits::default()).expect("it parses");
    Symbols::of(&document).expect("it is code")
}

/// Each definition that another file could name, with the number of parameters of a function.
fn defined(found: &Symbols) -> String {
    let shared = found.definitions.iter().filter(|found| !found.is_local);
    shared
        .map(|found| match &found.parameters {
            Some(list) => format!("{}/{}", found.qualified_name(), list.len()),
            None => found.qualified_name(),
        })
        .join(" ")
}

/// Each use that nothing in the file binds, with its owner and its number of arguments.
fn used(found: &Symbols) -> String {
    let describe = |reference: &Reference| {
        let owner = match &reference.owner {
            Owner::Nothing if found.binding(&reference.name, reference.offset).is_some() => {
                return None;
            }
            Owner::Nothing => String::new(),
            Owner::This => "this.".to_owned(),
            Owner::Path(path) => path.join(".") + ".",
            Owner::Expression => "?.".to_owned(),
        };
        let count = (reference.arguments.as_ref())
            .map(|list| format!("/{}", list.positional + list.named.len()));
        Some(owner + &reference.name + &count.unwrap_or_default())
    };
    found.references.iter().filter_map(describe).join(" ")
}

fn check(language: Language, text: &str, definitions: &str, uses: &str) {
    let found = symbols(language, text);
    assert_eq!((&*defined(&found), &*used(&found)), (definitions, uses));
}

#[test]
fn rust() {
    check(
        Language::Rust,
        r#"use crate::tax::{self, rate as levy};
        struct Cart { items: u32 }
        enum Size { Small, Large(u8) }
        impl Priced for Cart {
            fn total(&self, extra: u32) -> u32 {
                let Some(cart) = find(Cart { items: 1 }) else { return levy(extra) };
                println!("{cart} {gone}", tax::due(1, 2));
                self.items.map(|item| item + cart.size)
            }
        }"#,
        "tax levy Cart Cart.items Size Size.Small Size.Large Cart Cart.total/1",
        "Priced Some find/1 Cart.items println gone tax.due/2 this.items self.items.map/1 cart.size",
    );
}

#[test]
fn python() {
    check(
        Language::Python,
        "import os.path\nfrom .tax import rate as levy\nLIMIT = 3\nclass Cart(Base):\n    kind = 1\n    \
         def total(self, extra, *rest, fast=False):\n        self.sum = [x for x in rest]\n        \
         with open(extra) as file:\n            return levy(file, mode=os.sep).cents\n",
        "os levy LIMIT Cart Cart.kind Cart.total/3 Cart.sum",
        "Base this.sum open/1 os.sep ?.cents",
    );
}

#[test]
fn typescript() {
    check(
        Language::TypeScript,
        "import tax, { rate as levy } from './tax';\nconst { join } = require('path');
        export const add = (a: number, { b }: Pair) => a + b;
        enum Size { Small, Large = 2 }
        interface Priced { price: number; total(extra?: number): number }
        export class Cart extends Base implements Priced {
            constructor(private store: Store) {}
            total() { for (const item of this.store) { var last = item; } return tax.due(last, { a: levy }); }
        }",
        "tax levy join add/2 Size Size.Small Size.Large Priced Priced.price Priced.total/1 Cart \
         Cart.constructor/1 Cart.store Cart.total/0",
        "Pair Base Store this.store tax.due/2",
    );
}

#[test]
fn javascript() {
    check(
        Language::JavaScript,
        "export function add(a, b = 1, ...rest) { return <Row a={a} b={sum(b, rest)} />; }
        class Cart { size = 0; grow() { try { this.size++ } catch (error) { log(error) } } }",
        "add/3 Cart Cart.size Cart.grow/0",
        "Row sum/2 this.size log/1",
    );
}

#[test]
fn go() {
    check(
        Language::Go,
        "package shop\nimport (\n\"example.com/tax/v2\"\nf \"fmt\"\n)\nconst A, B = 1, 2\n\
         type Cart struct { Items, Spare Count }\n\
         func (c *Cart) Total(a, b Count) {\nfor _, item := range c.Items { f.Print(item, a) }\n\
         next := &Cart{Items: tax.Due(b)}\nkeep(next)\n}\n",
        "tax f A B Cart Cart.Items Cart.Spare Cart.Total/2",
        "Count Count c.Items f.Print/2 Cart.Items tax.Due/1 keep/1",
    );
}

#[test]
fn java() {
    check(
        Language::Java,
        "package shop; import tax.Rate; class Cart extends Base { int size, spare;
         Cart(int size) { this.size = size; }
         int total(Rate rate, int... more) { for (int m : more) spare += m; return rate.due(size) + other(); }
         enum Size { SMALL } }",
        "Rate Cart Cart.size Cart.spare Cart.Cart/1 Cart.total/2 Cart.Size Cart.Size.SMALL",
        "Base this.size rate.due/1 other/0",
    );
}

#[test]
fn c() {
    check(
        Language::C,
        "#include \"tax.h\"\n#define TWICE(x) (x * FACTOR)\nenum size { SMALL };\n\
         struct cart { int items; int (*hook)(int); };\nint due(int amount, ...);\n\
         static char *total(struct cart *cart) { int a = SMALL, *b; return levy(cart->items, a, b, amount); }\n",
        "TWICE/1 size size.SMALL cart cart.items cart.hook due/2 total/1",
        "FACTOR levy/4 cart.items amount",
    );
}

#[test]
fn cpp() {
    check(
        Language::Cpp,
        "namespace shop { class Cart : public Base { int size; int total(int a, int b = 1); };
         int Cart::total(int a, int b) { for (auto item : all) tax::due(item); return a + b; } }",
        "shop shop.Cart shop.Cart.size shop.Cart.total/2 shop.Cart.total/2",
        "Base all tax tax.due/1",
    );
}

#[test]
fn c_sharp() {
    check(
        Language::CSharp,
        "using Tax; namespace Shop { class Cart : Base { int size = 1; int Spare { get; set; }
         int Total(Rate rate, params int[] more) { var sum = rate.Due(size, fast: true); return Each(m => m + sum + Spare); } } }",
        "Cart Cart.size Cart.Spare Cart.Total/2",
        "Base Rate rate.Due/2 Each/1",
    );
}

#[test]
fn ruby() {
    check(
        Language::Ruby,
        "require 'tax'\nclass Cart < Base\n  LIMIT = 3\n  attr_reader :size\n  def total(a, fast: false)\n    \
         @sum = a\n    items.each { |item| Tax.due(item, size, fast, @sum) }\n  end\nend\n",
        "Cart Cart.LIMIT Cart.size Cart.total/2 Cart.@sum",
        "Base attr_reader/1 items items.each/0 Tax Tax.due/4",
    );
}

#[test]
fn a_signature_ignores_layout_and_comments() {
    let signature = |text| {
        symbols(Language::Rust, text)
            .definitions
            .remove(0)
            .signature
    };
    let broken = "pub fn add(\n    a: u8, // first\n    b: u8,\n) -> u8 {\n    a + b\n}";
    assert_eq!(signature(broken), "pub fn add(a: u8, b: u8) -> u8");
}

#[test]
fn deep_nesting_needs_no_stack() {
    let text = format!("x = {}y{}", "[".repeat(20_000), "]".repeat(20_000));
    assert_eq!(used(&symbols(Language::Python, &text)), "y");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_ranges_inside_it(
        text in "((fn|def|class|import|use|let|func|struct|a|B|é|self)[ .(){}:,=#!\n\\[\\]]{1,3}){0,20}"
    ) {
        for language in Language::all().filter(|language| language.has_symbols()) {
            for definition in symbols(language, &text).definitions {
                prop_assert!(text.get(definition.range).is_some());
            }
        }
    }
}

#[test]
fn vue() {
    check(
        Language::Vue,
        r#"<script>export const sizes = [1];</script>
        <template>
          <cart-item v-for="({ id }, at) in lines" :key="id" v-focus :max-size @pick="pick(at, 2)">
            <template #row="{ row }">{{ row.price > limit ? format(row) : sizes }}</template>
          </cart-item>
          <Form.Field v-if="title" class="plain" :style="{ top: gap }">Words</Form.Field>
        </template>
        <script setup lang="ts">
        defineProps<{ title: string }>();
        function format(row: Row) {}
        </script>"#,
        "sizes title format/1",
        "CartItem lines vFocus maxSize pick/2 row.price limit Form gap defineProps/0 Row",
    );
}

#[test]
fn svelte() {
    check(
        Language::Svelte,
        r#"<script>
        let { size } = $props();
        $: twice = size * $rate;
        </script>
        {#each lines as { id }, at (id)}
          <Row {id} {gone} {...rest} use:tip={at} class:dim bind:value={size} on:click={() => pick(at)} />
        {:else}{@html empty}{/each}
        {#if twice > most}<p title="a {word}">Words</p>{:else if few}{@render row(1)}{/if}
        {#await load()}…{:then found}{found}{:catch error}{error}{/await}"#,
        "size",
        "$props/0 rate lines Row gone rest tip dim pick/1 empty most word few row/1 load/0",
    );
}

#[test]
fn a_use_in_markup_has_its_place_in_the_file() {
    let text = "<p>é</p>\r\n<a onclick=\"first();\r\n  second()\">";
    let places = symbols(Language::Html, text).references.into_iter();
    let places = places.map(|it| (it.line, &text[it.offset..][..it.name.len()]));
    assert_eq!(places.collect_vec(), [(2, "first"), (3, "second")]);
}
