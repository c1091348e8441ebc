//! For each key point, the few sentences of an essay that may make it.

use super::Point;
use super::sides::{Standpoint, Traced};
use crate::sources::marks::{Shortlist, Verdict};
use crate::sources::sentences::{Candidate, ChangeKind, Comparer, Overlap, Voice};
use learn::learners::{Judge, inputs};

const SENTENCES_FOR_A_POINT: usize = 3;
/// The pull that a sentence gains when it surely draws on the source sentence that the point restates.
const PULL_OF_SHARED_SOURCE: f32 = 6.0;

pub type SupportInputs = ((Ties, Standpoint), Overlap, Voice);

inputs! {
    /// What ties a sentence to a point, beyond their words.
    pub struct Ties {
        pull,
        /// Against the other points.
        lead,
        pull_beside,
        from_question,
        /// That both rest on the same source sentence, and on neighbouring ones.
        shares_source,
        nearby_source,
        /// That each rests on any.
        point_rests_on_source,
        sentence_rests_on_source,
    }
}

pub struct Support {
    pub sentence: usize,
    pub probability: f32,
    pub shares_source: f32,
    pub standpoint: Standpoint,
    /// The point's sentence that it is nearest to.
    pub theirs: usize,
    /// How it reports that sentence.
    pub verdict: Verdict,
}

impl Support {
    /// The entailment model is blind to signs and units, so this settles the matter without it.
    pub fn changes_an_amount(&self) -> bool {
        matches!(self.verdict, Verdict::Misreport(change) if change.kind == ChangeKind::Amount)
    }

    /// Whether it misreports the point or its origin, or changes a fact and is otherwise the point, or credited as it is.
    pub fn may_contradict(&self, point: &Point, traced: Traced) -> bool {
        const PLAINLY: f32 = 0.5;
        const NEARLY_ALL: f32 = 0.85;
        let misreports_origin = traced.shortlists.get(self.sentence).is_some_and(|list| {
            let is_origin =
                |&(origin, probability): &(usize, f32)| origin == list.candidates[0].sentence && probability >= PLAINLY;
            matches!(list.verdict, Verdict::Misreport(_)) && point.origins.iter().any(is_origin)
        });
        match self.verdict {
            Verdict::Misreport(_) => true,
            Verdict::Doubtful(_) if self.standpoint.credits_side > 0.0 => true,
            Verdict::Doubtful(change) if change.is_same_slot && change.sentence.share >= NEARLY_ALL => true,
            _ => misreports_origin,
        }
    }
}

/// One of the essay's sentences, with the point's sentence that pulls it most.
#[derive(Clone, Copy)]
struct Lead {
    point: usize,
    own: usize,
    theirs: usize,
    promise: f32,
    standpoint: Standpoint,
}

/// For each point, the likeliest first.
pub fn supports(
    comparer: &mut Comparer,
    points: &[Point],
    traced: Traced,
    judge: &Judge<SupportInputs>,
) -> Vec<Vec<Support>> {
    let mut supports: Vec<Vec<Support>> = points.iter().map(|_| Vec::new()).collect();
    for lead in leads(comparer, points, traced) {
        comparer.turn_to(lead.own);
        let shortlist = traced.shortlists.get(lead.own);
        supports[lead.point].push(weigh(comparer, judge, lead, &points[lead.point].origins, shortlist));
    }
    supports.iter_mut().for_each(|supports| supports.sort_by(|a, b| b.probability.total_cmp(&a.probability)));
    supports
}

/// The most promising for each point, in the essay's order.
fn leads(comparer: &mut Comparer, points: &[Point], traced: Traced) -> Vec<Lead> {
    let prose = &comparer.reference.prose;
    let mut by_point = vec![Vec::<Lead>::new(); points.len()];
    for own in 0..comparer.essay.len() {
        comparer.turn_to(own);
        for (theirs, pull) in comparer.pulls().iter().enumerate() {
            let point = prose.sentence(theirs).text;
            let promise =
                pull + PULL_OF_SHARED_SOURCE * shared_source(&points[point].origins, traced.shortlists.get(own), 0);
            let leads = &mut by_point[point];
            let is_beaten = leads.iter().any(|known| known.own == own && known.promise >= promise);
            let place = leads.partition_point(|known| known.promise >= promise);
            if promise > 0.0
                && place < SENTENCES_FOR_A_POINT
                && !is_beaten
                && let Some(standpoint) = traced.standpoint(points[point].side, own)
            {
                leads.retain(|known| known.own != own);
                leads.insert(place, Lead { point, own, theirs, promise, standpoint });
                leads.truncate(SENTENCES_FOR_A_POINT);
            }
        }
    }
    let mut leads = by_point.concat();
    leads.sort_by_key(|lead| lead.own);
    leads
}

fn weigh(
    comparer: &Comparer,
    judge: &Judge<SupportInputs>,
    lead: Lead,
    origins: &[(usize, f32)],
    shortlist: Option<&Shortlist>,
) -> Support {
    let [rival] = comparer.strongest::<1>(|other| comparer.reference.prose.sentence(other).text != lead.point);
    let candidate = comparer.measure(lead.theirs, rival.map_or(0.0, |(_, pull)| pull));
    let ties = Ties {
        pull: candidate.context.pull,
        lead: candidate.context.lead,
        pull_beside: candidate.context.pull_on_previous.max(candidate.context.pull_on_next),
        from_question: candidate.context.from_question,
        shares_source: shared_source(origins, shortlist, 0),
        nearby_source: shared_source(origins, shortlist, 2),
        point_rests_on_source: origins.iter().map(|origin| origin.1).fold(0.0, f32::max),
        sentence_rests_on_source: shortlist.map_or(0.0, Shortlist::probability),
    };
    let Lead { own, theirs, standpoint, .. } = lead;
    let inputs = ((ties, standpoint), candidate.overlap, comparer.voice());
    let probability = comparer.panel.ask(judge, &inputs, comparer.about(theirs));
    // The judge has learned that a changed fact makes no point, so it is no guide to whether the two are about one thing.
    let verdict = Verdict::of_pair(&comparer.pair(theirs), &Candidate { probability: 1.0, ..candidate }, false);
    Support { verdict, sentence: own, probability, shares_source: ties.shares_source, standpoint, theirs }
}

/// That the point and the sentence rest on source sentences at most `within` apart.
fn shared_source(origins: &[(usize, f32)], shortlist: Option<&Shortlist>, within: usize) -> f32 {
    let mut likeliest = 0.0;
    for candidate in shortlist.into_iter().flat_map(|list| &list.candidates) {
        for (_, probability) in origins.iter().filter(|(origin, _)| origin.abs_diff(candidate.sentence) <= within) {
            likeliest = f32::max(likeliest, probability * candidate.probability);
        }
    }
    likeliest.sqrt()
}
