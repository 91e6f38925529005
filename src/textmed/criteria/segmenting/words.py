"""The words and signs by which the outline of eligibility text is recognised."""

import re


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.VERBOSE)


_WORD = re.compile(r"[^\W_]+")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


# Markers and wrapped lines

# The private-use characters are Word's Symbol and Wingdings bullets.
BULLETS = "•·●■□☐➢➤►▶✓✔❖◆♦∙⦁・\uf0b7\uf0d8\uf0fc\uf076"
INNER_BULLETS = "◦○▪‣⁃\uf0a7"
STARTS_WITH_UNIT = _pattern(
    r"""(?:x|times|fold|uln|t|tesla|d|diopt\w+|logmar|[mk]?g|gm|grams?|[cm]m|[md]?l|liters?|litres?|gy|i?u
    |units?|[mu]mol|meq|mmhg|sd|standard\ dev\w+|percent|points?|hours?|days?|weeks?|months?|years?|through)
    \b(?!-)"""
)
STARTS_WITH_SPECIES = _pattern(
    r"""[a-z]\.\ ?(?:coli|pylori|diff(?:icile)?|aureus|falciparum|vivax|pneumoniae|influenzae|aeruginosa|avium
    |albicans|carinii|jirovecii?|trachomatis|gonorrhoeae|cruzi|cepacia|mansoni)\b|(?-i:M\.\ tuberculosis)"""
)
ENDS_MID_PHRASE = re.compile(
    r"""(?:\s(?:of|the|a|an|with|without|to|in|for|by|at|on|from|than|as|is|are|be|has|have|not|that|which|who
    |within|between|during|before|after|including|least|per|any)|[<>≤≥=(/])$""",
    re.VERBOSE,
)
STARTS_MID_SENTENCE = re.compile(r"(?![a-z]{1,2}[A-Z])[a-z(<>≤≥=%±]|-?\d[\d.,]*\ ?(?:%|[a-zµμ]+/|[)x×])")
WORDS_BEFORE_A_NUMBER = _set(
    """type grade stage class phase visit day week month cycle part group cohort arm step version section
    table appendix figure level score criterion criteria item no number hepatitis vitamin factor age ecog
    of to than through - < > = ≤ ≥ <= >= #"""
)
LONE_CONNECTIVE = _pattern(r"[-–*(\[ ]{0,4}(and\ ?/\ ?or|or|and|plus)[-–*)\]:,. ]{0,4}")
ENDS_WITH_CONNECTIVE = _pattern(r"\b(?:or|and)[,:]?$")

# Titles

INCLUSION = r"""inc?l[uo]?[sct]{1,2}i?o?ns?|inclusionary|inlcusion|incusion|inculsion|inclsuion
    |inclusive(?=\ crit)"""
EXCLUSION = r"""ex[cs]?l[uo]?[sct]{1,2}i?o?ns?|exclusionary|exlcusion|excusion|exculsion|exclsuion|eclusion
    |(?:exclusive|excluding|excluded?|rejection|ineligible|disqualif\w+)(?=\ crit)
    |(?:non|not?)[- ]{0,3}inclusions?(?=\ crit|\ ?:|$)
    |in-?ell?[ie]g[ia]bility|non[- ]?(?:eligibility|selection)"""
# In lower case these are "including" and "excluding".
SHORT_INCLUSION = r"(?-i:I)ncl?(?=\.?\ ?(?::|$|crit))"
SHORT_EXCLUSION = r"(?-i:E)xcl?(?=\.?\ ?(?::|$|crit))"
# How to fill in a checklist: "all must be NO".
CHECKLIST_WORDS = _set("yes no y n answer answers answered response responses checklist questions tick check")
ELIGIBILITY = r"ell?[ie]gi?[ia]?bility|(?:eligible|entry|entrance|selection|enroll?ment|admission)(?=\ crit)"
CRITERIA = r"cr[ie]{1,2}t\w{2,7}|cirteri\w+|citeri\w+|crteri\w+|requirements?"
AFTER_ENTRY_EXCLUDING = r"""withdrawal|discontinuation|termination|stopping|removal|drop[- ]?out|elimination
    |exit|rescue|off[- ](?:study|treatment)|suspension"""
