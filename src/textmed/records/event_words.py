"""The words that hospitals use in a plain table of events."""


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Headers are compared without case, spaces or punctuation. The earlier spelling wins.
_SPELLINGS = {
    # A bare "Patient" comes late, for beside an id it holds the person's name.
    "patient": """
        patientid subjectid personid patid mrn patientnumber patientkey ptid pid participantid memberid
        usubjid nhsnumber hospitalnumber patient subject participant recordid id""",
    "onset": """
        onset onsetdate dateofonset onsetdatetime start startdate starttime startdatetime startdt
        datestarted started begindate""",
    "recorded": """
        date eventdate datetime eventdatetime eventtime timestamp collectiondate collecteddate collected
        collectiontime specimendate sampledate observationdate measurementdate effectivedate
        effectivedatetime testdate labdate resultdate resulttime diagnosisdate dxdate dateofdiagnosis
        proceduredate servicedate dateofservice charttime chartdate recordeddate daterecorded recorded
        recorddate noteddate datenoted orderdate prescriptiondate filldate visitdate encounterdate contactdate
        admitdate admissiondate time when""",
    "ended": """
        end enddate endtime enddatetime enddt stop stopdate stoptime datestopped stopped ended resolved
        resolveddate dateresolved resolutiondate abatementdate discontinueddate discontinuedate
        datediscontinued discontinuationdate discontinuedon discontinuetime dcdate stoppeddate dateended""",
    "kind": "kind eventtype recordtype domain domainid type category",
    "system": "system codesystem codingsystem codetype vocabulary vocabularyid terminology icdversion",
    "code": """
        code eventcode conceptcode loinc loinccode icd10 icd10code icd10cm icd10cmcode icd9 icd9code icd9cm
        icd icdcode snomed snomedcode snomedct rxnorm rxnormcode rxcui cvx cvxcode cpt cptcode diagnosiscode
        dxcode procedurecode testcode labcode drugcode medicationcode ndc""",
    "name": """
        description eventname event codedescription display displayname conceptname concept term label
        testname test labname labtest lab componentname component analyte resultname measurement measure
        observation vital parameter variable diagnosis diagnosisname diagnosisdescription dxname condition
        conditionname problem problemname medication medicationname drug drugname medname procedure
        procedurename allergy allergen vaccine immunization device itemname item longtitle codeorname desc
        dxdescription dxdesc diagnosisdesc icddescription icd10description problemdescription
        proceduredescription medicationdescription drugdescription rxname genericname dx diag diagnoses
        conditions problems problemlist comorbidity comorbidities rx med meds medications medicine drugs
        prescription px proc procedures surgery allergies name""",
    "reading": "value result resultvalue testresult labresult labvalue valuetext textvalue val reading",
    "number": "valuenum numericvalue valuenumeric valueasnumber numericresult",
    "comparator": "comparator operator",
    "unit": "unit units uom valueuom resultunit resultunits valueunit unitofmeasure",
    "low": """
        rangelow reflow referencelow refrangelow refrangelower referencerangelow normallow lowerlimit lln
        low""",
    "high": """
        rangehigh refhigh referencehigh refrangehigh refrangeupper referencerangehigh normalhigh upperlimit
        uln high""",
    "normal": "referencerange refrange normalrange range",
    "status": """
        status clinicalstatus resultstatus orderstatus problemstatus medstatus medicationstatus drugstatus
        rxstatus prescriptionstatus dxstatus diagnosisstatus conditionstatus procedurestatus allergystatus
        labstatus teststatus eventstatus""",
    "verification": "verificationstatus verification certainty",
    "active": "active isactive activeyn activeflag activeind current iscurrent ongoing",
    "relative": "relative relation familymember familyrelation relationtopatient relationship",
    "sex": "sex gender patientsex patientgender sexatbirth birthsex",
    "born": "birthdate dateofbirth dob patientdob birthday born birthdatetime birthyear yearofbirth yob",
    "died": "deathdate dateofdeath dod deceaseddate deathdatetime",
    "deceased": "deceased dead died death vitalstatus",
    "age": "age ageyears ageinyears patientage currentage",
    "race": "race",
    "ethnicity": "ethnicity",
}
COLUMNS = {field: _words(spellings) for field, spellings in _SPELLINGS.items()}

