//! For each key point, the few sentences of an essay that may make it.

use crate::sources::marks::Shortlist;
use crate::sources::sentences::{Comparer, Overlap, Voice};
use learn::learners::inputs;

const SENTENCES_FOR_A_POINT: usize = 3;
/// The pull that a sentence gains when it surely draws on the source sentence that the point restates.
const PULL_OF_SHARED_SOURCE: f32 = 6.0;
/// Below this probability a sentence has too little to do with a point to contradict it.
const LEAST_TO_CONFLICT: f32 = 0.15;

pub type SupportInputs = (Ties, Overlap, Voice);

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
    pub contradiction: f32,
}

/// One of the essay's sentences, with the point's sentence that pulls it most.
#[derive(Clone, Copy)]
struct Lead {
    point: usize,
    own: usize,
    theirs: usize,
    promise: f32,
}

/// For each point, the likeliest first.
pub fn supports(comparer: &mut Comparer, origins: &[Vec<(usize, f32)>], shortlists: &[Shortlist]) -> Vec<Vec<Support>> {
    let mut supports: Vec<Vec<Support>> = origins.iter().map(|_| Vec::new()).collect();
    for lead in leads(comparer, origins, shortlists) {
        comparer.turn_to(lead.own);
        supports[lead.point].push(judge(comparer, lead, &origins[lead.point], shortlists.get(lead.own)));
    }
    supports.iter_mut().for_each(|supports| supports.sort_by(|a, b| b.probability.total_cmp(&a.probability)));
    supports
}

/// The most promising for each point, in the essay's order.
fn leads(comparer: &mut Comparer, origins: &[Vec<(usize, f32)>], shortlists: &[Shortlist]) -> Vec<Lead> {
    let points = &comparer.reference.prose;
    let mut by_point = vec![Vec::<Lead>::new(); origins.len()];
    for own in 0..comparer.essay.len() {
        comparer.turn_to(own);
        for (theirs, pull) in comparer.pulls().iter().enumerate() {
            let point = points.sentence(theirs).text;
            let promise = pull + PULL_OF_SHARED_SOURCE * shared_source(&origins[point], shortlists.get(own), 0);
            let leads = &mut by_point[point];
            let is_beaten = leads.iter().any(|known| known.own == own && known.promise >= promise);
            let place = leads.partition_point(|known| known.promise >= promise);
            if promise > 0.0 && place < SENTENCES_FOR_A_POINT && !is_beaten {
                leads.retain(|known| known.own != own);
                leads.insert(place, Lead { point, own, theirs, promise });
                leads.truncate(SENTENCES_FOR_A_POINT);
            }
        }
    }
    let mut leads = by_point.concat();
    leads.sort_by_key(|lead| lead.own);
    leads
}

fn judge(comparer: &Comparer, lead: Lead, origins: &[(usize, f32)], shortlist: Option<&Shortlist>) -> Support {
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
    let panel = comparer.panel;
    let inputs = (ties, candidate.overlap, comparer.voice());
    let probability = panel.ask(&panel.judges.support, &inputs, comparer.about(lead.theirs));
    let of_point = (probability >= LEAST_TO_CONFLICT).then(|| comparer.conflict(&candidate)).flatten();
    let contradiction = of_point.map_or(0.0, |conflict| conflict.probability).max(misreport(origins, shortlist));
    Support { sentence: lead.own, probability, shares_source: ties.shares_source, contradiction }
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

/// That the sentence contradicts a source sentence which the point plainly restates.
fn misreport(origins: &[(usize, f32)], shortlist: Option<&Shortlist>) -> f32 {
    const PLAINLY: f32 = 0.5;
    let conflict = shortlist.filter(|list| list.followed.is_none()).and_then(|list| list.conflict);
    let is_origin =
        |sentence: usize| origins.iter().any(|&(origin, likelihood)| origin == sentence && likelihood >= PLAINLY);
    conflict.filter(|(against, _)| is_origin(*against)).map_or(0.0, |(_, conflict)| conflict.probability)
}