AFTER_ENTRY = rf"{AFTER_ENTRY_EXCLUDING}|(?:re-?)?randomi[sz]ation|continuation|re-?treatment"
# A quick test, on lower-case text, that spares most lines the slow patterns above.
MAY_HOLD_TITLE = re.compile(
    r"l[uo]?[sct]{1,2}i?o|cu[sl]si|cusio|lsu|crit|iteri|crteri|irteri|g[ia]{0,2}bil|rules|requirem"
    r"|^(?:in|ex)cl?\b"
)
MENTIONS_LATER_STAGE = _pattern(
    rf"""\b(?:{AFTER_ENTRY}|extension|cross-?over|(?:intra|post)-?[ ]?(?:op(?:erative\w*)?|procedur\w+)
    |continu(?:ing|e)|subsequent|step\ (?:[2-9]|two|ii+)|(?:after|end\ of|following)\ (?:the\ )?run-?in
    |second\ registration|maintenance)\b"""
)
MENTIONS_ENTRY = _pattern(
    r"\b(?:screening|(?:pre|before|prior\ to)[- ]?randomi[sz]ation|step\ (?:1|one|i))\b"
)
PDQ_TITLE = r"""(?:disease|patient|population|donor)\ characteristics
    |prior[ /]{1,3}(?:and\ |or\ )?concurrent\ therapy"""
# With one of these before it, "inclusion criteria" is talked about rather than announced.
WORDS_OF_MENTION = _set(
    """meet meets meeting met fulfil fulfill fulfils fulfills fulfilling fulfilled satisfy satisfies
    satisfying satisfied no not none any see per refer above same who which that have has had having
    failure fail fails failing unable absence presence lack without violation violate is are was were be
    if as by under than except unless before after within during since until from defined specified listed
    must may will should can could do does did an all one apply applies applied there these this"""
)
WORDS_OF_MENTION_AFTER_TITLE = _set(
    "may might could apply applies applied met above not must will is are was were can should"
)
OPENS_INLINE_LIST = re.compile(
    r"""(?ix)\ (?:for\ (?:this|the)\ \w+\ )?
    (?:(?:will\ |also\ )?(?:include[sd]?|comprised?|consists?\ of)|are|were|will\ be)
    (?:\ as\ follows|\ the\ following)?\b
    (?!\ (?:not?|met|(?:the\ )?same|similar|identical|determined|assessed|reviewed|verified|checked|applied
        |evaluated|confirmed|screened|based|used|designed|intended|minimal|kept|relaxed|waived)\b),?"""
)
OPENS_QUALIFIER = _pattern(
    r"\s*[(\[,]|\s*(?:for|of|in|at|to|on|from|specific|related|applicable|before|prior|after|during|only)\b"
)
# These qualify a title without naming a group of people.
TITLE_QUALIFIERS = _set(
    """the key main major primary principal general common core basic overall global additional further other
    specific special important selected select selection abbreviated abridged summary list partial relative
    absolute secondary criteria criterion study trial protocol entry enrollment enrolment participation
    screening baseline visit initial clinical medical surgical laboratory lab angiographic anatomic anatomical
    imaging mri ocular ophthalmic systemic non eye eyes fellow either disease diagnosis diagnostic psychiatric
    cardiac cardiovascular safety efficacy treatment therapy therapies medication medications concomitant
    prior previous current conditions condition history health related pre operative preoperative procedure
    procedural registration following follows include includes included including are is were as but not
    limited to for of in at on and or this these only applicable apply applies based regarding concerning
    due time day period eligibility inclusion exclusion any cont continued must be met meet will a s level
    demographic demographics"""
)

# Preambles

