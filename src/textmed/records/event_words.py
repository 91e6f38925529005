"""The words that hospitals use in a plain table of events. Each list runs from the most to the least telling."""


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Headers are compared without case, spaces or punctuation.
COLUMNS = {
    "patient": _words(
        """patientid patient subjectid personid patid mrn patientmrn medicalrecordnumber patientnumber patientno
        patientnum patientkey ptid pid subject participantid participant memberid usubjid nhsnumber
        hospitalnumber recordid id"""
    ),
    "onset": _words(
        """onset onsetdate dateofonset onsetdatetime start startdate starttime startdatetime startdt datestarted
        started begindate"""
    ),
    "recorded": _words(
        """date eventdate datetime eventdatetime eventtime timestamp collectiondate collecteddate collected
        collectiontime specimendate sampledate observationdate measurementdate effectivedate effectivedatetime
        testdate labdate resultdate resulttime diagnosisdate dxdate dateofdiagnosis proceduredate servicedate
        dateofservice charttime chartdate recordeddate daterecorded recorded recorddate noteddate orderdate
        prescriptiondate filldate visitdate encounterdate contactdate admitdate admissiondate time when"""
    ),
    "ended": _words(
        """end enddate endtime enddatetime enddt stop stopdate stoptime datestopped stopped ended resolved
        resolveddate dateresolved resolutiondate abatementdate discontinueddate"""
    ),
    "kind": _words("kind eventtype recordtype domain domainid type category"),
    "system": _words("system codesystem codingsystem codetype vocabulary vocabularyid terminology icdversion"),
    "code": _words(
        """code eventcode conceptcode loinc loinccode icd10 icd10code icd10cm icd10cmcode icd9 icd9code icd9cm
        icd icdcode snomed snomedcode snomedct rxnorm rxnormcode rxcui cvx cvxcode cpt cptcode diagnosiscode
        dxcode procedurecode testcode labcode drugcode medicationcode ndc"""
    ),
    "name": _words(
        """description eventname event codedescription display displayname conceptname concept term label
        testname test labname labtest lab componentname component analyte resultname measurement measure
        observation vital parameter variable diagnosis diagnosisname diagnosisdescription dxname condition
        conditionname problem problemname medication medicationname drug drugname medname procedure
        procedurename allergy allergen vaccine immunization device itemname item longtitle codeorname
        desc name"""
    ),
    "reading": _words("value result resultvalue testresult labresult labvalue valuetext textvalue val reading"),
    "number": _words("valuenum numericvalue valuenumeric valueasnumber numericresult"),
    "comparator": _words("comparator operator"),
    "unit": _words("unit units uom valueuom resultunit resultunits valueunit unitofmeasure"),
    "low": _words("rangelow reflow referencelow refrangelow refrangelower referencerangelow normallow lowerlimit lln low"),
    "high": _words("rangehigh refhigh referencehigh refrangehigh refrangeupper referencerangehigh normalhigh upperlimit uln high"),
    "normal": _words("referencerange refrange normalrange range"),
    "status": _words("status clinicalstatus resultstatus orderstatus problemstatus verificationstatus"),
    "sex": _words("sex gender patientsex patientgender sexatbirth birthsex"),
    "born": _words("birthdate dateofbirth dob patientdob birthday born birthdatetime birthyear yearofbirth yob"),
    "died": _words("deathdate dateofdeath dod deceaseddate deathdatetime"),
    "deceased": _words("deceased dead died death vitalstatus"),
    "age": _words("age ageyears ageinyears patientage currentage"),
    "race": _words("race"),
    "ethnicity": _words("ethnicity"),
}  # fmt: skip

PATIENT_FIELDS = ("sex", "born", "died", "deceased", "age", "race", "ethnicity")

# Searched for in a kind cell, or else in the name of the name column, the code column or the file.
KINDS = {
    "family": r"family|^fhx?$|^fam.?hx",
    "allergy": r"allerg|intoleran|adverse.?reaction",
    "immunization": r"immuni[sz]|vaccin|^cvx",
    "procedure": r"procedur|surg(ery|eries|ical)|operation|^px$|^proc$|^cpt",
    "condition": r"diagnos[ie]s|condition|problem|disease|comorbid|^dx|^diag$|medical.?history",
    "drug": r"medication|medicine|drug|prescri|pharmacy|^meds?$|^medname|^rx|^ndc",
    "device": r"device|implant",
    "encounter": r"encounter|visit|admission|hospitali[sz]ation|inpatient.?stay",
    "measurement": r"^labs?([^e]|events|$)|laborator|vital|measure|observation|^obs$|^test|result|analyte|loinc|score",
}

INPATIENT = r"inpatient|hospitali[sz]|admission|admitted|^imp$"
EMERGENCY = r"emergency|^(ed|er|emer|a&e)\b"

# Statuses are compared in lower case, with hyphens for spaces.
ONGOING = _words("active current ongoing chronic taking recurrence relapse in-progress")
ENDED = _words("resolved inactive stopped discontinued completed ended expired remission in-remission history historical past")  # fmt: skip
PROVISIONAL = _words("provisional suspected possible probable differential unconfirmed rule-out r/o")
NOT_SO = _words(
    """entered-in-error error erroneous deleted void voided refuted ruled-out excluded negated absent denied
    cancelled canceled not-done not-given not-taken not-taking refused declined planned scheduled intended draft"""
)
DECEASED = _words("1 y yes true deceased dead died expired")
ALIVE = _words("0 n no false alive living")
