//! Each kind of conflict that git reports.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use umpire_testkit::repo::{CLASH, EASY, FOR_MODEL, Versions};

use super::*;

fn links(path: &str, to: &str) -> impl Fn(&Repo) {
    move |repo| {
        let _ = fs::remove_file(repo.path().join(path));
        symlink(to, repo.path().join(path)).expect("a link");
    }
}

#[track_caller]
fn assert_unsupported(repo: &Repo, kind: &str) {
    assert_escalates(&judge(repo), "unsupported_conflict", kind);
}

#[test]
fn an_edit_follows_a_rename() {
    let repo = shaped(
        writes("old.py", module("")),
        |repo| {
            repo.git(&["rm", "old.py"]);
            repo.write("new.py", module("import csv\n"));
        },
        writes("old.py", module("import json\n")),
    );
    let outcome = judge(&repo);
    assert_eq!(outcome["hunks"][0]["path"], "new.py");
    assert_eq!(
        merged_file(&repo, &outcome, "new.py"),
        module("import csv\nimport json\n")
    );
    assert_eq!(
        repo.git(&["ls-tree", "--name-only", candidate(&outcome)]),
        "new.py\n"
    );
}

#[test]
fn a_file_that_both_add_has_an_empty_base() {
    let outcome = judge(&Repo::conflicted(&[Versions {
        base: None,
        ..CLASH
    }]));
    assert_escalates(&outcome, "clash", CLASH.path);
    assert_eq!(outcome["hunks"][0]["sides"]["base"], "");
}

#[test]
fn a_file_that_both_add_with_two_modes_escalates() {
    let repo = shaped(
        |_| {},
        writes("run", "true\n"),
        |repo| {
            repo.write("run", "true\n");
            fs::set_permissions(repo.path().join("run"), Permissions::from_mode(0o755)).unwrap();
        },
    );
    assert_unsupported(&repo, "file mode");
}

#[test]
fn a_symlink_escalates() {
    assert_unsupported(
        &shaped(links("to", "a"), links("to", "b"), links("to", "c")),
        "symlink",
    );
}

#[test]
fn a_binary_file_escalates() {
    let file = Versions::new("logo.png", "\0a\n", "\0b\n", "\0c\n");
    assert_unsupported(&Repo::conflicted(&[file]), "binary");
}

#[test]
fn a_submodule_escalates() {
    let points_at = |digit: &'static str| {
        move |repo: &Repo| {
            fs::create_dir_all(repo.path().join("lib")).unwrap();
            let entry = format!("160000,{},lib", digit.repeat(40));
            repo.git(&["update-index", "--add", "--cacheinfo", &entry]);
        }
    };
    assert_unsupported(
        &shaped(points_at("1"), points_at("2"), points_at("3")),
        "submodule",
    );
}

#[test]
fn an_edit_of_a_deleted_file_escalates_either_way_round() {
    for file in [
        Versions {
            target: None,
            ..EASY
        },
        Versions {
            source: None,
            ..EASY
        },
    ] {
        assert_unsupported(&Repo::conflicted(&[file]), "modify/delete");
    }
}

#[test]
fn a_rename_against_a_deletion_or_another_rename_escalates() {
    let against = |source: &[&str]| {
        shaped(
            writes("a.py", module("")),
            runs(&["mv", "a.py", "b.py"]),
            runs(source),
        )
    };
    assert_unsupported(&against(&["rm", "a.py"]), "rename/delete");
    assert_unsupported(&against(&["mv", "a.py", "c.py"]), "rename/rename");
}

#[test]
fn a_file_against_a_folder_or_a_symlink_escalates() {
    let folder = shaped(|_| {}, writes("docs", "text\n"), writes("docs/a", "text\n"));
    assert_unsupported(&folder, "file/directory");
    let link = shaped(|_| {}, writes("docs", "text\n"), links("docs", "a"));
    assert_unsupported(&link, "distinct modes");
}

#[test]
fn a_new_file_in_a_renamed_or_split_folder_escalates() {
    let two_files = |repo: &Repo| {
        repo.write("old/a.py", module(""));
        repo.write("old/b.txt", "something else\n");
    };
    let adds = || writes("old/c.txt", "new\n");
    let renamed = shaped(two_files, runs(&["mv", "old", "new"]), adds());
    assert_unsupported(&renamed, "directory rename suggested");
    let splits = |repo: &Repo| {
        repo.git(&["rm", "-r", "old"]);
        repo.write("one/a.py", module(""));
        repo.write("two/b.txt", "something else\n");
    };
    assert_unsupported(&shaped(two_files, splits, adds()), "unclear split");
}

#[test]
fn two_files_renamed_to_one_name_escalate() {
    let repo = shaped(
        |repo| {
            repo.write("a.py", "import csv\n");
            repo.write("b.py", "import json\n");
        },
        runs(&["mv", "a.py", "c.py"]),
        runs(&["mv", "b.py", "c.py"]),
    );
    assert_unsupported(&repo, "rename/add");
}

#[test]
fn one_clash_escalates_all_and_lists_what_was_decided() {
    let outcome = judge(&Repo::conflicted(&[EASY, CLASH]));
    assert_escalates(&outcome, "clash", CLASH.path);
    assert_eq!(outcome["hunks"][0]["label"], "independent");
    assert!(outcome["candidate"].is_null());
}