PEOPLE = _set(
    """patient patients subject subjects participant participants individual individuals person persons people
    volunteer volunteers candidate candidates you they he she those anyone"""
)
PREAMBLE_FILLER = PEOPLE | _set(
    """a an the this these that there their your our its his her such who whom which whose what with for to of
    in into on at from by as if when where and or also only then additionally addition furthermore further
    order is are was were be been being will would shall should must may can could need needs needed has have
    having had do does meet meets meeting met fulfil fulfill fulfils fulfills fulfilling fulfilled satisfy
    satisfies satisfying satisfied apply applies applied applicable present presents presenting presence
    exhibit exhibiting demonstrate comply conform exist exists true following follows below listed list
    mentioned stated specified described defined outlined criteria criterion condition conditions symptoms
    characteristics requirement requirements reason reasons factors items study trial protocol research
    investigation project program clinical entry enter entering entered enrollment enrolment enrolled enroll
    enrol enrolling participate participating participation take part admission admitted selection selected
    recruited recruitment accepted qualify qualified eligible eligibility included include includes including
    inclusion considered deemed consideration required potential prospective key main major general other
    additional s screening baseline time visit join allowed permitted able each every all
    limited statements abbreviated cause make makes render renders among specific appropriate suitable
    regarded observed we"""
)
ANY_OF = _set("any one 1 more least either")
NEGATIONS = _set("not no none cannot neither nor never t")
EXCLUDING = _set(
    """excluded exclude excludes exclusion exclusions exclusionary ineligible disqualified disqualify
    preclude precludes"""
)
ADMITTING = _set(
    """eligible eligibility included inclusion enrolled enrollment enrolment participate participation enter
    entered entry qualify recruited selected admitted join"""
)
ADMITS = _pattern(
    r"""\b(?:^include|eligible|included|inclusion\ criteri\w+
    |(?:for|be|to)\ (?:inclusion|enroll?(?:ed|ment)?|qualify)
    |(?:may|can|to)\ (?:participate|enter|join|take\ part)|(?:be|are)\ (?:recruited|selected|admitted))\b"""
)
NOT_ADMITTED = _pattern(
    r"""(?:\bnot|(?<=\bcan)not|\bcan't|\bno\ longer)
    \ (?:(?:to|be|considered|deemed|allowed|permitted|able)\ ){0,4}
    (?:eligible|included|enroll?(?:ed)?|participate|enter(?:ed)?|qualify|recruited|selected|admitted|join
        |take\ part)\b
    |(?<!not\ )(?<!not\ be\ )\b(?:excluded|excludes?|ineligible|exclusionary|disqualif\w+)\b
    |\b(?:cause|reasons?|grounds)\ for\ exclusion\b"""
)
# "Ineligible for surgery" and "if they are ineligible" describe the very patients that a trial wants.
NOT_ADMITTED_TO_THE_TRIAL = _pattern(
    rf"""(?:^|(?<!who\ )(?<!that\ )(?<!they\ )(?<!which\ )
        \b(?:are|is|were|will|shall|should|may|must|can|we)\ ?)
    (?:(?:be|also|specifically|considered|deemed)\ ){{0,3}}(?:{NOT_ADMITTED.pattern}|not\b\ (?:be\ )?eligible)
    \ ?(?:[:.]|$|if\b|when\b|within\b|(?:from|for|in|into|on|to)\ (?:any\ of\ )?(?:th[ei]s?\ )?
        (?:\w+\ )?(?:study|trial|protocol|participat\w+|enrol\w+|entry|inclusion|randomi\w+
        |following(?=\ reasons?|:))\b)"""
)
NAMES_EXCLUSION_LIST = _pattern(rf"\b(?:following|these|below|list\ of)\ (?:\w+\ ){{0,2}}(?:{EXCLUSION})\b")
HAS_A_TWIST = _pattern(
    r"""\b(?:unless|except\w*|but(?!\ (?:are\ |is\ )?not\ limited)|however|otherwise|if\ not|do(?:es)?\ not
    |fail\w*\ to|who\ (?:are|is)\ (?:in|not\ )eligible)\b"""
)
OPENS_WITH_EXCLUSION = _pattern(
    r"""(?:an?\ |the\ )?(?:potential\ )?(?:patient|subject|participant|individual|volunteer|candidate)s?
    \ (?:will|shall|are|is|were|must|should)\ (?:also\ )?(?:be\ )?
    (?:excluded|ineligible|not\ (?:be\ )?eligible)\ (?:(?:from|for)\ (?:\w+\ ){1,4})?if\b"""
)
SUBJECT_OF_PREAMBLE = _pattern(
    r"(?:an?\ |the\ |your\ )?(?P<subject>[\w -]{3,60}?)(?=\ (?:may|will|must|are|is)\ .*\b(?:study|trial)\b)"
)

# The topics of the common protocol template, which say nothing about the criteria under them.
TEMPLATE_TOPIC = _pattern(
    r"""(?:type\ of\ (?:participant|subject|patient)s?(?:\ and\ disease\ characteristics)?|medical\ conditions
    |(?:prior|previous)(?:/|\ and\ |\ or\ )concomitant\ (?:therap(?:y|ies)|medications?)
    |diagnostic\ assessments
    |prior/concurrent\ clinical\ (?:study|trial)\ experience|co-?existing\ conditions?|general(?:\ criteria)?
    |other\ criteria|criteria)\ ?:?"""
)

# Leads and their lists

