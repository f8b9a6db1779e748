//! How long `umpire claims` takes over 100,000 claims, from its start to its end.

use std::time::Instant;

use itertools::Itertools;
use umpire_testkit::repo::Repo;

use crate::Table;
use crate::rig::Umpire;

const RECIPES: usize = 1_000;
const INSTALLS: usize = 90;
const CONFIGURED: usize = 10_000;
/// One configured path in this many is also installed.
const COLLIDING: usize = 100;
const ROUNDS: usize = 5;

pub(crate) async fn run(table: &mut Table) {
    let repo = Repo::empty();
    for recipe in 0..RECIPES {
        let installs = (0..INSTALLS).map(|file| format!("'/usr/share/p{recipe}/data/f{file}'"));
        let manifest = format!("[package]\ninstalls = [{}]\n", installs.format(", "));
        repo.write(format!("recipes/p{recipe}/recipe.toml"), manifest);
    }
    let entries = (0..CONFIGURED).map(|n| match n % COLLIDING {
        0 => format!("[[files]]\npath = '/usr/share/p{}/data/f0'", n / COLLIDING),
        _ => format!("[[files]]\npath = '/usr/share/p{}/site/f{n}'", n % RECIPES),
    });
    repo.write("config/image.toml", entries.format("\n").to_string());

    let (umpire, root) = (Umpire::with(""), repo.path().to_string_lossy());
    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        let started = Instant::now();
        let said = umpire.says(0, &["claims", "--root", &root]).await;
        times.push(started.elapsed().as_secs_f64());
        assert!(said.contains("100 collisions in 100000 claims"), "{said}");
    }
    times.sort_by(f64::total_cmp);
    let median = times[ROUNDS / 2];
    table.check(
        "Claims: 100,000 in 1,001 manifests",
        format!("{median:.2} s"),
        "1 s at most",
        median <= 1.0,
    );
}
