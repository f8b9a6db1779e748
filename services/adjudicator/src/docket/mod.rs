//! A merge request's conflicts, and what has been decided on each.

mod file;
mod obstacle;

use bstr::{BStr, ByteSlice};
use umpire_contracts::{Cause, DecidedBy};
use umpire_git::Edit;
use umpire_merge::Carried;

use crate::draft::{Clean, Draft};
use crate::stop::Stop;
pub(crate) use file::{Decided, File, MOVED, NO_REASON, is_choosable};
pub(crate) use obstacle::{Moved, Obstacle, Whole};

#[derive(Clone)]
pub(crate) struct Docket {
    pub(crate) files: Vec<File>,
    pub(crate) obstacles: Vec<Obstacle>,
    pub(crate) taken: Vec<Taken>,
    pub(crate) made: Vec<Made>,
}

/// An obstacle that was cleared with one of its options.
#[derive(Clone)]
pub(crate) struct Taken {
    pub(crate) obstacle: Obstacle,
    pub(crate) whole: Whole,
    pub(crate) by: DecidedBy,
    pub(crate) reason: String,
    /// For each of its paths.
    pub(crate) edits: Vec<Edit>,
}

/// A file that a tool made again.
#[derive(Clone)]
pub(crate) struct Made {
    pub(crate) edit: Edit,
    /// The command.
    pub(crate) by: String,
    /// If it had no conflict.
    pub(crate) clean: Option<Clean>,
}

impl Docket {
    pub(crate) fn new(files: Vec<File>, obstacles: Vec<Obstacle>) -> Docket {
        Docket {
            files,
            obstacles,
            taken: Vec::new(),
            made: Vec::new(),
        }
    }

    /// Stops at the first thing that neither a model nor a tool could mend.
    pub(crate) fn unobstructed(&self) -> Result<(), Stop> {
        if let Some(obstacle) = self.obstacles.iter().find(|it| !it.awaits_tool) {
            return Err(obstacle.stop.clone());
        }
        self.files.iter().try_for_each(File::no_clash)?;
        self.files.iter().try_for_each(File::safe_together)
    }

    /// Whether a model's answers could still make a candidate.
    pub(crate) fn needs_model(&self) -> bool {
        let is_undecided = |file: &File| !file.undecided().is_empty();
        self.unobstructed().is_ok() && self.files.iter().any(is_undecided)
    }

    /// Clears an obstacle. `of_side` gives a path's content if a side is taken.
    pub(crate) fn take(
        &mut self,
        obstacle: Obstacle,
        whole: Whole,
        by: DecidedBy,
        reason: &str,
        of_side: impl Fn(&BStr) -> Result<Option<Vec<u8>>, Stop>,
    ) -> Result<(), Stop> {
        let kept = obstacle.moved.as_ref().and_then(|it| it.kept.as_ref());
        let mut edits = Vec::new();
        for path in obstacle.paths.iter().cloned() {
            let content = match whole {
                Whole::Side(_) => of_side(path.as_bstr())?,
                Whole::Moved => kept.filter(|it| it.0 == path).map(|it| it.1.clone()),
            };
            edits.push(Edit { path, content });
        }
        let reason = reason.to_owned();
        self.taken.push(Taken {
            obstacle,
            whole,
            by,
            reason,
            edits,
        });
        Ok(())
    }

    /// Undoes the clearing of the obstacle at `path`, if it was cleared.
    pub(crate) fn reopen(&mut self, path: &str) {
        let taken = self.taken.extract_if(.., |it| it.obstacle.is_over(path));
        self.obstacles.extend(taken.map(|it| it.obstacle));
    }

    /// Whether a model chose an option that stands, on this try or an earlier one.
    pub(crate) fn has_a_models_choice(&self) -> bool {
        let mut decided = self.files.iter().flat_map(File::each).filter_map(|it| it.1);
        decided.any(|it| it.option.is_some() && (it.by == DecidedBy::Model || it.model.is_some()))
    }

    /// The same, with the hunks that `by` chose an option for open again, and no tool's work.
    pub(crate) fn without(&self, by: DecidedBy, why: &str) -> Docket {
        let mut docket = self.clone();
        docket.files.iter_mut().for_each(|it| it.take_back(by, why));
        docket.made.clear();
        docket
    }

    /// Every file with its choices made. One open hunk or obstacle means that there is none.
    pub(crate) fn all_edits(&self) -> Result<Vec<Edit>, Stop> {
        let edits = self.edits()?;
        (self.obstacles.first()).map_or(Ok(edits), |obstacle| Err(obstacle.stop.clone()))
    }

    /// The same, apart from the files that still wait for their tools. Of two edits to a file, the later holds.
    pub(crate) fn edits(&self) -> Result<Vec<Edit>, Stop> {
        self.unobstructed()?;
        let edit = |path, content| Edit {
            path,
            content: Some(content),
        };
        let mut edits = Vec::new();
        for file in &self.files {
            edits.push(edit(file.path.clone(), file.finished()?));
        }
        edits.extend(self.whole_edits()?);
        edits.extend(self.made.iter().map(|it| it.edit.clone()));
        Ok(edits)
    }

    /// What is decided of the files that have no hunks, and that no tool makes.
    pub(crate) fn whole_edits(&self) -> Result<Vec<Edit>, Stop> {
        let homes = self.homes()?.into_iter().map(|home| Edit {
            path: home.path,
            content: Some(home.after),
        });
        let taken = self.taken.iter().flat_map(|it| it.edits.clone());
        Ok(taken.chain(homes).collect())
    }

    /// Every file but the obstacles, as far as it is decided.
    pub(crate) fn drafts(&self) -> Result<Vec<Draft>, Stop> {
        let mut drafts: Vec<_> = self.files.iter().map(File::draft).collect();
        for taken in &self.taken {
            // Git has the file of a renamed folder under its new name alone.
            let kept = taken
                .obstacle
                .moved
                .as_ref()
                .and_then(|it| it.kept.as_ref());
            let is_absent = |edit: &Edit| kept.is_some_and(|it| it.0 != edit.path);
            let edits = taken.edits.iter();
            drafts.extend(
                edits.map(|it| Draft::whole(it.clone(), is_absent(it).then_some(Clean(None)))),
            );
        }
        for Carried {
            path,
            before,
            after,
            ..
        } in self.homes()?
        {
            let content = Some(after);
            drafts.push(Draft::whole(
                Edit { path, content },
                Some(Clean(Some(before))),
            ));
        }
        for made in &self.made {
            let earlier = drafts.extract_if(.., |it| it.path == made.edit.path).next();
            let clean = earlier.map_or_else(|| made.clean.clone(), |it| it.clean);
            drafts.push(Draft::whole(made.edit.clone(), clean));
        }
        Ok(drafts)
    }

    /// The files that edits were carried to.
    pub(crate) fn homes(&self) -> Result<Vec<Carried>, Stop> {
        let moved = self.taken.iter().filter(|it| it.whole == Whole::Moved);
        let whole = moved
            .flat_map(|it| &it.obstacle.moved)
            .flat_map(|it| &it.carried);
        let homes = Carried::together(self.files.iter().flat_map(File::carried).chain(whole));
        homes.ok_or_else(|| Stop::new(Cause::Clash, "two edits collide at their new home"))
    }
}