POINTS_TO_FOLLOWING = _pattern(r"\b(?:the\ following|of\ following|as\ follows|below)\b")
ENDS_AS_LEAD = _pattern(
    r"\b(?:including|includes?|either|defined\ (?:as|by)|such\ as|except|if|of|with|who|have)$"
)
OFFERS_A_CHOICE = _pattern(r"\b(?:either|(?:one|two|three|any|\d)\ (?:or\ more\ )?(?:out\ )?of)\b")
FORBIDS = _pattern(r"\b(?:no|not|none|without|absence|free|negative|exclu\w+|ineligible)\b")
# Criteria that nearly every trial has, and that are seldom one entry of another criterion's list.
_ABOUT_TAKING_PART = r"consent|willing\w*|able\ to|ability\ to|life\ expectancy|investigational"
NEVER_A_CHOICE = _pattern(rf"\b(?:{_ABOUT_TAKING_PART})\b")
STANDS_ALONE = _pattern(
    rf"""\b(?:{_ABOUT_TAKING_PART}|unable\ to|inability\ to|performance\ status|ecog|karnofsky|pregnan\w+
    |contracept\w+|child-?bearing|breast-?\ ?feeding|lactating)\b"""
)
IS_A_REQUIREMENT = _pattern(
    r"^(?:no|not|age[ds]?|adequate|males?|females?|men|women)\b|\b(?:must|should|required)\b"
)
QUALIFIES_PREVIOUS = _pattern(r"[(\[]?(?:exceptions?|except|unless|however|with\ the\ exception)\b")
NOTE = _pattern(r"[(\[*]{0,3}(?:please\ )?(?:notes?|n\.?b\.?)\b")
# This note is about no item, and would only cast doubt on the last one.
MORE_CRITERIA_APPLY = _pattern(r"\b(?:other|additional|further)\ [\w /-]{0,50}criteria\b")
PDQ_LABELS = (
    "Age|Sex|Menopausal [Ss]tatus|Performance [Ss]tatus|Life [Ee]xpectancy|Hematopoietic|Hematologic|Hepatic|"
    "Renal|Cardiovascular|Pulmonary|Neurologic|Gastrointestinal|Immunologic|Metabolic|Reproductive|Other|"
    "Biologic(?:al)? [Tt]herapy|Chemotherapy|Endocrine [Tt]herapy|Radiotherapy|Surgery|"
    "Hormone [Rr]eceptor [Ss]tatus"
)
AIDS_TRIAL_TOPIC = re.compile("(?:(?:Concurrent|Prior) (?:Medications?|Treatments?)|Risk Behaviou?r):")
AIDS_TRIAL_RULING = _pattern(
    r"(?:not\ )?(?:allowed|excluded|required|recommended|permitted|encouraged|included|avoid|suggested)\b"
)

# Cohorts

_DESIGNATOR = r"(?:\d{1,2}[a-z]?|i{1,3}[ab]?|iv|vi{0,3}|one|two|three|four|(?-i:[A-Z]\d?|[b-h]\d?))\b"
DESIGNATED_GROUP = _pattern(
    rf"""\b(cohort|group|arm|part|phase|stratum|sub-?study|panel|population|module|stage|aim|experiment)s?
    \ ?\#?((?:{_DESIGNATOR}|a\b(?!\ [a-z]{{4}}))(?:\ ?(?:,|/|&|,?\ ?and|,?\ ?or)\ ?{_DESIGNATOR})*)"""
)
NUMBER_WORDS = {"one": "1", "two": "2", "three": "3", "four": "4", "i": "1", "ii": "2", "iii": "3", "iv": "4"}
GROUP_NOUNS = _set(
    """control case volunteer donor recipient caregiver carer partner informant parent guardian mother father
    infant neonate newborn child adolescent adult sibling relative proband family clinician physician provider
    nurse staff teacher student mentor mentee spouse survivor member contact smoker nonsmoker cohort group arm
    population substudy healthy escalation expansion"""
)
CONTROL_WORDS = _set("control healthy normal volunteer comparison")
GENERIC_PEOPLE = _set("patient subject participant individual person people")
ANY_GROUP = GENERIC_PEOPLE | _set("group cohort arm")
SEXES = _set("female male woman man")
EVERYONE = _set("all both every each everyone")
OPPOSITE_GROUP = _set("non not no without")
# Beside the name of a group these tell it from another, though alone they only qualify a title.
DISTINGUISHING_QUALIFIERS = OPPOSITE_GROUP | _set(
    "medical surgical psychiatric cardiac ocular treatment primary secondary prior previous current related"
)
SINGULARS = {"children": "child", "women": "woman", "men": "man", "families": "family"}
# "Blood group:" and "Birth control:" name a topic.
NOT_A_GROUP = _pattern(
    r"""\b(?:(?:blood|age|risk|ethnic|study|target|patient|subject)\ (?:group|population)(?!\ \w\b)
    |(?:birth|glyc\w+|pain|disease|pressure|glucose|metabolic|asthma|seizure)\ control|in\ case|type\ of
    |family\ history|following|must|should|may|will|have|has|are|is|if|who|defined|except|including|either
    |no|not)\b"""
)
