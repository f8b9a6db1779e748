//! One hunk's options, on their way through the rules and vetoes.

use std::ops::Range;

use itertools::Itertools;
use umpire_contracts::{Side, Sides};

use super::combined::Combined;
use crate::verdict::{Choice, Hazard, Making, Proof};

pub(crate) struct Offer {
    /// Best first.
    pub options: Vec<Offered>,
    /// Whether the best is cut from the plan of the whole file, of which a rule can speak.
    pub is_planned: bool,
    /// Why the best is certainly right.
    pub proof: Option<Proof>,
}

pub(crate) struct Offered {
    pub choice: Choice,
    pub text: Vec<u8>,
    pub making: Making,
    /// What one side alone wrote of the text, by the plan that made it.
    pub authors: Vec<(Range<usize>, Side)>,
    pub hazard: Option<Hazard>,
}

impl Offer {
    pub(super) fn new(sides: &Sides<Vec<u8>>, combined: Vec<Combined>, is_planned: bool) -> Offer {
        // Applying both sides' changes may give just one side's text.
        let whole = combined.first().and_then(|best| best.making.alone);
        let mut numbers = 1..;
        let distinct = combined.into_iter().unique_by(|it| it.text.clone());
        let merged = distinct.filter_map(
            |Combined {
                 text,
                 making,
                 authors,
             }| {
                let choice = match making.alone {
                    Some(side) => whole.filter(|&whole| whole == side).map(Choice::Alone)?,
                    None => Choice::Both(numbers.next()?),
                };
                Some(Offered {
                    choice,
                    text,
                    making,
                    authors,
                    hazard: None,
                })
            },
        );
        let alone = Side::BOTH
            .into_iter()
            .filter(|&side| Some(side) != whole)
            .map(|side| Offered {
                choice: Choice::Alone(side),
                text: sides[side].clone(),
                making: Making {
                    alone: Some(side),
                    ..Making::default()
                },
                authors: Vec::new(),
                hazard: None,
            });
        Offer {
            options: merged.chain(alone).collect(),
            is_planned,
            proof: None,
        }
    }
}
