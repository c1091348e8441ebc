//! Why a mend is needed, in one sentence for the writer.

use super::ErrorKind::*;
use super::grammar::Mend;

/// What each of the words that writers confuse is for.
const MEANINGS: &str = "their: means “belonging to them”
there: points to a place, or goes with “is” and “are”
they're: means “they are”
your: means “belonging to you”
you're: means “you are”
its: means “belonging to it”
it's: means “it is” or “it has”
whose: says who something belongs to
too: means “also” or “more than enough”
two: is the number
then: tells when
than: is used to compare
were: is the past of “are”
where: tells the place
whether: brings in a choice
weather: is rain, sun and wind
affect: is the verb, “to change”
effect: is the noun, “a result”
lose: is the opposite of “win” or “find”
accept: means “to take” or “to agree to”
except: means “apart from”
advice: is the noun
advise: is the verb
quite: means “rather”
quiet: means “without noise”
choose: is the present
chose: is the past
life: is the noun
live: is the verb
think: is the verb
thing: is the noun
who: is used for people
every day: tells how often
anything: is used after a negative";

/// `typed` is replaced with `fix`, or `fix` goes before `next`.
pub fn why(mend: &Mend, typed: &str, fix: &str, next: &str) -> String {
    let not = |reason: &str| format!("{reason}: “{fix}”, not “{typed}”.");
    match (mend.kind, mend.form().unwrap_or(mend.fix), mend.words) {
        (RunOn, ..) => format!("A new sentence starts at “{typed}”, so end the one before it with a full stop."),
        (Article, "the", 0) => format!("Put “the” before “{next}”, because the reader knows which one is meant."),
        (Article, _, 0) => {
            format!("Put “{fix}” before “{next}”, because one thing that can be counted needs an article.")
        }
        (Article, "", _) => format!("Leave out “{typed}”, because “{next}” takes no article here."),
        (Article, "the", _) => not("The reader knows which one is meant"),
        (Article, ..) => not("This is one of many, and not a particular one"),
        (VerbForm, "to", 0) => format!("The verb “{next}” needs “to” before it here."),
        (_, _, 0) => format!("The word “{fix}” is missing before “{next}”."),
        (Preposition, "", _) => format!("Leave out “{typed}”, because no preposition goes before “{next}” here."),
        (VerbForm, "", _) => format!("Leave out “{typed}”, because the verb “{next}” stands without it here."),
        (_, "", _) => format!("Leave out “{typed}”, because “{next}” already compares."),
        (Preposition, ..) => not("These words go with another preposition"),
        (Agreement, ..) => not("The verb must agree with its subject"),
        (VerbForm, "VB", _) if fix.starts_with("to ") => not("The verb takes “to” and its plain form here"),
        (VerbForm, "VB", _) => not("The verb takes its plain form here"),
        (VerbForm, "VBG", _) => not("The verb takes its -ing form here"),
        (VerbForm, "VBN", _) => not("The verb takes its past participle here"),
        (VerbForm, "VBD" | "was" | "were", _) => not("This happened in the past"),
        (VerbForm, "to", _) => not("A verb that gives a purpose follows “to”"),
        (VerbForm, ..) => not("The verb must fit the tense of the rest of the sentence"),
        (NounNumber, "NNS", _) => not("More than one is meant"),
        (NounNumber, "NN", _) => not("The noun takes no plural here"),
        (NounNumber, "many", _) => not("These things can be counted"),
        (NounNumber, "much", _) => not("This cannot be counted"),
        (NounNumber, ..) => not("The word must fit the number of its noun"),
        (WordForm, "ADV", _) => not("An adverb is needed here"),
        (WordForm, "NOUN", _) => not("A noun is needed here"),
        (WordForm, "VERB", _) => not("A verb is needed here"),
        (WordForm, "VBN", _) => not("The adjective takes its -ed form here"),
        (WordForm, "VBG", _) => not("The -ing form describes what causes a feeling"),
        (WordForm, ..) => not("An adjective is needed here"),
        (Punctuation, ..) => not("An apostrophe shows who something belongs to"),
        (ConfusedWord | MissingWord | Spelling, ..) => {
            match MEANINGS.lines().find_map(|line| line.strip_prefix(fix)?.strip_prefix(": ")) {
                Some(meaning) => format!("Write “{fix}”, which {meaning}, not “{typed}”."),
                None => not("These are easily confused"),
            }
        }
    }
}
