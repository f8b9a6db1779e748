//! History as it is read in process is what git says it is.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::process::Command;

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use umpire_contracts::Sides;
use umpire_git::{Error, ObjectId, Repository, Scratch, Workplace};
use umpire_testkit::repo::Repo;

const PATHS: [&str; 3] = ["a", "lib/b", "lib/deep/c"];
const BODIES: [&str; 8] = [
    "",
    "on two lines\n",
    "\nFixes: #7\nReviewed-by: Bo\n  and Cy\n",
    "\nProse.\nSigned-off-by: Di\n",
    "\nProse.\nCloses: #8\n",
    "\nAcked-by : Ed\n# A comment\n\n",
    "\nTested-by: Flo\n\nConflicts:\n\ta\n",
    "\nResolves: #9\n\nProse.\n",
];

/// How far back its parents are, the seconds since the last commit, its edit and its message.
type Step = (Vec<usize>, u32, usize, u8, usize);

fn history(steps: &[Step]) -> (Repo, Vec<ObjectId>) {
    let (repo, mut script, mut time) = (Repo::empty(), String::new(), 1_700_000_000);
    for (at, (back, seconds, path, text, body)) in steps.iter().enumerate() {
        time += seconds;
        let message = format!("Step {at}\n{}", BODIES[*body]);
        let head =
            format!("commit refs/heads/{at:02}\ncommitter P{body} <p@example.com> {time} +0000");
        write!(script, "{head}\ndata {}\n{message}", message.len()).expect("a script");
        let parents = back.iter().map(|back| at.saturating_sub(*back)).unique();
        for (parent, word) in parents.filter(|_| at > 0).zip(["from", "merge", "merge"]) {
            writeln!(script, "{word} refs/heads/{parent:02}").expect("a script");
        }
        writeln!(script, "M 100644 inline {}\ndata 1\n{text}", PATHS[*path]).expect("a script");
    }
    repo.write(".git/script", script);
    let mut import = Command::new("sh");
    let import = import.args(["-c", "git fast-import --quiet < .git/script"]);
    assert!(
        import
            .current_dir(repo.path())
            .status()
            .expect("an answer")
            .success()
    );
    let commits = ids(&repo.git(&["for-each-ref", "--format=%(objectname)"]));
    (repo, commits)
}

fn ids(listing: &str) -> Vec<ObjectId> {
    listing
        .lines()
        .map(|line| line.parse().expect("an answer"))
        .collect()
}

fn assert_agrees(repo: &Repo, target: &ObjectId, source: &ObjectId, paths: &[&str]) {
    let repository = Repository::open(repo.path()).expect("an answer");
    let scratch = Scratch::new(&repository, &Workplace::default()).expect("an answer");
    let git = |line: String| repo.git(&line.split(' ').collect_vec());
    let bases = scratch.merge_bases(target, source).expect("an answer");
    assert_eq!(
        bases,
        ids(&git(format!("merge-base --all {target} {source}")))
    );
    let (base, own) = (&bases[0], format!("{source} ^{target}"));

    let range = scratch.range(source, &[target], 7).expect("an answer");
    let range = range.into_iter().map(|it| it.commit).collect_vec();
    assert_eq!(
        range,
        ids(&git(format!("rev-list --topo-order --reverse -7 {own}")))
    );
    let since = scratch.commits_since(target, source, 5).expect("an answer");
    assert_eq!(
        since,
        ids(&git(format!("rev-list --first-parent -5 {own}")))
    );
    let beyond = scratch
        .beyond(&[source, base], target)
        .expect("an answer")
        .into_iter();
    assert_eq!(
        BTreeSet::from_iter(beyond.map(|it| it.commit)),
        BTreeSet::from_iter(ids(&git(format!("rev-list {own}"))))
    );
    let merges = scratch.past_merges(source).expect("an answer").into_iter();
    let merges = merges.map(|it| format!("{}{}{}{}", it.commit, it.author, it.subject, it.body));
    let logged = git(format!("log -z --merges --format=%H%an%s%b {source}"));
    assert_eq!(
        merges.map(|it| it.trim_end().to_owned()).collect_vec(),
        logged
            .split_terminator('\0')
            .map(str::trim_end)
            .collect_vec()
    );
    for path in paths {
        let found = scratch.file_history(
            Sides {
                base,
                target,
                source,
            },
            (*path).into(),
        );
        let found: String = found.expect("an answer").logs[1]
            .iter()
            .map(|(id, subject)| format!("{id}{subject}\n"))
            .collect();
        assert_eq!(
            found,
            git(format!(
                "log -20 --no-merges --format=%H%s {own} ^{base} -- {path}"
            ))
        );
    }

    let said = "--format=Co-authored-by:%x20%an%x20<%ae>%n%(trailers:only,unfold)";
    let listing = git(format!("log -z -250 --topo-order {said} {own}"));
    let mut commits = listing.split('\0');
    let known = BTreeSet::from_iter(commits.next().expect("an answer").lines());
    let is_credit = |line: &&str| {
        let key = line.split(':').next().expect("an answer").to_lowercase();
        key.ends_with("-by") || ["fixes", "closes", "resolves"].contains(&&*key)
    };
    let earlier = commits.rev().flat_map(str::lines).filter(is_credit);
    let credits = earlier
        .filter(|it| !known.contains(it))
        .unique()
        .collect_vec();
    if scratch.first_parent(source).expect("an answer") != *base {
        assert_eq!(
            scratch.credits(base, target, source).expect("an answer"),
            credits
        );
    }
}

#[test]
fn a_missing_parent_is_an_error_and_not_an_older_base() {
    let steps = [vec![], vec![1], vec![1], vec![1, 3], vec![3]].map(|back| (back, 1, 0, 0, 0));
    let (repo, commits) = history(&steps);
    let (folder, name) = commits[2].as_str().split_at(2);
    let loose = repo.path().join(".git/objects").join(folder).join(name);
    std::fs::remove_file(loose).expect("a short import leaves its objects loose");
    let repository = Repository::open(repo.path()).expect("a repository");
    let scratch = Scratch::new(&repository, &Workplace::default()).expect("a scratch");
    let bases = scratch.merge_bases(&commits[3], &commits[4]);
    assert!(
        matches!(&bases, Err(Error::NoCommit(id)) if id == commits[2].as_str()),
        "{bases:?}"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 25, rng_seed: RngSeed::Fixed(21), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_walk_gives_what_git_gives(steps in prop::collection::vec(
        (prop::collection::vec(1..6_usize, 1..3), 0..3_u32, 0..3_usize, 0..3_u8, 0..BODIES.len()),
        4..30,
    )) {
        let (repo, commits) = history(&steps);
        let [.., target, source] = &commits[..] else { unreachable!() };
        assert_agrees(&repo, target, source, &PATHS);
        assert_agrees(&repo, source, target, &PATHS);
        repo.git(&["commit-graph", "write", "--reachable"]);
        assert_agrees(&repo, target, source, &[]);
    }
}