# Headers that stand for one of the spellings above.
_NUMBER = r"(id|identifier|no|nbr|num|number|code|ref)"
SYNONYMS = {
    "mrn": rf"(patient|pat|pt|primary)?(mrn{_NUMBER}?|(medicalrecord|medrec|chart){_NUMBER})",
    "nhsnumber": rf"(patient)?nhs{_NUMBER}",
    "patientnumber": rf"(patient|pat|pt|subject|person|participant|member)(?!id$){_NUMBER}",
}
# With a number, these tell apart several events on one row: "Dx 2", "Secondary diagnosis".
ORDINALS = r"primary|principal|main|secondary|tertiary|other|additional|admitting|discharge"
RESULT_FIELDS = ("reading", "number", "comparator", "unit", "low", "high", "normal")
PATIENT_FIELDS = ("sex", "born", "died", "deceased", "age", "race", "ethnicity")

# Matched against the last telling word of a kind cell, a column's name or a file's name, so that
# a "drug allergy" is an allergy and a "drug screen" is no drug.
KINDS = {
    "family": r"family|familymember|fhx?|fam",
    "allergy": r"allerg(y|ies|ens?)|(allergy)?intolerances?|adrs?",
    "immunization": r"immuni[sz]ations?|vaccin(es?|ations?)|cvx",
    "procedure": r"procedures?|surg(ery|eries|ical)|operations?|px|proc|cpt",
    "condition": r"diagnos[ie]s|conditions?|problems?|comorbidit(y|ies)|dx|diag",
    "drug": r"medications?|medicines?|drugs?|prescriptions?|meds?|rx|rxnorm|rxcui|ndc",
    "device": r"devices?|implants?",
    "encounter": r"encounters?|visits?|admissions?|hospitali[sz]ations?",
    "measurement": r"labs?|laboratory|vitals?|measure(ment)?s?|observations?|tests?|results?|analyte|loinc",
}
UNTELLING = (
    r"names?|codes?|description|lists?|history|hx|signs?|orders?|requests?|statements?|administrations?"
    r"|exposure|occurrence|export|extract|data|table|report|copy|part|icd|medical"
)

PEOPLE = r"^(patients?|people|persons?|subjects?|participants?)[^a-z]*(list|$)|demograph"  # In a file's name.
ADVERSE_REACTION = r"adverse[^a-z]*(drug[^a-z]*)?reactions?"
# These two are sought in a kind cell and in a file's name.
HISTORY = r"(medical|surgical|past|personal)[^a-z]*(history|hx)|(^|[^a-z])p[ms]hx?([^a-z]|$)|^history$"
REQUEST = r"(^|[^a-z])(referral|order|request)s?([^a-z]|$)"
FRAMED = r"history|\b(f?hx|h/o|s/p|no|denies|suspected|possible|probable)\b"
RELATIVE = (
    r"\b((maternal|paternal|half|step|great|twin) ?)*(grand ?)?(mother|father|parent|sister|brother|sibling"
    r"|son|daughter|child|aunt|uncle|cousin|niece|nephew|mom|mum|dad|grandma|grandpa|relative|family|spouse"
    r"|wife|husband)( in law)?s?\b"
)
SELF = ("self", "patient", "pt", "me", "none", "n/a", "na", "no", "n", "")
INPATIENT = r"inpatient|hospitali[sz]|admission|admitted|^imp$"
EMERGENCY = r"emergency|^(ed|er|emer|a&e)\b"

# Statuses are compared in lower case, with hyphens for spaces.
ONGOING = _words("active current ongoing chronic taking recurrence relapse in-progress")
ENDED = _words(
    """resolved inactive stopped discontinued completed ended expired remission in-remission history
    historical past d/c d/c'd d/ced dc dc'd dcd discontinue ceased complete finished"""
)
# A drug on hold is neither surely taken nor surely ended.
PROVISIONAL = _words(
    """provisional suspected possible probable differential unconfirmed rule-out r/o on-hold hold held
    suspended paused"""
)
DONE = _words(
    """completed complete finished done performed given administered final final-result resulted preliminary
    corrected amended"""
)
# Enough for a drug, but a procedure has yet to be done.
REQUESTED = _words("ordered requested referred pending booked sent")
# Understood, though they say nothing of time.
PLAIN = _words(
    """confirmed verified prescribed dispensed filled new stable controlled uncontrolled normal abnormal high
    low critical discharged admitted n/a na -"""
)
YES = _words("1 y yes t true")
NO = _words("0 n no f false")
NOT_SO = _words(
    """entered-in-error error erroneous deleted void voided refuted ruled-out excluded negated absent denied
    cancelled canceled not-done not-given not-taken not-taking refused declined planned scheduled
    intended draft"""
)
DECEASED = _words("1 y yes true deceased dead died expired")
ALIVE = _words("0 n no false alive living")
