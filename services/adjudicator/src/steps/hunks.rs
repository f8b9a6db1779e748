//! Step 3: each conflict as hunks, or as an obstacle that says why it has none.

use bstr::{BStr, ByteSlice};
use umpire_contracts::Cause;

use super::{attributes, generated, regenerate};
use crate::docket::Obstacle;
use crate::settings::Limits;
use crate::stop::Stop;
use crate::view::View;
use umpire_merge::{ConflictedFile, Segment};

const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

pub(crate) struct Conflicted {
    pub(crate) files: Vec<ConflictedFile>,
    pub(crate) obstacles: Vec<Obstacle>,
}

pub(crate) fn gather(view: &dyn View, limits: &Limits) -> Result<Conflicted, Stop> {
    let conflicts = view.conflicts();
    let is_alone = |path| conflicts.paths().filter(|named| *named == path).count() == 1;
    let awaited = regenerate::awaited(view);
    let others = conflicts.others.iter();
    let others = others.filter(|it| !it.paths.iter().any(|path| awaited.contains(path)));
    let others = others.map(|other| {
        let has_sides = matches!(&*other.kind, "modify/delete" | "binary")
            && matches!(&other.paths[..], [path] if is_alone(path));
        let stop = Stop::unsupported(&other.kind, &other.paths);
        Obstacle::new(other.paths.clone(), stop, has_sides)
    });
    let waiting = awaited.iter().map(|path| Obstacle {
        awaits_tool: true,
        ..Obstacle::new(vec![path.clone()], regenerate::waiting(path), true)
    });
    let mut obstacles: Vec<Obstacle> = others.chain(waiting).collect();
    let (mut readable, mut bytes) = (Vec::new(), 0);
    for path in conflicts.texts.iter().filter(|it| !awaited.contains(it)) {
        if let Some(size) =
            Obstacle::note(&mut obstacles, path, size(view, path.as_bstr(), limits))?
        {
            bytes += size;
            readable.push(path);
        }
    }
    let what = "the versions of the conflicted files";
    Stop::past_bytes(what, bytes, limits.merge_bytes)?;
    let mut files = Vec::new();
    for path in readable {
        files.extend(Obstacle::note(
            &mut obstacles,
            path,
            file(view, path.as_bstr()),
        )?);
    }
    let segments = files.iter().flat_map(|file| &file.segments);
    let hunks = segments.filter(|segment| matches!(segment, Segment::Conflict(_)));
    Stop::past_limit("hunks", hunks.count(), limits.hunks)?;
    Ok(Conflicted { files, obstacles })
}

/// The bytes in all versions of a file, if nothing speaks against reading them.
fn size(view: &dyn View, path: &BStr, limits: &Limits) -> Result<u64, Stop> {
    // By name first, as a lockfile may be past the size limit too.
    generated::by_name(path)?;
    let marks = attributes::marks(view, path)?;
    if marks.generated {
        return Err(generated::stop(path, "a generated file, by its attributes"));
    } else if marks.binary {
        return Err(Stop::unsupported("binary", &[path.into()]));
    } else if view.is_collision(path)? {
        return Err(Stop::unsupported("rename/add", &[path.into()]));
    }
    let (sizes, limit) = (view.sizes(path)?.into_array(), limits.file_bytes);
    match sizes.into_iter().find(|&size| size > limit) {
        Some(size) => Err(Stop::from(umpire_git::Error::TooLarge { size, limit }).about(path)),
        None => Ok(sizes.into_iter().sum()),
    }
}

/// A file's hunks, from its three versions and what the merge by lines made of them.
pub(crate) fn file(view: &dyn View, path: &BStr) -> Result<ConflictedFile, Stop> {
    let unsupported = |detail| Stop::in_file(Cause::UnsupportedConflict, path, detail);
    let blobs = view.versions(path)?;
    let texts = blobs.each_ref().map(Vec::as_slice);
    Stop::unless_unmarked(path, texts.into_array())?;
    generated::by_content(path, texts)?;
    if [texts.target, texts.source]
        .iter()
        .any(|text| text.starts_with(LFS_POINTER))
    {
        return Err(unsupported(
            "a Git LFS pointer, which stands for a file that is not merged as text",
        ));
    }
    let segments = (view.segments(path, texts)?)
        .ok_or_else(|| unsupported("its content cannot be told from conflict markers"))?;
    if segments.iter().any(Segment::has_conflicted_base) {
        return Err(unsupported(
            "after a criss-cross merge, the sides settled one earlier conflict in two ways",
        ));
    }
    Ok(ConflictedFile {
        path: path.into(),
        blobs,
        segments,
    })
}
