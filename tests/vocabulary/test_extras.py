import zipfile

import pytest

from textmed.errors import InputError
from textmed.vocabulary import Course, Kind, RecordKind, Vocabulary
from textmed.vocabulary.extras import layers

LOCAL = """concept,synonym,system,code,parent
heart failure,pump trouble,,,
MESH:D001281,,Ward-List,DX17,
HbA1c,sugar memory,,,
(irrelevant),,,ADMIN1,
Quarnel-Voss syndrome,QVS,ICD-10-CM,Q87.89,kidney disease
"""
OBO = """format-version: 1.2

[Term]
id: X:1
name: storm disease

[Term]
id: X:2
name: Quarnel fever
synonym: "marsh shakes" EXACT []
synonym: "shakes" RELATED []
xref: SNOMEDCT_US_2025_09_01:123456001
is_a: X:3 ! pneumonia

[Term]
id: X:3
name: pneumonia
is_a: X:1

[Term]
id: X:4
name: prediabetes
is_a: X:5

[Term]
id: X:5
name: diabetes mellitus

[Term]
id: X:6
name: forgotten fever
is_obsolete: true
"""
MESH_XML = """<DescriptorRecordSet>
<DescriptorRecord><DescriptorUI>D006333</DescriptorUI><DescriptorName><String>Heart Failure</String>
</DescriptorName><TreeNumberList><TreeNumber>C14.280.434</TreeNumber></TreeNumberList></DescriptorRecord>
<DescriptorRecord><DescriptorUI>D999999</DescriptorUI><DescriptorName><String>Failure, Quarnel</String>
</DescriptorName><TreeNumberList><TreeNumber>C14.280.434.999</TreeNumber></TreeNumberList><ConceptList>
<Concept PreferredConceptYN="Y"><TermList><Term><String>Voss Heart</String></Term></TermList></Concept>
<Concept PreferredConceptYN="N"><TermList><Term><String>Lesser Voss</String></Term></TermList></Concept>
</ConceptList></DescriptorRecord></DescriptorRecordSet>
"""
MESH_ASCII = """*NEWRECORD
MH = Heart Failure
MN = C14.280.434
UI = D006333

*NEWRECORD
MH = Failure, Quarnel
ENTRY = Voss Heart|T047|NON|EQV|NLM (2030)|300101|abcdef
PRINT ENTRY = Lesser Voss|T047|NON|NRW|NLM (2030)|300101|abcdef
MN = C14.280.434.999
UI = D999999
"""
ATHENA = {
    "CONCEPT.csv": """\
concept_id|concept_name|domain_id|vocabulary_id|concept_class_id|standard_concept|concept_code
1|Heart failure|Condition|SNOMED|Disorder|S|84114007
2|"Quarnel" pump|Condition|SNOMED|Disorder|S|123456001
3|Old wording|Condition|Read|Read||G58z.
4|warfarin sodium 5 MG Oral Tablet|Drug|NDC|11-digit NDC||00056017270
""",
    "CONCEPT_RELATIONSHIP.csv": """concept_id_1|concept_id_2|relationship_id|invalid_reason
2|1|Is a|
3|1|Maps to|
""",
}


@pytest.fixture
def opened(tmp_path):
    def opened(name, text):
        (tmp_path / name).write_text(text)
        return Vocabulary.open([tmp_path / name])

    return opened


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_a_sites_synonyms_and_codes(opened, id_of, delimiter):
    extended = opened("site.csv", "Our codes\n\n" + LOCAL.replace(",", delimiter))
    assert extended.mentions("has pump trouble")[0].concepts[0].id == id_of("heart failure")
    assert extended.link(None, "ward list", "dx17", "").concepts == ("MESH:D001281",)
    assert extended.link(None, "elsewhere", "DX17", "").concepts == ()
    assert extended.link(RecordKind.MEASUREMENT, "", "", "Sugar memory").concepts == (id_of("HbA1c"),)
    assert extended.link(RecordKind.CONDITION, "anywhere", "ADMIN1", "").irrelevant
    (new,) = extended.lookup("QVS")
    assert new.recordable
    assert new.id in extended.descendants(id_of("kidney disease"))
    assert extended.link(RecordKind.CONDITION, "icd10cm", "Q8789", "").concepts == (new.id,)


def test_a_site_can_add_a_drug_to_a_class_and_an_edge_to_the_hierarchy(opened, id_of):
    extended = opened("site.csv", "concept,parent\nzorblaxin,statins\nhypertension,cardiovascular disease\n")
    (drug,) = extended.link(RecordKind.DRUG, "", "", "Zorblaxin 10 MG Oral Tablet").concepts
    assert id_of("statins") in extended.ancestors(drug)
    assert id_of("essential hypertension") in extended.descendants(id_of("cardiovascular disease"))


def test_the_fingerprint_follows_the_extras(opened, vocabulary):
    first = opened("site.csv", LOCAL).fingerprint
    assert opened("site.csv", LOCAL).fingerprint == first
    assert (
        len({vocabulary.fingerprint, first, opened("site.csv", LOCAL.replace("pump", "ticker")).fingerprint})
        == 3
    )


