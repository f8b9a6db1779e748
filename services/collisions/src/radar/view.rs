//! What people are shown: health and the attention queue.

use itertools::Itertools;
use umpire_contracts::radar::{Attention, Collision, Disposition, Session, Severity, Status};

use super::Fleet;

const FULL_HEALTH: u32 = 100;
/// Below this, lesser collisions add up to a re-brief.
const HEALTH_FLOOR: u32 = 50;

impl Fleet {
    pub fn session(&self, name: &str) -> Option<Session> {
        let presence = self.member(name)?.presence.as_ref()?;
        let against = |it: &&Collision| it.status == Status::Open && it.affected_session == name;
        let open = self.unclosed(name).filter(against);
        let is_high = open.map(|it| it.severity == Severity::High).collect_vec();
        let lost = is_high.iter().map(|&high| if high { 45 } else { 15 });
        let health = FULL_HEALTH.saturating_sub(lost.sum());
        Some(Session {
            repo: self.repo.clone(),
            session: name.to_owned(),
            label: presence.label.clone(),
            live: presence.ending.is_none(),
            paused: presence.paused,
            started_at: presence.started_at,
            seen_at: presence.seen_at,
            dependencies_current: health,
            rebrief_recommended: is_high.contains(&true) || health < HEALTH_FLOOR,
        })
    }

    pub fn live_sessions(&self) -> impl Iterator<Item = Session> {
        let live = self.members.values().filter(|it| it.live().is_some());
        live.filter_map(|member| self.session(&member.name))
    }

    pub fn collisions(&self) -> impl Iterator<Item = &Collision> {
        self.collisions.values()
    }

    /// The collisions that a session has a part in, and that are not closed.
    pub fn unclosed(&self, session: &str) -> impl Iterator<Item = &Collision> {
        let ids = self.member(session).into_iter().flat_map(|it| &it.unclosed);
        ids.map(|id| &self.collisions[id])
    }

    /// Nothing unless it is open and its affected session is live.
    pub fn attention(&self, collision: &Collision) -> Option<Attention> {
        let presence = self.member(&collision.affected_session)?.live()?;
        let (source, affected) = (&collision.source_label, &collision.affected_label);
        let (disposition, urgency) = match collision.severity {
            Severity::High => (Disposition::Intervene, 95),
            _ => (Disposition::Review, 65),
        };
        let detail = match collision.detail.strip_prefix("the ") {
            Some(rest) => format!("The {rest}"),
            None => collision.detail.clone(),
        };
        let symbol = &collision.symbol;
        let (headline, stake) = match collision.conflict {
            true => (
                format!("{source} changed {symbol}; {affected} has an edit that conflicts."),
                "Whichever is merged second needs a resolution.",
            ),
            false => (
                format!("{source} changed {symbol}; {affected} is building against it."),
                "Its work is being built on an assumption that no longer holds.",
            ),
        };
        (collision.status == Status::Open).then(|| Attention {
            repo: self.repo.clone(),
            collision: collision.id.clone(),
            revision: collision.revision,
            disposition,
            urgency,
            headline,
            body: format!(
                "{detail} {affected} has been working since {} UTC and has not been re-briefed. {stake}",
                presence.started_at.strftime("%H:%M"),
            ),
        })
    }
}

/// Open ones first, then by severity.
pub fn by_urgency<'a>(collisions: impl Iterator<Item = &'a Collision>) -> Vec<&'a Collision> {
    let rank = |it: &&'a Collision| (it.status, it.severity, &it.path, &it.symbol, &it.id);
    collisions.sorted_unstable_by_key(rank).collect()
}
