//! One essay in, one result out: the only pipeline, shared by the server, batches and the command line.

mod analyses;
mod evidence;
mod findings;
mod result;
mod sections;

use serde_json::value::to_raw_value;

pub use analyses::{
    Analysis, Column, ExportNames, FirstLanguage, KeyPointsMade, Output, REGISTERED, Registered, ScorePrediction,
    Section, SourceUse, Task,
};
pub use evidence::Evidence;
pub use findings::{Figures, Findings};
pub use result::EssayResult;

use crate::advisories::advise_on_reading;
use crate::essay::Reading;
use crate::feedback;
use crate::score::Scorer;
use crate::score::padding::{LONG_COPY, Padding};
use crate::subject::{ENGINE_VERSION, Subject};
use learn::checkpoint;
use text::Format;

impl Task<'_> {
    /// Never fails: what cannot be measured is null, and an advisory says why.
    pub fn analyse(&self, text: &str, format: Format) -> (Figures, Evidence) {
        let (findings, evidence) = self.examine(text, format);
        (findings.figures(), evidence)
    }

    /// The same, with each section left as the JSON that is answered and stored.
    pub fn examine(&self, text: &str, format: Format) -> (Findings, Evidence) {
        self.run(REGISTERED, text, format, None)
    }

    /// Whether this task would run an analysis that `stored` lacks. Figures of two engines are never mixed.
    pub fn adds_to(&self, stored: &Findings) -> bool {
        stored.engine == ENGINE_VERSION
            && REGISTERED.iter().any(|analysis| analysis.applies_to(self) && !stored.has(analysis.name()))
    }

    /// Runs only the analyses that `stored` lacks, for [`EssayResult::complete`].
    pub fn examine_lacking(&self, text: &str, format: Format, stored: &Findings) -> (Findings, Evidence) {
        self.run(REGISTERED, text, format, Some(stored))
    }

    fn run(
        &self,
        analyses: &[&dyn Registered],
        text: &str,
        format: Format,
        stored: Option<&Findings>,
    ) -> (Findings, Evidence) {
        let subject = Subject::new(text, format, self.prompt, self.models);
        let mut findings = Findings::new(subject.signals().words);
        let mut evidence = Evidence::default();
        // A scorer searches for padding itself, by what it has learned of the prompt.
        if self.scorer.is_none_or(Scorer::lacks_encoder) {
            findings.advisories = Padding::new(&subject, None, false, LONG_COPY).advisories;
        }
        findings.watched = self.watch.map(|watch| match subject.document.is_whole() {
            true => watch.find_in(&subject.document),
            false => watch.find(text, format),
        });
        let hidden_words = subject.document.hidden_words;
        advise_on_reading(&Reading { hidden_words, ..Reading::default() }, &mut findings.advisories);
        for analysis in analyses {
            checkpoint();
            let is_wanted = analysis.applies_to(self) && stored.is_none_or(|stored| !stored.has(analysis.name()));
            let section =
                if is_wanted { analysis.section(self, &subject, &mut findings.advisories) } else { Section::default() };
            findings.set(analysis.name(), analysis.version(), section.figures);
            evidence.set(analysis.name(), section.evidence);
        }
        if !subject.document.parts.is_empty() {
            evidence.set(evidence::PARTS, to_raw_value(&subject.document.parts).expect("parts are plain data"));
        }
        let was_scored = stored.is_some_and(|stored| stored.has(ScorePrediction::NAME));
        if self.evidence && (self.similarity || self.scorer.is_some()) && !was_scored {
            let advice = feedback::advise(&subject, self.scored(&findings, &evidence).as_ref());
            evidence.set(feedback::NAME, to_raw_value(&advice).expect("advice is plain data"));
        }
        (findings, evidence)
    }

    fn scored(&self, findings: &Findings, evidence: &Evidence) -> Option<feedback::Scored> {
        Some(feedback::Scored {
            score: findings.get::<ScorePrediction>()?,
            contributions: evidence.get::<ScorePrediction>()?,
            scale: self.prompt.and_then(|prompt| prompt.scale).unwrap_or(self.scorer?.scale()),
        })
    }
}

#[cfg(test)]
mod properties;
#[cfg(test)]
pub mod tests;