#[test]
fn an_obstacle_in_one_file_hides_no_other() {
    let lockfile = Versions {
        path: "Cargo.lock",
        ..CLASH
    };
    let deleted = Versions {
        path: "gone.py",
        target: None,
        ..CLASH
    };
    let repo = Repo::conflicted(&[EASY, CLASH, FOR_MODEL, lockfile, deleted]);
    let outcome = judge(&repo);
    assert_escalates(&outcome, "unsupported_conflict", "gone.py");
    let listed = |list: &str, field: &str| {
        let items = outcome[list].as_array().unwrap().iter();
        items.map(|it| it[field].as_str().unwrap()).collect_vec()
    };
    assert_eq!(listed("hunks", "path"), [EASY.path, CLASH.path]);
    assert_eq!(
        listed("open", "path"),
        ["Cargo.lock", "gone.py", FOR_MODEL.path, CLASH.path]
    );
    let reasons = ["lockfile", "modify/delete", "no rule", "no option is safe"];
    for (why, words) in listed("open", "why").into_iter().zip(reasons) {
        assert!(why.contains(words), "{why}");
    }
    let clash = &outcome["open"][3];
    assert_eq!(clash["sides"]["source"], CLASH.source.unwrap());
    assert!(clash["options"][0]["veto"].is_string());
}

#[test]
fn an_lfs_pointer_is_not_judged_as_text() {
    let pointer = |size| format!("version https://git-lfs.github.com/spec/v1\nsize {size}\n");
    let [base, target, source] = [1, 2, 3].map(pointer);
    let file = Versions::new("logo.psd", &base, &target, &source);
    assert_unsupported(&Repo::conflicted(&[file]), "LFS");
}

#[test]
fn what_no_rule_decides_needs_a_model() {
    assert_escalates(
        &judge(&Repo::conflicted(&[FOR_MODEL])),
        "no_model",
        FOR_MODEL.path,
    );
}

#[test]
fn a_source_that_merges_cleanly_is_a_candidate_without_hunks() {
    let repo = Repo::conflicted(&[CLASH]);
    commit_on(&repo, "source", |repo| {
        repo.write(CLASH.path, CLASH.base.unwrap());
        repo.write("notes.txt", "new\n");
    });
    let outcome = judge(&repo);
    assert_eq!(outcome["hunks"], serde_json::json!([]));
    assert_eq!(merged_file(&repo, &outcome, "notes.txt"), "new\n");
}

#[test]
fn lockfiles_and_generated_files_escalate() {
    let lockfile = Versions {
        path: "web/Yarn.lock",
        ..EASY
    };
    assert_escalates(
        &judge(&Repo::conflicted(&[lockfile])),
        "generated_file",
        "lockfile",
    );
    let signed = |text: Option<&str>| writes("api.py", format!("# @generated\n{}", text.unwrap()));
    let repo = shaped(signed(EASY.base), signed(EASY.target), signed(EASY.source));
    assert_escalates(&judge(&repo), "generated_file", "header");
}

#[test]
fn committed_attributes_can_only_make_a_file_escalate() {
    let with = |attributes: &[(&str, &str)]| {
        let unchanged = attributes
            .iter()
            .map(|(path, text)| Versions::new(path, text, text, text));
        let nested = Versions {
            path: "src/my report.py",
            ..EASY
        };
        judge(&Repo::conflicted(&unchanged.chain([nested]).collect_vec()))
    };
    for line in [
        "*.py binary",
        "\u{feff}/src/*.py -merge\r\n",
        "\"src/my report.py\" binary",
    ] {
        assert_escalates(
            &with(&[(".gitattributes", line)]),
            "unsupported_conflict",
            "binary",
        );
    }
    let generated = with(&[("src/.gitattributes", "*.py linguist-generated\n")]);
    assert_escalates(&generated, "generated_file", "attributes");
    candidate(&with(&[(
        ".gitattributes",
        "/*.py binary\n# *.py binary\n* conflict-marker-size=9\n",
    )]));
    candidate(&with(&[
        (".gitattributes", "* binary\n"),
        ("src/.gitattributes", "*.py merge\n"),
    ]));
}

#[test]
fn a_file_that_the_source_marks_as_generated_escalates() {
    let repo = Repo::conflicted(&[EASY]);
    commit_on(
        &repo,
        "source",
        writes(".gitattributes", "report.py linguist-generated\n"),
    );
    assert_escalates(&judge(&repo), "generated_file", "attributes");
}

#[test]
fn a_file_marked_as_binary_is_not_merged_by_line() {
    let line = "*.xcproj -merge\n";
    let attributes = Versions::new(".gitattributes", line, line, line);
    let apart = Versions::new("app.xcproj", "1\n2\n3\n", "one\n2\n3\n", "1\n2\nthree\n");
    assert_unsupported(&Repo::conflicted(&[attributes, apart]), "binary");
    let by_one_side = Versions {
        target: apart.base,
        ..apart
    };
    candidate(&judge(&Repo::conflicted(&[attributes, by_one_side, EASY])));
}
