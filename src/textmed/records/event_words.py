"""The words that hospitals use in a plain table of events."""


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Headers are compared without case, spaces or punctuation. The earlier spelling wins.
_SPELLINGS = {
    "patient": """
        patientid patient subjectid personid patid mrn patientmrn medicalrecordnumber patientnumber
        patientno patientnum patientkey ptid pid subject participantid participant memberid usubjid
        nhsnumber hospitalnumber recordid id""",
    "onset": """
        onset onsetdate dateofonset onsetdatetime start startdate starttime startdatetime startdt
        datestarted started begindate""",
    "recorded": """
        date eventdate datetime eventdatetime eventtime timestamp collectiondate collecteddate collected
        collectiontime specimendate sampledate observationdate measurementdate effectivedate
        effectivedatetime testdate labdate resultdate resulttime diagnosisdate dxdate dateofdiagnosis
        proceduredate servicedate dateofservice charttime chartdate recordeddate daterecorded recorded
        recorddate noteddate orderdate prescriptiondate filldate visitdate encounterdate contactdate
        admitdate admissiondate time when""",
    "ended": """
        end enddate endtime enddatetime enddt stop stopdate stoptime datestopped stopped ended resolved
        resolveddate dateresolved resolutiondate abatementdate discontinueddate""",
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
        name""",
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
    "status": "status clinicalstatus resultstatus orderstatus problemstatus verificationstatus",
    "sex": "sex gender patientsex patientgender sexatbirth birthsex",
    "born": "birthdate dateofbirth dob patientdob birthday born birthdatetime birthyear yearofbirth yob",
    "died": "deathdate dateofdeath dod deceaseddate deathdatetime",
    "deceased": "deceased dead died death vitalstatus",
    "age": "age ageyears ageinyears patientage currentage",
    "race": "race",
    "ethnicity": "ethnicity",
}
COLUMNS = {field: _words(spellings) for field, spellings in _SPELLINGS.items()}

PATIENT_FIELDS = ("sex", "born", "died", "deceased", "age", "race", "ethnicity")

# Matched against the last telling word of a kind cell, a column's name or a file's name, so that
# a "drug allergy" is an allergy and a "drug screen" is no drug.
KINDS = {
    "family": r"family|familymember|fhx?|fam",
    "allergy": r"allerg(y|ies|ens?)|(allergy)?intolerances?",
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
    r"|exposure|occurrence|export|extract|data|table|report|copy|part|icd"
)

PEOPLE = r"^(patients?|people|persons?|subjects?|participants?)[^a-z]*(list|$)|demograph"  # In a file's name.
INPATIENT = r"inpatient|hospitali[sz]|admission|admitted|^imp$"
EMERGENCY = r"emergency|^(ed|er|emer|a&e)\b"

# Statuses are compared in lower case, with hyphens for spaces.
ONGOING = _words("active current ongoing chronic taking recurrence relapse in-progress")
ENDED = _words(
    """resolved inactive stopped discontinued completed ended expired remission in-remission history
    historical past"""
)
PROVISIONAL = _words("provisional suspected possible probable differential unconfirmed rule-out r/o")
NOT_SO = _words(
    """entered-in-error error erroneous deleted void voided refuted ruled-out excluded negated absent denied
    cancelled canceled not-done not-given not-taken not-taking refused declined planned scheduled
    intended draft"""
)
DECEASED = _words("1 y yes true deceased dead died expired")
ALIVE = _words("0 n no false alive living")
