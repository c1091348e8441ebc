//! Which essays need a person, and in which order.

use crate::essay::ReviewRule;

/// Every reason, the most urgent first. An advisory is a reason if its code is here.
pub const REASONS: [&str; 19] = [
    WATCH_PHRASE,
    DISAGREEMENT,
    "overlap",
    "hidden_text",
    "copied",
    "sources_swapped",
    "off_topic",
    "not_english",
    "scrambled",
    "repetitive",
    "restates_question",
    "too_short",
    "no_clauses",
    "needs_review",
    "second_rating",
    LOW_CONFIDENCE,
    AUDIT,
    "teaches_scorer",
    "ungraded",
];
const WATCH_PHRASE: &str = "watch_phrase";
const DISAGREEMENT: &str = "rater_disagreement";
const LOW_CONFIDENCE: &str = "low_confidence";
const AUDIT: &str = "audit";
/// For an order among the essays that share a reason.
const STEPS_OF_REASON: i32 = 1000;

/// All that decides an essay's place in the queue.
#[derive(Default)]
pub struct Situation {
    pub has_score: bool,
    /// The score is that of raters who read it here.
    pub is_rated: bool,
    pub has_later_draft: bool,
    /// It holds a watch phrase that nobody has said she has seen.
    pub is_watched: bool,
    /// Its advisories, and the reasons that its ratings and other essays give.
    pub noted: Vec<String>,
    pub dismissed: Vec<String>,
    pub suggestion: Option<Suggestion>,
}

/// What a fitted scorer made of an essay.
pub struct Suggestion {
    pub confidence: Option<f64>,
    /// The confidences in the scorer's validation, from the 0th percentile to the 100th.
    pub percentiles: std::sync::Arc<[f64]>,
    /// From 0 to 1, drawn once, so that rescoring gives no second chance. `None` if the scorer has seen the essay.
    pub lot: Option<f64>,
}

#[derive(Debug, PartialEq)]
pub struct Place {
    pub reasons: Vec<&'static str>,
    /// The lowest comes first.
    pub urgency: i32,
}

impl Situation {
    /// `None` if it needs nobody.
    pub fn place(&self, rule: &ReviewRule) -> Option<Place> {
        let reasons: Vec<_> = REASONS.into_iter().filter(|reason| self.is_open(reason, rule)).collect();
        let first = *reasons.first()?;
        let rank = REASONS.iter().position(|reason| *reason == first)? as i32 + 1;
        let confidence = self.suggestion.as_ref().and_then(|suggestion| suggestion.confidence);
        let step = confidence.filter(|_| first == LOW_CONFIDENCE).unwrap_or(0.0) * f64::from(STEPS_OF_REASON - 1);
        Some(Place { reasons, urgency: rank * STEPS_OF_REASON + step as i32 })
    }

    /// Whether it is in the random sample by which the machine is checked against people.
    pub fn is_audited(&self, rule: &ReviewRule) -> bool {
        self.suggestion.as_ref().and_then(|suggestion| suggestion.lot).is_some_and(|lot| lot < rule.audit_share)
    }

    fn is_open(&self, reason: &str, rule: &ReviewRule) -> bool {
        let is_noted = || self.noted.iter().any(|noted| noted == reason);
        let is_dismissed = || self.dismissed.iter().any(|dismissed| dismissed == reason);
        match reason {
            // No grade shows that anybody has seen it.
            WATCH_PHRASE => self.is_watched,
            // Whoever gave a score elsewhere could not see these.
            "overlap" | "hidden_text" if !self.is_rated && !self.has_later_draft => is_noted() && !is_dismissed(),
            _ if self.has_score || self.has_later_draft => false,
            // Only a third rating ends it.
            DISAGREEMENT => is_noted(),
            _ if is_dismissed() => false,
            LOW_CONFIDENCE => self.suggestion.as_ref().is_some_and(|suggestion| suggestion.is_doubtful(rule)),
            AUDIT => self.is_audited(rule),
            _ => is_noted(),
        }
    }
}

impl Suggestion {
    fn is_doubtful(&self, rule: &ReviewRule) -> bool {
        let least = match (100.0 * rule.doubtful_share).round() as usize {
            0 => None,
            100 => Some(f64::INFINITY),
            percentile => self.percentiles.get(percentile).copied(),
        };
        self.confidence.zip(least).is_some_and(|(confidence, least)| confidence < least)
    }
}