def test_an_ontology_adds_concepts_and_undoes_no_correction(opened, id_of):
    extended = opened("more.obo", OBO)
    (fever,) = extended.lookup("marsh shakes")
    assert (fever.id, fever.kind, fever.course) == ("X:2", Kind.CONDITION, Course.EPISODE)
    assert {id_of("infection"), "X:1"} <= extended.ancestors(fever.id)
    assert id_of("aspiration pneumonia") in extended.descendants("X:1")
    assert extended.link(RecordKind.CONDITION, "snomed", "123456001", "").concepts == ("X:2",)
    assert extended.lookup("shakes") == extended.lookup("forgotten fever") == ()
    assert id_of("diabetes") not in extended.ancestors(id_of("prediabetes"))


@pytest.mark.parametrize(("name", "text"), [("desc.xml", MESH_XML), ("d2030.bin", MESH_ASCII)])
def test_a_newer_mesh(opened, id_of, name, text):
    extended = opened(name, text)
    assert [concept.id for concept in extended.lookup("Voss heart")] == ["MESH:D999999"]
    assert id_of("heart disease") in extended.ancestors("MESH:D999999")
    assert extended.lookup("Lesser Voss") == ()


def test_supplementary_records_add_rare_diseases(opened, id_of):
    extended = opened(
        "supp.xml",
        """<SupplementalRecordSet><SupplementalRecord SCRClass="3"><SupplementalRecordUI>C999999
        </SupplementalRecordUI><SupplementalRecordName><String>Quarnel fits</String></SupplementalRecordName>
        <HeadingMappedToList><HeadingMappedTo><DescriptorReferredTo><DescriptorUI>*D004827</DescriptorUI>
        </DescriptorReferredTo></HeadingMappedTo></HeadingMappedToList></SupplementalRecord>
        </SupplementalRecordSet>""",
    )
    assert id_of("epilepsy") in extended.ancestors(extended.lookup("Quarnel fits")[0].id)


def test_an_athena_download(tmp_path, id_of):
    with zipfile.ZipFile(tmp_path / "athena.zip", "w") as archive:
        for name, text in ATHENA.items():
            archive.writestr(name, text.replace("|", "\t"))
    extended = Vocabulary.open([tmp_path / "athena.zip"])
    assert extended.link(None, "omop", "2", "").concepts == ("OMOP:2",)
    assert id_of("heart failure") in extended.ancestors("OMOP:2")
    assert extended.link(RecordKind.CONDITION, "omop", "3", "").concepts == (id_of("heart failure"),)
    assert extended.link(None, "ndc", "00056017270", "").concepts == (id_of("warfarin"),)


def test_a_concept_table_with_no_hierarchy_loses_no_link(opened, id_of):
    header = ATHENA["CONCEPT.csv"].splitlines()[0]
    extended = opened(
        "export.csv", f"{header}\n7|Quarnel type heart failure|Condition|SNOMED|Disorder|S|77007\n"
    )
    assert extended.link(None, "omop", "7", "").concepts == ("OMOP:7",)
    assert id_of("heart failure") in extended.ancestors("OMOP:7")


def test_a_large_file_is_compiled_once_until_it_changes(opened, tmp_path, monkeypatch):
    monkeypatch.setattr(layers, "user_cache_path", lambda name: tmp_path / "cache")
    large = OBO + "! padding\n" * layers.CACHED_FROM_BYTES
    opened("more.obo", large)
    (cached,) = (tmp_path / "cache").rglob("*.sqlite")
    written = cached.stat().st_mtime_ns
    assert Vocabulary.open([tmp_path / "more.obo"]).lookup("marsh shakes")
    assert cached.stat().st_mtime_ns == written
    assert opened("more.obo", large.replace("marsh", "swampy")).lookup("swampy shakes")
    assert not cached.exists()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "a.csv",
            "concept,synonym\ngout,podagra\nhart failyer,x\n",
            "a.csv, line 3: 'hart failyer' is no known",
        ),
        ("a.csv", "concept,synonym\n,podagra\n", "line 2: the concept is empty"),
        ("a.csv", "concept,synonym\ngout,\n", "line 2: 'gout' is given no synonym"),
        ("a.csv", "concept,parent\nnew thing,nothing known\n", "line 2: the parent 'nothing known'"),
        ("a.csv", "colour,shape\nred,round\n", "a.csv: is no vocabulary file"),
        ("a.xml", MESH_XML[:200], "a.xml, line 3: is not well-formed XML"),
        ("a.obo", "[Term]\nname: nameless\n", "a.obo, line 1: the term has no id"),
        ("a.bin", "*NEWRECORD\nMH = Gout\n", "a.bin, line 1: the record lacks its UI"),
        ("CONCEPT.csv", "concept_id\n1\n", "CONCEPT.csv: has no header with the columns"),
    ],
)
def test_bad_input_names_the_file_the_place_and_the_cause(opened, name, text, message):
    with pytest.raises(InputError, match=message):
        opened(name, text)


def test_a_missing_file_and_an_empty_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        Vocabulary.open([tmp_path / "absent.obo"])
    with pytest.raises(InputError):
        Vocabulary.open([tmp_path])
