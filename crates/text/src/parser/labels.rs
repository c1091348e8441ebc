//! Universal Dependencies' tags and relations.

/// A universal tag, with the Penn tag that tells number and tense.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag {
    pub upos: Upos,
    pub penn: &'static str,
}

impl Tag {
    pub(super) fn named(name: &'static str) -> Self {
        let (upos, penn) = name.split_once('|').expect("a tag has two parts");
        Self { upos: Upos::named(upos), penn }
    }

    pub fn is_noun(self) -> bool {
        matches!(self.upos, Upos::Noun | Upos::ProperNoun)
    }

    pub fn is_wh(self) -> bool {
        self.penn.starts_with('W')
    }
}

macro_rules! labels {
    ($kind:ident { $($variant:ident $name:literal)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $kind { $($variant),* }

        impl $kind {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub(super) fn named(name: &str) -> Self {
                match name { $($name => Self::$variant,)* _ => panic!("the parser's label `{name}` is known") }
            }
        }
    };
}

labels!(Upos {
    Adjective "ADJ" Adposition "ADP" Adverb "ADV" Auxiliary "AUX" Coordinator "CCONJ" Determiner "DET"
    Interjection "INTJ" Noun "NOUN" Numeral "NUM" Particle "PART" Pronoun "PRON" ProperNoun "PROPN"
    Punctuation "PUNCT" Subordinator "SCONJ" Symbol "SYM" Verb "VERB" Other "X"
});

labels!(Relation {
    Acl "acl" AclRelcl "acl:relcl" Advcl "advcl" AdvclRelcl "advcl:relcl" Advmod "advmod" Amod "amod" Appos "appos"
    Aux "aux" AuxPass "aux:pass" Case "case" Cc "cc" CcPreconj "cc:preconj" Ccomp "ccomp" Compound "compound"
    CompoundPrt "compound:prt" Conj "conj" Cop "cop" Csubj "csubj" Dep "dep" Det "det" DetPredet "det:predet"
    Discourse "discourse" Expl "expl" Fixed "fixed" Flat "flat" Goeswith "goeswith" Iobj "iobj" List "list"
    Mark "mark" Nmod "nmod" NmodDesc "nmod:desc" NmodPoss "nmod:poss" NmodUnmarked "nmod:unmarked" Nsubj "nsubj"
    NsubjOuter "nsubj:outer" NsubjPass "nsubj:pass" Nummod "nummod" Obj "obj" Obl "obl" OblAgent "obl:agent"
    OblUnmarked "obl:unmarked" Orphan "orphan" Parataxis "parataxis" Punct "punct" Reparandum "reparandum"
    Root "root" Vocative "vocative" Xcomp "xcomp"
});
